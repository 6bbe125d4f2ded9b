"""Makes an environment's packages match its lock exactly."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from packaging.utils import canonicalize_name, canonicalize_version

from provisioner.artifacts.artifact import FROM_THE_PLAYBOOK, Artifact, Kind
from provisioner.artifacts.remote.git import version_variable
from provisioner.components.environment import conda_tool, explicit_list
from provisioner.components.environment.conda_tool import CondaTool, build_of, unreadable_builds
from provisioner.components.environment.micromamba import Micromamba
from provisioner.components.packages import pip_tool
from provisioner.components.packages.origins import editable_directory
from provisioner.components.packages.pip_tool import PipTool
from provisioner.facts.paths import join_path
from provisioner.facts.python.contents import Contents, Package
from provisioner.hostops import workspace
from provisioner.hostops.delivery import deliver_packages
from provisioner.hostops.files import text_of, write_text
from provisioner.hostops.workspace import Environment
from provisioner.resources.base import Host, Reading
from provisioner.resources.readings import intact, mixed_versions, some_of
from provisioner.transport.scripts import Probe, records

# One package can take away, or overwrite, the files of another.
_ROUNDS = 3


@dataclass(frozen=True)
class LockedSet:
    """A lock's packages for one environment."""

    conda: tuple[Artifact, ...]
    wheels: tuple[Artifact, ...]
    build_tools: tuple[Artifact, ...]
    rivals: tuple[str, ...]
    """The frameworks' distributions. Those that the lock does not have must not be installed."""


@dataclass
class _Work:
    """The differences from the lock, and what has to be installed and removed to settle them."""

    readings: list[Reading] = field(default_factory=list)
    wanted: list[Artifact] = field(default_factory=list)
    unwanted: dict[str, list[str]] = field(default_factory=lambda: {"conda": [], "wheel": []})
    damaged: list[Package] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)
    """The kind and name of each package whose difference is waived."""
    extras: list[str] = field(default_factory=list)


