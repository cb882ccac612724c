base:
  'model:PS-8':
    - match: grain
    - switch
