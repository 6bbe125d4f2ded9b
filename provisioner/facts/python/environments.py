"""A quick list of a host's environments and their main versions, so that the resolver can keep what is installed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from provisioner.compat.frameworks.registry import FRAMEWORKS
from provisioner.facts.paths import join_path
from provisioner.facts.system import System
from provisioner.transport.scripts import Probe, Script, records

SCRIPT = Script.beside(__file__)
SYSTEM_PREFIX = "/opt/provision"
_IN_DATA_HOME = "provision/conda"
_CONDAS = ("conda", "miniforge3", "miniconda3", "anaconda3")
_COMPONENTS = {
    "python": re.compile("python"),
    "cuda": re.compile(r"cudatoolkit|nvidia-cuda-runtime(-cu\d+)?"),
    "cudnn": re.compile(r"cudnn|nvidia-cudnn-cu\d+"),
    "keras": re.compile("keras"),
    **{key: re.compile("|".join(framework.distributions)) for key, framework in FRAMEWORKS.items()},
}
# How the metadata directories of those wheels begin. Each is both a shell pattern and a regular expression.
_WHEEL_PATTERNS = " ".join(
    [
        "[Kk]eras-",
        "nvidia_cud",
        *(f"{name.replace('-', '_')}-" for f in FRAMEWORKS.values() for name in f.distributions),
    ]
)


@dataclass
class InstalledVersions:
    """The version of each stack component in one environment."""

    versions: dict[str, str] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)
    """The package that provides each component."""
    is_managed: bool = False
    """Whether provision has built or changed it."""


@dataclass(frozen=True)
class Environments:
    """The conda prefixes that were searched, and the environments found under them."""

    prefixes: frozenset[str]
    by_path: Mapping[str, InstalledVersions]


def default_prefixes(os: str, *, include_common: bool) -> list[str]:
    """Return provision's default conda prefixes and, if asked, those that conda's installers use."""
    if os == "windows":
        parents = ("%ProgramData%", "%USERPROFILE%", "%LOCALAPPDATA%") if include_common else ()
        ours = [f"%{parent}%\\provision\\conda" for parent in ("ProgramData", "LOCALAPPDATA")]
        return ours + [f"{parent}\\{name}" for parent in parents for name in _CONDAS]
    common = [f"{parent}/{name}" for parent in ("/opt", "~") for name in _CONDAS if include_common]
    return [SYSTEM_PREFIX, f"@data/{_IN_DATA_HOME}", *common]


def conda_prefix(system: System, declared: str | None) -> str:
    """Return the absolute conda prefix on a host: the declared one, or the default for this account."""
    if system.os == "windows":
        usual = join_path((system.privileged and system.program_data) or system.data_home, _IN_DATA_HOME)
        return system.home + declared[1:] if declared and declared[0] == "~" else declared or usual
    if declared is None:
        return SYSTEM_PREFIX if system.privileged else f"{system.data_home}/{_IN_DATA_HOME}"
    return system.home.rstrip("/") + declared[1:] if declared.startswith("~/") else declared


def component_of(package: str) -> str | None:
    """Return the stack component that a package provides, if any."""
    return next((component for component, pattern in _COMPONENTS.items() if pattern.fullmatch(package)), None)


def parse_environments(text: str) -> Environments:
    prefixes: set[str] = set()
    by_path: dict[str, InstalledVersions] = {}
    current = InstalledVersions()
    for kind, value, *_ in records(text):
        if kind == "prefix":
            prefixes.add(value)
        elif kind == "environment":
            current = by_path[value] = InstalledVersions()
        elif kind == "managed":
            current.is_managed = True
        elif kind == "venv":
            current.versions["python"] = value
        elif match := re.fullmatch(r"(.+?)-(\d[^-]*?)(-.*\.json|\.dist-info)", value):
            package = canonicalize_name(match[1])
            if component := component_of(package):
                current.versions[component], current.packages[component] = match[2], package
    return Environments(frozenset(prefixes), by_path)


def environments_under(prefixes: Iterable[str]) -> Probe[Environments]:
    """Return the probe that lists the environments under these conda prefixes."""
    return Probe(SCRIPT.call("list_environments", _WHEEL_PATTERNS, *dict.fromkeys(prefixes)), parse_environments)