class LockedPackages:
    def __init__(self, environment: Environment, locked: LockedSet, micromamba: Micromamba | None = None) -> None:
        self._environment, self._rivals, self._micromamba = environment, set(locked.rivals), micromamba
        self._locked = {(each.kind, each.name): each for each in (*locked.conda, *locked.wheels)}
        self._build_tools = locked.build_tools
        self._record = join_path(environment.path, ".provision/locked")

    def probes(self) -> Sequence[Probe[object]]:
        return [text_of(self._record)]

    def readings(self, host: Host, reports_damage_of: Callable[[Package], bool]) -> Iterator[Reading]:
        """Yield the differences from the lock. `reports_damage_of` claims a damaged package, so it is reported once."""
        contents = host.observe(self._environment.contents)
        for package in filter(self.has, contents.packages):
            reports_damage_of(package)
        work = self._compare(host, contents)
        if work.extras:
            host.note(f"{self._environment.name} has packages that are not in the lock: {', '.join(work.extras)}")
        yield from work.readings

    def has(self, package: Package) -> bool:
        """Return whether the lock has this exact release."""
        locked = self._locked.get(_key(package))
        return locked is not None and _is_the_release(locked, package)

    def restore(self, host: Host, packages: Sequence[Package]) -> None:
        """Reinstall these packages from the lock."""
        wanted = [self._locked[_key(each)] for each in packages]
        if wanted:
            with self._deliver(host, wanted) as directory:
                self._apply(host, _Work(wanted=wanted, damaged=list(packages)), directory)

    def only_adds(self, host: Host, waived: Collection[str]) -> bool:
        """Return whether matching the lock would leave every installed file as it is."""
        work = self._compare(host, host.observe(self._environment.contents), waived)
        if not work.wanted or any(work.unwanted.values()) or any(each.kind == "conda" for each in work.wanted):
            return False
        with self._deliver(host, work.wanted) as directory:
            lines = [_requirement(each, directory) for each in work.wanted]
            return PipTool(host, self._environment, directory).only_adds(lines, is_alone=True)

    def converge(self, host: Host, make_environment: Callable[[], object] | None, waived: Collection[str]) -> None:
        """Install and remove packages until they match the lock, apart from the fields in `waived`.

        Every file is on the host before the environment is changed or created.
        """
        environment = self._environment
        for _ in range(_ROUNDS):
            contents = Contents() if make_environment else host.observe(environment.contents)
            work = self._compare(host, contents, waived)
            if not work.readings:
                return
            with self._deliver(host, work.wanted) as directory:
                if make_environment:
                    make_environment()
                else:
                    # Before the claims below, so that a failure takes those back too.
                    call = workspace.SCRIPT.call("begin_environment_work", environment.path)
                    host.run("keeping the environment to go back to", call)
                earlier, make_environment = self._recorded(host), None
                # Claimed first, so that what an interruption leaves is known to be ours.
                self._write_record(
                    host,
                    dict.fromkeys(self._locked, "-") | earlier | {(each.kind, each.name): "-" for each in work.wanted},
                )
                self._apply(host, work, directory)
            identities = {key: each.identity for key, each in self._locked.items() if key not in work.left}
            self._write_record(host, identities | {key: earlier[key] for key in work.left if key in earlier})

    def _deliver(self, host: Host, wanted: Sequence[Artifact]) -> AbstractContextManager[str]:
        tools = self._build_tools if any(each.is_source for each in wanted) else ()
        return deliver_packages(host, self._environment.prefix, [*wanted, *tools], [explicit_list.LIST])

    def _compare(self, host: Host, contents: Contents, waived: Collection[str] = ()) -> _Work:
        work, recorded = _Work(), self._recorded(host) if contents.exists else {}
        installed: dict[Kind, dict[str, Package]] = {"conda": contents.conda, "wheel": contents.wheels}
        for (kind, name), locked in self._locked.items():
            found = installed[kind].get(name)
            # conda forgets a package of its own once it sees that pip has replaced it.
            if kind == "conda" and not found and ("wheel", name) in self._locked and name in contents.wheels:
                continue
            displaced = [
                each for each in _displaced_by_pip(locked, found, contents) if ("wheel", each) not in self._locked
            ]
            from_pip = [contents.wheels[each] for each in displaced if each in contents.wheels]
            reading = (
                _replacement(locked, from_pip) if displaced else _difference(locked, found, recorded.get((kind, name)))
            )
            if reading and reading.field in waived:
                work.left.append((kind, name))
            elif reading:
                work.readings.append(reading)
                work.wanted.append(locked)
                work.unwanted["wheel"] += [each.name for each in from_pip]
                # The install takes the place of only one record.
                work.unwanted["wheel"] += [name] if found and found.other_versions else []
                work.damaged += [found] if found and (found.damage or displaced) else []
        from_conda = {_plain(name) for name in contents.conda}
        for kind, packages in installed.items():
            for name, found in packages.items():
                if (kind, name) in self._locked or name in work.unwanted[kind]:
                    continue
                if kind == "wheel" and editable_directory(found):
                    continue
                if kind == "wheel" and _plain(name) in from_conda and (kind, name) not in recorded:
                    continue
                is_provided = f"provided-{name.replace('-', '_')}" in contents.marks
                if name in waived:
                    work.left.append((kind, name))
                elif (kind, name) in recorded or name in self._rivals or is_provided:
                    message = f"{name} {found.version} is left from another stack, and is not in the lock"
                    work.readings.append(Reading(name, None, found.version, message=message))
                    work.unwanted[kind].append(name)
                else:
                    work.extras.append(f"{name} {found.version}")
        return work

    def _apply(self, host: Host, work: _Work, directory: str) -> None:
        pip = PipTool(host, self._environment, directory)
        if work.unwanted["wheel"]:
            # It takes a sound Python and pip to remove those.
            vital = {_key(each) for each in work.damaged if each.damage and (each.build or each.name == "pip")}
            first = [each for each in work.wanted if (each.kind, each.name) in vital]
            self._install(host, first, work.damaged, directory)
        pip.remove(work.unwanted["wheel"])
        CondaTool(host, self._environment).remove(work.unwanted["conda"])
        self._install(host, work.wanted, work.damaged, directory)

    def _install(self, host: Host, wanted: Sequence[Artifact], damaged: Sequence[Package], directory: str) -> None:
        environment = self._environment
        if packages := [each for each in wanted if each.kind == "conda"]:
            self._install_with_conda(host, packages, damaged, directory)
            # conda's cache can hold the damage that a package took in another environment.
            now = host.observe(environment.contents).conda
            still_damaged = [
                each for each in packages if each.name in now and (now[each.name].damage or now[each.name].edits)
            ]
            if still_damaged:
                self._install_with_conda(host, still_damaged, [now[each.name] for each in still_damaged], directory)
        stages: dict[tuple[bool, ...], list[Artifact]] = {}
        for each in (each for each in wanted if each.kind == "wheel"):
            # An old pip does not know today's tags, and a source may import the others while it is built.
            stages.setdefault((each.name != "pip", each.is_source, bool(each.commit)), []).append(each)
        for _, stage in sorted(stages.items()):
            settings = [f"{version_variable(each.name)}={each.version}" for each in stage if each.commit]
            call = pip_tool.SCRIPT.call("pip_install_locked", environment.path, *settings)
            lines, names = [_requirement(each, directory) for each in stage], [each.name for each in stage]
            PipTool(host, environment, directory).run(f"installing {some_of(names)}", call, lines, over=names)

    def _install_with_conda(
        self, host: Host, packages: Sequence[Artifact], damaged: Sequence[Package], directory: str
    ) -> None:
        environment, names = self._environment, [each.name for each in packages]
        damaged = [each for each in damaged if each.build and each.name in names]
        listing = explicit_list.write_list(host, environment.prefix.sources, directory, packages)
        is_empty = not host.observe(environment.contents).conda
        if is_empty and self._micromamba and self._micromamba.fill(host, environment, listing=listing):
            return
        call = conda_tool.SCRIPT.call("conda_install_listed", environment.path, listing, *map(build_of, damaged))
        variables = explicit_list.relabelling() | unreadable_builds(damaged)
        environment.prefix.install(host, f"installing {some_of(names)} with conda", call, None, **variables)

    def _recorded(self, host: Host) -> dict[tuple[str, str], str]:
        """Return the packages that a lock installed, each with its file's identity, or "-" during its install."""
        rows = records(host.observe(text_of(self._record)) or "")
        return {(row[0], row[1]): row[2] for row in rows if len(row) == 3}

    def _write_record(self, host: Host, identities: Mapping[Any, str]) -> None:
        lines = ("\t".join([*key, identity]) for key, identity in sorted(identities.items()))
        write_text(host, self._record, "\n".join(["format=1", *lines, ""]))


