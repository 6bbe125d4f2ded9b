# shellcheck shell=sh disable=SC2154

as_hex() { printf %s%s "$1" "$variable" | od -An -v -tx1; }
digest() { sha256sum; }
say() { printf %s "$1"; }
fail() { echo broken >&2 && exit 7; }
leave() { printf early && exit 0; }
parent() { echo "$PPID"; }
launcher() { sed -n 's/^PPid:\t//p' "/proc/$PPID/status"; }
flood() { cat /dev/zero; }
hang() {
    sleep 600 &
    echo $!
    wait
}
