"""A named conda environment with the declared Python, and any other packages from conda."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from provisioner.facts.contents import Contents, Package
from provisioner.resources import conda_tool, rebuilt_env
from provisioner.resources.base import TEXT_BY_NAME, Host, Reading, Remedy
from provisioner.resources.conda_tool import CondaTool
from provisioner.resources.pip_tool import PipTool
from provisioner.resources.readings import intact
from provisioner.resources.rebuilt_env import RebuiltEnv
from provisioner.transport.scripts import Script

_SCRIPT = Script.beside(__file__, conda_tool.SCRIPT, rebuilt_env.SCRIPT)
_JUDGED_BY_THEIR_OWN_ROLES = ("cudatoolkit", "cudnn")


def _matches(versions: str, version: str) -> bool:
    # conda orders versions by rules of its own, under which 1.1.1g and 9d are valid.
    from rattler import Version, VersionSpec

    return versions == "*" or VersionSpec(versions).matches(Version(version))


def _imported_version(package: Package, contents: Contents) -> str | None:
    """conda keeps the record of a package that pip has replaced or removed."""
    if not package.lost_distributions:
        return package.version
    return next((contents.wheels[name].version for name in package.lost_distributions if name in contents.wheels), None)


class CondaEnv(RebuiltEnv):
    kind = "conda_env"
    # `packages` has each one's versions in conda's own terms.
    arguments = RebuiltEnv.arguments | {"packages": TEXT_BY_NAME}

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        super().__init__(arguments)
        self._listed: dict[str, str] = arguments["packages"]

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        conda = CondaTool(host, self._environment)
        contents = host.observe(self._environment.contents)
        wanted = [f"python {self._python.conda}", "pip", *(f"{name} {each}" for name, each in self._listed.items())]
        is_new = not contents.exists or self._rebuilds(contents)
        if self._locked:
            call = _SCRIPT.call("create_environment", self._environment.path, contents.python or "", self._run)
            self._locked.converge(host, partial(host.run, "making the environment", call) if is_new else None)
            return
        if is_new:
            call = _SCRIPT.call("create_environment", self._environment.path, contents.python or "", self._run, *wanted)
            self._environment.prefix.install(host, f"creating the environment with Python {self._python}", call)
            return
        lacking = [reading.field for reading in differences if reading.field in self._listed]
        lost = (each for name in lacking if name in contents.conda for each in contents.conda[name].lost_distributions)
        PipTool(host, self._environment).remove([name for name in lost if name in contents.wheels])
        if lacking or not self._python.accepts(contents.python or "") or "pip" not in contents.conda:
            conda.install(
                wanted,
                keeping=[
                    contents.conda[name] for name in _JUDGED_BY_THEIR_OWN_ROLES if name in contents.conda and lacking
                ],
            )
            contents = host.observe(self._environment.contents)
        damaged = [
            package
            for package in self._packages(contents, from_our_channels=True)
            if package.missing_files or (package.name in lacking and package.lost_distributions)
        ]
        if "pip" not in contents.wheels and "pip" in contents.conda:
            damaged.append(contents.conda["pip"])
        conda.reinstall(damaged)

    def _condition(self, contents: Contents) -> Iterator[Reading]:
        pip = contents.wheels.get("pip")
        yield Reading("pip", "any", pip.version if pip else None, accepts=bool)
        for name, versions in self._listed.items():
            found = _imported_version(contents.conda[name], contents) if name in contents.conda else None
            yield Reading(name, versions, found, partial(_matches, versions))
        yield intact("libraries", self._packages(contents, from_our_channels=True))
        theirs = intact("other libraries", self._packages(contents, from_our_channels=False))
        yield replace(theirs, fix="It is from a channel that the stack lacks: reinstall it", remedy=Remedy.BY_HAND)

    def _is_of_another_kind(self, contents: Contents) -> bool:
        return bool(contents.virtual_python)

    def _packages(self, contents: Contents, *, from_our_channels: bool) -> list[Package]:
        """Only a damaged package's channel is known, and only those matter here."""
        names = {channel.rstrip("/").rpartition("/")[2] for channel in self._environment.prefix.sources.channels}
        packages = (package for name, package in contents.conda.items() if name not in _JUDGED_BY_THEIR_OWN_ROLES)
        return [each for each in packages if names.isdisjoint(each.channel.split("/")) != from_our_channels]
