"""Solves Python packages for a host's Python and system, with uv, and chooses each one's file."""

import re
import tempfile
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from packaging import tags
from packaging.utils import (
    InvalidSdistFilename,
    InvalidWheelFilename,
    canonicalize_name,
    parse_sdist_filename,
    parse_wheel_filename,
)
from packaging.version import Version

from provisioner.artifacts.artifact import FROM_THE_PLAYBOOK, Artifact
from provisioner.artifacts.downloads import Downloads
from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.remote.git import ANY_VERSION_VARIABLE, version_variable
from provisioner.artifacts.remote.indexes import IndexFile, run_uv, size_at
from provisioner.artifacts.sources import Sources
from provisioner.compat.platform import Platform
from provisioner.compat.versions import numbers
from provisioner.errors import HostError

_GLIBCS_OF_UV = (17, 28, *range(31, 41))
_NEEDS_ITS_SOURCE = re.compile(r"Wheels are required for `([\w.-]+)`")
_LAST_PYTHON_WITH_PYMALLOC_TAG = (3, 7)
_MOST_SOURCES = 50


@dataclass(frozen=True)
class TargetPython:
    """The Python, system and glibc that packages are solved for."""

    platform: Platform
    python: str
    glibc: str

    @cached_property
    def ranks(self) -> Mapping[tags.Tag, int]:
        """The wheel tags that pip accepts there, each with its rank. The best has rank 0."""
        major, minor = numbers(self.python)[:2]
        platforms = self.platform.wheel_platforms(numbers(self.glibc)[1])
        abi = f"cp{major}{minor}" + ("m" if (major, minor) <= _LAST_PYTHON_WITH_PYMALLOC_TAG else "")
        own = tags.cpython_tags((major, minor), [abi], platforms)
        return {
            tag: rank
            for rank, tag in enumerate([*own, *tags.compatible_tags((major, minor), f"cp{major}{minor}", platforms)])
        }

    @property
    def for_uv(self) -> list[str]:
        glibc = max((each for each in _GLIBCS_OF_UV if each <= numbers(self.glibc)[1]), default=_GLIBCS_OF_UV[0])
        return ["--python-version", self.python, "--python-platform", self.platform.uv_platform(glibc)]


@dataclass
class SolveInput:
    """The input of one solve."""

    requirements: list[str] = field(default_factory=list)
    constraints: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    """Packages that must not be installed, because another one provides the same files."""
    from_source: list[str] = field(default_factory=list)
    overridden: list[str] = field(default_factory=list)
    """Packages whose requirements here override whatever another package asks of them."""


def _name_in(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement)[0])


def _pins(solved: str, solve_input: SolveInput) -> dict[str, str]:
    asked = {_name_in(line) for line in solve_input.requirements if " @ " in line}
    for name in re.findall(r"^([\w.-]+) @ ", solved, re.MULTILINE):
        if canonicalize_name(name) not in asked:
            raise HostError(f"a package asks for {name} by its URL. To lock it, list that under 'packages' too")
    return {canonicalize_name(name): text for name, text in re.findall(r"^([\w.-]+)==(\S+)", solved, re.MULTILINE)}


