"""An environment's packages, exactly as a lock has them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from packaging.utils import canonicalize_name, canonicalize_version

from provisioner.artifacts.artifact import FROM_THE_PLAYBOOK, Artifact, Kind, unpacked
from provisioner.artifacts.repositories import version_variable
from provisioner.facts.contents import Contents, Package
from provisioner.facts.paths import under
from provisioner.resources import conda_tool, explicit, pip_tool, workspace
from provisioner.resources.base import Host, Reading
from provisioner.resources.conda_tool import CondaTool
from provisioner.resources.files import text_of, write_text
from provisioner.resources.incoming import brought
from provisioner.resources.origins import editable_folder
from provisioner.resources.pip_tool import PipTool
from provisioner.resources.readings import intact, mixed, some_of
from provisioner.resources.workspace import Environment
from provisioner.transport.scripts import Probe, records

LOCKED = {"type": ["object", "null"], "default": None}
"""`conda`, `wheels` and `build_tools`, packed; and `rivals`, the wheels that may not be there."""
# One package can take away, or overwrite, the files of another.
_ROUNDS = 3


@dataclass
class _Work:
    readings: list[Reading] = field(default_factory=list)
    wanted: list[Artifact] = field(default_factory=list)
    unwanted: dict[str, list[str]] = field(default_factory=lambda: {"conda": [], "wheel": []})
    damaged: list[Artifact] = field(default_factory=list)
    extras: list[str] = field(default_factory=list)


class LockedPackages:
    def __init__(self, environment: Environment, locked: Mapping[str, Any]) -> None:
        self._environment, self._rivals = environment, set(locked["rivals"])
        self._locked = {(each.kind, each.name): each for key in ("conda", "wheels") for each in unpacked(locked[key])}
        self._build_tools = unpacked(locked["build_tools"])
        self._record = under(environment.path, ".provision/locked")

    def probes(self) -> Sequence[Probe[object]]:
        return [text_of(self._record)]

    def readings(self, host: Host) -> Iterator[Reading]:
        work = self._compare(host, host.observe(self._environment.contents))
        if work.extras:
            host.note(f"{self._environment.name} has packages that are not in the lock: {', '.join(work.extras)}")
        yield from work.readings

    def converge(self, host: Host, make_environment: Callable[[], object] | None) -> None:
        """Every file is on the host before the environment is touched, or made."""
        environment = self._environment
        for _ in range(_ROUNDS):
            work = self._compare(host, Contents() if make_environment else host.observe(environment.contents))
            if not work.readings:
                return
            tools = self._build_tools if any(each.is_source for each in work.wanted) else ()
            with brought(host, environment.prefix, [*work.wanted, *tools], [explicit.LIST]) as folder:
                if make_environment:
                    make_environment()
                else:
                    # Before the claims below, so that a failure takes those back too.
                    call = workspace.SCRIPT.call("begin_environment_work", environment.path)
                    host.run("keeping the environment to go back to", call)
                earlier, make_environment = self._recorded(host), None
                # Claimed first, so that what an interruption leaves is known to be ours.
                self._remember(
                    host,
                    dict.fromkeys(self._locked, "-") | earlier | {(each.kind, each.name): "-" for each in work.wanted},
                )
                self._carry_out(host, work, folder)
            self._remember(host, {key: each.identity for key, each in self._locked.items()})

    def _compare(self, host: Host, contents: Contents) -> _Work:
        work, recorded = _Work(), self._recorded(host) if contents.exists else {}
        installed: dict[Kind, dict[str, Package]] = {"conda": contents.conda, "wheel": contents.wheels}
        for (kind, name), locked in self._locked.items():
            found = installed[kind].get(name)
            # conda forgets a package of its own once it sees that pip has replaced it.
            if kind == "conda" and not found and ("wheel", name) in self._locked and name in contents.wheels:
                continue
            ousted = [each for each in _ousted(locked, found, contents) if ("wheel", each) not in self._locked]
            usurpers = [contents.wheels[each] for each in ousted if each in contents.wheels]
            reading = (
                _replacement(locked, usurpers) if ousted else _difference(locked, found, recorded.get((kind, name)))
            )
            if reading:
                work.readings.append(reading)
                work.wanted.append(locked)
                work.unwanted["wheel"] += [each.name for each in usurpers]
                # The install takes the place of only one record.
                work.unwanted["wheel"] += [name] if found and found.other_versions else []
                work.damaged += [locked] if found and (found.missing_files or ousted) else []
        from_conda = {_plain(name) for name in contents.conda}
        for kind, packages in installed.items():
            for name, found in packages.items():
                if (kind, name) in self._locked or name in work.unwanted[kind]:
                    continue
                if kind == "wheel" and editable_folder(found):
                    continue
                if kind == "wheel" and _plain(name) in from_conda and (kind, name) not in recorded:
                    continue
                is_provided = f"provided-{name.replace('-', '_')}" in contents.marks
                if (kind, name) in recorded or name in self._rivals or is_provided:
                    message = f"{name} {found.version} is left from another stack, and is not in the lock"
                    work.readings.append(Reading(name, None, found.version, message=message))
                    work.unwanted[kind].append(name)
                else:
                    work.extras.append(f"{name} {found.version}")
        return work

    def _carry_out(self, host: Host, work: _Work, folder: str) -> None:
        environment = self._environment
        pip, packages = PipTool(host, environment, folder), [each for each in work.wanted if each.kind == "conda"]
        pip.remove(work.unwanted["wheel"])
        CondaTool(host, environment).remove(work.unwanted["conda"])
        if packages:
            builds = [f"{each.name}-{each.version}-{each.build}" for each in work.damaged if each.kind == "conda"]
            listing = explicit.write_list(host, environment.prefix.sources, folder, packages)
            call = conda_tool.SCRIPT.call("conda_install_listed", environment.path, listing, *builds)
            doing = f"installing {some_of([each.name for each in packages])} with conda"
            environment.prefix.install(host, doing, call, **explicit.relabelling())
        stages: dict[tuple[bool, ...], list[Artifact]] = {}
        for each in (each for each in work.wanted if each.kind == "wheel"):
            # An old pip does not know today's tags, and a source may import the others while it is built.
            stages.setdefault((each.name != "pip", each.is_source, bool(each.commit)), []).append(each)
        for _, stage in sorted(stages.items()):
            settings = [f"{version_variable(each.name)}={each.version}" for each in stage if each.commit]
            call = pip_tool.SCRIPT.call("pip_install_locked", environment.path, *settings)
            lines = [_requirement(each, folder) for each in stage]
            pip.run(f"installing {some_of([each.name for each in stage])} with pip", call, lines)

    def _recorded(self, host: Host) -> dict[tuple[str, str], str]:
        """The packages that a lock put there, each with its file's identity, or "-" while that is being installed."""
        rows = records(host.observe(text_of(self._record)) or "")
        return {(row[0], row[1]): row[2] for row in rows if len(row) == 3}

    def _remember(self, host: Host, identities: Mapping[Any, str]) -> None:
        lines = ("\t".join([*key, identity]) for key, identity in sorted(identities.items()))
        write_text(host, self._record, "\n".join(["format=1", *lines, ""]))


