# shellcheck shell=bash
# Completes sandsieve's commands, options and ids, all of which it asks the program for.

_sandsieve_words() {
    local program=$1 current=$2 previous=$3 verb=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)) || [[ $verb == help ]]; then
        "$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p'
        return
    fi
    case $previous in
    --profile | --inside) "$program" list profiles ;;
    --payload) "$program" list payloads ;;
    --proof) "$program" list proofs ;;
    --policy) "$program" list policies ;;
    -*) "$program" "$verb" --help | sed -n "s/^  ${previous//[^a-z-]/} \([a-z|]*|[a-z]*\) .*/\1/p" ;;
    "$verb") [[ $current == -* ]] ||
        "$program" "$verb" --help | sed -n '1s/^usage: sandsieve [a-z]* \([a-z|]*\).*/\1/p' ;;
    esac | cut -d ' ' -f 1 | tr '|' '\n'
    [[ $current != -* ]] || "$program" "$verb" --help | sed -n 's/^  \(-[a-z-]*\).*/\1/p'
}

_sandsieve() {
    mapfile -t COMPREPLY < <(compgen -W "$(_sandsieve_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _sandsieve sandsieve