class WheelSolver:
    def __init__(self, downloads: Downloads, sources: Sources, interpreter: TargetPython) -> None:
        self._downloads, self._sources, self.interpreter = downloads, sources, interpreter
        self._version_overrides: dict[str, str] = {}
        self._built = [canonicalize_name(line.split()[1]) for line in sources.pip_options if "--no-binary" in line]
        """The packages whose wheels are not wanted."""
        if ":all:" in self._built:
            raise HostError("'--no-binary :all:' cannot be locked. Name the packages that are to be built from source")

    def versions(self, solve_input: SolveInput, preferred: Mapping[str, str]) -> dict[str, str]:
        """Solve, and return the version of each package from an index. Use a source only where there is no wheel."""
        from_source = [*solve_input.from_source, *(name for name in self._built if name[0] != ":")]
        files = {
            "constraints": solve_input.constraints,
            "overrides": [
                *(f"{name}; sys_platform == 'none'" for name in solve_input.excluded),
                *(line for line in solve_input.requirements if _name_in(line) in solve_input.overridden),
            ],
            "output-file": [f"{name}=={version}" for name, version in preferred.items()],
        }
        while solve_input.requirements:
            options = ["--only-binary", ":all:", *(word for name in from_source for word in ("--no-binary", name))]
            try:
                solved = self._compile(solve_input.requirements, files, "--no-annotate", *options)
                return _pins(solved, solve_input)
            except HostError as error:
                more = [name for name in _NEEDS_ITS_SOURCE.findall(error.output) if name not in from_source]
                if not more or len(from_source) > _MOST_SOURCES:
                    raise
                from_source += more
        return {}

    def identify(self, source: Path, version_from_tags: str = "") -> tuple[str, str]:
        """Return the name and version of a source distribution. This runs its setup.py on the controller."""
        told = {ANY_VERSION_VARIABLE: version_from_tags} if version_from_tags else {}
        solved = tomllib.loads(self._compile([source.as_uri()], {}, "--no-deps", "--format", "pylock.toml", told=told))
        name, version = solved["packages"][0]["name"], solved["packages"][0].get("version", "0")
        self._version_overrides |= {version_variable(name): version} if version_from_tags else {}
        return name, version

    def files(self, versions: Mapping[str, str], previous: Iterable[Artifact]) -> list[Artifact]:
        """Choose a file for each version. One that was locked before stays, even if there is a better one now."""
        kept = {
            (each.name, each.version): each
            for each in previous
            if each.sha256 and self._rank(each.file, each.version) is not None and self._is_wanted(each.name, each.file)
        }
        found = self._downloads.for_each(lambda pin: kept.get(pin) or self._file(*pin), sorted(versions.items()))
        return [self._hashed(each) for each in found]

    def _compile(
        self,
        requirements: Sequence[str],
        files: Mapping[str, Sequence[str]],
        *options: str,
        told: Mapping[str, str] | None = None,
    ) -> str:
        failure = (
            f"the packages could not be solved for Python {self.interpreter.python} on {self.interpreter.platform}"
        )
        with tempfile.TemporaryDirectory() as directory:
            for name, lines in files.items():
                Path(directory, f"{name}.txt").write_text("\n".join(lines), "utf-8")
            named = [f"--{name}={Path(directory, f'{name}.txt')}" for name in files]
            arguments = [*self.interpreter.for_uv, *named, *options, "-"]
            stdin, settings = "\n".join(requirements), told or self._version_overrides
            return run_uv(self._downloads.programs, self._sources, failure, *arguments, stdin=stdin, more=settings)

    def _file(self, name: str, version: str) -> Artifact:
        candidates = (
            (self._rank(candidate.file, version), candidate)
            for candidate in self._downloads.index_files(self._sources, name)
        )
        suitable: list[tuple[int, IndexFile]] = [
            (rank, candidate)
            for rank, candidate in candidates
            if rank is not None and self._is_wanted(name, candidate.file)
        ]
        if not suitable:
            raise HostError(f"no index has a file of {name} {version} for Python {self.interpreter.python}")
        candidate = min(suitable, key=lambda each: each[0])[1]
        size = candidate.size or size_at(self._sources, candidate.url)
        return Artifact(
            "wheel",
            name,
            candidate.file,
            version,
            candidate.index,
            candidate.sha256,
            size=size,
            path_or_url=candidate.url,
        )

    def _is_wanted(self, name: str, file: str) -> bool:
        return not (name in self._built and file.endswith(".whl"))

    def _hashed(self, wheel: Artifact) -> Artifact:
        if wheel.sha256:
            return replace(wheel, path_or_url="")
        file = self._downloads.file(self._sources, replace(wheel, origin=FROM_THE_PLAYBOOK))
        return replace(wheel, sha256=sha256_of(file), size=file.stat().st_size, path_or_url="")

    def _rank(self, file: str, version: str) -> int | None:
        ranks = self.interpreter.ranks
        try:
            if not file.endswith(".whl"):
                return len(ranks) if parse_sdist_filename(file)[1] == Version(version) else None
            _, found, _, own = parse_wheel_filename(file)
        except (InvalidSdistFilename, InvalidWheelFilename, ValueError):
            return None
        return min((ranks[tag] for tag in own if tag in ranks), default=None) if found == Version(version) else None
