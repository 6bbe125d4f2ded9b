# shellcheck shell=sh

live_setting() {
    command -v sysctl >/dev/null || abort "The host has no sysctl. Install procps in an earlier task."
    if value=$(sysctl -n "$1" 2>/dev/null); then print_value value "$value"; fi
}

# Prints the name, the real path and the content of each file. Of several that have one name, systemd reads the first.
files_read_at_boot() {
    [ -x /lib/systemd/systemd-sysctl ] || return 0
    printf 'systemd\tyes\n'
    for file in /etc/sysctl.d/*.conf /run/sysctl.d/*.conf /usr/local/lib/sysctl.d/*.conf /lib/sysctl.d/*.conf; do
        [ -e "$file" ] || [ -L "$file" ] || continue
        [ ! -e "$file" ] || require_may_read "$file"
        printf 'file\t%s\t%s\t%s\n' "$(printf %s "${file##*/}" | base64 -w 0)" \
            "$(readlink -nm "$file" | base64 -w 0)" "$([ ! -f "$file" ] || base64 -w 0 <"$file")"
    done
}
