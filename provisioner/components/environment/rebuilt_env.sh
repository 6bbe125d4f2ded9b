# shellcheck shell=sh disable=SC2154 # $site is set by contents.sh.
# A conda environment cannot be renamed. To rebuild one, the old one is set aside, on the same file system, and the
# new one is built at the final path. The old one is never deleted: it is put back, or kept as a backup.

locate_aside() {
    env=$1
    aside=${env%/*}/.provision/set-aside/${env##*/}
}

refuse_if_in_use() {
    users=$(processes_using "$env")
    if [ -n "$users" ]; then
        echo "Running processes use $env, and replacing it would break them: $users"
        echo "Run again when they have ended, or declare the new stack under another env."
        return 1
    fi
}

finish_environment() {
    locate_aside "$1"
    begin_work "${env%/envs/*}"
    drop_snapshot "$env"
    [ ! -e "$aside" ] || keep_as_backup "$aside"
    rm -rf "$env/.provision/downloads" "$env/.provision/uv-cache"
    find_site "$env"
    # uv compiles bytecode last, so an interrupted install can have every file but lack that.
    [ ! -e "$env/.provision/pip-running" ] || "$env/bin/python" -m compileall -q "$site" >/dev/null || :
    remember_if_intact quick
    rm -f "$env/.provision/unfinished" "$env"/.provision/made-by-* "$env"/.provision/given-up-by-*
}

# Deletes what packages put in $env, and what its snapshot has too. If people have put more there, that is kept.
discard_changes() {
    delete_package_files "$env"
    find "$env" ! -type d \( -type l -o -links +1 \) -delete
    find "$env" -depth -type d -empty -delete
}

# Removes $env if the run $1 made it, since nobody can have come to rely on that, or if it holds nothing.
discard_if_new() {
    for mark in "$env/.provision/made-by-$1" "$env/.provision/given-up-by-$1"; do
        [ -e "$mark" ] || continue
        shrink_caches "${env%/envs/*}" "$mark"
        rm -rf "$env"
    done
    if [ -d "$env" ] && [ -z "$(find "$env/" -name .provision -prune -o ! -type d ! -empty -print -quit)" ]; then rm -rf "$env"; fi
}

# After a first install that failed. $2 stands for this run.
discard_environment() {
    env=$1
    lock_prefix "${env%/envs/*}"
    [ -e "$env" ] || return 0
    refuse_if_in_use
    discard_if_new "$2"
    [ -e "$env" ] || printf 'discarded\t%s\n' "$env"
}

# $2 stands for this run. $3 is not empty if an earlier run set the environment aside, so that people may have used this one.
restore_environment() {
    locate_aside "$1"
    lock_prefix "${env%/envs/*}"
    [ -e "$aside" ] || return 0
    if [ -e "$env" ]; then
        refuse_if_in_use
        discard_if_new "$2"
    fi
    if [ -e "$env" ] && [ -z "$3" ] && [ -e "$aside/.provision/snapshot" ]; then
        discard_changes
        shrink_caches "${env%/envs/*}" "$aside/.provision/snapshot"
    fi
    [ ! -e "$env" ] || keep_as_backup "$env"
    mv -T "$aside" "$env"
    rm -f "$env/.provision/snapshot"
}

# Moves the environment to the backups, with any copy that an unfinished apply set aside.
retire_environment() {
    locate_aside "$1"
    begin_work "${env%/envs/*}"
    refuse_if_in_use
    drop_snapshot "$env"
    [ ! -e "$aside" ] || keep_as_backup "$aside"
    [ ! -e "$env" ] || keep_as_backup "$env"
}
