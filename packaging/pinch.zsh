#compdef pinch salt-call
if [[ $PREFIX == -* ]]; then
  compadd -- ${(fu)"$(pinch --help | grep -oE -- '--[a-z][a-z-]+')"}
else
  compadd -- ${(f)"$(pinch --help | sed -n 's/^ *pinch \([a-z]\+\) \+[a-z].*/\1/p'; pinch -l quiet --out=newline_values_only sys.list_functions)"} || _files
fi
