"""Removes the packages that provision installed, that have left the playbook, and that nothing needs."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.components.environment.conda_tool import CondaTool
from provisioner.components.environment.env_resource import EnvResource, InEnvironment
from provisioner.components.packages.installed_record import InstalledRecord
from provisioner.components.packages.pip_check import Target, trace_needs
from provisioner.components.packages.pip_tool import PipTool
from provisioner.components.packages.project import Project, ProjectSpec
from provisioner.components.packages.python_packages import PackagesSpec, PythonPackages
from provisioner.facts.jobs import jobs_using
from provisioner.facts.python.contents import Contents, parse_requirement
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import some_of
from provisioner.transport.scripts import Probe, Script, fields_of, values_of

_SCRIPT = Script.beside(__file__)
_ALWAYS_KEPT = ("pip", "setuptools", "wheel")


@dataclass(frozen=True)
class LeftoversSpec(InEnvironment):
    sets: tuple[PackagesSpec, ...]
    projects: tuple[ProjectSpec, ...]
    other_wheels: tuple[str, ...]
    """The requirements of the other components."""
    conda_packages: tuple[str, ...]


class LeftoverPackages(EnvResource[LeftoversSpec]):
    kind = "leftover_packages"
    severity = "differs"
    repairs_fields_separately = True

    def __init__(self, spec: LeftoversSpec) -> None:
        super().__init__(spec)
        self._record = InstalledRecord(spec.environment)

    def probes(self) -> Sequence[Probe[object]]:
        return [*super().probes(), self._record.probe]

    def read(self, host: Host) -> Iterator[Reading]:
        contents = host.observe(self._environment.contents)
        wheels, conda = self._leftovers(host, contents)
        fix, remedy = "apply removes it. To keep it, list it in the stack", Remedy.REPAIR
        # Deferring would undo the rest of the play, and an unused package can wait.
        if (wheels or conda) and (jobs := host.observe(jobs_using(self.disrupts(host, ())))):
            fix, remedy = f"Apply again when no job uses the environment: {some_of(jobs)}", Remedy.BY_HAND
        for package in (*(contents.wheels[name] for name in wheels), *(contents.conda[name] for name in conda)):
            message = f"provision installed {package.name}, which the stack no longer needs"
            yield Reading(package.name, None, package.version, message=message, fix=fix, remedy=remedy)

    def _repair(self, host: Host) -> None:
        removed: set[str] = set()
        # One conda package can be all that needed another.
        while True:
            wheels, conda = self._leftovers(host, host.observe(self._environment.contents), self._waived(host))
            if removed.issuperset([*wheels, *conda]):
                break
            removed.update(wheels, conda)
            PipTool(host, self._environment).remove(wheels)
            CondaTool(host, self._environment).remove(conda)
        self._record.update(host)

    def _conda_needs(self) -> list[str]:
        sets = [spec.packages for spec in self.spec.sets]
        lines = [
            *(line for each in sets for line in each.requirements),
            *(str(u.source) for each in sets for u in each.unnamed),
        ]
        needs_git = self.spec.projects or any("git+" in line for line in lines)
        return [*self.spec.conda_packages, *(["git"] if needs_git else [])]

    def _leftovers(self, host: Host, contents: Contents, kept: Collection[str] = ()) -> tuple[list[str], list[str]]:
        """Return the wheels and the conda packages to remove."""
        wheels = self._record.names(host, "wheel") & contents.wheels.keys() - {*kept, *_ALWAYS_KEPT}
        conda = self._record.names(host, "conda") & contents.conda.keys() - {*kept, *self._conda_needs()}
        # What a package needs is not known while its metadata is damaged.
        is_unknown = any(fault.path.endswith("/METADATA") for each in contents.packages for fault in each.damage)
        if not contents.python or is_unknown or not (wheels or conda):
            return [], []
        sets = list(map(PythonPackages, self.spec.sets))
        needed = {name for each in sets for name in each.needed(host)}
        needed.update(name for spec in self.spec.projects for name in Project(spec).needed(host))
        # Nor is it known for a package that has yet to be installed.
        is_complete = needed <= contents.wheels.keys() and all(each.has_every_version(host) for each in sets)
        if not is_complete or (not conda and wheels <= needed):
            return [], []
        text = host.observe(Probe(_SCRIPT.call("conda_links", self._environment.path, *sorted(conda)), str))
        provided = [(name, canonicalize_name(wheel)) for name, wheel in fields_of("provides", text)]
        unused_conda = conda - set(values_of("needed", text))
        candidates = wheels - {wheel for _, wheel in provided}
        candidates |= {wheel for name, wheel in provided if name in unused_conda}
        roots = [*self.spec.other_wheels, *needed, *(contents.wheels.keys() - candidates)]
        requirements = [each for line in roots if isinstance(each := parse_requirement(line), Requirement)]
        needed.update(trace_needs(requirements, (), contents, Target(contents.python, host.facts.platform)))
        unused_conda -= {name for name, wheel in provided if wheel in needed}
        return sorted((wheels & candidates) - needed), sorted(unused_conda)
