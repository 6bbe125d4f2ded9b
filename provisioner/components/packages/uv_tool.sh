# shellcheck shell=sh disable=SC2154 # $scratch is set by workspace.sh.

find_uv() {
    [ ! -x "$1" ] || echo "$1"
}

# Usage: keep_uv PREFIX FILE PATH. The file is the program itself, or its wheel. Other releases are removed.
keep_uv() {
    begin_work "$1"
    case $2 in
    *.whl)
        "$1/bin/python" -I -m zipfile -e "$2" "$scratch/wheel"
        mv "$scratch"/wheel/uv-*.data/scripts/uv "$scratch/uv"
        ;;
    *) cp "$2" "$scratch/uv" ;;
    esac
    chmod 755 "$scratch/uv"
    "$scratch/uv" --version
    rm -rf "$1"/.provision/uv/*-"$(uname -m)"
    mkdir -p "${3%/*}"
    mv -f "$scratch/uv" "$3"
}
