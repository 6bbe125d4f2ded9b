# shellcheck shell=sh

boot_id() {
    printf 'boot\t%s\n' "$(cat /proc/sys/kernel/random/boot_id)"
}

ensure_boot_id() {
    boot_id
}

# $1 is "true" if running jobs may be disrupted. From systemd 257 on, an inhibitor lock binds root too.
restart_host() {
    sync
    shutdown -r now || { [ "$1" = true ] && systemctl reboot --ignore-inhibitors; }
}

# sshd answers before Fabric Manager and others have started.
await_services() {
    [ ! -d /run/systemd/system ] || timeout "$1" systemctl is-system-running --wait
}
