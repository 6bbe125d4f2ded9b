# shellcheck shell=sh disable=SC2154 # The variables are set by workspace.sh, contents.sh and the caller.

begin_pip() {
    begin_environment_work "$1"
    find_site "$env"
    if [ -e "$env/.provision/pip-running" ]; then
        # What an interrupted pip left: records of half-written packages, and the old copies that it had renamed.
        half_installed | while IFS=$TAB read -r _ record; do rm -rf "$record"; done
        rm -rf "$site"/~*
    fi
    use_pip
}

# Sets pip's variables for $env, and writes the requirements and the constraints to files.
use_pip() {
    names_bundle=false
    if [ -n "${PIP_CERT-}" ] ||
        grep -qs '^cert *[=:]' /etc/pip.conf "$env/pip.conf" "$HOME/.config/pip/pip.conf" "$HOME/.pip/pip.conf"; then
        names_bundle=true
    fi
    use_network "$names_bundle"
    # In the environment, not on the command line: an index's address can hold a password.
    [ -z "$index_url" ] || export PIP_INDEX_URL="$index_url"
    [ -z "$extra_index_urls" ] || export PIP_EXTRA_INDEX_URL="$extra_index_urls"
    [ -z "$wheelhouse" ] || export PIP_NO_INDEX=1 PIP_FIND_LINKS="$wheelhouse" PIP_NO_CACHE_DIR=1
    unset PIP_TARGET PIP_PREFIX PIP_ROOT PIP_UPGRADE VIRTUAL_ENV
    export PATH="$env/bin:$PATH" PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 PIP_NO_INPUT=1 PIP_PROGRESS_BAR=off
    export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
    # Otherwise an old Python gets the newest source release of a package, and has to compile it.
    export PIP_PREFER_BINARY=1
    printf '%s\n' "$requirements" >"$scratch/requirements.txt"
    printf '%s\n' "$constraints" >"$scratch/constraints.txt"
    printf %s "$uv_installer" >"$scratch/install_with_uv.py"
}

# Usage: run_uv CACHE MODE ARGUMENT...
# The cache is in the environment, and so on its disk. From another disk uv would copy, and write into a snapshot's files.
run_uv() {
    rm -rf "$env/.provision/uv-cache"
    (umask 077 && mkdir -p "$1")
    status=0
    "$env/bin/python" "$scratch/install_with_uv.py" "$uv" "$@" || status=$?
    rm -rf "$env/.provision/uv-cache"
    [ "$status" = 0 ] || rm -rf "$1"
    return "$status"
}

# Usage: download_early PYTHON SERIES. Fills the cache that the installs into the new environment $env then share.
download_early() {
    use_pip
    (umask 077 && mkdir -p "$env/.provision/downloads")
    exec "$1" "$scratch/install_with_uv.py" "$uv" "$env/.provision/downloads" download --python-version "$2" \
        --requirement "$scratch/requirements.txt" --constraint "$scratch/constraints.txt"
}

pip() {
    # pip cannot remove a package whose records are damaged, but it can install over one that has none.
    printf '%s\n' "$unreadable" | while IFS= read -r record; do
        case $record in *.dist-info) rm -rf "${site:?}/$record" ;; esac
    done
    before=$(list_manifests)
    write_mark "$env/.provision/pip-running"
    if [ -n "$uv" ]; then
        cache=$env/.provision/downloads
        # The early downloads are linked to the installed files, and so would share their damage.
        if [ ! -d "$cache" ] || [ "$2" = --force-reinstall ]; then cache=$env/.provision/uv-cache; fi
        run_uv "$cache" "$@"
    elif [ -n "$spare_pip" ]; then
        "$env/bin/python" -c "$spare_pip" "$@"
    else
        "$env/bin/python" -m pip "$@"
    fi
    rm -f "$env/.provision/pip-running"
    note_installed "$before" 'RECORD$'
}

# Takes pairs of name and version that pip is to regard as installed.
provide() {
    while [ $# -gt 0 ]; do
        record=$scratch/provided/$(printf %s "$1" | tr - _)-$2.dist-info
        mkdir -p "$record"
        printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' "$1" "$2" >"$record/METADATA"
        export PYTHONPATH="$scratch/provided"
        shift 2
    done
}

# After the environment come the arguments of provide.
pip_install() {
    begin_pip "$1"
    shift
    provide "$@"
    pip install --requirement "$scratch/requirements.txt" --constraint "$scratch/constraints.txt"
}

# Prints a record if the install would only add files. $2 is --no-deps or empty, and the rest is for provide.
pip_try() {
    [ -n "$uv" ] || return 0
    env=$1 option=$2
    shift 2
    begin_work "${env%/envs/*}"
    use_pip
    provide "$@"
    run_uv "$env/.provision/uv-cache" try ${option:+"$option"} \
        --requirement "$scratch/requirements.txt" --constraint "$scratch/constraints.txt"
}

pip_install_alone() {
    begin_pip "$1"
    pip install --no-deps --requirement "$scratch/requirements.txt" --constraint "$scratch/constraints.txt"
}

# Reinstalls the package whose records are in the directory $2 of site-packages, if an index has a wheel with the same files.
pip_reinstall_if_same() {
    begin_pip "$1"
    "$env/bin/python" -m pip download --no-deps --only-binary :all: --dest "$scratch/wheels" \
        --requirement "$scratch/requirements.txt" || return 0
    "$env/bin/python" -I -c "$wheel_comparer" "$site/$2" "$scratch/wheels" || return 0
    pip install --force-reinstall --no-deps --no-index --find-links "$scratch/wheels" --requirement "$scratch/requirements.txt"
}

pip_reinstall() {
    begin_pip "$1"
    pip install --force-reinstall --no-deps --requirement "$scratch/requirements.txt"
}

# Removes the named packages and installs the requirements afresh. It downloads first, so a failure loses nothing.
pip_replace() {
    begin_pip "$1"
    shift
    pip download --no-deps --dest "$scratch/wheels" --requirement "$scratch/requirements.txt"
    pip uninstall --yes "$@"
    pip install --force-reinstall --no-deps --no-index --find-links "$scratch/wheels" --requirement "$scratch/requirements.txt"
}

pip_remove() {
    begin_pip "$1"
    shift
    pip uninstall --yes "$@"
    disown_packages "$@"
}

pip_install_locked() {
    begin_pip "$1"
    shift
    for setting; do export "${setting?}"; done
    pip install --force-reinstall --no-deps --requirement "$scratch/requirements.txt"
}
