# shellcheck shell=sh disable=SC2154
# Shows the tree and the pillar at their usual paths, runs pinch, and takes it
# all away. One process does all three, since a state may take sudo away.
# The plugin sets work, memory, tree, pillar, keep_tree, keep_binary and command.
set -u
undo=''

# lend PATH FOLDER makes PATH lead to FOLDER until the end. What is there steps aside.
lend() {
  [ -d "$2" ] || return 0
  parent=$(dirname "$1") missing=''
  while [ ! -d "$parent" ]; do missing="$missing rmdir $(quote "$parent") 2>/dev/null;" parent=$(dirname "$parent"); done
  mkdir -p "$(dirname "$1")" || exit 99
  undo="$missing $undo"
  if [ -e "$1" ] || [ -L "$1" ]; then
    mv "$1" "$1.before-pinch-$$" || exit 99
    undo="{ [ ! -e $(quote "$1") ] && mv $(quote "$1.before-pinch-$$") $(quote "$1"); } || status=99; $undo"
  fi
  ln -s "$2" "$1" || exit 99
  undo="[ ! -L $(quote "$1") ] || rm $(quote "$1"); $undo"
}

quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

finish() {
  status=$?
  cd / || status=99
  eval "$undo"
  if [ -n "$keep_tree" ]; then { mkdir -p "$tree" && cp -RPp "$work/salt/." "$tree"; } || status=99; fi
  if [ -n "$keep_binary" ]; then { mkdir -p /usr/local/bin && install -m 755 "$work/pinch" /usr/local/bin/pinch; } || status=99; fi
  rm -rf "$work" "$memory" || status=99
  exit "$status"
}
trap finish EXIT
trap 'exit 129' HUP INT TERM

# Commands that run as other users may read the tree, and never the pillar.
{ chown -Rh "$(id -u):$(id -g)" "$work" "$memory" && chmod 711 "$work" && chmod 700 "$memory"; } || exit 99
lend "$tree" "$work/salt"
lend "$pillar" "$memory/pillar"

# The guest's own configuration counts, except where the template gives its own.
for file in /etc/salt/* /etc/salt/minion.d/*; do
  ours=$memory/conf/${file#/etc/salt/}
  [ ! -e "$file" ] || [ -e "$ours" ] || ln -s "$file" "$ours" || exit 99
done

eval "$command"
