# shellcheck shell=sh

# Lists the records of the stack's packages in each environment under the given prefixes. It starts no process.
# Usage: list_environments WHEEL_PATTERNS PREFIX...
list_environments() {
    wheels=$1
    shift
    for prefix; do
        case $prefix in
        \~/*) prefix=${HOME%/}/${prefix#\~/} ;;
        @data/*) prefix=${XDG_DATA_HOME:-${HOME%/}/.local/share}/${prefix#@data/} ;;
        esac
        printf 'prefix\t%s\n' "$prefix"
        for env in "$prefix"/envs/*; do
            [ -d "$env/conda-meta" ] || continue
            printf 'environment\t%s\n' "$env"
            [ ! -d "$env/.provision" ] || printf 'managed\tyes\n'
            for record in "$env"/conda-meta/python-[0-9]* "$env"/conda-meta/cud*-[0-9]*; do
                [ ! -e "$record" ] || printf 'conda\t%s\n' "${record##*/}"
            done
            for site in "$env"/lib/python3*; do
                [ ! -L "$site" ] || continue
                for name in $wheels; do
                    # shellcheck disable=SC2231 # The name is a pattern.
                    for record in "$site"/site-packages/$name*.dist-info; do
                        [ ! -e "$record" ] || printf 'wheel\t%s\n' "${record##*/}"
                    done
                done
            done
        done
    done
}
