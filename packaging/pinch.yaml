name: pinch
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The pinch project
description: |-
  Masterless Salt in one static binary
  pinch applies a Salt state tree to the host that it runs on. It needs no Python and no master.
contents:
  - {src: 'dist/pinch-linux-${ARCH}', dst: /usr/bin/pinch, expand: true, file_info: {mode: 0755}}
  - {src: dist/stage/pinch.1.gz, dst: /usr/share/man/man1/pinch.1.gz, file_info: {mode: 0644}}
  - {src: packaging/pinch.bash, dst: /usr/share/bash-completion/completions/pinch, file_info: {mode: 0644}}
  - {src: packaging/pinch.zsh, dst: /usr/share/zsh/vendor-completions/_pinch, packager: deb, file_info: {mode: 0644}}
  - {src: packaging/pinch.zsh, dst: /usr/share/zsh/site-functions/_pinch, packager: rpm, file_info: {mode: 0644}}
  - {src: packaging/pinch.zsh, dst: /usr/share/zsh/site-functions/_pinch, packager: apk, file_info: {mode: 0644}}
  - {src: 'packaging/units/pinch*', dst: /usr/lib/systemd/system/, file_info: {mode: 0644}}
  - {src: 'docs/*.md', dst: /usr/share/doc/pinch/, file_info: {mode: 0644}}
  # A content of the type "tree" would carry the checkout's times into the package.
  - {src: 'docs/reference/*.md', dst: /usr/share/doc/pinch/reference/, file_info: {mode: 0644}}
  - {src: 'docs/reference/functions/*.md', dst: /usr/share/doc/pinch/reference/functions/, file_info: {mode: 0644}}
  - {src: 'docs/reference/states/*.md', dst: /usr/share/doc/pinch/reference/states/, file_info: {mode: 0644}}
rpm: {buildhost: pinch}
