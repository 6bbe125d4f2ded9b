# shellcheck shell=sh disable=SC2154 # $env and $aside are set by rebuilt_env.sh.

# $2 is the version of the Python that is to be replaced, if any. Another run may have replaced it since it was seen.
# $3 stands for this run.
create_environment() {
    locate_aside "$1"
    begin_work "${env%/envs/*}"
    outdated=$(on_existing echo "$env/conda-meta/python-$2"-*.json)
    run=$3
    if [ -n "$outdated" ]; then
        if [ -e "$aside" ]; then
            # The one that is aside already is the last that is known to have worked.
            keep_as_backup "$env"
        else
            mkdir -p "${aside%/*}"
            mv -T "$env" "$aside"
        fi
    fi
    [ -e "$env" ] || write_mark "$env/.provision/made-by-$run"
    # With these two in place, whatever an interruption leaves is an environment that an install completes.
    write_mark "$env/.provision/unfinished"
    mkdir -p "$env/conda-meta"
    : >>"$env/conda-meta/history"
}
