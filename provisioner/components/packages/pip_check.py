"""Follows requirements through installed packages' own metadata, as `pip check` would, without running pip."""

import re
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion

from provisioner.compat.platform import Platform
from provisioner.compat.versions import series
from provisioner.facts.python.contents import Contents, Package, parse_requirement
from provisioner.resources.base import Reading
from provisioner.resources.readings import some_of


@dataclass
class Need:
    """All the requirements on one package, and the package as it is installed."""

    name: str
    installed: Package | None
    specifier: SpecifierSet = field(default_factory=SpecifierSet)
    needed_by: dict[str, SpecifierSet] = field(default_factory=dict)
    """What each installed package asks of it. It is empty if only the stack asks for it."""

    def accepts(self, version: str) -> bool:
        return _contains(self.specifier, version)

    @property
    def is_met(self) -> bool:
        return self.installed is not None and self.accepts(self.installed.version)

    def reading(self) -> Reading:
        wanted, found = merged_range(self.specifier), self.installed.version if self.installed else None
        if found:
            message = f"{self.name} is {found}, not {wanted}{self._who_objects(found)}"
        elif self.needed_by:
            message = f"{self.name} is not installed (needed by {some_of(sorted(self.needed_by))})"
        else:
            message = f"{self.name} is not installed"
        return Reading(self.name, wanted, found, self.accepts, message, severity="broken" if self.needed_by else None)

    def _who_objects(self, found: str) -> str:
        """Name the packages whose requirements the installed version fails, or else the stack."""
        if not self.needed_by or self.accepts(found):
            return ""
        unmet = {name: asked for name, asked in sorted(self.needed_by.items()) if not _contains(asked, found)}
        reasons = [f"{name} needs {merged_range(asked)}" for name, asked in unmet.items()]
        return f" ({some_of(reasons) or 'the stack sets that limit'})"


@lru_cache(maxsize=4096)
def merged_range(specifier: SpecifierSet) -> str:
    """Write a set of requirements as one range, without the clauses that the others imply."""
    clauses = sorted(set(map(str, specifier)), key=lambda clause: ("=~><!".index(clause[0]), clause))
    # Where no version meets them all, every clause is part of the explanation. `===` compares text, not versions.
    if len(clauses) > 1 and "===" not in str(specifier) and not specifier.is_unsatisfiable():
        for clause in reversed(clauses.copy()):
            others = [each for each in clauses if each != clause]
            if SpecifierSet(",".join(others)).is_subset(SpecifierSet(clause)):
                clauses = others
    return ",".join(re.sub(r"^==+|\.\*$", "", clause) for clause in clauses) or "any"


def _contains(specifier: SpecifierSet, version: str) -> bool:
    try:
        return not specifier or specifier.contains(version, prereleases=True)
    except InvalidVersion:
        return False


@dataclass(frozen=True)
class Target:
    """The Python and the system against which a requirement's marker is evaluated."""

    python: str
    platform: Platform


def applies(requirement: Requirement, target: Target, extra: str = "") -> bool:
    if requirement.marker is None:
        return True
    host = {
        "python_version": series(target.python),
        "python_full_version": target.python,
        "implementation_version": target.python,
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        **target.platform.markers,
        "extra": extra,
    }
    try:
        return requirement.marker.evaluate(host)
    except (UndefinedComparison, UndefinedEnvironmentName, InvalidVersion):
        return False


def trace_needs(
    requirements: Iterable[Requirement],
    constraints: Iterable[Requirement],
    contents: Contents,
    target: Target,
    provided: Collection[str] = (),
) -> dict[str, Need]:
    """Return the requirements and all that they depend on. A dependency on a name in `provided` counts as met."""
    needs: dict[str, Need] = {}
    followed: set[tuple[str, str]] = set()
    queue: deque[tuple[Requirement, str | None]] = deque((r, None) for r in requirements if applies(r, target))
    while queue:
        requirement, parent = queue.popleft()
        name = canonicalize_name(requirement.name)
        if parent and name in provided:
            continue
        need = needs.setdefault(name, Need(name, contents.wheels.get(name)))
        need.specifier &= requirement.specifier
        if parent:
            need.needed_by[parent] = need.needed_by.get(parent, SpecifierSet()) & requirement.specifier
        for extra in ("", *requirement.extras):
            if need.installed and (name, extra) not in followed:
                followed.add((name, extra))
                queue.extend((dependency, name) for dependency in dependencies(need.installed, target, extra))
    for constraint in constraints:
        if (name := canonicalize_name(constraint.name)) in needs and applies(constraint, target):
            needs[name].specifier &= constraint.specifier
    return needs


def dependencies(package: Package, target: Target, extra: str = "") -> list[Requirement]:
    # Most lines belong to extras, and parsing them is the slow part of an audit.
    lines = [line for line in package.requires if extra or "extra ==" not in line]
    return [found for line in lines if (found := parse_requirement(line)) and applies(found, target, extra)]
