"""Packagers' names and apt's sources, beyond those that the test hosts have."""

import subprocess
from dataclasses import replace

import pytest

from provisioner.compat.versions import VersionSpec
from provisioner.components.driver.linux.packages import HostNeeds, choose_packages
from provisioner.facts.nvidia.system_packages import SystemPackage
from provisioner.facts.system import System
from provisioner.hostops.linux import repositories
from provisioner.hostops.linux.packages import SCRIPTS, AvailablePackages

DEBIAN = System("linux", "h", "6.1", "x86_64", "debian", "12", 1, 1, True, "root", True, "/root", "/root")
DEBIANS_OWN = {
    "535.261.03-1": "nvidia-kernel-dkms nvidia-open-kernel-dkms libcuda1 nvidia-smi nvidia-driver libnvcuvid1",
    "470.256.02-1": "nvidia-tesla-470-kernel-dkms libnvidia-tesla-470-cuda1 nvidia-tesla-470-smi",
    "535.171.04-1": "nvidia-persistenced",
}
NVIDIAS_FOR_DEBIAN = {
    "580.95.05-1": "nvidia-kernel-dkms nvidia-kernel-open-dkms libcuda1 nvidia-driver-cuda nvidia-driver"
}


def listed(packages):
    return [SystemPackage(name, version) for version, names in packages.items() for name in names.split()]


@pytest.mark.parametrize(
    ("offered", "version", "installed", "expected"),
    [
        (DEBIANS_OWN, "any", "", "nvidia-kernel-dkms libcuda1 nvidia-smi"),
        (DEBIANS_OWN, "<495", "", "nvidia-tesla-470-kernel-dkms libnvidia-tesla-470-cuda1 nvidia-tesla-470-smi"),
        (
            DEBIANS_OWN,
            "535",
            "nvidia-open-kernel-dkms nvidia-driver libnvcuvid1:i386 nvidia-persistenced",
            "nvidia-open-kernel-dkms libcuda1 nvidia-smi nvidia-driver libnvcuvid1:i386 nvidia-persistenced",
        ),
        (
            DEBIANS_OWN | NVIDIAS_FOR_DEBIAN,
            "580",
            "nvidia-smi nvidia-driver",
            "nvidia-kernel-open-dkms libcuda1 nvidia-driver-cuda nvidia-driver",
        ),
    ],
)
def test_debians_names(offered, version, installed, expected):
    offers = AvailablePackages(listed(offered), [], "", repositories.RepositoryFiles())
    had = listed({"525.147.05-1": installed})
    choice = choose_packages(offers, VersionSpec.parse(version), HostNeeds(["open", "proprietary"], had))
    assert " ".join(package.name for package in choice.packages) == expected


MIRROR = "http://mirror.example.org/debian"
STANZA = f"Types: deb\nURIs: {MIRROR}\nSuites: bookworm bookworm-updates\nComponents: {{}}\nSigned-By: /key.gpg\n\n"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.list",
            f"deb [arch=amd64] {MIRROR}/ bookworm main non-free-firmware # ours\r",
            f"deb [arch=amd64] {MIRROR}/ bookworm contrib non-free\n",
        ),
        ("a.list", f"deb {MIRROR} bookworm main\ndeb {MIRROR}/ bookworm contrib non-free non-free-firmware", ""),
        (
            "a.list",
            f"#deb {MIRROR} bookworm main\ndeb-src {MIRROR} bookworm main\ndeb {MIRROR} bookworm-backports main",
            "",
        ),
        ("a.list", "deb https://example.org/linux/debian bookworm stable", ""),
        ("a.sources", "# a note\n" + STANZA.format("main"), STANZA.format("contrib non-free non-free-firmware")),
        ("a.sources", "Enabled: no\n" + STANZA.format("main"), ""),
    ],
)
def test_non_free_comes_from_the_hosts_own_mirrors(name, text, expected):
    sources = repositories.parse_sources("\n".join(f"source\t/etc/apt/{name}\t{line}" for line in text.split("\n")))
    assert "".join(repositories.files_for_debian_driver(DEBIAN, sources).files.values()) == expected


@pytest.mark.parametrize(
    ("distribution", "version", "manager", "folder"),
    [
        ("debian", "12", "apt", "debian12"),
        ("ubuntu", "24.04", "apt", "ubuntu2404"),
        ("almalinux", "8.10", "dnf", "rhel8"),
        ("centos", "7", None, None),
        ("fedora", "42", None, None),
    ],
)
def test_distributions(distribution, version, manager, folder):
    system = replace(DEBIAN, distribution=distribution, distribution_version=version)
    assert repositories.manager_of(system) == manager
    assert not folder or repositories.nvidia_repository(system, "http://a/") == f"http://a/{folder}/x86_64"


@pytest.mark.parametrize(
    ("distribution", "version", "architecture", "directory"),
    [
        ("ubuntu", "22.04", "x86_64", "ubuntu2204/x86_64"),
        ("ubuntu", "24.04", "aarch64", "ubuntu2404/sbsa"),
        ("rocky", "9.4", "aarch64", "rhel9/sbsa"),
    ],
)
def test_nvidias_repository_is_that_of_the_architecture(distribution, version, architecture, directory):
    system = replace(DEBIAN, distribution=distribution, distribution_version=version, architecture=architecture)
    assert repositories.nvidia_repository(system, "https://mirror/") == f"https://mirror/{directory}"


@pytest.mark.parametrize(
    ("manager", "call", "expected"),
    [
        ("dnf", "kernel_package devel 5.14.0-427.el9.x86_64", "kernel-devel-5.14.0-427.el9.x86_64"),
        ("dnf", "kernel_package devel 5.14.0-427.el9.aarch64+64k", "kernel-64k-devel-5.14.0-427.el9.aarch64"),
        ("apt", "default_kernel_kinds 6.8.0-45-generic-64k", "generic-64k"),
    ],
)
def test_a_kernel_with_64k_pages_takes_its_own_headers(manager, call, expected):
    command = ["sh", "-c", f'. "$0"; {call}', SCRIPTS[manager].stem.with_suffix(".sh")]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip() == expected
