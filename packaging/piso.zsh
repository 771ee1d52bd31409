#compdef piso
# Zsh completion for piso. It asks the program, so plugins' flags and subcommands complete too.

local -a choices piso=($words[1] --no-approve)
case $words[CURRENT-1] in
  --mode) choices=(text json rpc) ;;
  --thinking) choices=(off minimal low medium high xhigh max) ;;
  --trigger) choices=(compaction-event step-count off) ;;
  --model) choices=(mock ${(f)"$($piso --list-models 2>/dev/null | awk 'NR > 1 { print $1 "/" $2 }')"}) ;;
  plugin|memory) choices=(${(f)"$($piso $words[CURRENT-1] --help | grep ^Usage | grep -oE "(\| |$words[CURRENT-1] )[a-z]+" | cut -d ' ' -f 2)"}) ;;
  *)
    if [[ $words[CURRENT] == -* ]]; then
      [[ $words[2] =~ '^[a-z]+$' ]] && piso+=($words[2])
      choices=(${(f)"$($piso --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')"})
    elif (( CURRENT == 2 )); then
      choices=(${(f)"$($piso --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p')"})
    fi ;;
esac
compadd -a choices || _files
