base:
  'G@roles:web':
    - admin
