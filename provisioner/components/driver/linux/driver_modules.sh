# shellcheck shell=sh disable=SC2154,SC2086 # The variables are set by the caller, packages.sh and linux_driver.sh.
# Builds the driver's module. Among kernels, the first is the one that boots next.

# A module has to be built by the kernel's own compiler, and some of NVIDIA's makefiles ignore CC.
use_compiler_of() {
    compiler=$(command -v "gcc-$(compiler_of "$1")") || return 0
    mkdir -p "$scratch/compiler-$1"
    ln -sf "$compiler" "$scratch/compiler-$1/cc"
    ln -sf "$compiler" "$scratch/compiler-$1/gcc"
    export CC="$compiler" PATH="$scratch/compiler-$1:$PATH"
}

prepare_to_build() {
    begin_package_work
    pm_build_tools "$@"
    command -v dkms >/dev/null || fail "dkms could not be installed"
}

has_module() {
    show_modules "$2" | cut -f 3 | grep -qxF "$1"
}

# Usage: ensure_modules VERSION KERNEL... It passes over those without headers.
ensure_modules() {
    release=$1
    shift
    for kernel; do
        if ! has_headers "$kernel" || has_module "$release" "$kernel"; then continue; fi
        for source in /usr/src/nvidia*-"$release"; do
            [ -e "$source/dkms.conf" ] || continue
            name=${source##*/}
            # It can believe that a module is there when it is not.
            dkms remove "${name%-*}/$release" -k "$kernel" >/dev/null 2>&1 || :
            (use_compiler_of "$kernel" && dkms install --force "${name%-*}/$release" -k "$kernel") || show_build_log
        done
        has_module "$release" "$kernel" || fail "the module of $release does not build for kernel $kernel"
    done
}

build_modules() {
    begin_package_work
    ensure_modules "$@"
    use_compiler_of "$2"
    pm_settle
}

check_driver() {
    if ls /usr/src/nvidia*-"$1"/dkms.conf >/dev/null 2>&1; then
        ensure_modules "$@"
    else
        has_module "$1" "$2" || fail "it left no module of $1 for kernel $2"
    fi
    [ "$(library_version libnvidia-ml)" = "$1" ] || fail "it left no libraries of $1"
}

give_up() {
    if [ -z "$previous" ]; then
        rm -rf $UNFINISHED_MARK "$STATE/previous-driver"
        fail "what had been installed of it was removed again"
    fi
    attempt check_driver "$previous" "$@"
    [ "$outcome" = 0 ] || fail "the previous driver, $previous, could not be made whole again. Do not reboot the host"
    rm -rf $UNFINISHED_MARK "$STATE/previous-driver"
    fail "the previous driver, $previous, is in place"
}
