# shellcheck shell=sh

boot_id() {
    printf 'boot\t%s\n' "$(cat /proc/sys/kernel/random/boot_id)"
}

ensure_boot_id() {
    boot_id
}

# $1 is "true" if running jobs may be disrupted. From systemd 257 on, an inhibitor lock binds root too, and logind lets root
# ignore one only where polkit is installed. Starting the target is the same clean reboot, without logind.
restart_host() {
    sync
    shutdown -r now || { [ "$1" = true ] && systemctl start --no-block --job-mode=replace-irreversibly reboot.target; }
}

# sshd answers before Fabric Manager and others have started.
await_services() {
    [ ! -d /run/systemd/system ] || timeout "$1" systemctl is-system-running --wait
}
