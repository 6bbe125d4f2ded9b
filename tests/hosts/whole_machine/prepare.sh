#!/bin/sh
# Run in a Debian 13 test host. It makes that bootable, with two kernels, and keeps an initramfs from before any driver.
set -eu
export DEBIAN_FRONTEND=noninteractive
install() { apt-get install -y -qq --no-install-recommends "$@"; }

apt-get update -qq
install systemd systemd-sysv udev kmod dbus procps initramfs-tools zstd shim-signed grub-efi-amd64-signed grub2-common mokutil

# A small initramfs, since the machine builds it again in emulation. A desktop's has nouveau too.
printf 'MODULES=list\nCOMPRESS=zstd\nCOMPRESSLEVEL=1\nRESUME=none\n' >/etc/initramfs-tools/conf.d/small
printf 'virtio_pci\nvirtio_blk\next4\n' >/etc/initramfs-tools/modules
cat >/etc/initramfs-tools/hooks/nouveau <<'END'
#!/bin/sh
[ "${1-}" != prereqs ] || exit 0
. /usr/share/initramfs-tools/hook-functions
manual_add_modules nouveau
END
chmod 755 /etc/initramfs-tools/hooks/nouveau

# The stand-in for a GPU: udev loads nouveau for QEMU's test device, and sysfs gives that an A100's ids.
mkdir -p /etc/modprobe.d /etc/stand-in-gpu
echo 'alias pci:v00001B36d00000005* nouveau' >/etc/modprobe.d/stand-in-gpu.conf
echo 0x10de >/etc/stand-in-gpu/vendor
echo 0x030200 >/etc/stand-in-gpu/class
echo 0x20b2 >/etc/stand-in-gpu/device
cat >/etc/systemd/system/stand-in-gpu.service <<'END'
[Unit]
ConditionPathExists=/sys/bus/pci/devices/0000:00:05.0
Before=ssh.service

[Service]
Type=oneshot
ExecStart=sh -c 'for id in vendor class device; do mount --bind /etc/stand-in-gpu/$$id /sys/bus/pci/devices/0000:00:05.0/$$id; done'

[Install]
WantedBy=multi-user.target
END

echo '/dev/vda / ext4 defaults 0 1' >/etc/fstab
printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\n' >/etc/systemd/network/10.network
# On a busy machine, emulation overruns systemd's deadlines.
mkdir -p /etc/systemd/system.conf.d
printf '[Manager]\nDefaultTimeoutStartSec=600\nDefaultDeviceTimeoutSec=600\n' >/etc/systemd/system.conf.d/slow.conf
printf 'GRUB_DEFAULT=saved\nGRUB_TIMEOUT=0\nGRUB_TERMINAL=console\nGRUB_CMDLINE_LINUX="console=ttyS0 quiet"\n' >/etc/default/grub
systemctl enable systemd-networkd stand-in-gpu
systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer systemd-networkd-wait-online.service

install linux-image-amd64
cp -p /boot/initrd.img-* /root/initrd-without-blacklist
