"""Installs the requirements that have hashes first, and by themselves, so that no other file takes their place."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.components.packages.pip_check import Need, Target, applies
from provisioner.components.packages.pip_tool import PipTool
from provisioner.facts.python.contents import Contents


@dataclass(frozen=True)
class Hashed:
    requirement: str
    hashes: tuple[str, ...]

    @property
    def line(self) -> str:
        return " ".join([self.requirement, *(f"--hash={each.lower()}" for each in self.hashes)])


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
