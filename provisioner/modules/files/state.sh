# shellcheck shell=sh
# Functions that give a path set $path, because $(...) would lose a name's last newline.

# Use the login's umask, so that files created without a mode are as private as the host's settings ask.
umask "${login_umask:-022}"

# Usage: print_value NAME VALUE. Prints a record, in base64 unless the value is printable ASCII.
print_value() {
    case $2 in
        *[!\ -~]*) printf '%s\tbase64\t%s\n' "$1" "$(printf %s "$2" | base64 -w 0)" ;;
        *) printf '%s\tplain\t%s\n' "$1" "$2" ;;
    esac
}

# Exits, and reports the arguments as the host's error.
abort() {
    printf '\nrefusal\t%s\n' "$*"
    exit 1
}

# Expands exported variables and ~ in $1, without evaluating anything.
expand_path() {
    path='' rest=$1
    while [ "${rest#*\$}" != "$rest" ]; do
        path=$path${rest%%\$*} rest=${rest#*\$}
        case $rest in
            # What follows is not a variable's name: see `literal` in state.py.
            [[:cntrl:]]!*) path=$path\$ rest=${rest#??} && continue ;;
            \{*\}*) variable=${rest%%\}*} && spelling=$variable\} variable=${variable#?} ;;
            *) variable=${rest%%[!A-Za-z0-9_]*} && spelling=$variable ;;
        esac
        if value=$(printenv -- "$variable"); then path=$path$value rest=${rest#"$spelling"}; else path=$path\$; fi
    done
    path=$path$rest
    case $path in
        \~ | \~/*) path=${HOME%/}${path#?} && path=${path:-/} ;;
        \~*)
            account=${path%%/*}
            if home=$(getent passwd -- "${account#?}"); then
                home=${home%:*}
                path=${home##*:}${path#"$account"}
            fi
            ;;
    esac
}

# Like expand_path, but makes the path absolute, from the login's directory. The ~ of an unknown user is left as it is.
full_path() {
    expand_path "$1"
    case $path in
        /* | \~*) ;;
        *) path=${OLDPWD%/}/$path ;;
    esac
}

require_known_home() {
    case $1 in \~*) abort "There is no user for ${1%%/*}. Make the user first, or write the path in full." ;; esac
}

follow_link() {
    path=$(readlink -m -- "$path" && echo .)
    path=${path%??}
}

# Fails if this account cannot search a parent of $1, so that a hidden path is not reported as absent.
require_visible() {
    above=$1
    while [ ! -e "$above" ] && [ "${above%/*}" != "$above" ]; do above=${above%/*}; done
    if [ -d "$above" ] && [ ! -x "$above" ]; then
        abort "This account cannot look into $above. Use become, or an account that can."
    fi
}

require_may_read() {
    [ -r "$1" ] || abort "This account cannot read $1. Use become, or an account that can."
}

STAT_FORMAT='%s stat\t%f\t%u\t%g\t%s\t%i\t%d\t%h\t%.9X\t%.9Y\t%.9Z\t%U\t%G'

# Usage: prefetch_paths [CALL_NUMBER, and the arguments of path_state]...
# Runs one stat and one sha256sum for all of the paths with plain names. path_state reads the others itself.
# shellcheck disable=SC2086 # The names are split on purpose.
prefetch_paths() {
    to_stat='' stat_calls='' to_hash='' hash_calls=''
    while [ $# -gt 0 ]; do
        case $2 in
            [!/]* | *[!A-Za-z0-9_./+@-]*) ;;
            *)
                if [ -e "$2" ] && [ ! -L "$2" ]; then
                    to_stat="$to_stat $2" stat_calls="$stat_calls$1 "
                    if [ "$5" = sha256 ] && [ -f "$2" ] && [ -r "$2" ]; then
                        to_hash="$to_hash $2" hash_calls="$hash_calls$1 "
                    fi
                fi
                ;;
        esac
        shift 7
    done
    [ -z "$to_stat" ] || cache_lines stat "$stat_calls" "$(stat --printf "$STAT_FORMAT  %n\n" -- $to_stat)"
    [ -z "$to_hash" ] || cache_lines hash "$hash_calls" "$(sha256sum -- $to_hash)"
}

# Usage: cache_lines KIND CALL_NUMBERS LINES
cache_lines() {
    numbers=$2 IFS='
'
    set -f
    for line in $3; do
        eval "kept_$1_${numbers%% *}=\$line"
        numbers=${numbers#* }
    done
    set +f
    unset IFS
}

# Sets $line to this probe's prefetched line of the kind $1. Fails if there is none for $path.
cached_line() {
    eval "line=\${kept_$1_${call_number-}-}"
    case $line in *"  $path") line=${line%"  $path"} ;; *) return 1 ;; esac
}

# Prints the mode of each real directory above the file $1.
parent_modes() (
    cd -P -- "${1%/*}/" || return 0
    above=$PWD
    set -- /
    while [ -n "$above" ]; do
        set -- "$@" "$above"
        above=${above%/*}
    done
    stat --printf 'parent\t%f\n' -- "$@"
)

# Usage: path_state PATH FOLLOW INNER ALGORITHM UNLESS LIMIT
path_state() {
    full_path "$1"
    if [ -n "$3" ] && [ -d "$path" ]; then path=${path%/}/$3; fi
    print_value named "$path"
    if [ -L "$path" ]; then
        target=$(readlink -- "$path" && echo .)
        print_value target "${target%??}"
        if $2; then
            follow_link
            print_value path "$path"
        fi
    fi
    if [ ! -e "$path" ] && [ ! -L "$path" ]; then
        require_visible "$path"
        [ ! -d "${path%/*}/" ] || printf 'directory\tyes\n'
        return 0
    fi
    cached_line stat || line=$(stat --printf "$STAT_FORMAT" -- "$path")
    printf '%s\n' "${line#* }"
    size=${line%% *}
    if [ ! -f "$path" ] || [ -L "$path" ]; then return 0; fi
    if [ -n "$4" ]; then
        require_may_read "$path"
        cached_line hash || line=$("$4sum" <"$path")
        printf 'digest\t%s\n' "${line%% *}"
        [ "${line%% *}" != "$5" ] || return 0
    fi
    if [ "$size" -le "$6" ]; then
        require_may_read "$path"
        printf 'begin\tdata\n'
        base64 -w 65536 <"$path"
        printf 'end\tdata\n'
        parent_modes "$path"
    fi
}

# Usage: account_id passwd|group NAME
account_id() {
    if entry=$(getent "$1" -- "$2"); then
        entry=${entry#*:*:}
        printf 'number\t%s\n' "${entry%%:*}"
    fi
}
