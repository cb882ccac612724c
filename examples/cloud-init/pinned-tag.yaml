#cloud-config
# The image has pinch. Put in your repository, your tag, and what "git rev-parse TAG^{commit}" prints.
write_files:
  - path: /etc/salt/minion
    content: |
      fileserver_backend: [gitfs]
      gitfs_remotes: [https://git.example.com/states.git]
      gitfs_base: v1.0.0
      gitfs_pin: '0123456789abcdef0123456789abcdef01234567'

runcmd:
  # cloud-init sees only the last command's status. "|| exit" keeps a failure when more follow.
  - pinch state.apply || exit
