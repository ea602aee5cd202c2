# shellcheck shell=bash
# Bash completion for emufs and emufs-mcp. Options, consoles and cores come from the program itself.

_emufs() {
    local program=$1 word=$2 previous=$3 choices=()
    [[ $word != = ]] || word=
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    case $previous in
    --backend) choices=(-W 'retroarch bizhawk libretro') ;;
    --tools) choices=(-W 'emu compat all') ;;
    --system)
        # The refusal of an unknown console lists the known ones.
        choices=(-W "$("${program%-mcp}-mcp" --system '?' 2>&1 </dev/null | sed 's/.*: //; s/,//g')")
        ;;
    --host) choices=(-A hostname) ;;
    --config | --game | --sram) choices=(-f) ;;
    --bios) choices=(-d) ;;
    --core)
        if [[ $word == [.~]* || $word == */* ]]; then
            choices=(-f)
        else
            choices=(-W "$("${program%-mcp}" --backend libretro --check 2>/dev/null |
                sed -n 's/,//g; s/^ok  *cores: //p')")
        fi
        ;;
    --core-option | --share | --port | --timeout | -o | --options) ;;
    *)
        if [[ $word == -* || $program == *-mcp ]]; then
            choices=(-W "$("$program" --help | grep -o -e '--[a-z-]*')")
        else
            choices=(-d)
        fi
        ;;
    esac
    COMPREPLY=()
    ((${#choices[@]} == 0)) || mapfile -t COMPREPLY < <(compgen "${choices[@]}" -- "$word")
}

complete -o filenames -F _emufs emufs emufs-mcp
