"""Runs conda on one environment."""

from collections.abc import Iterable, Sequence

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.sources import Sources
from provisioner.facts.python import contents
from provisioner.facts.python.contents import Package
from provisioner.hostops import workspace
from provisioner.hostops.workspace import Environment
from provisioner.resources.base import Host
from provisioner.resources.readings import some_of
from provisioner.transport.scripts import Script

SCRIPT = Script.beside(__file__, workspace.SCRIPT, contents.SCRIPT)


def is_from_stack_channels(package: Package, sources: Sources) -> bool:
    """Return whether a package is from one of the stack's channels, or its channel is unknown.

    The channel is read only for a damaged package, and not even then if the damage is in its record.
    """
    names = {channel.rstrip("/").rpartition("/")[2] for channel in sources.channels}
    return not package.channel or not names.isdisjoint(package.channel.split("/"))


def build_of(package: Package | Artifact) -> str:
    return f"{package.name}-{package.version}-{package.build}"


def unreadable_builds(packages: Iterable[Package]) -> dict[str, str]:
    """Return the script variable that lists the packages whose conda records are damaged."""
    unreadable = (each for each in packages if any(fault.path.startswith("conda-meta/") for fault in each.damage))
    return {"unreadable": " ".join(map(build_of, unreadable))}


class CondaTool:
    def __init__(self, host: Host, environment: Environment) -> None:
        self._host = host
        self._environment = environment

    def install(self, specifications: Sequence[str], keeping: Sequence[Package] = ()) -> None:
        held = [f"{package.name} =={package.version}" for package in keeping]
        before = self._host.observe(self._environment.contents).conda.values()
        self._run(f"installing {', '.join(specifications)} with conda", "conda_install", [*specifications, *held])
        self._repair_new_packages(before)

    def _repair_new_packages(self, before: Iterable[Package]) -> None:
        """Reinstall the packages that came from the cache with damage that they took in another environment."""
        old = set(map(build_of, before))
        now = self._host.observe(self._environment.contents).conda.values()
        self.reinstall([each for each in now if build_of(each) not in old and (each.damage or each.edits)])

    def reinstall(self, packages: Sequence[Package]) -> None:
        builds = [f"{package.name}={package.version}={package.build}" for package in packages]
        doing = f"reinstalling {some_of([each.name for each in packages])} with conda"
        self._run(doing, "conda_reinstall", builds, **unreadable_builds(packages))

    def remove(self, names: Sequence[str]) -> None:
        self._run(f"removing {', '.join(names)} with conda", "conda_remove", names)

    def _run(self, doing: str, function: str, packages: Sequence[str], **variables: str) -> None:
        if packages:
            if function != "conda_remove":
                self._environment.prefix.refuse_if_locked(packages)
            call = SCRIPT.call(function, self._environment.path, *packages)
            self._environment.prefix.install(self._host, doing, call, None, **variables)
