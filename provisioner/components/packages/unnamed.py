"""Finds the installed package that came from a URL, an archive or a directory that has no name."""

from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.sources import without_credentials
from provisioner.components.packages.origins import is_from
from provisioner.components.packages.pip_check import Target, applies
from provisioner.facts.python.contents import Contents, Package
from provisioner.resources.base import Reading


@dataclass(frozen=True)
class Unnamed:
    source: str | Path
    """A URL, or a file on the controller."""
    extras: str = ""
    """In brackets."""
    marker: str = ""

    @property
    def label(self) -> str:
        if isinstance(self.source, Path):
            return self.source.name.removesuffix(".tar.gz")
        return without_credentials(self.source).partition("?")[0]

    def applies_to(self, target: Target) -> bool:
        return not self.marker or applies(Requirement(f"any; {self.marker}"), target)

    def package_in(self, contents: Contents) -> Package | None:
        if isinstance(self.source, Path):
            sha256 = sha256_of(self.source)
            return next((each for each in contents.wheels.values() if sha256 in each.origin), None)
        return next((each for each in contents.wheels.values() if is_from(each, self.source)), None)

    def absence(self) -> Reading:
        message = f"{self.label} is not installed" + (
            " as it is on the controller" if isinstance(self.source, Path) else ""
        )
        return Reading(self.label, "installed", None, message=message)
