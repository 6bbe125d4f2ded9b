# shellcheck shell=sh disable=SC2154,SC2086 # The variables are set by the caller, packages.sh and linux_driver.sh.

KEPT_RUNFILE=$STATE/driver.run

# An older installer gives up at a module that is in use.
while_unloaded() {
    stopped=
    for unit in nvidia-fabricmanager.service nvidia-persistenced.service; do
        if has_systemd && systemctl is-active $unit >/dev/null; then systemctl stop $unit && stopped="$stopped $unit"; fi
    done
    timeout -k 1 60 nvidia-smi -pm 0 || :
    modprobe -r nvidia-uvm nvidia-drm nvidia-modeset nvidia-peermem nvidia || :
    status=0
    "$@" || status=$?
    for unit in $stopped; do systemctl restart $unit || :; done
    return $status
}

# Usage: run_runfile FILE KERNEL. Installers differ in their options, and fail at one that they do not know.
run_runfile() {
    help=$(sh "$1" --advanced-options 2>&1) || :
    options="--silent --dkms --no-nouveau-check --no-x-check"
    for option in --allow-installation-with-running-driver --skip-module-load; do
        case $help in *$option*) options="$options $option" ;; esac
    done
    case $help:$kind in
    *:) ;;
    *--kernel-module-type*) options="$options --kernel-module-type=$kind" ;;
    *:open) options="$options -m=kernel-open" ;;
    esac
    has_headers "$(uname -r)" || options="$options --kernel-name=$2"
    choose_unpack_directory
    set -- env TMPDIR="$room" sh "$1" $options
    case $options in *running-driver*) ;; *) [ ! -e /proc/driver/nvidia/version ] || set -- while_unloaded "$@" ;; esac
    "$@" || { tail -n 8 /var/log/nvidia-installer.log 2>/dev/null; return 1; }
}

run_and_check() {
    run_runfile "$1" "$3"
    shift
    [ -n "$1" ] || { shift && set -- "$(library_version libnvidia-ml)" "$@"; }
    check_driver "$@"
}

# Usage: install_driver_runfile FILE VERSION KERNEL... The version is empty if the file's name does not tell it.
install_driver_runfile() {
    begin_package_work
    # An older installer fails unless its module loads.
    if [ -n "$nouveau_has_the_gpu" ] && ! sh "$1" --advanced-options 2>&1 | grep -qe --skip-module-load; then
        shift 2
        blacklist_nouveau "$@"
        fail "this installer cannot work while nouveau has the GPU. nouveau is now blacklisted: reboot, and apply again"
    fi
    use_compiler_of "$3"
    write_mark $UNFINISHED_MARK
    before=$(library_version libnvidia-ml)
    attempt run_and_check "$@"
    if [ "$outcome" = 0 ]; then
        if [ -n "$previous" ]; then
            mkdir -p "$STATE/previous-driver"
            cp "${previous_file:-$KEPT_RUNFILE}" "$STATE/previous-driver/driver.run"
            keep_fallback "$STATE/previous-driver" "$3" "$previous_kind"
        fi
        cp "$1" $KEPT_RUNFILE
        return
    fi
    shift 2
    show_build_log
    if [ -z "$before" ]; then
        [ ! -x /usr/bin/nvidia-uninstall ] || nvidia-uninstall --silent
    elif [ -z "$previous" ]; then
        [ "$(library_version libnvidia-ml)" != "$before" ] || rm -f $UNFINISHED_MARK
        fail "the driver did not work before either, and was left as the installer left it"
    elif [ "$(library_version libnvidia-ml)" != "$previous" ]; then
        kind=$previous_kind
        attempt run_runfile "${previous_file:-$KEPT_RUNFILE}" "$1"
    fi
    give_up "$@"
}

kept_runfile() {
    head -c 4096 $KEPT_RUNFILE 2>/dev/null | sed -n 's/^version_string=/kept\t/p'
}
