"""Reads the Python packages that a stack lists: inline, in dependency files, and as wheel files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from provisioner.artifacts.integrity.hashes import has_hash
from provisioner.artifacts.storage.source_archive import pack_directory
from provisioner.compat.platform import Platform
from provisioner.compat.versions import ANY, VersionSpec
from provisioner.declaration.other_systems import is_of_another_system
from provisioner.declaration.urls import check_url
from provisioner.documents.dependencies.lines import parse_line
from provisioner.documents.dependencies.model import Dependencies, Dependency
from provisioner.documents.dependencies.reader import DependencyReader
from provisioner.documents.text import read_text
from provisioner.errors import InputError, Location, Problem, Problems, bad_input

# What pip freeze prints for a package of conda's.
_CONDA_BUILD = re.compile(
    r"file:///(.*/)?(croots?|conda-bld|build_artifacts|tmp/build|ci(_\d+)?|bld|abs_\w+|[^/]+_\d{10,})(/.*)?/work\b.*"
)
_DISTRIBUTIONS = (".whl", ".tar.gz", ".zip")


@dataclass(frozen=True)
class ListedPackage:
    requirement: Requirement
    where: Location
    wheel: Path | None = None
    hashes: tuple[str, ...] = ()
    is_from_file: bool = False

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)

    @property
    def versions(self) -> VersionSpec:
        """The versions that it demands on every host. That is any version if it has a marker."""
        return ANY if self.requirement.marker else VersionSpec.of_requirement(self.requirement.specifier)


@dataclass(frozen=True)
class UnnamedPackage:
    """A URL, an archive or a directory whose package is known only once it is built."""

    written: str
    where: Location
    playbook_directory: Path
    extras: frozenset[str] = frozenset()
    marker: Marker | None = None

    @cached_property
    def source(self) -> str | Path:
        """The URL, or the file on the controller."""
        if "://" in self.written:
            return self.written
        path = Path(self.written).absolute()
        try:
            return pack_directory(path, self.playbook_directory) if path.is_dir() else path
        except (OSError, ValueError) as error:
            fix = "Put the code on the hosts, and list it under 'projects'"
            raise bad_input(f"{path} cannot be sent to hosts: {error}", fix, self.where) from None


@dataclass
class PackageList:
    wanted: list[ListedPackage] = field(default_factory=list)
    unnamed: list[UnnamedPackage] = field(default_factory=list)
    constraints: list[ListedPackage] = field(default_factory=list)
    hashed: list[ListedPackage] = field(default_factory=list)
    """Those that have hashes, including any that have become components of the stack."""
    index_url: str | None = None
    extra_index_urls: list[str] = field(default_factory=list)
    index_places: list[tuple[str, Location]] = field(default_factory=list)
    """Every index and page of links that a file names, with where it does so."""
    find_links: list[str] = field(default_factory=list)
    """Pages of links."""
    linked_files: list[Path] = field(default_factory=list)
    """The packages in directories on the controller that --find-links names."""
    options: list[str] = field(default_factory=list)
    cuda_lines: list[tuple[str, ListedPackage]] = field(default_factory=list)
    """The lines that choose JAX's plugin, each with its major version of CUDA."""
    pythons: list[tuple[SpecifierSet, Location]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _read(path: str, named_at: Location) -> str | None:
    return read_text(Path(path), named_at) if Path(path).exists() else None


class PackageReader:
    """Collects a stack's packages, and reports all bad lines together."""

    def __init__(self, os: str, playbook_directory: Path = Path()) -> None:
        self._playbook_directory = playbook_directory
        self._os, self._packages, self._files = os, PackageList(), DependencyReader(_read, Platform(os).markers)
        self._problems = Problems()

    def add(self, line: str, where: Location) -> None:
        with self._problems.gathering():
            parsed = parse_line(line.strip(), where)
            if isinstance(parsed, dict):
                raise bad_input(f"'{line}' is an option", "Put it in a file under 'requirements'", where)
            if "://" not in line and line.endswith((".whl", ".txt")):
                raise bad_input(f"'{line}' is a file", "List it under 'wheels' or 'requirements'", where)
            if parsed.is_local:
                fix = "List it under 'projects' if it is on the hosts, or else in a file under 'requirements'"
                raise bad_input(f"'{line}' is a path", fix, where)
            self._take(parsed, is_from_file=False)

    def add_wheel(self, path: Path, where: Location) -> None:
        with self._problems.gathering():
            self._take_wheel(Dependency(where, place=str(path)), is_from_file=False)

    def add_file(self, path: Path, where: Location, extras: Sequence[str]) -> None:
        self._files.add_file(path.as_posix(), where, extras)

    def add_lines(self, lines: Sequence[tuple[str, Location]]) -> None:
        """Add the lines of an environment.yml's pip list."""
        for line, where in lines:
            self._files.add_lines(Path(where.file).as_posix(), [(where.line or 1, line)])

    def finished(self) -> PackageList:
        found, packages = self._files.found, self._packages
        for entry in found.entries:
            with self._problems.gathering():
                self._take(entry, is_from_file=True)
        with self._problems.gathering():
            self._take_sources(found)
        if problems := [*found.problems, *self._problems.found]:
            raise InputError(*sorted(problems, key=_position))
        packages.options, packages.pythons = list(dict.fromkeys(found.options)), found.pythons
        return packages

    def _take(self, entry: Dependency, *, is_from_file: bool) -> None:
        packages, requirement, where = self._packages, entry.requirement, entry.where
        if not requirement:
            self._take_place(entry)
            return
        if requirement.url and _CONDA_BUILD.fullmatch(requirement.url):
            reason = "pip freeze wrote a directory of conda's build machine in place of its version"
            packages.warnings.append(f"{where}: any version of {requirement.name} will do, because {reason}")
            requirement = Requirement(requirement.name)
        elif is_from_file and (requirement.url or "").startswith("file:"):
            fix = "If pip freeze wrote this line on another machine, give a version in its place"
            packages.warnings.append(f"{where}: {requirement.name} comes from a file that each host must have. {fix}")
        if is_from_file and not requirement.marker and is_of_another_system(requirement.name, self._os, "pip"):
            packages.warnings.append(f"{where}: {requirement.name} is left out, because it is for another system")
            return
        listed = ListedPackage(requirement, where, hashes=entry.hashes, is_from_file=is_from_file)
        (packages.constraints if entry.is_constraint else packages.wanted).append(listed)
        if entry.hashes and entry.is_constraint:
            packages.warnings.append(f"{where.file}: the hashes of constraints are not checked. Include it with -r")
        elif entry.hashes:
            packages.hashed.append(listed)

    def _take_place(self, entry: Dependency) -> None:
        path = Path(entry.place)
        if entry.is_local and path.suffix == ".whl":
            self._take_wheel(entry, is_from_file=True)
            return
        if entry.is_local and not any(each.is_file() for each in (path, path / "setup.py", path / "pyproject.toml")):
            message = f"{path} has no setup.py or pyproject.toml" if path.exists() else f"there is no {path}"
            fix = "Check the path and any git submodules. If it is on the hosts, list it under 'projects'"
            raise bad_input(message, fix, entry.where)
        if entry.hashes and not entry.is_local:
            raise bad_input("a URL that has a hash needs a name", "Write 'name @ URL'", entry.where)
        _check_hash(entry)
        unnamed = UnnamedPackage(entry.place, entry.where, self._playbook_directory, entry.extras, entry.marker)
        self._packages.unnamed.append(unnamed)

    def _take_wheel(self, entry: Dependency, *, is_from_file: bool) -> None:
        path, where = Path(entry.place), entry.where
        try:
            name, version, *_ = parse_wheel_filename(path.name)
        except InvalidWheelFilename:
            raise bad_input(f"'{path.name}' is not a wheel's file name", "Keep the name it came with", where) from None
        if not path.is_file():
            raise bad_input(f"there is no file {path}", "Check the path", where)
        _check_hash(entry)
        requirement = Requirement(f"{name}=={version}")
        requirement.extras, requirement.marker = set(entry.extras), entry.marker
        self._packages.wanted.append(ListedPackage(requirement, where, path.absolute(), is_from_file=is_from_file))

    def _take_sources(self, found: Dependencies) -> None:
        packages = self._packages
        for url, where in (*filter(None, [found.index_url]), *found.extra_index_urls):
            if "${" in url:
                fix = "Move the index to the stack's pip.extra_index_urls, where a template can read the variable"
                raise bad_input("provision does not expand variables in an index's URL", fix, where)
        packages.index_url = found.index_url and check_url(*found.index_url)
        packages.extra_index_urls = list(dict.fromkeys(check_url(*each) for each in found.extra_index_urls))
        packages.index_places = [*filter(None, [found.index_url]), *found.extra_index_urls, *found.find_links]
        for place, where in found.find_links:
            if "://" in place:
                packages.find_links.append(check_url(place, where))
            elif Path(place).is_dir():
                files = sorted(Path(place).absolute().iterdir())
                packages.linked_files += [file for file in files if file.name.endswith(_DISTRIBUTIONS)]
            else:
                packages.warnings.append(f"{where}: there is no directory {place}, so no package comes from it")


def _position(problem: Problem) -> tuple[str, int]:
    return (problem.where.file, problem.where.line or 0) if problem.where else ("", 0)


def _check_hash(entry: Dependency) -> None:
    path = Path(entry.place)
    if entry.hashes and (not path.is_file() or not any(has_hash(path, each) for each in entry.hashes)):
        raise bad_input(f"{path} does not have this hash", "Check the file, or renew the hash", entry.where)
