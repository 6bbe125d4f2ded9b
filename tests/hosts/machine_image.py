"""Builds the disk of a whole Debian 13 machine: UEFI, shim, GRUB, two kernels, systemd and Debian's real driver.

The software is installed in a test host, which is far quicker than emulation. The driver is installed by provision.
"""

import contextlib
import shutil
import tempfile
from pathlib import Path

from tests.hosts import gpus
from tests.hosts.image import cached, run_quietly
from tests.hosts.linux import Lab
from tests.hosts.machine import Machine
from tests.support.project import Project
from tests.support.wheels import build_wheel

_PREPARE = Path(__file__).with_name("whole_machine") / "prepare.sh"
_FIRST_MENU = """
set timeout=0
menuentry first {{
    linux /boot/vmlinuz-{0} root=/dev/vda console=ttyS0
    initrd /boot/initrd.img-{0}
}}
"""
_MAKE_THE_DISK = """
mount -t overlay -o "lowerdir=$1,redirect_dir=on,metacopy=on" overlay "$2"
mke2fs -q -t ext4 -L root -d "$2" "$3" 8G
"""
# The default is the kernel that has the driver.
_WRITE_THE_MENU = """
update-grub
disk=$(grub-probe --target=fs_uuid /)
grep -q "gnulinux-advanced-$disk" /boot/grub/grub.cfg
grub-set-default "gnulinux-advanced-$disk>gnulinux-$(uname -r)-advanced-$disk"
# Loading the module takes a minute in emulation, so the tests do that themselves, where it matters.
rm /etc/modules-load.d/nvidia.conf
sync
"""
_FIND_THE_MENU = "search --label root --set=root\nset prefix=($root)/boot/grub\nconfigfile $prefix/grub.cfg\n"


def machine_image():
    """A directory with disk.img, esp.img, the key that logs in as root, and the host's own key."""
    return cached("machine-trixie", _build)


def _build(directory):
    shutil.copytree(cached("machine-trixie-unbooted", _install), directory, copy_function=_copy_sparse)
    # GRUB's tools need a real disk.
    with contextlib.closing(Machine("first", directory, directory / "first", is_persistent=True)) as machine:
        machine.start().sh(_WRITE_THE_MENU)
    shutil.rmtree(directory / "first")


def _copy_sparse(source, target):
    run_quietly("cp", "--sparse=always", "--preserve=mode", source, target)


def _install(directory):
    directory.mkdir()
    with contextlib.closing(Lab(suite="trixie")) as lab, tempfile.TemporaryDirectory() as scratch:
        host, project = lab.start("machine"), Project(Path(scratch), Path(scratch, "cache"))
        host.sh(_PREPARE.read_text())
        kernel = host.sh("ls /lib/modules")
        project.write("inventory.ini", lab.inventory(host))
        project.declare(env="work", python="3.8", wheels=[str(build_wheel(project.folder, "app", "0.1"))])
        project.lab("apply")
        gpus.plug_in(host, gpus.A100)
        project.declare(driver="any")
        assert list(project.lab("apply", expect=3).findings)[-1] == ("driver:nvidia", "loaded module")
        # The second kernel has no headers, so DKMS builds no module for it.
        host.sh("apt-get install -y -qq --no-install-recommends linux-image-cloud-amd64; apt-get clean")
        host.sh(
            "rm -r /sys/* /etc/stand-in-gpus /var/lib/apt/lists/*_* /etc/dpkg/dpkg.cfg.d/no-sync; : >/etc/resolv.conf"
        )
        host.write("/etc/hostname", "machine\n")
        host.write("/boot/grub/grub.cfg", _FIRST_MENU.format(kernel))
        shutil.copy(lab.key, directory / "key")
        shutil.copy(host.path("/etc/ssh/ssh_host_ed25519_key.pub"), directory / "host-key.pub")
        _make_boot_partition(host, directory)
        layers, root = ":".join(map(str, host.snapshot())), Path(scratch, "root")
        root.mkdir()
        run_quietly("unshare", "--mount", "sh", "-ec", _MAKE_THE_DISK, "sh", layers, root, directory / "disk.img")


def _make_boot_partition(host, directory):
    image, menu = directory / "esp.img", directory / "grub.cfg"
    menu.write_text(_FIND_THE_MENU)
    run_quietly("mkfs.vfat", "-C", image, "32768")
    run_quietly("mmd", "-i", image, "::EFI", "::EFI/BOOT", "::EFI/debian")
    for source, target in (
        (host.path("/usr/lib/shim/shimx64.efi.signed"), "BOOT/BOOTX64.EFI"),
        (host.path("/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed"), "BOOT/grubx64.efi"),
        (menu, "BOOT/grub.cfg"),
        (menu, "debian/grub.cfg"),
    ):
        run_quietly("mcopy", "-i", image, source, f"::EFI/{target}")
