proxy:
  proxytype: switch
  url: {{ salt['environ.get']('SWITCH_URL', 'http://127.0.0.1:8471') }}