def _key(package: Package) -> tuple[Kind, str]:
    return "conda" if package.build else "wheel", package.name


def _is_the_release(locked: Artifact, found: Package) -> bool:
    if locked.kind == "conda":
        return (found.version, found.build) == (locked.version, locked.build)
    return canonicalize_version(found.version) == canonicalize_version(locked.version)


def _plain(name: str) -> str:
    """Return a package's name without the prefix or suffix by which conda's name differs from pip's."""
    return re.sub("^python-|-(base|python)$", "", canonicalize_name(name))


def _displaced_by_pip(locked: Artifact, found: Package | None, contents: Contents) -> list[str]:
    """Return the Python packages that the lock takes from conda, and that pip has replaced or removed."""
    if found:
        return found.lost_distributions
    is_for_python = locked.kind == "conda" and locked.build.startswith("py")
    return [name for name in contents.wheels if is_for_python and _plain(name) == _plain(locked.name)]


def _replacement(locked: Artifact, from_pip: Sequence[Package]) -> Reading:
    declared, found = f"{locked.version} {locked.build}", next((f"{each.version} from pip" for each in from_pip), None)
    message = f"{locked.name} {f'is {found}' if found else 'was removed by pip'}, and the lock has conda's {declared}"
    return Reading(locked.name, declared, found, message=message)


def _difference(locked: Artifact, found: Package | None, recorded: str | None) -> Reading | None:
    name, is_from_conda = locked.name, locked.kind == "conda"
    declared = f"{locked.version} {locked.build}" if is_from_conda else locked.version
    if not found:
        return Reading(name, declared, None, message=f"{name} is not installed, and the lock has {declared}")
    if found.other_versions:
        return mixed_versions(found)
    version = f"{found.version} {found.build}" if is_from_conda else found.version
    if not _is_the_release(locked, found):
        return Reading(name, declared, version, message=f"{name} is {version}, and the lock has {declared}")
    if any(each.path.endswith("/direct_url.json") for each in found.damage):
        return intact(f"{name} files", [found])
    # An index has one set of files for a version. A file of one's own can be built again.
    is_replaced = not is_from_conda and found.origin and locked.file not in unquote(found.origin)
    is_another = recorded != locked.identity and (locked.origin == FROM_THE_PLAYBOOK or recorded not in (None, "-"))
    if is_another or (is_replaced and locked.identity not in found.origin):
        message = f"{name} {version} is not from the locked {locked.commit or locked.file}"
        return Reading(f"{name} origin", locked.commit or locked.file, "another file", message=message)
    return intact(f"{name} files", [found]) if found.damage else None


def _requirement(wheel: Artifact, directory: str) -> str:
    """Return a wheel as pip's input. It is given by name if possible, so that pip records no temporary path."""
    if wheel.commit or (wheel.is_source and wheel.origin == FROM_THE_PLAYBOOK):
        return join_path(directory, wheel.file).replace("\\", "/") + (
            "" if wheel.commit else f" --hash=sha256:{wheel.sha256}"
        )
    return f"{wheel.name}=={wheel.version} --hash=sha256:{wheel.sha256}"
