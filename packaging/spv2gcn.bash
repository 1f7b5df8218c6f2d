# Bash completion for spv2gcn. It asks the program for its options, targets and passes, so it
# cannot fall behind. Where it offers nothing, bash completes file names.

_spv2gcn() {
    local program=$1 current=$2 previous=$3 words
    # Bash parts --name=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $previous in
    -t | --target)
        words=$("$program" --list-targets | sed -E 's/ [^(]*\(?/ /; s/\)$//') ;;
    --print-after | --disable-pass)
        words=$("$program" --list-passes) ;;
    --wave | --emit | --abi | --memory-model)
        words=$("$program" --help | sed -nE "s/^  $previous ([^ ]+).*/\1/p" | tr '|' ' ') ;;
    *)
        [[ $current == -* ]] || return 0
        words=$("$program" --help | sed -nE 's/^  (-., )?(-[^ ]+).*/\1\2/p' | tr -d ,) ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _spv2gcn spv2gcn
