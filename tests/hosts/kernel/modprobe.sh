#!/bin/sh
# A stand-in, because a test host cannot load modules. It fails where a kernel would.
refuse() {
    echo "modprobe: ERROR: could not insert 'nvidia': $1" >&2
    exit 1
}

[ "$1" != -r ] || exec rm -rf /proc/driver/nvidia
[ "$1" = nvidia ] && [ ! -e /proc/driver/nvidia/version ] || exit 0
field() { modinfo -k "$(uname -r)" -F "$1" nvidia 2>/dev/null; }
version=$(field version) || refuse "it is not in /lib/modules/$(uname -r)"
[ ! -d /sys/firmware/efi ] || [ -e /etc/key-is-enrolled ] || field signer | grep -q Canonical ||
    refuse 'Key was rejected by service'
! readlink /sys/bus/pci/devices/*/driver | grep -q nouveau || refuse 'No such device'
[ "${version%%.*}" -le 580 ] || ! grep -q GTX /etc/stand-in-gpus/name || refuse 'No such device'
[ ! -e "/etc/never-loads-$version" ] || refuse 'Input/output error'
mkdir -p /proc/driver/nvidia
case $(field license) in
NVIDIA) echo "NVRM version: NVIDIA UNIX x86_64 Kernel Module  $version  Tue Mar  5 22:23:56 UTC 2024" ;;
*) echo "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  $version  Release Build" ;;
esac >/proc/driver/nvidia/version
sed "s/.*/$version/" /etc/stand-in-gpus/index >/etc/stand-in-gpus/driver_version
