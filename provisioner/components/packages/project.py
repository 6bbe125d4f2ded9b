"""Checks out a project, installs its requirements under the stack's constraints, and builds its extensions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.sources import without_credentials
from provisioner.compat.versions import VersionSpec, first_series
from provisioner.components.environment.env_resource import EnvResource, InEnvironment
from provisioner.components.packages import pip_tool
from provisioner.components.packages.hashes import applicable, install_hashed, refuse_unhashed_dependencies
from provisioner.components.packages.origins import editable_directory, is_from
from provisioner.components.packages.pip_check import Need, Target, dependencies, trace_needs
from provisioner.components.packages.pip_tool import PipTool
from provisioner.components.packages.project_requirements import (
    IN_GIT,
    USUAL_FILES,
    ProjectRequirements,
    package_at,
    read_from_git,
    read_requirements,
)
from provisioner.declaration.projects import DeclaredProject
from provisioner.documents.dependencies.reader import split_extras
from provisioner.errors import HostError
from provisioner.facts.paths import is_inside, join_path
from provisioner.facts.python.contents import Contents, Package
from provisioner.hostops.delivery import deliver_packages
from provisioner.hostops.files import bytes_of, text_of, write_text
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import some_of
from provisioner.transport.scripts import Probe, Script, records, values_of

_SCRIPT = Script.beside(__file__, pip_tool.SCRIPT)
_MOST_BYTES = 8 * 1024 * 1024


@dataclass(frozen=True)
class _State:
    exists: bool
    is_installable: bool
    recorded: dict[str, str]
    """What the last repair checked out and built."""
    built: list[str]
    lost: list[str]


def _parse(text: str) -> _State:
    recorded = {kind: value for kind, value, *_ in records(text) if kind in ("version", "head", "extensions")}
    return _State(
        bool(values_of("exists", text)),
        bool(values_of("has", text)),
        recorded,
        values_of("built", text),
        values_of("lost", text),
    )


def _repository(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url.strip()).rstrip("/").removesuffix(".git")


@dataclass(frozen=True)
class ProjectSpec(InEnvironment):
    project: DeclaredProject
    path: str
    python: VersionSpec
    constraints: tuple[str, ...]
    declared: tuple[str, ...]
    """The stack's own packages. Lines that ask for them are dropped, and they stay at their versions."""
    rivals: tuple[str, ...]
    locked: tuple[Artifact, ...] = ()
    """Its repository at the locked commit, and then what pip needs to build it."""


