name: pinch-salt-compat
arch: all
version: ${VERSION}
section: admin
maintainer: The pinch project
description: |-
  Salt's commands, answered by pinch
  Adds salt-call, salt-ssh, salt-run, salt-minion and a one-shot salt-minion unit, for tools that expect Salt.
depends: [pinch]
overrides:
  deb: {provides: [salt-minion], conflicts: [salt-common, salt-minion, salt-master, salt-ssh]}
  rpm: {provides: [salt-minion], conflicts: [salt, salt-master, salt-ssh]}
contents:
  - {src: pinch, dst: /usr/bin/salt-call, type: symlink}
  - {src: pinch, dst: /usr/bin/salt-minion, type: symlink}
  - {src: pinch, dst: /usr/bin/salt-run, type: symlink}
  - {src: pinch, dst: /usr/bin/salt-ssh, type: symlink}
  - {src: pinch, dst: /usr/share/bash-completion/completions/salt-call, type: symlink}
  - {src: packaging/units/salt-minion.service, dst: /usr/lib/systemd/system/salt-minion.service, file_info: {mode: 0644}}
  - {dst: /etc/salt/minion.d, type: dir, file_info: {mode: 0755}}
rpm: {buildhost: pinch}
