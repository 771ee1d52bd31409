# Bash completion for piso. It asks the program, so plugins' flags and subcommands complete too.
# shellcheck shell=bash

_piso() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} piso=("$1" --no-approve) choices
  case $previous in
    --mode) choices="text json rpc" ;;
    --thinking) choices="off minimal low medium high xhigh max" ;;
    --trigger) choices="compaction-event step-count off" ;;
    --model) choices="mock $("${piso[@]}" --list-models 2>/dev/null | awk 'NR > 1 { print $1 "/" $2 }')" ;;
    plugin | memory | auth) choices=$("${piso[@]}" "$previous" --help | grep ^Usage | grep -oE "(\| |$previous )[a-z]+" | cut -d ' ' -f 2) ;;
    *)
      if [[ $word == -* ]]; then
        [[ ${COMP_WORDS[1]} =~ ^[a-z]+$ ]] && piso+=("${COMP_WORDS[1]}")
        choices=$("${piso[@]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')
      elif ((COMP_CWORD == 1)); then
        choices=$("${piso[@]}" --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p')
      fi
      ;;
  esac
  # Not compgen -W, which would expand what a model's name holds.
  mapfile -t COMPREPLY < <(tr ' ' '\n' <<<"$choices" | word=$word awk 'NF && index($0, ENVIRON["word"]) == 1 && !seen[$0]++')
}

complete -o default -F _piso piso