class Project(EnvResource[ProjectSpec]):
    kind = "project"

    def __init__(self, spec: ProjectSpec) -> None:
        super().__init__(spec)
        project = self._project = spec.project
        self._dropped = {*spec.declared, *spec.rivals}
        self._record = join_path(self._environment.path, f".provision/project-{project.name}")
        self._state = Probe(_SCRIPT.call("project_state", spec.path, self._record), _parse)
        self._head, self._git_settings = (text_of(join_path(spec.path, ".git", name)) for name in ("HEAD", "config"))

    @property
    def name(self) -> str:
        return f"{self._environment.name}/{self._project.name}"

    def probes(self) -> Sequence[Probe[object]]:
        declared = self._project.requirements
        names = [split_extras(declared)[0]] if isinstance(declared, str) else USUAL_FILES
        files = (bytes_of(join_path(self.spec.path, name), _MOST_BYTES) for name in names)
        return [self._environment.contents, self._state, self._head, self._git_settings, *files]

    def read(self, host: Host) -> Iterator[Reading]:
        state, contents = host.observe(self._state), host.observe(self._environment.contents)
        if fault := self._checkout_fault(host):
            yield fault
            return
        listed = self._listed(host)
        if listed is None:
            message = f"{self.spec.path} has no {self._project.requirements}"
            yield Reading(
                "requirements",
                str(self._project.requirements),
                None,
                message=message,
                fix="Check its name",
                remedy=Remedy.BLOCKS,
            )
            return
        for need in self._needs(host, listed, contents):
            yield need.reading()
            yield self._intact(host, f"{need.name} files", [need.installed] if need.installed and need.is_met else [])
        for url in self._unmet_urls(listed, contents):
            yield Reading(
                without_credentials(url).partition("?")[0], "installed", None, message=f"{url} is not installed"
            )
        if state.is_installable and not self._own_package(contents):
            yield Reading("package", "installed", None, message=f"{self.spec.path} is not installed in the environment")
        if self._must_build(host):
            lost = f"missing {some_of(state.lost)}" if state.lost else None
            yield Reading("extensions", "built", lost, message=f"the project's extensions are {lost or 'not built'}")

    def needed(self, host: Host) -> list[str]:
        """Return the names of the project's own package, and of those that it needs."""
        contents, listed = host.observe(self._environment.contents), self._listed(host) or ProjectRequirements()
        fetched = (each for each in contents.wheels.values() if any(is_from(each, url) for url in listed.urls))
        packages = filter(None, [self._own_package(contents), *fetched])
        return [*(each.name for each in packages), *(need.name for need in self._needs(host, listed, contents))]

    def _possible_causes(self, reading: Reading) -> tuple[str, ...]:
        """Return no causes, since a project's checkout does not depend on the environment."""
        return ()

    def _repair(self, host: Host) -> None:
        prefix, moves = self._environment.prefix, self._checkout_fault(host) is not None
        if not self.spec.locked:
            self._converge(host, PipTool(host, self._environment), "", moves)
            return
        repository, *tools = self.spec.locked
        is_sent = moves and bool(host.downloads.bundle or prefix.sources.delivery in ("push", "serve"))
        with deliver_packages(host, prefix, [repository, *tools] if is_sent else tools) as directory:
            sent = join_path(directory, repository.file) if is_sent else ""
            self._converge(host, PipTool(host, self._environment, directory), sent, moves)

    def _converge(self, host: Host, pip: PipTool, git_bundle: str, moves: bool) -> None:
        environment = self._environment.path
        if moves:
            url, version = self._project.git or "", self._project.version or ""
            call = _SCRIPT.call("check_out", environment, self.spec.path, url, version, git_bundle)
            pip.run(f"checking out {url}", call)
            self._write_record(host, None)
        # First, because building the project can need them.
        self._install_requirements(host, pip)
        own = self._own_package(host.observe(self._environment.contents))
        if host.observe(self._state).is_installable and (moves or not own):
            pip.run(f"installing {self.spec.path}", _SCRIPT.call("install_project", environment, self.spec.path))
            self._install_requirements(host, pip)
        if self._must_build(host):
            output = pip.run("building the extensions", _SCRIPT.call("build_extensions", environment, self.spec.path))
            self._write_record(host, values_of("built", output.text))

    def _checkout_fault(self, host: Host) -> Reading | None:
        state, url, version = host.observe(self._state), self._project.git, self._project.version
        if not state.exists:
            reading = Reading("folder", self.spec.path, None, message=f"{self.spec.path} is not there")
            return (
                reading
                if url
                else replace(reading, fix="Put the project there, or give its git URL", remedy=Remedy.BLOCKS)
            )
        origin = re.search(r'\[remote "origin"\][^\[]*?\burl *= *(.*)', host.observe(self._git_settings) or "")
        if url and _repository(origin[1].replace("\\\\", "\\") if origin else "") != _repository(url):
            message, fix = (
                f"{self.spec.path} is no checkout of {url}",
                "Move it away, or give the project another path",
            )
            return Reading(
                "git", url, origin[1].strip() if origin else None, message=message, fix=fix, remedy=Remedy.BLOCKS
            )
        head = self._head_of(host)
        if version and (state.recorded.get("version"), state.recorded.get("head")) != (version, head):
            return Reading(
                "version",
                version,
                f"HEAD {head}",
                message=f"{self.spec.path} is at {head}, which was not checked out as {version}",
            )
        return None

    def _head_of(self, host: Host) -> str:
        return "".join((host.observe(self._head) or "").split()).removeprefix("ref:")

    def _must_build(self, host: Host) -> bool:
        state = host.observe(self._state)
        return self._project.build_ext and ("extensions" not in state.recorded or bool(state.lost))

    def _write_record(self, host: Host, built: Sequence[str] | None) -> None:
        lines = ["format=1", f"version\t{self._project.version or '-'}", f"head\t{self._head_of(host) or '-'}"]
        lines += ["extensions\tbuilt", *(f"built\t{file}" for file in built)] if built is not None else []
        write_text(host, self._record, "\n".join([*lines, ""]))

    def _listed(self, host: Host) -> ProjectRequirements | None:
        target = self._target(host, host.observe(self._environment.contents))
        listed = read_requirements(
            lambda path: host.observe(bytes_of(path, _MOST_BYTES)), self.spec.path, self._project, target, self._dropped
        )
        if listed is None:
            return None
        if dropped := [str(line) for line in listed.named if canonicalize_name(line.name) in self._dropped]:
            host.note(f"{self._project.name}: the stack's own packages stand in for {', '.join(dropped)}")
        urls = [line for line in listed.urls if package_at(line) not in self._dropped]
        return replace(listed, urls=urls)

    def _own_package(self, contents: Contents) -> Package | None:
        places = ((each, editable_directory(each) or each.record) for each in contents.wheels.values())
        return next(
            (
                each
                for each, place in places
                if is_inside(place, self.spec.path) and not is_inside(place, self._environment.path)
            ),
            None,
        )

    def _unmet_urls(self, listed: ProjectRequirements, contents: Contents) -> list[str]:
        if self.spec.locked:
            return []
        return [line for line in listed.urls if not any(is_from(each, line) for each in contents.wheels.values())]

    def _wanted(self, host: Host, listed: ProjectRequirements, contents: Contents) -> list[Requirement]:
        target, own = self._target(host, contents), self._own_package(contents)
        fetched = [each for each in contents.wheels.values() if any(is_from(each, line) for line in listed.urls)]
        lines = [
            *listed.named,
            *(line for each in filter(None, [own, *fetched]) for line in dependencies(each, target)),
        ]
        return [line for line in lines if canonicalize_name(line.name) not in self._dropped]

    def _needs(self, host: Host, listed: ProjectRequirements, contents: Contents) -> list[Need]:
        wanted = self._wanted(host, listed, contents)
        return list(
            trace_needs(wanted, listed.constraints, contents, self._target(host, contents), self._dropped).values()
        )

    def _target(self, host: Host, contents: Contents) -> Target:
        return Target(contents.python or first_series(self.spec.python), host.facts.platform)

    def _install_requirements(self, host: Host, pip: PipTool) -> None:
        contents, listed = host.observe(self._environment.contents), self._listed(host) or ProjectRequirements()
        held = {name: contents.wheels[name].version for name in self._dropped if name in contents.wheels}
        framework = next((held[name] for name in self.spec.rivals if name in held), None)
        provided = {name: framework for name in self.spec.rivals if framework and name not in held}
        limits = [
            *self.spec.constraints,
            *(f"{name}=={version}" for name, version in (held | provided).items()),
        ]
        limits += [str(line) for line in listed.constraints if canonicalize_name(line.name) not in self._dropped]
        if listed.hashed and not self.spec.locked:
            # The install below would notice too, but only after a package of the stack had been replaced.
            self._refuse_conflicts(listed, limits)
            install_hashed(
                pip, listed.hashed, contents, self._target(host, contents), self._waived(host), listed.options
            )
            contents = host.observe(self._environment.contents)
            if not self._unmet_urls(listed, contents):
                named = {canonicalize_name(each.name) for each in self._wanted(host, listed, contents)}
                named_or_held = {*named, *self._dropped, *self._waived(host)}
                refuse_unhashed_dependencies(listed.hashed, contents, self._target(host, contents), named_or_held)
        needs = self._needs(host, listed, contents)
        unmet = [need.name for need in needs if not need.is_met]
        pip.install(unmet, [*listed.options, *map(str, self._wanted(host, listed, contents))], limits, provided)
        urls = self._unmet_urls(listed, contents)
        pip.install(list(map(without_credentials, urls)), [*listed.options, *urls], limits, provided)
        present = (need.installed for need in needs if need.installed and need.is_met)
        damaged = [each for each in present if self._reports_damage_of(host, each)]
        hashed = {} if self.spec.locked else applicable(listed.hashed, self._target(host, contents))
        lines = (hashed[each.name].line if each.name in hashed else f"{each.name}=={each.version}" for each in damaged)
        pip.reinstall([each.name for each in damaged], [*listed.options, *lines])

    def _refuse_conflicts(self, listed: ProjectRequirements, limits: Sequence[str]) -> None:
        pinned = {canonicalize_name(each.name): each for each in listed.named if "==" in str(each.specifier)}
        for limit in map(Requirement, limits):
            name = canonicalize_name(limit.name)
            is_checked = name in pinned and name not in self._dropped and not limit.marker
            if is_checked and (pinned[name].specifier & limit.specifier).is_unsatisfiable():
                raise HostError(
                    f"{self._project.name} pins {pinned[name]}, and the stack needs {limit}. Make them agree"
                )


class ProjectFiles(Project):
    """Reads a project's dependency files before the play changes anything, so that a bad line fails it early."""

    kind = "project_files"
    fills_environment = False

    def read(self, host: Host) -> Iterator[Reading]:
        url = self._project.git or ""
        if not self._checkout_fault(host):
            self._listed(host)
        elif url.startswith(("http://", "https://")) and not self.spec.locked and not host.downloads.bundle:
            self._read_on_controller(host, url)
        return iter(())

    def _read_on_controller(self, host: Host, url: str) -> None:
        sources = self._environment.prefix.sources
        try:
            repository, commit = host.downloads.repository_at(sources, url, self._project.version or "")
        except HostError:
            return  # Only the host may have the key. Its own checkout is read later.
        target = self._target(host, host.observe(self._environment.contents))
        read_requirements(partial(read_from_git, repository, commit), IN_GIT, self._project, target, self._dropped)
