# shellcheck shell=sh disable=SC2154
# Reads the private archive from standard input, and has pinch unpack both
# archives, since not every image has tar. The plugin sets work, memory and lines.
fail() {
  echo "pinch-failed: $*"
  exit 1
}

extract() {
  said=$("$work/pinch" -c "$work" --cachedir "$2/cache" -l error --out=quiet state.single archive.extracted concurrent=True \
    name="$2" source="$1" archive_format=tar enforce_toplevel=False overwrite=True 2>&1) || fail "$said"
  rm -f "$1"
}

said=$({ head -n "$lines" | base64 -d >"$memory/private.tar"; } 2>&1) || fail "$said"
chmod +x "$work/pinch"
extract "$work/tree.tar" "$work"
extract "$memory/private.tar" "$memory"
