# shellcheck shell=sh disable=SC2034 # Other scripts use $TAB and $NEWLINE.
# Reads a conda environment from its own records, without starting conda, pip or Python.

TAB='	'
NEWLINE='
'

# Sets $site to the site-packages directory of the environment $1.
find_site() {
    site=$1/lib/no-python
    for record in "$1"/conda-meta/python-[0-9]*.json; do
        [ -e "$record" ] || continue
        version=${record##*/python-}
        minor=${version#*.}
        site=$1/lib/python${version%%.*}.${minor%%[!0-9]*}/site-packages
    done
}

# Fails if this account has no permission to read $1, so that it is not reported as absent.
require_readable() {
    directory=$1
    while [ -n "$directory" ] && [ ! -e "$directory" ]; do directory=${directory%/*}; done
    if [ -d "$directory" ] && { [ ! -x "$directory" ] || { [ "$directory" = "$1" ] && [ ! -r "$1" ]; }; }; then
        echo "This account cannot read $directory. Use become, or an account that can."
        return 1
    fi
}

# Runs the command $1 on those of the other arguments that exist, if any do.
on_existing() {
    command=$1
    shift
    for path; do
        shift
        [ ! -e "$path" ] || set -- "$@" "$path"
    done
    [ $# = 0 ] || "$command" "$@"
}

metadata_headers() {
    awk '
        FNR == 1 { print "distribution\t" FILENAME; in_body = 0 }
        /^\r?$/ { in_body = 1 }
        !in_body && /^(Name|Version|Requires-Dist): / { print "header\t" $0 }
    ' "$@"
}

origins() {
    awk '{ print "origin\t" FILENAME "\t" $0 }' "$@"
}

# Prints the packages that an interrupted pip left partly installed. They lack INSTALLER, which pip writes last.
half_installed() {
    [ -e "$env/.provision/pip-running" ] || return 0
    for record in "$site"/*.dist-info; do
        # shellcheck disable=SC3013 # dash, bash and busybox all have -ot.
        if [ -d "$record" ] && [ ! -e "$record/INSTALLER" ] && ! [ "$record" -ot "$env/.provision/pip-running" ]; then
            printf 'half_installed\t%s\n' "$record"
        fi
    done
}

list_conda_records() {
    for record in "$env"/conda-meta/*.json; do
        [ ! -e "$record" ] || printf 'conda\t%s\n' "$record"
    done
}

environment_contents() {
    env=$1
    for mark in "$env"/.provision/* "${env%/*}/.provision/set-aside/${env##*/}"; do
        [ ! -e "$mark" ] || printf 'mark\t%s\n' "$mark"
    done
    require_readable "$env"
    refuse_later_records "$env"/.provision/*
    if [ ! -d "$env/conda-meta" ]; then
        for entry in "$env"/*; do
            [ ! -e "$entry" ] || printf 'foreign\t%s\n' "$entry"
        done
        return 0
    fi
    printf 'exists\t%s\n' "$env"
    list_conda_records
    find_site "$env"
    half_installed
    if [ -r "$site/00-provision.pth" ] && [ -s "$site/_provision_startup.py" ]; then
        read -r line <"$site/00-provision.pth" || :
        case $line in *"'PYTHONNOUSERSITE': '"[!\']*) printf 'startup\tisolated\n' ;; *) printf 'startup\topen\n' ;; esac
    fi
    site_contents
}

# Prints the packages in $site, and the damage to their files and to those of conda's packages in $env.
site_contents() {
    set -- "$site"/*.dist-info/METADATA "$site"/*.egg/EGG-INFO/PKG-INFO
    for record in "$site"/*.egg-info; do
        if [ -d "$record" ]; then set -- "$@" "$record/PKG-INFO"; else set -- "$@" "$record"; fi
    done
    for link in "$site"/*.egg-link; do
        [ ! -f "$link" ] || { read -r project <"$link" || :; set -- "$@" "$project"/*.egg-info/PKG-INFO; }
    done
    on_existing metadata_headers "$@"
    on_existing origins "$site"/*.dist-info/direct_url.json
    compare_files quick
}
