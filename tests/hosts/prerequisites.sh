#!/bin/sh
# Installs what the test hosts need, where it can. Otherwise their tests skip, or fail in CI.
# With the argument 'full', the browser too. With 'machines', QEMU and its firmware.
set -eu

missing=
command -v debootstrap >/dev/null || missing="$missing debootstrap"
command -v ssh-agent >/dev/null || missing="$missing openssh-client"
command -v git >/dev/null || missing="$missing git"
[ "${1-}" != full ] || command -v chromedriver >/dev/null || missing="$missing chromium chromium-driver"
if [ "${1-}" = machines ]; then
    for package in qemu-system-x86 qemu-utils ovmf mtools dosfstools e2fsprogs; do
        dpkg -s $package >/dev/null 2>&1 || missing="$missing $package"
    done
fi

if [ -n "$missing" ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
fi
