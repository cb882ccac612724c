base:
  'switch*':
    - switch
