# shellcheck shell=sh

# Prints "open" if all users may read the file $1, and with $2 set to x, run it.
entry_mode() {
    case $2$(stat -L -c %A "$1" 2>/dev/null) in r*r?? | x*r?x) echo open ;; esac
}

prepare_entry() {
    mkdir -p "${1%/*}"
}

make_executable() {
    chmod 755 "$1"
}

remove_entry() {
    rm -f "$1"
    case $1 in */kernel.json) rmdir "${1%/*}" 2>/dev/null || : ;; esac
}
