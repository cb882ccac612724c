{{ pillar.admin.name }}:
  user.present:
    - password: {{ pillar.admin.password | yaml_dquote }}
    - hash_password: True

/etc/motd:
  file.managed:
    - contents: Built for {{ grains.roles | join(', ') }}.
