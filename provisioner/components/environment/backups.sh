# shellcheck shell=sh disable=SC2154 # $env is set by the caller.

WHOLE_BACKUPS=2

processes_using() {
    grep -lsF " $(readlink -f "$1")/" /proc/[0-9]*/maps | cut -d / -f 3 | tr '\n' ' '
}

# Deletes the directories that packages install into.
delete_package_files() {
    (cd "$1" && rm -rf .provision bin compiler_compat conda-meta cuda etc include lib lib64 libexec man sbin share ssl \
        ./*-conda*-linux-gnu)
}

# Moves the directory $1 to the backups of $env. Older backups then keep only the files that people saved in them.
keep_as_backup() {
    backups=${env%/*}/.provision/backups
    mkdir -p "$backups"
    backup=$backups/${env##*/}-$(date -u +%Y%m%dT%H%M%SZ)-$$
    [ ! -e "$backup" ] || backup=${backup}0
    mv -T "$1" "$backup"
    printf 'backup\t%s\n' "$backup"
    set --
    for backup in "$backups/${env##*/}"-????????T??????Z-*; do
        [ -L "$backup" ] || [ ! -d "$backup/conda-meta" ] || set -- "$@" "$backup"
    done
    while [ $# -gt $WHOLE_BACKUPS ]; do
        if [ -z "$(processes_using "$1")" ] && delete_package_files "$1"; then find "$1" -depth -type d -empty -delete; fi
        shift
    done
}

list_backups() {
    for backup in "$1"/envs/.provision/backups/*; do
        [ ! -d "$backup" ] || printf 'backup\t%s\t%s\n' "$(du -s -B1 "$backup" 2>/dev/null | cut -f 1)" "$backup"
    done
}

# Usage: delete_backups PREFIX BACKUP...
delete_backups() {
    lock_prefix "$1"
    shift
    for backup; do
        [ -z "$(processes_using "$backup")" ] || continue
        rm -rf --one-file-system "$backup"
        printf 'deleted\t%s\n' "$backup"
    done
}
