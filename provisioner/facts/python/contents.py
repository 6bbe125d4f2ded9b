"""The packages installed in one environment, and the damage to their files."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from provisioner.facts import record_format
from provisioner.facts.python import environments, recorded_files
from provisioner.facts.python.recorded_files import CHANGED, FileFault, parse_faults
from provisioner.transport.scripts import Probe, Script, records

SCRIPT = Script.beside(__file__, environments.SCRIPT, record_format.SCRIPT, recorded_files.SCRIPT)
_CONDA_RECORD = re.compile(r".*/(.+)-([^-]+)-([^-]+)\.json")
_METADATA = re.compile(r"(.*-packages/([^/-]+)-([^/-]+)\.dist-info)/METADATA")


@dataclass
class Package:
    """An installed conda package or wheel."""

    name: str = ""
    version: str = ""
    build: str = ""
    """conda's build string. A wheel has none."""
    requires: list[str] = field(default_factory=list)
    damage: list[FileFault] = field(default_factory=list)
    """Its files that are missing, truncated or no longer executable."""
    edits: list[FileFault] = field(default_factory=list)
    """Its files that were modified, judging by their size."""
    channel: str = ""
    """The conda channel. It is read only if the package has damaged or edited files."""
    lost_distributions: list[str] = field(default_factory=list)
    """The Python packages that a conda package brought, and that pip has since replaced or removed."""
    origin: str = ""
    """The JSON in which pip records the file or URL that it installed. Empty for a package from an index."""
    record: str = ""
    """The path of its metadata, with forward slashes."""
    other_versions: list[str] = field(default_factory=list)
    """Versions whose metadata is also present, as when conda overwrites a wheel. Any of them may be the real one."""


@dataclass
class Contents:
    """What an environment's directory holds."""

    exists: bool = False
    has_other_files: bool = False
    """The directory is not empty, and is not an environment."""
    marks: set[str] = field(default_factory=set)
    """The names of provision's marker files in it, such as "unfinished"."""
    conda: dict[str, Package] = field(default_factory=dict)
    wheels: dict[str, Package] = field(default_factory=dict)
    virtual_python: str | None = None
    """The Python version of a virtual environment. None for a conda environment."""
    lacks_python: bool = False
    has_startup: bool = False
    """Its Python sets the stack's variables when it starts."""
    ignores_user_site: bool = False
    unchecked_files: list[str] = field(default_factory=list)
    """The files that this account has no permission to check."""

    @property
    def python(self) -> str | None:
        return self.conda["python"].version if "python" in self.conda else self.virtual_python

    @property
    def packages(self) -> list[Package]:
        return [*self.conda.values(), *self.wheels.values()]

    def owner_of(self, fault: FileFault) -> Package | None:
        """Return the package that a faulty file belongs to."""
        if named := _CONDA_RECORD.fullmatch(fault.manifest):
            return self.conda.get(named[1])
        directory = fault.manifest.removesuffix("RECORD")
        return next((each for each in self.wheels.values() if each.record.startswith(directory)), None)


def parse_contents(text: str) -> Contents:
    contents = Contents()
    by_record: dict[str, Package] = {}
    half_installed: set[str] = set()
    current = Package()
    for record in records(text):
        match record:
            case ["exists", _]:
                contents.exists = True
            case ["venv", version, has_python]:
                contents.virtual_python, contents.lacks_python = version, has_python != "True"
            case ["startup", kind]:
                contents.has_startup, contents.ignores_user_site = True, kind == "isolated"
            case ["foreign", _]:
                contents.has_other_files = True
            case ["mark", path]:
                directory, name = path.split("/")[-2:]
                contents.marks.add(directory if directory == "set-aside" else name)
            case ["conda", path] if parts := _CONDA_RECORD.fullmatch(path):
                contents.conda[parts[1]] = by_record[path] = Package(*parts.groups())  # type: ignore[arg-type]
            case ["half_installed", directory]:
                half_installed.add(directory)
            case ["distribution", path]:
                current = by_record[path.removesuffix("/METADATA")] = Package(record=path)
            case ["header", line]:
                _apply_header(current, line)
            case ["channel", path, channel] if owner := by_record.get(path):
                owner.channel = channel
            case ["origin", path, line] if owner := by_record.get(path.removesuffix("/direct_url.json")):
                owner.origin += line
            case ["replaced", manifest, directory] if owner := by_record.get(manifest):
                owner.lost_distributions.append(canonicalize_name(re.split(r"-\d", directory.rpartition("/")[2])[0]))
            case ["unchecked", path]:
                contents.unchecked_files.append(path)
    for fault in parse_faults(text):
        _attach_fault(by_record, fault)
    for path, package in by_record.items():
        if package.name and not package.build and path not in half_installed:
            first = contents.wheels.setdefault(package.name, package)
            # pip is exempt, because repairing it would remove the tool that does the repair.
            if package.version != first.version and path.endswith(".dist-info") and package.name != "pip":
                first.other_versions.append(package.version)
    return contents


def _attach_fault(by_record: dict[str, Package], fault: FileFault) -> None:
    """Attach a faulty file to its package."""
    if fault.kind != CHANGED and (named := _METADATA.fullmatch(fault.path)):
        # With METADATA lost, the directory's name still gives the package's name and version.
        environment = re.sub(r"(conda-meta/[^/]+|[Ll]ib/([^/]+/)?[a-z]+-packages/[^/]+/RECORD)$", "", fault.manifest)
        directory = environment + re.sub("^lib/site", "Lib/site", named[1])
        wheel = by_record.setdefault(directory, Package(record=f"{directory}/METADATA"))
        wheel.name, wheel.version = canonicalize_name(named[2]), named[3]
    owner = by_record.get(fault.manifest.removesuffix("/RECORD"))
    if owner and not fault.is_expected_edit:
        (owner.edits if fault.kind == CHANGED else owner.damage).append(fault)


def _apply_header(package: Package, line: str) -> None:
    """Apply one header line of a wheel's METADATA to its package."""
    header, _, value = line.partition(": ")
    if header == "Name":
        package.name = package.name or canonicalize_name(value.strip())
    elif header == "Version":
        package.version = package.version or value.strip()
    else:
        package.requires.append(value.strip())


@lru_cache(maxsize=8192)
def parse_requirement(line: str) -> Requirement | None:
    """Parse a requirement. Return None for the malformed lines that some old packages have."""
    try:
        return Requirement(line)
    except InvalidRequirement:
        return None


def contents_of(path: str) -> Probe[Contents]:
    """Return the probe that reads the environment at `path`."""
    return Probe(SCRIPT.call("environment_contents", path), parse_contents)
