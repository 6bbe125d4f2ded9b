"""Installs the requirements that have hashes first, and by themselves, so that no other file takes their place."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.compat.frameworks.registry import FRAMEWORKS
from provisioner.compat.gpu_packages import PIN_PYTORCH
from provisioner.components.packages.pip_check import Need, Target, applies, dependencies
from provisioner.components.packages.pip_tool import PipTool
from provisioner.errors import HostError
from provisioner.facts.python.contents import Contents
from provisioner.resources.readings import some_of

_FRAMEWORKS = {name for each in FRAMEWORKS.values() for name in each.all_distributions}
_WITH_BUILDS = {
    *(name for each in FRAMEWORKS.values() if each.brings_cuda for name in each.distributions),
    *PIN_PYTORCH,
}


@dataclass(frozen=True)
class Hashed:
    requirement: str
    hashes: tuple[str, ...]

    @property
    def line(self) -> str:
        return " ".join([self.requirement, *(f"--hash={each.lower()}" for each in self.hashes)])

    def is_for_another_build_than(self, name: str, version: str) -> bool:
        """Return whether a version is the build that the resolver chose, such as +cu118, and so has other hashes."""
        return name in _WITH_BUILDS and "+" in version and "+" not in self.requirement


def applicable(hashed: Iterable[Hashed], target: Target) -> dict[str, Hashed]:
    """Return the requirements that apply to a host, by their names."""
    parsed = ((Requirement(each.requirement), each) for each in hashed)
    return {canonicalize_name(wanted.name): each for wanted, each in parsed if applies(wanted, target)}


def install_hashed(
    pip: PipTool,
    hashed: Iterable[Hashed],
    contents: Contents,
    target: Target,
    left_alone: Collection[str],
    options: Iterable[str] = (),
) -> None:
    unmet = {
        name: each.line
        for name, each in applicable(hashed, target).items()
        if name not in left_alone
        and not Need(name, contents.wheels.get(name), Requirement(each.requirement).specifier).is_met
    }
    pip.install_alone(list(unmet), [*options, *unmet.values()], ())


def refuse_unhashed_dependencies(
    hashed: Iterable[Hashed], contents: Contents, target: Target, listed: Collection[str]
) -> None:
    """Raise HostError, as pip does, if a package that has a hash would bring one that no line names.

    A framework is exempt, since the stack chooses its libraries.
    """
    for name in applicable(hashed, target).keys() & contents.wheels.keys() - _FRAMEWORKS:
        needed = {str(canonicalize_name(each.name)) for each in dependencies(contents.wheels[name], target)}
        if lacking := some_of(sorted(needed.difference(contents.wheels, listed, _FRAMEWORKS))):
            raise HostError(f"{name} has a hash, and needs {lacking}, which has none. List every package with its hash")
