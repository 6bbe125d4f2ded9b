"""The base class of conda and virtual environments: checks the Python version, and undoes a failed rebuild."""

import secrets
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from provisioner.compat.versions import VersionSpec, series
from provisioner.components.environment import backups, conda_tool
from provisioner.components.environment.env_resource import EnvironmentReader, InEnvironment, category_of_field
from provisioner.components.environment.micromamba import EarlyDownloads, Micromamba
from provisioner.components.packages.locked_packages import LockedPackages, LockedSet
from provisioner.components.packages.pip_tool import PipTool
from provisioner.errors import HostError
from provisioner.facts.jobs import Use, jobs_using
from provisioner.facts.python.contents import Contents
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import unreadable
from provisioner.transport.scripts import Probe, Script, values_of

SCRIPT = Script.beside(__file__, conda_tool.SCRIPT, backups.SCRIPT)
_UNFINISHED_MARKS = {"unfinished", "set-aside"}


@dataclass(frozen=True)
class EnvSpec(InEnvironment):
    python: VersionSpec
    packages: Mapping[str, str]
    """The other packages from conda, each with its versions in conda's own terms."""
    is_partial_run: bool
    locked: LockedSet | None
    micromamba: Micromamba | None = None
    """Without it, conda makes the environment."""
    early: EarlyDownloads = field(default_factory=EarlyDownloads)


class RebuildableEnv(EnvironmentReader[EnvSpec]):
    category = "python"
    is_needed_to_run = True
    repairs_fields_separately = True

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self._run = secrets.token_hex(6)
        self._was_aside: bool | None = None
        """Whether an earlier run had left the environment set aside."""
        self._has_failed = False
        self._locked = LockedPackages(self._environment, spec.locked, spec.micromamba) if spec.locked else None

    def probes(self) -> Sequence[Probe[object]]:
        return [*super().probes(), *(self._locked.probes() if self._locked else ())]

    def read(self, host: Host) -> Iterator[Reading]:
        contents = host.observe(self._environment.contents)
        if self._was_aside is None:
            self._was_aside = "set-aside" in contents.marks
        if contents.has_other_files:
            message = f"{self._environment.path} holds files but is no environment"
            fix = "Move that directory away, or choose another env"
            yield Reading("python", self.spec.python.text, None, message=message, fix=fix, remedy=Remedy.BLOCKS)
            return
        fix, remedy = "", Remedy.REPAIR
        if self._rebuilds(contents) and self.spec.is_partial_run:
            fix, remedy = "That takes a rebuild, which tags would leave half done: apply without them", Remedy.BLOCKS
        elif self._rebuilds(contents):
            fix = "apply rebuilds the environment, and keeps the old one as a backup"
        yield Reading(
            "python", self.spec.python.text, contents.python, self.spec.python.accepts, fix=fix, remedy=remedy
        )
        if contents.python and self._is_of_another_kind(contents):
            wanted, found = ("conda", "python.org") if contents.virtual_python else ("python.org", "conda")
            yield Reading("python's source", wanted, found, fix=fix, remedy=remedy)
        elif contents.python and self._locked:
            if not self._rebuilds(contents):
                yield from self._locked.readings(host, partial(self._reports_damage_of, host))
            if contents.virtual_python:
                yield from self._readings_of_contents(host, contents)
        elif contents.python:
            yield from self._readings_of_contents(host, contents)
        if contents.unchecked_files:
            yield unreadable("readable files", contents.unchecked_files)
        if contents.marks & _UNFINISHED_MARKS:
            message = "the last apply to this environment did not finish"
            yield Reading("last apply", "finished", "unfinished", message=message, remedy=Remedy.AT_END)

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        """Return nothing if jobs use the environment and the lock would only add files to it."""
        use = super().disrupts(host, differences)
        are_missing = all(each.found is None and each.field != "python" for each in differences)
        if self._locked and use.folders and are_missing and host.observe(jobs_using(use), fresh=True):
            return Use() if self._locked.only_adds(host, self._waived(host)) else use
        return use

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        try:
            self._repair(host, differences)
        except HostError:
            self._has_failed = True
            raise

    def conclude(self, host: Host, *, succeeded: bool) -> None:
        marks, path = host.observe(self._environment.contents).marks, self._environment.path
        if succeeded and marks & _UNFINISHED_MARKS:
            output = host.run("marking the environment as finished", SCRIPT.call("finish_environment", path))
            kept = "the replaced environment is"
        elif not succeeded and "set-aside" in marks:
            call = SCRIPT.call("restore_environment", path, self._run, "yes" if self._was_aside else "")
            output = host.run("putting the previous environment back", call)
            host.note(f"the change to {self.name} failed, so the previous environment was put back")
            kept = "what else was in the environment is"
        else:
            if not succeeded and (self._has_failed or f"given-up-by-{self._run}" in marks):
                self._discard_if_new(host)
            return
        for backup in values_of("backup", output.text):
            host.note(f"{kept} kept in {backup}: 'provision backups --prune' deletes it")

    def _category_of(self, reading: Reading) -> str:
        return category_of_field(reading.field) or self.category

    def _faults_shown_by(self, reading: Reading) -> tuple[str, ...]:
        is_missing = (reading.field, reading.found) == ("python", None)
        return (self._has_a_fault, self._is_missing) if is_missing else (self._has_a_fault,)

    def _possible_causes(self, reading: Reading) -> tuple[str, ...]:
        return ()

    def _discard_if_new(self, host: Host) -> None:
        contents = host.observe(self._environment.contents)
        if contents.python and contents.marks.isdisjoint([f"made-by-{self._run}", f"given-up-by-{self._run}"]):
            return
        call = SCRIPT.call("discard_environment", self._environment.path, self._run)
        if values_of("discarded", host.run("removing what the failed install left", call).text):
            host.note(f"installing {self.name} failed, so the new environment was removed")

    @abstractmethod
    def _repair(self, host: Host, differences: Sequence[Reading]) -> None: ...

    @abstractmethod
    def _readings_of_contents(self, host: Host, contents: Contents) -> Iterator[Reading]:
        """Yield the readings of an environment that has its Python, apart from that Python's version."""

    @abstractmethod
    def _is_of_another_kind(self, contents: Contents) -> bool: ...

    def _will_rebuild(self, host: Host, contents: Contents) -> bool:
        return self._rebuilds(contents) and self._waived(host).isdisjoint(("python", "python's source"))

    def _repair_pip(self, host: Host) -> None:
        """Reinstall a damaged pip that is a wheel, and not conda's package."""
        pip = host.observe(self._environment.contents).wheels.get("pip")
        if pip and pip.damage and "pip files" not in self._waived(host):
            PipTool(host, self._environment).reinstall(["pip"], [f"pip=={pip.version}"])

    def _rebuilds(self, contents: Contents) -> bool:
        """Return whether the environment has to be rebuilt, as for another Python series."""
        if contents.python is None:
            return False
        return self._is_of_another_kind(contents) or not self.spec.python.allows(series(contents.python))
