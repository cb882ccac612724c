office:
  vlan.present:
    - number: 10

firmware:
  pkg.installed:
    - version: '1.1'

telnet:
  pkg.removed

snmp:
  service.running:
    - watch:
      - vlan: office
