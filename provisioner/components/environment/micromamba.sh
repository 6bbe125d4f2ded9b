# shellcheck shell=sh disable=SC2030,SC2031,SC2154 # $scratch and $state are set by workspace.sh.

close_to_others() {
    chmod -R go-w "$@"
}

# Usage: run_micromamba PREFIX_OR_ENVIRONMENT MICROMAMBA LIST ARGUMENT...
# It installs from the list of locked packages if there is one, and otherwise what the arguments name.
run_micromamba() {
    env=$1 micromamba=$2 list=$3 root=${state%/.provision}
    shift 3
    [ -z "$list" ] || set -- --offline --file "$list"
    chmod 700 "$micromamba"
    find_site "$env"
    before=$(list_manifests)
    # Its cache is not kept, so no file stays linked to another. It is not run with --quiet, under which it fails without a word.
    export CONDA_PKGS_DIRS="$scratch/pkgs"
    with_channels "$micromamba" install --root-prefix "$root" --prefix "$env" "$@"
    unset CONDA_PKGS_DIRS
    [ -z "$list" ] || relabel "$root" "$env" "$list"
    # It unpacks files with the modes in their archives, some of which let anyone write.
    (cd "$env" && on_existing close_to_others bin condabin conda-meta etc include lib libexec man sbin share shell ssl \
        compiler_compat ./*-conda*-linux-gnu)
    find_site "$env"
    note_installed "$before" '[.]json$'
}

# Usage: fill_environment ENVIRONMENT MICROMAMBA LIST SERIES SPECIFICATION...
# Installs a new environment's conda packages. Given $uv, it meanwhile downloads the wheels for that series of Python.
fill_environment() {
    begin_environment_work "$1"
    micromamba=$2 list=$3 series=$4 downloader=
    shift 4
    # Another host that shares the prefix may have done it while this one waited.
    [ -z "$(on_existing echo "$env"/conda-meta/python-[0-9]*.json)" ] || return 0
    if [ -n "${uv-}" ]; then
        # With a directory of its own, since conda and pip each write their certificates there.
        (scratch=$(mktemp -d) && download_early "${env%/envs/*}/bin/python" "$series") &
        downloader=$!
        trap '[ -z "$downloader" ] || wait "$downloader" || :; rm -rf "$scratch"' EXIT
    fi
    use_conda "${env%/envs/*}"
    run_micromamba "$env" "$micromamba" "$list" "$@"
    # As conda does. doctor, capture and editors find environments in this list.
    known=$HOME/.conda/environments.txt
    grep -qsxF "$env" "$known" || { mkdir -p "${known%/*}" && printf '%s\n' "$env" >>"$known"; } 2>/dev/null || :
}
