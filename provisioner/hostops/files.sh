# shellcheck shell=sh

read_file() {
    if [ -f "$1" ]; then
        content=$(head -c "${2:-524288}" "$1" | base64 -w 0)
        [ -r "$1" ]
        printf 'content\t%s\n' "$content"
    fi
}

# Writes a file atomically: readers see the old one or the new one, never a part.
write_file() {
    mkdir -p "${1%/*}"
    # Hosts that share a prefix can write the same file at once.
    partial=$(mktemp "${1%/*}/.${1##*/}.partial.XXXXXX")
    printf %s "$2" >"$partial" || { rm -f "$partial" && return 1; }
    chmod 644 "$partial"
    mv -f -T "$partial" "$1"
}
