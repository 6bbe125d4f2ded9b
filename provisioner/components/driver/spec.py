"""The driver that a host should have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.compat.versions import VersionSpec
from provisioner.hostops.installer_settings import InstallerSettings

InstallPolicy = Literal["never", "if absent", "always"]


@dataclass(frozen=True)
class DriverSpec:
    settings: InstallerSettings
    version: VersionSpec
    install: InstallPolicy
    files: tuple[VendorFile, ...]
    """The installers for the host's kind of GPU, the preferred first."""


@dataclass(frozen=True)
class LinuxDriverSpec(DriverSpec):
    source: Literal["distribution", "nvidia", "runfile"] | None
    modules: tuple[str, ...]
    """The kinds of kernel module that all of the GPUs can use: open, proprietary or both."""
    last_branches: Mapping[str, str]
    """The last driver branch for each GPU that has one, by the GPU's name."""
    hold: bool
    persistence: bool
    is_unwanted: bool
    display: bool | None
    """Whether to install the display driver. None means where a GPU draws a desktop."""
