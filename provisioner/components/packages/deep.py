"""Runs the checks of `--deep`: files whose hashes have changed, and packages in users' home directories."""

import re
from collections.abc import Iterator, Sequence

from provisioner.compat.versions import series
from provisioner.components.environment.env_resource import EnvironmentReader, InEnvironment, category_of_field
from provisioner.components.packages.reinstall import Reinstaller
from provisioner.facts.python import contents
from provisioner.facts.python.contents import Package
from provisioner.facts.python.recorded_files import CHANGED, FileFault, parse_faults
from provisioner.facts.python.user_sites import USER_SITES
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import INTACT, describe_faults, list_faults, some_of, unchecked, unreadable
from provisioner.transport.scripts import Probe, Script, values_of

_SCRIPT = Script.beside(__file__, contents.SCRIPT)
_CODE = re.compile(r"\.(py|pyd|dll|exe|so[.\d]*)$|(^|/)bin/")


class FileHashes(Reinstaller):
    """Finds and restores edited files. Without --deep, it sees only those whose sizes have changed."""

    kind = "deep"

    def read(self, host: Host) -> Iterator[Reading]:
        yield from super().read(host)
        found = host.observe(self._environment.contents)
        if host.is_deep and found.python:
            text = host.observe(self._hashes)
            if paths := [each for each in values_of("unchecked", text) if each not in found.unchecked_files]:
                yield unreadable("readable files", paths)
            elif not any(parse_faults(text)):
                host.note(
                    f"{self.name} has {values_of('checked', text)[0]} files that are as conda or pip recorded them"
                )

    def _category_of(self, reading: Reading) -> str:
        return category_of_field(reading.field) or self.category

    def _faulty(self, host: Host) -> Iterator[tuple[Package, Reading]]:
        found = host.observe(self._environment.contents)
        hashed = list(parse_faults(host.observe(self._hashes))) if host.is_deep and found.python else []
        owners = [(found.owner_of(fault), fault) for fault in hashed if fault.kind == CHANGED]
        for package in found.packages:
            if edits := [fault for owner, fault in owners if owner is package] or package.edits:
                yield package, _reading(package, edits)

    @property
    def _hashes(self) -> Probe[str]:
        return Probe(_SCRIPT.call("hash_files", self._environment.path), str, seconds=3600)


def _reading(package: Package, edits: Sequence[FileFault]) -> Reading:
    found = describe_faults(edits, lambda path: path.rpartition("site-packages/")[2])
    return Reading(
        f"{package.name} hashes",
        INTACT,
        found,
        message=f"{package.name} is not as it was installed: {found}",
        fix=f"{'apply' if package.edits else 'apply --deep'} reinstalls it. If the change is meant, waive this finding",
        diff=list_faults(edits),
        severity="broken" if any(_CODE.search(each.path) for each in edits) else "differs",
    )


class UserPackages(EnvironmentReader[InEnvironment]):
    """Finds packages from `pip install --user` that would be imported in place of the environment's."""

    kind = "user_site"

    def read(self, host: Host) -> Iterator[Reading]:
        found = host.observe(self._environment.contents)
        # A virtual environment does not look in users' own directories.
        python = (
            series(found.python) if found.python and not (found.virtual_python or found.ignores_user_site) else None
        )
        for site in host.observe(USER_SITES).sites:
            if site.python == python and (names := site.shadowing_packages(found.wheels)):
                packages = some_of([f"{name} {site.packages[name]}" for name in names])
                message = f"{site.path} has {packages}, which win over the environment's unless PYTHONNOUSERSITE is set"
                fix = f"Have {site.user} run 'pip uninstall {' '.join(names)}' outside the environment"
                yield Reading(site.user, None, packages, message=message, fix=fix, remedy=Remedy.BY_HAND)
        if unreadable_homes := host.observe(USER_SITES).unreadable_homes:
            message = f"this account cannot see users' own packages in {some_of(unreadable_homes)}"
            yield unchecked("homes", message, "Use become, or an account that can read them")