def _plain(name: str) -> str:
    """What conda's name for a package and pip's have in common."""
    return re.sub("^python-|-(base|python)$", "", canonicalize_name(name))


def _ousted(locked: Artifact, found: Package | None, contents: Contents) -> list[str]:
    """The Python packages that should be conda's, and are not."""
    if found:
        return found.lost_distributions
    is_for_python = locked.kind == "conda" and locked.build.startswith("py")
    return [name for name in contents.wheels if is_for_python and _plain(name) == _plain(locked.name)]


def _replacement(locked: Artifact, usurpers: Sequence[Package]) -> Reading:
    declared, found = f"{locked.version} {locked.build}", next((f"{each.version} from pip" for each in usurpers), None)
    message = f"{locked.name} {f'is {found}' if found else 'was removed by pip'}, and the lock has conda's {declared}"
    return Reading(locked.name, declared, found, message=message)


def _difference(locked: Artifact, found: Package | None, recorded: str | None) -> Reading | None:
    name, is_from_conda = locked.name, locked.kind == "conda"
    declared = f"{locked.version} {locked.build}" if is_from_conda else locked.version
    if not found:
        return Reading(name, declared, None, message=f"{name} is not installed, and the lock has {declared}")
    if found.other_versions:
        return mixed(found)
    version = f"{found.version} {found.build}" if is_from_conda else found.version
    if version != declared and (is_from_conda or canonicalize_version(version) != canonicalize_version(declared)):
        return Reading(name, declared, version, message=f"{name} is {version}, and the lock has {declared}")
    # An index has one set of files for a version. A file of one's own can be built again.
    is_replaced = not is_from_conda and found.origin and locked.file not in unquote(found.origin)
    is_another = recorded != locked.identity and (locked.origin == FROM_THE_PLAYBOOK or recorded not in (None, "-"))
    if is_another or (is_replaced and locked.identity not in found.origin):
        message = f"{name} {version} is not from the locked {locked.commit or locked.file}"
        return Reading(f"{name} origin", locked.commit or locked.file, "another file", message=message)
    return intact(f"{name} files", [found]) if found.missing_files else None


def _requirement(wheel: Artifact, folder: str) -> str:
    """By name where it can be, so that pip does not record the folder as its origin."""
    if wheel.commit or (wheel.is_source and wheel.origin == FROM_THE_PLAYBOOK):
        return under(folder, wheel.file).replace("\\", "/") + ("" if wheel.commit else f" --hash=sha256:{wheel.sha256}")
    return f"{wheel.name}=={wheel.version} --hash=sha256:{wheel.sha256}"
