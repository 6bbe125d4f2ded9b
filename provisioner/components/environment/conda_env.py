"""Creates and audits a named conda environment, with its Python and any other conda packages."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from provisioner.components.environment import rebuilt_env
from provisioner.components.environment.conda_tool import CondaTool, is_from_stack_channels
from provisioner.components.environment.env_resource import NO_CONDA
from provisioner.components.environment.rebuilt_env import RebuildableEnv
from provisioner.components.packages.installed_record import InstalledRecord
from provisioner.components.packages.pip_tool import PipTool
from provisioner.facts.python.contents import Contents, Package
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import intact
from provisioner.transport.scripts import Script

_SCRIPT = Script.beside(__file__, rebuilt_env.SCRIPT)
_JUDGED_BY_THEIR_OWN_ROLES = ("cudatoolkit", "cudnn")


def _matches(versions: str, version: str) -> bool:
    # conda orders versions by rules of its own, under which 1.1.1g and 9d are valid.
    from rattler import Version, VersionSpec

    return versions == "*" or VersionSpec(versions).matches(Version(version))


def _imported_version(package: Package, contents: Contents) -> str | None:
    """Return the version that Python would import. conda keeps its record even after pip replaces or removes one."""
    if not package.lost_distributions:
        return package.version
    return next((contents.wheels[name].version for name in package.lost_distributions if name in contents.wheels), None)


class CondaEnv(RebuildableEnv):
    kind = "conda_env"

    def _repair(self, host: Host, differences: Sequence[Reading]) -> None:
        conda, waived = CondaTool(host, self._environment), self._waived(host)
        contents = host.observe(self._environment.contents)
        is_new = not contents.exists or self._will_rebuild(host, contents)
        call = _SCRIPT.call("create_environment", self._environment.path, contents.python or "", self._run)
        create = partial(host.run, f"creating the environment with Python {self.spec.python}", call)
        if self._locked:
            self._locked.converge(host, create if is_new else None, waived)
            return
        wanted = {"python": self.spec.python.conda, "pip": "", **self.spec.packages}
        specifications = [f"{name} {versions}".strip() for name, versions in wanted.items() if name not in waived]
        if is_new:
            create()
            micromamba = self.spec.micromamba
            if not (micromamba and micromamba.fill(host, self._environment, specifications, early=self.spec.early)):
                conda.install(specifications)
            self._record_added(host, self.spec.packages)
            return
        fields = {reading.field for reading in differences}
        # First, because the rest can need Python and pip.
        conda.reinstall(self._damaged(host, contents, from_our_channels=True) if "libraries" in fields else [])
        self._repair_pip(host)
        lacking = [name for name in self.spec.packages if name in fields]
        lost = (each for name in lacking if name in contents.conda for each in contents.conda[name].lost_distributions)
        PipTool(host, self._environment).remove([name for name in lost if name in contents.wheels])
        if lacking or "python" in fields or ("pip" in fields and "pip" not in contents.conda):
            held = [*waived, *(_JUDGED_BY_THEIR_OWN_ROLES if lacking else ())]
            conda.install(specifications, keeping=[contents.conda[name] for name in held if name in contents.conda])
        self._record_added(host, [name for name in lacking if name not in contents.conda])
        contents = host.observe(self._environment.contents)
        displaced = [name for name in lacking if name in contents.conda and contents.conda[name].lost_distributions]
        if "pip" not in contents.wheels and "pip" in contents.conda and "pip" not in (*waived, *displaced):
            displaced.append("pip")
        conda.reinstall([contents.conda[name] for name in displaced])

    def _record_added(self, host: Host, names: Collection[str]) -> None:
        if names:
            InstalledRecord(self._environment).update(host, "conda", names)

    def _readings_of_contents(self, host: Host, contents: Contents) -> Iterator[Reading]:
        pip = contents.wheels.get("pip")
        yield Reading("pip", "any", pip.version if pip else None, accepts=bool)
        yield self._intact(host, "pip files", [pip] if pip else [])
        for name, versions in self.spec.packages.items():
            found = _imported_version(contents.conda[name], contents) if name in contents.conda else None
            yield Reading(name, versions, found, partial(_matches, versions))
        yield intact("libraries", self._damaged(host, contents, from_our_channels=True))
        theirs = intact("other libraries", self._damaged(host, contents, from_our_channels=False))
        yield replace(theirs, fix="It is from a channel that the stack lacks: reinstall it", remedy=Remedy.BY_HAND)

    def _is_of_another_kind(self, contents: Contents) -> bool:
        return bool(contents.virtual_python)

    def _possible_causes(self, reading: Reading) -> tuple[str, ...]:
        return (NO_CONDA,) if reading.found is None else ()

    def _damaged(self, host: Host, contents: Contents, *, from_our_channels: bool) -> list[Package]:
        return [
            each
            for name, each in contents.conda.items()
            if name not in _JUDGED_BY_THEIR_OWN_ROLES
            and self._reports_damage_of(host, each)
            and is_from_stack_channels(each, self._environment.prefix.sources) == from_our_channels
        ]
