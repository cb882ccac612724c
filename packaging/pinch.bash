# shellcheck shell=bash
# Completion for pinch and salt-call. The words come from the program's help and its list of functions.
_pinch() {
  local current=${COMP_WORDS[COMP_CWORD]} commands command='' word words
  commands=$(pinch --help | sed -n 's/^ *pinch \([a-z]\+\) \+[a-z].*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if grep -qxF -- "$word" <<<"$commands"; then command=$word; fi
  done
  case $current in
    -*) words=$(pinch ${command:+"$command"} --help | grep -oE -- '--[a-z][a-z-]+') ;;
    */*) return ;;
    *) words="$commands $(pinch -l quiet --out=newline_values_only sys.list_functions 2>/dev/null)" ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _pinch pinch salt-call
