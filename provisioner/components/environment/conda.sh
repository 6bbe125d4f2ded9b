# shellcheck shell=sh disable=SC2154 # $scratch and $channels are set by workspace.sh and its caller.

has_conda_program() {
    [ -x "$1/bin/conda" ] && [ -x "$1/bin/python" ] && [ -s "$1/etc/profile.d/conda.sh" ]
}

conda_state() {
    require_readable "$1"
    refuse_later_records "$1"/.provision/*
    if [ -e "$1/.provision/conda-unfinished" ]; then
        printf 'state\tunfinished\n'
    elif has_conda_program "$1"; then
        for record in "$1"/conda-meta/conda-[0-9]*.json; do
            [ ! -e "$record" ] || printf 'record\t%s\n' "${record##*/}"
        done
        # shellcheck disable=SC3013,SC3067 # dash, bash and busybox all have -O.
        [ -O "$1/bin/conda" ] || printf 'owner\tanother\n'
    fi
    # micromamba's root prefix has its shell hooks, and no packages of its own.
    if [ -n "$(on_existing echo "$1"/etc/profile.d/*mamba.sh "$1/conda-meta/history")" ] &&
        [ -z "$(on_existing echo "$1"/conda-meta/*.json "$1/bin/python" "$1/lib")" ]; then
        printf 'micromamba\tyes\n'
    fi
    if [ -e "$1/.provision/conda-is-ours" ]; then printf 'ours\tyes\n'; else foreign_entries "$1"; fi
}

foreign_entries() {
    for entry in "$1"/* "$1"/.[!.]*; do
        case ${entry##*/} in
        .provision | lost+found | envs | pkgs | projects) ;;
        *) [ ! -e "$entry" ] || printf 'foreign\t%s\n' "${entry##*/}" ;;
        esac
    done
}

# The packages in the prefix $1, and the damage to conda and to those that it needs.
conda_contents() {
    env=$1
    [ -d "$env/conda-meta" ] || return 0
    list_conda_records
    find_site "$env"
    compare_files conda
}

# Usage: remove_damaged PREFIX. $damaged has the files, one to a line, which an installer might otherwise keep.
remove_damaged() {
    printf '%s\n' "$damaged" | while IFS= read -r file; do
        [ -z "$file" ] || rm -f "$1/$file"
    done
}

# Usage: mend_conda PREFIX MICROMAMBA LIST NAME=VERSION=BUILD...
# Without their records, packages are installed afresh. micromamba's --force-reinstall removes them and then fails.
mend_conda() {
    begin_work "$1"
    prefix=$1 micromamba=$2 list=$3 earlier=$1/.provision/conda-records
    shift 3
    use_conda "$prefix"
    mkdir -p "$earlier"
    write_mark "$prefix/.provision/conda-unfinished"
    trap '[ ! -d "$earlier" ] || restore_records "$earlier" "$prefix/conda-meta"
        rm -rf "$scratch" "$prefix/.provision/conda-unfinished"' EXIT
    for build; do mv -f "$prefix/conda-meta/$(printf %s "$build" | tr '=' -).json" "$earlier"; done
    remove_damaged "$prefix"
    run_micromamba "$prefix" "$micromamba" "$list" --no-deps "$@"
    restore_records "$earlier" "$prefix/conda-meta"
    remember_if_intact conda
}

# Has the next install go over the conda in $1.
condemn_conda() {
    begin_work "$1"
    write_mark "$1/.provision/conda-unfinished"
    remove_damaged "$1"
}

# After a first install that failed, in a directory that held nothing else.
discard_conda() {
    [ -e "$1/.provision/conda-unfinished" ] || return 0
    lock_prefix "$1"
    [ -e "$1/.provision/conda-unfinished" ] || return 0
    foreign_entries "$1" | while IFS=$TAB read -r _ name; do rm -rf "${1:?}/$name"; done
    shrink_caches "$1" "$1/.provision/conda-unfinished"
    (cd "$1/.provision" && rm -rf conda-records installed-files conda-is-ours conda-unfinished)
}

# Moves the records in $1 to $2, except for the packages that have one there.
restore_records() {
    for record in "$1"/*.json; do
        name=${record##*/}
        for present in "$2/${name%-*-*}"-*.json; do
            present=${present##*/}
            if [ -e "$2/$present" ] && [ "${present%-*-*}" = "${name%-*-*}" ]; then rm -f "$record"; fi
        done
        [ ! -e "$record" ] || mv "$record" "$2"
    done
    rmdir "$1"
}

# $2 is the uploaded micromamba, and $3 any list of locked packages.
# It installs over whatever an earlier attempt left, and leaves envs/ alone.
install_conda() {
    begin_work "$1"
    # Another host that shares the prefix may have done it while this one waited.
    case $(conda_state "$1") in record*) return 0 ;; esac
    write_mark "$1/.provision/conda-unfinished"
    write_mark "$1/.provision/conda-is-ours"
    use_conda "$1"
    # Without their records, packages are installed afresh. Those that users added get theirs back afterwards.
    earlier=$1/.provision/conda-records
    mkdir -p "$1/conda-meta" "$1/envs" "$earlier"
    : >>"$1/conda-meta/history"
    for record in "$1"/conda-meta/*.json; do
        [ ! -e "$record" ] || mv -f "$record" "$earlier"
    done
    python=python
    for record in "$earlier"/python-[0-9]*.json; do
        [ ! -e "$record" ] || python=python=$(printf %s "${record##*/python-}" | cut -d . -f 1,2)
    done
    run_micromamba "$1" "$2" "$3" conda "$python"
    restore_records "$earlier" "$1/conda-meta"
    "$1/bin/conda" --version
    # conda-forge's conda knows no channel by itself, and users will want to install more.
    if [ ! -e "$1/.condarc" ]; then
        set -f
        { echo channels: && for channel in $channels; do printf '  - "%s"\n' "$channel"; done; } >"$1/.condarc"
    fi
    remember_if_intact conda
    rm -f "$1/.provision/conda-unfinished"
}

# $2 is the uploaded installer of Miniforge, Miniconda or Anaconda. With -u it takes a directory that exists.
run_conda_installer() {
    begin_work "$1"
    case $(conda_state "$1") in record*) return 0 ;; esac
    write_mark "$1/.provision/conda-unfinished"
    write_mark "$1/.provision/conda-is-ours"
    use_conda "$1"
    env=$1
    find_site "$env"
    before=$(list_manifests)
    "$(command -v bash || echo sh)" "$2" -b -u -p "$1" </dev/null
    if ! has_conda_program "$1"; then
        echo "The installer reported success, but left no conda in $1"
        return 1
    fi
    "$1/bin/conda" --version
    find_site "$env"
    note_installed "$before" '[.]json$'
    remember_if_intact conda
    rm -f "$1/.provision/conda-unfinished"
}
