"""The few facts of a host that its plan depends on. Hosts with equal profiles share one plan."""

from dataclasses import dataclass

from provisioner.compat.platform import Platform
from provisioner.compat.tables import GpuModel, Tables
from provisioner.facts.host import Facts
from provisioner.facts.paths import is_inside, join_path
from provisioner.facts.system import System


@dataclass(frozen=True)
class HostProfile:
    """The facts of a host that planning uses. The default values stand in when there is no host to ask."""

    prefix: str
    is_shared: bool = False
    """Whether the prefix is for all of the host's users."""
    distributions: frozenset[str] = frozenset()
    """The frameworks' distributions that the environment has."""
    program_files: str = "C:\\Program Files"
    roaming_data: str = "APPDATA"
    is_laptop: bool = False
    is_server: bool = False
    toolkits: tuple[tuple[str | None, str], ...] = ()
    """The series and the directory of each toolkit that NVIDIA's installer, or provision, put there."""
    gpus: tuple[GpuModel, ...] = ()
    system_libraries: str = Platform().multiarch_libraries
    jupyter_data: str = "/usr/local/share/jupyter"
    modulefiles: str = "/etc/modulefiles"
    """A directory that Lmod searches. For a prefix that is not shared, that is the one of its module use.own."""

    @classmethod
    def of(cls, facts: Facts, tables: Tables, prefix: str, distributions: frozenset[str]) -> "HostProfile":
        system = facts.system
        # A conda in someone's home directory is theirs alone, even if that someone is root.
        is_shared = system.privileged and not any(is_inside(prefix, home) for home in (system.home, "/home"))
        installed = (toolkit for toolkit in facts.toolkits if toolkit.marks & {"registered", "unpacked"})
        return cls(
            prefix,
            is_shared,
            distributions,
            system.program_files or cls.program_files,
            system.roaming_data or cls.roaming_data,
            facts.graphics.is_laptop,
            "Server" in (system.distribution_version or ""),
            tuple((toolkit.series, toolkit.directory) for toolkit in installed),
            gpu_models(facts, tables),
            facts.platform.multiarch_libraries if system.distribution in ("debian", "ubuntu") else "/usr/lib64",
            _jupyter_data(system, is_shared),
            _modulefiles(system, is_shared),
        )


def _jupyter_data(system: System, is_shared: bool) -> str:
    if system.os == "windows":
        return join_path(str(system.program_data if is_shared else system.roaming_data), "jupyter")
    return HostProfile.jupyter_data if is_shared else join_path(system.data_home, "jupyter")


def _modulefiles(system: System, is_shared: bool) -> str:
    if not is_shared:
        return join_path(system.home, "privatemodules")
    return "/etc/lmod/modules" if system.distribution in ("debian", "ubuntu") else HostProfile.modulefiles


def gpu_models(facts: Facts, tables: Tables) -> tuple[GpuModel, ...]:
    """Return each model of GPU that the host has, once."""
    known = tables.gpus_by_device_id
    models = (known.get(gpu.device_id or "") or GpuModel(gpu.name, gpu.capability) for gpu in facts.graphics.gpus)
    return tuple(dict.fromkeys(models))
