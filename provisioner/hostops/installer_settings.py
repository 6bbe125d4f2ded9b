"""The settings that apply to every installer and system package of a stack."""

from dataclasses import dataclass

from provisioner.artifacts.sources import Sources

DEFAULT_INSTALLER_SECONDS = 3600


@dataclass(frozen=True)
class InstallerSettings:
    """Where installers and packages come from, and the seconds that each may take to install."""

    sources: Sources
    timeout: int = DEFAULT_INSTALLER_SECONDS
    repository: str | None = None
    """A mirror of NVIDIA's repository for apt or dnf."""
    repository_key: str | None = None
    """The fingerprint of that mirror's own key."""
