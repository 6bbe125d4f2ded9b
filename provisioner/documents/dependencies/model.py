"""What a dependency file says, in any of its formats."""

from dataclasses import dataclass, field

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from provisioner.errors import Location, Problem


@dataclass(frozen=True)
class Dependency:
    """One requirement. It has a name, a place, or both."""

    where: Location
    requirement: Requirement | None = None
    place: str = ""
    """A URL that does not say which package it is, or the path of a file or a directory."""
    extras: frozenset[str] = frozenset()
    marker: Marker | None = None
    hashes: tuple[str, ...] = ()
    is_constraint: bool = False

    @property
    def is_local(self) -> bool:
        return bool(self.place) and "://" not in self.place


@dataclass
class Dependencies:
    """The content of one or more files. Relative paths have been joined to their file's directory."""

    entries: list[Dependency] = field(default_factory=list)
    index_url: tuple[str, Location] | None = None
    extra_index_urls: list[tuple[str, Location]] = field(default_factory=list)
    find_links: list[tuple[str, Location]] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    """pip's other options, each as a line of a requirements file."""
    pythons: list[tuple[SpecifierSet, Location]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
