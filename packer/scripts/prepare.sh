# shellcheck shell=sh disable=SC2154
# Examines the guest, and makes one private folder on disk and one in memory.
# The plugin sets temp_dir and use_sudo.
fail() {
  rm -rf "${work:-}" "${memory:-}"
  echo "pinch-failed: $*"
  exit 1
}
work='' memory='' sudo=''

case $(uname -sm) in
  'Linux x86_64') arch=amd64 ;;
  'Linux aarch64' | 'Linux arm64') arch=arm64 ;;
  *) fail "pinch runs on Linux on amd64 and arm64, and this is $(uname -sm)" ;;
esac

if [ -n "$use_sudo" ] && [ "$(id -u)" != 0 ]; then
  command -v sudo >/dev/null || fail "there is no sudo; connect as root, or set disable_sudo to run as $(id -un)"
  refusal=$(sudo -n true 2>&1) || fail "$(id -un) cannot use sudo without a password: $refusal"
  sudo='sudo -n '
fi

# Old templates name a folder that is not there yet.
temp_dir=${temp_dir:-/tmp}
while [ ! -d "$temp_dir" ]; do temp_dir=$(dirname "$temp_dir"); done
made=$(mktemp -d "$temp_dir/pinch.XXXXXXXX" 2>&1) || fail "$made"
work=$made
{ echo '#!/bin/sh' >"$work/probe" && chmod +x "$work/probe"; } 2>/dev/null || fail "no space is left in $temp_dir"
"$work/probe" 2>/dev/null || fail "$temp_dir is mounted noexec; set temp_config_dir to a folder that is not"

for folder in /dev/shm "/run/user/$(id -u)" /run /tmp; do
  case $(stat -f -c %T "$folder" 2>/dev/null) in
    tmpfs | ramfs) memory=$(mktemp -d "$folder/pinch.XXXXXXXX" 2>/dev/null) && break ;;
  esac
done
[ -n "$memory" ] || fail 'there is no writable tmpfs, such as /dev/shm, to keep the pillar off the disk'

free() {
  # shellcheck disable=SC2046
  set -- $(df -Pk "$1" 2>/dev/null | tail -n 1)
  echo "${4:--1}"
}
echo "$arch|$sudo|$(free "$memory")|$(free "$work")|$memory|$work"
