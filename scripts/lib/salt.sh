# shellcheck shell=bash

# salt_mounts SALT_CALL prints, one to a line, the options of scripts/host that
# bring in a Salt from a Python virtual environment.
salt_mounts() {
  "$(dirname "$1")/python3" -c 'import sys
print("--bind", sys.prefix, sep="\n")
print(*(("--install", "python3") if sys.base_prefix == "/usr" else ("--bind", sys.base_prefix)), sep="\n")'
}
