#!/bin/sh
# A stand-in for NVIDIA's runfile. Like the older ones, it removes the present driver before it builds the new one.
version_string=@VERSION@
set -e
licence=NVIDIA
for option; do
    case $option in
    --advanced-options) if [ -e /etc/installer-is-old ]; then exit; else exec echo '--kernel-module-type --skip-module-load'; fi ;;
    --kernel-module-type=open) licence='Dual MIT/GPL' ;;
    --silent | --dkms | --no-nouveau-check | --no-x-check | --skip-module-load | --kernel-module-type=proprietary) ;;
    *) echo "unrecognized option: $option" && exit 1 ;;
    esac
done
[ ! -e /proc/driver/nvidia/version ] || { echo 'An NVIDIA kernel module appears to already be loaded' && exit 1; }
[ ! -e /etc/installer-refuses ] || exit 1
[ ! -x /usr/bin/nvidia-uninstall ] || nvidia-uninstall --silent
sed '1,/^exit$/d' "$0" | base64 -d >"$TMPDIR/files.tar"
tar -xf "$TMPDIR/files.tar" -C / --keep-directory-symlink
sed -i "s#NVIDIA#$licence#" "/usr/src/nvidia-$version_string/dkms.conf"
{
    echo "dkms remove nvidia/$version_string --all"
    tar -tf "$TMPDIR/files.tar" | sed 's#^#rm -f /#'
    echo "rm -r /usr/src/nvidia-$version_string /usr/bin/nvidia-uninstall"
} >/usr/bin/nvidia-uninstall
chmod 755 /usr/bin/nvidia-uninstall
dkms install "nvidia/$version_string" -k "$(uname -r)"
[ ! -e /etc/installer-is-old ] || modprobe nvidia
exit
