#cloud-config
# cloud-init's own module. The image, or a repository that it knows, has the package pinch-salt-compat.
salt_minion:
  pkg_name: pinch-salt-compat
  conf:
    file_client: local
  grains:
    roles: [web]

write_files:
  - path: /srv/salt/top.sls
    content: |
      base:
        'G@roles:web': [motd]
  - path: /srv/salt/motd.sls
    content: |
      /etc/motd:
        file.managed:
          - contents: This is {{ grains.roles | join(', ') }}.
