"""The resolver's input: the declared versions, and the host's hardware and installed versions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from provisioner.compat.platform import Platform
from provisioner.compat.tables import GpuModel, Tables, shipped_tables
from provisioner.compat.versions import VersionSpec


@dataclass(frozen=True)
class Request:
    """The declared versions, and the host that they are for. It is hashable, so identical hosts share one answer."""

    declared: tuple[tuple[str, VersionSpec], ...] = ()
    platform: Platform = field(default_factory=Platform)
    gpus: tuple[GpuModel, ...] = ()
    """Empty if they are not known."""
    other_gpus: tuple[GpuModel, ...] = ()
    """The host's working GPUs that the environment does not see. The driver must go on supporting them."""
    uses_gpu: bool = True
    avx: bool = True
    glibc: str | None = None
    installed: tuple[tuple[str, str], ...] = ()
    """The versions that the host has. Its driver is kept unless a driver is declared."""
    waived: frozenset[str] = frozenset()
    tables: Tables = field(default_factory=shipped_tables)

    @property
    def os(self) -> str:
        return self.platform.os

    def constraint(self, component: str) -> VersionSpec | None:
        """Return the versions that are declared for a component, if any are."""
        return dict(self.declared).get(component)

    def has(self, component: str) -> str | None:
        """Return the version of a component that the host has, if it has one."""
        return dict(self.installed).get(component)

    def declaring(self, versions: Mapping[str, VersionSpec | None]) -> "Request":
        """Return a copy in which these versions replace the declared ones. None removes a component."""
        merged = dict(self.declared) | dict(versions)
        return replace(self, declared=tuple((name, spec) for name in sorted(merged) if (spec := merged[name])))
