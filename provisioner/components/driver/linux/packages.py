"""Chooses the driver's deb or rpm packages among those that the repositories offer.

The name of the DKMS package shows whether NVIDIA or the distribution packaged the driver.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from provisioner.compat.versions import VersionSpec, numbers
from provisioner.facts.nvidia.system_packages import SystemPackage
from provisioner.hostops.linux.packages import AvailablePackages

# Each packaging's DKMS package; the one with CUDA's library, and others that are taken where they exist; the display's.
_PACKAGINGS = (
    (
        r"nvidia-(open-kernel|kernel-open|kernel)-dkms",
        "libcuda1 nvidia-smi nvidia-driver-cuda libnvidia-nvvm4",
        "nvidia-driver-libs xserver-xorg-video-nvidia",
    ),
    (
        r"nvidia(?P<line>-tesla-\d+)-kernel-dkms",
        "libnvidia{}-cuda1 nvidia{}-smi",
        "nvidia{}-driver-libs xserver-xorg-video-nvidia{}",
    ),
    (
        r"nvidia-dkms(?P<line>(-\d+)?(-server)?)(-open)?",
        "libnvidia-compute{} nvidia-utils{} nvidia-compute-utils{} libnvidia-cfg1{} nvidia-modprobe",
        "libnvidia-gl{} xserver-xorg-video-nvidia{}",
    ),
    # Before 560 nothing asks for NVML's package by its version, so dnf would take the newest.
    (r"kmod-nvidia-(latest|open)-dkms", "nvidia-driver-cuda nvidia-driver-NVML libnvidia-ml", "nvidia-driver"),
)
_XORG_ON_RHEL = "xorg-x11-nvidia"
_DRAWS = re.compile(r"libnvidia-gl(-\d+)?(-server)?|nvidia(-tesla-\d+)?-driver-libs")
OF_THE_FABRIC = re.compile("nscq|nvsdm|imex")
"""These have the driver's version, but not the suffix of its other packages."""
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
    dkms: SystemPackage
    packages: Sequence[SystemPackage]
    """Prebuilt modules take the place of the DKMS package here."""


@dataclass(frozen=True)
class HostNeeds:
    """What decides a host's packages, besides the version."""

    kinds: Sequence[str]
    """The kinds of module that the GPUs can use."""
    installed: Sequence[SystemPackage]
    has_switches: bool = False
    has_display: bool = False
    has_xorg: bool = False
    prebuilt_for: str | None = None
    """The kernel for which prebuilt modules are wanted."""


@dataclass(frozen=True)
class OfferedDriver:
    dkms: SystemPackage
    line: str
    """The suffix of its packages' names, such as -580-server."""
    for_compute: Sequence[SystemPackage]
    for_display: Sequence[SystemPackage]


def is_open_preferred(version: str) -> bool:
    return numbers(version)[0] >= FIRST_OPEN_BY_DEFAULT


def has_display_driver(installed: Sequence[SystemPackage]) -> bool:
    return any(_DRAWS.fullmatch(each.name) for each in installed)


def fabric_manager(offers: AvailablePackages, version: str, line: str = "") -> SystemPackage | None:
    """Return the Fabric Manager for a driver. Ubuntu's own goes only with the packages that end in -server."""
    names = (name.format(numbers(version)[0]) for name in _FABRIC_MANAGERS)
    found = (each for name in names for each in offers.named(name, version))
    is_for_desktops = bool(re.fullmatch(r"-\d+", line))
    return next((each for each in found if each in offers.nvidias or not (is_for_desktops and _is_ubuntus(each))), None)


def _is_ubuntus(package: SystemPackage) -> bool:
    return "ubuntu" in package.version and bool(_LINE.search(package.name))


def line_of(installed: Sequence[SystemPackage]) -> str:
    """Return the suffix of the installed driver's packages."""
    lines = (_LINE.search(each.name) for each in installed if each.name.startswith("libnvidia-compute"))
    return next((found[0] for found in lines if found), "")


