"""Chooses the driver's deb or rpm packages among those that the repositories offer.

The name of the DKMS package shows whether NVIDIA or the distribution packaged the driver.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from provisioner.compat.versions import VersionSpec, numbers
from provisioner.facts.nvidia.system_packages import SystemPackage
from provisioner.hostops.linux.packages import AvailablePackages

# Each packaging's DKMS package; then the one with CUDA's library, and others that are taken where they exist.
_PACKAGINGS = (
    (r"nvidia-(open-kernel|kernel-open|kernel)-dkms", "libcuda1 nvidia-smi nvidia-driver-cuda libnvidia-nvvm4"),
    (r"nvidia(?P<line>-tesla-\d+)-kernel-dkms", "libnvidia{}-cuda1 nvidia{}-smi"),
    (
        r"nvidia-dkms(?P<line>(-\d+)?(-server)?)(-open)?",
        "libnvidia-compute{} nvidia-utils{} nvidia-compute-utils{} libnvidia-cfg1{} nvidia-modprobe",
    ),
    (r"kmod-nvidia-(latest|open)-dkms", "nvidia-driver-cuda"),
)
_FABRIC_MANAGERS = ("nvidia-fabricmanager-{}", "nvidia-fabricmanager", "nvidia-fabric-manager")
# These choose a kind of module or a branch, so a new driver does not inherit them.
_NOT_CARRIED_OVER = re.compile(
    r"dkms|kmod|kernel|firmware|headless|open(?!cl|gl|ssl)|fabric-?manager|pinning|^cuda-drivers|^nvidia-driver-\d"
    r"|alternative|legacy-check"
)
_OF_ANY_VERSION = re.compile("nvidia-(persistenced|settings|modprobe|xconfig)|libxnvctrl.*", re.IGNORECASE)
_LINE = re.compile(r"(-tesla)?-\d{3}(-server)?")
FIRST_OPEN_BY_DEFAULT = 560


@dataclass(frozen=True)
class PackageChoice:
    """The packages that install one version of the driver."""

    version: str
    is_open: bool
    packages: Sequence[SystemPackage]
    """The DKMS package comes first."""


def is_open_preferred(version: str) -> bool:
    return numbers(version)[0] >= FIRST_OPEN_BY_DEFAULT


def fabric_manager(offers: AvailablePackages, version: str) -> SystemPackage | None:
    names = (name.format(numbers(version)[0]) for name in _FABRIC_MANAGERS)
    return next((each for name in names for each in offers.named(name, version)), None)


def drivers_in(offers: AvailablePackages) -> Iterator[tuple[SystemPackage, str, list[SystemPackage]]]:
    """Yield each available driver: its DKMS package, the suffix of its packages' names, and its other packages."""
    for dkms in offers.packages:
        for pattern, names in _PACKAGINGS:
            if dkms.is_driver_package and (found := re.fullmatch(pattern, dkms.name)):
                line = found.groupdict().get("line") or ""
                library, *others = (_matching_package(dkms, offers, name.format(line)) for name in names.split())
                if library:
                    yield dkms, line, [library, *filter(None, others)]


def choose_packages(
    offers: AvailablePackages,
    version: VersionSpec,
    kinds: Sequence[str],
    installed: Sequence[SystemPackage],
    has_switches: bool,
) -> PackageChoice | None:
    """Return the packages of the newest suitable driver. `kinds` are the kinds of module that the GPUs can use."""
    suitable = [
        (dkms, line, others)
        for dkms, line, others in drivers_in(offers)
        if version.accepts(dkms.release)
        and ("open" if "open" in dkms.name else "proprietary") in kinds
        and (not has_switches or fabric_manager(offers, dkms.release))
    ]

    def rank(dkms: SystemPackage, line: str) -> tuple[object, ...]:
        is_present = any(each.name == dkms.name for each in installed)
        is_preferred = ("open" in dkms.name) == is_open_preferred(dkms.release)
        return numbers(dkms.release), is_present, is_preferred, "server" in line, "tesla" not in line

    if not suitable:
        return None
    dkms, line, others = max(suitable, key=lambda each: rank(each[0], each[1]))
    fabric = fabric_manager(offers, dkms.release)
    if fabric and (has_switches or any("fabric" in each.name for each in installed)):
        others.append(fabric)
    packages = {each.name: each for each in (dkms, *others, *_carried_over(installed, dkms, line, offers))}
    return PackageChoice(dkms.release, "open" in dkms.name, list(packages.values()))


def _matching_package(dkms: SystemPackage, offers: AvailablePackages, name: str) -> SystemPackage | None:
    """Return the named package of the same release, and if possible from the same repository, as the DKMS package."""
    found = offers.named(name, dkms.release)
    return next((each for each in found if each.version == dkms.version), next(iter(found), None))


def _carried_over(
    installed: Sequence[SystemPackage], dkms: SystemPackage, line: str, offers: AvailablePackages
) -> Iterator[SystemPackage]:
    """Yield the new versions of the optional packages that are installed, such as a desktop's display driver."""
    for package in (each for each in installed if not _NOT_CARRIED_OVER.search(each.name)):
        name, colon, architecture = package.name.partition(":")
        bare = _LINE.sub("", name)
        if successor := _matching_package(dkms, offers, bare + line) or (
            None if line else _matching_package(dkms, offers, name)
        ):
            yield SystemPackage(successor.name + colon + architecture, successor.version)
        elif _OF_ANY_VERSION.fullmatch(name) and offers.named(name):
            yield SystemPackage(package.name, "")