def origins_by_preference(offers: AvailablePackages, installed: Sequence[SystemPackage]) -> list[AvailablePackages]:
    """Split the offers by origin, starting with the one that the installed driver came from.

    Mirrors drop old versions, so a package's name and revision are evidence too.
    """

    def likeness(origin: AvailablePackages) -> tuple[int, ...]:
        views = (lambda each: each.version, lambda each: each.version.partition("-")[2], lambda each: "")
        return tuple(
            sum(view(each) in map(view, origin.named(each.name)) for each in installed if "fabric" not in each.name)
            for view in views
        )

    return sorted(offers.by_origin(), key=likeness, reverse=True)


def drivers_in(offers: AvailablePackages) -> Iterator[OfferedDriver]:
    for dkms in offers.packages:
        for pattern, for_compute, for_display in _PACKAGINGS:
            if dkms.is_driver_package and (found := re.fullmatch(pattern, dkms.name)):
                line = found.groupdict().get("line") or ""
                compute, display = (
                    [_matching_package(dkms, offers, name.format(line)) for name in names.split()]
                    for names in (for_compute, for_display)
                )
                if compute[0]:
                    yield OfferedDriver(dkms, line, list(filter(None, compute)), list(filter(None, display)))


def choose_packages(offers: AvailablePackages, version: VersionSpec, needs: HostNeeds) -> PackageChoice | None:
    """Return the packages of the newest suitable driver. `offers` must be of one origin."""
    wants_fabric = needs.has_switches or any("fabric" in each.name for each in needs.installed)
    suitable = [
        each
        for each in drivers_in(offers)
        if version.accepts(each.dkms.release)
        and ("open" if "open" in each.dkms.name else "proprietary") in needs.kinds
        and (not needs.has_switches or fabric_manager(offers, each.dkms.release, each.line))
        and (not needs.prebuilt_for or _prebuilt_modules(offers, each, needs.prebuilt_for))
    ]

    def rank(driver: OfferedDriver) -> tuple[object, ...]:
        dkms, line = driver.dkms, driver.line
        is_present = any(each.name == dkms.name for each in needs.installed)
        is_preferred = ("open" in dkms.name) == is_open_preferred(dkms.release)
        suits_the_host = ("server" in line) != needs.has_display
        return numbers(dkms.release), is_present, is_preferred, suits_the_host, "tesla" not in line

    if not suitable:
        return None
    driver = max(suitable, key=rank)
    dkms = driver.dkms
    wanted: list[SystemPackage | None] = [*(_prebuilt_modules(offers, driver, needs.prebuilt_for) or [dkms])]
    wanted += driver.for_compute
    if needs.has_display:
        wanted += [*driver.for_display, _matching_package(dkms, offers, _XORG_ON_RHEL) if needs.has_xorg else None]
    if wants_fabric:
        wanted.append(fabric_manager(offers, dkms.release, driver.line))
    wanted += _carried_over(needs.installed, dkms, driver.line, offers)
    packages = {each.name: each for each in wanted if each}
    return PackageChoice(dkms.release, "open" in dkms.name, dkms, list(packages.values()))


def _prebuilt_modules(offers: AvailablePackages, driver: OfferedDriver, kernel: str | None) -> list[SystemPackage]:
    """Return Ubuntu's package of signed modules for a kernel, and the metapackage that brings those of later ones.

    A metapackage of another version is left out, since it would bring another kernel.
    """
    stem = driver.dkms.name.replace("nvidia-dkms", "linux-modules-nvidia")
    if not kernel or not (found := offers.named(f"{stem}-{kernel}")):
        return []
    flavour = re.compile(re.escape(f"{stem}-{kernel.split('-', 2)[-1]}") + r"(-hwe-[\d.]+)?")
    following = [each for each in offers.packages if flavour.fullmatch(each.name) and each.version == found[0].version]
    return [found[0], *sorted(following, key=lambda each: len(each.name))[:1]]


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
        names = [bare + line] if line else [bare, name]
        if OF_THE_FABRIC.search(name):
            names = [f"{bare}-{numbers(dkms.release)[0]}", bare, *names]
        if successor := next(filter(None, (_matching_package(dkms, offers, each) for each in names)), None):
            yield SystemPackage(successor.name + colon + architecture, successor.version)
        elif _OF_ANY_VERSION.fullmatch(name) and offers.named(name):
            yield SystemPackage(package.name, "")
