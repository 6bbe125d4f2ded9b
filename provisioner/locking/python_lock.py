"""Locks an environment's Python packages and projects."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.downloads import Downloads
from provisioner.artifacts.integrity.hashes import has_hash, sha256_of
from provisioner.artifacts.remote.git import GitUrl, Repository
from provisioner.artifacts.sources import url_basename, without_credentials
from provisioner.components.base import StackPlan
from provisioner.components.packages.component import Packages
from provisioner.components.packages.hashes import Hashed, applicable
from provisioner.components.packages.pip_check import Target, applies
from provisioner.components.packages.project import ProjectSpec
from provisioner.components.packages.project_requirements import IN_GIT, package_at, read_from_git, read_requirements
from provisioner.errors import HostError
from provisioner.locking.build_tools import build_requirements
from provisioner.locking.previous_lock import PreviousLock
from provisioner.locking.wheel_solver import SolveInput, TargetPython, WheelSolver
from provisioner.redaction import redact


def _lockable_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.query:
        fix = "List that package under the stack's 'packages', and add its line to the project's 'skip'"
        raise HostError(f"a project asks for {redact(url)}, whose query a lock cannot keep. {fix}")
    # SSH needs its user's name, which is no secret.
    return url if "ssh" in parts.scheme and not parts.password else without_credentials(url)


class PythonLock:
    def __init__(
        self,
        downloads: Downloads,
        plan: StackPlan,
        interpreter: TargetPython,
        previous: PreviousLock,
        terms: Sequence[str],
        warn: Callable[[str], None],
    ) -> None:
        self._downloads, self._plan, self._previous, self._terms, self._warn = (
            downloads,
            plan,
            previous,
            terms,
            warn,
        )
        self._sources = plan.sources
        self._solver = WheelSolver(downloads, self._sources, interpreter)
        self._target = Target(interpreter.python, interpreter.platform)
        self._input = SolveInput()
        self._own: dict[str, Artifact] = {}
        """The packages that come from no index."""
        self._projects: list[Artifact] = []
        self._hashed: dict[str, Hashed] = {}
        self._source_files: list[Path] = []

    def sections(
        self,
        from_conda: Mapping[str, str],
        installed: Mapping[str, str],
        on_host: Callable[[SolveInput, HostError], dict[str, str] | None],
    ) -> dict[str, list[Artifact]]:
        """Solve the wheels, projects and build tools, and return them by their sections in the lock.

        The `installed` versions stay if they suit. Where the controller cannot solve, `on_host` returns the versions
        that a host has installed.
        """
        self._require_stack()
        for project in self._plan.part(Packages).projects:
            self._require_project(project)
        locked = {each.name: each.version for each in self._previous.kept("wheels")}
        preferred = {**installed, **locked, **from_conda}
        try:
            versions = self._solver.versions(self._input, preferred)
        except HostError as refusal:
            if (found := on_host(self._input, refusal)) is None:
                raise
            versions = found
        listed = {
            name: text for name, text in versions.items() if from_conda.get(name) != text and name not in self._own
        }
        wheels = self._solver.files(listed, self._previous.kept("wheels"))
        self._source_files += self._downloads.files(self._sources, [each for each in wheels if each.is_source])
        wheels = sorted([*wheels, *self._own.values()], key=lambda each: each.name)
        self._check_hashes(wheels)
        return {"projects": self._projects, "wheels": wheels, "build_tools": self._build_tools()}

    def _check_hashes(self, wheels: Sequence[Artifact]) -> None:
        """Refuse a file whose hash is not among those that its requirement has."""
        for wheel in (each for each in wheels if each.name in self._hashed):
            hashed = self._hashed[wheel.name]
            if not hashed.is_for_another_build_than(wheel.name, wheel.version) and not self._has_one_of(wheel, hashed):
                fix = "Renew the hashes if you trust this file"
                raise HostError(
                    f"the SHA-256 of {wheel.file} is {wheel.sha256}, which its requirement does not have. {fix}"
                )

    def _has_one_of(self, wheel: Artifact, hashed: Hashed) -> bool:
        written = [each.lower() for each in hashed.hashes]
        if f"sha256:{wheel.sha256}" in written:
            return True
        others = [each for each in written if not each.startswith("sha256:")]
        return any(has_hash(self._downloads.file(self._sources, wheel), each) for each in others)

    def _require_stack(self) -> None:
        solve_input = self._input
        solve_input.requirements += [line for part in self._plan.parts for line in part.pip_requirements()]
        for wanted in self._plan.part(Packages).by_role.values():
            for path in wanted.wheels:
                self._require_file(str(path), wanted.wheel_extras.get(parse_wheel_filename(path.name)[0], ""), None)
            for unnamed in (each for each in wanted.unnamed if each.applies_to(self._target)):
                self._require_file(str(unnamed.source), unnamed.extras, None)
            self._hashed |= applicable(wanted.hashed, self._target)
            if wanted.framework and wanted.framework not in self._own:
                solve_input.requirements.append(wanted.install or wanted.framework + wanted.version.specifier)
            solve_input.excluded += [name for name in wanted.rivals if name != wanted.framework]
            solve_input.constraints += wanted.constraints
            for requirement in map(Requirement, wanted.requirements):
                self._require(requirement, is_in_the_playbook=True)

    def _require(self, requirement: Requirement, *, is_in_the_playbook: bool) -> None:
        if not requirement.url:
            self._input.requirements.append(str(requirement))
        elif applies(requirement, self._target):
            extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
            self._require_file(requirement.url, extras, canonicalize_name(requirement.name), is_in_the_playbook)

    def _require_file(self, place: str, extras: str, name: str | None, is_in_the_playbook: bool = True) -> None:
        url, version_from_tags = "" if is_in_the_playbook else _lockable_url(place), ""
        if place.startswith("git+"):
            git = GitUrl.of_requirement(place)
            stem = name or url_basename(git.url).removesuffix(".git")
            before = next(
                (each for each in self._previous.kept("wheels") if each.commit and each.file == f"{stem}.tar.gz"), None
            )
            is_unchanged = before and (
                before.url == url if url else self._is_unchanged(f"{'package' if name else 'source'} {stem}")
            )
            commit = before.commit if before and is_unchanged else self._repository(git.url).commit_of(git.version)
            wheel = Artifact("wheel", stem, f"{stem}.tar.gz", commit=commit, url=url, path_or_url=place)
            file = self._downloads.file(self._sources, wheel)
            is_kept = before and before.commit == commit
            version_from_tags = before.version if before and is_kept else self._repository(git.url).version_at(commit)
        else:
            wheel = Artifact("wheel", name or "", url_basename(place.replace("\\", "/")), url=url, path_or_url=place)
            before = next(
                (each for each in self._previous.kept("wheels") if each.file == wheel.file and "://" in place), None
            )
            file = self._downloads.file(self._sources, replace(wheel, sha256=before.sha256) if before else wheel)
            wheel = replace(wheel, sha256=sha256_of(file), size=file.stat().st_size)
        found, version = (
            self._solver.identify(file, version_from_tags) if wheel.is_source else parse_wheel_filename(wheel.file)[:2]
        )
        self._own[found] = replace(wheel, name=found, version=str(version), path_or_url="")
        self._require_at_path(found, extras, file)

    def _require_at_path(self, name: str, extras: str, file: Path) -> None:
        self._input.requirements.append(f"{name}{extras} @ {file.absolute().as_uri()}")
        if file.suffix != ".whl":
            self._input.from_source.append(name)
            self._source_files.append(file)

    def _require_project(self, spec: ProjectSpec) -> None:
        project, name = spec.project, spec.project.name
        if not project.git:
            self._warn(f"the project {name} is only on the hosts, so what else it needs is not locked")
            return
        repository, before = self._repository(project.git), self._previous.named("projects", name)
        commit = (
            before.commit
            if before and self._is_unchanged(f"project {name} ")
            else repository.commit_of(project.version or "")
        )
        self._projects.append(Artifact("project", name, f"{name}.bundle", commit=commit))
        dropped = {*spec.declared, *spec.rivals}
        listed = read_requirements(partial(read_from_git, repository, commit), IN_GIT, project, self._target, dropped)
        if listed:
            self._hashed |= applicable(listed.hashed, self._target)
            self._refuse_other_sources(name, listed.options)
            for requirement in (each for each in listed.named if canonicalize_name(each.name) not in dropped):
                self._require(requirement, is_in_the_playbook=False)
            for url in (each for each in listed.urls if package_at(each) not in dropped):
                if url.startswith(f"file://{IN_GIT}/"):
                    fix = "Add that line to the project's 'skip', and list the directory as a project with a 'path'"
                    raise HostError(
                        f"the project {name} needs its directory {url_basename(url)}, which a lock cannot hold. {fix}"
                    )
                self._require_file(url, "", package_at(url), is_in_the_playbook=False)
            self._input.constraints += [
                str(each) for each in listed.constraints if canonicalize_name(each.name) not in dropped
            ]
        if any(repository.read(commit, each) is not None for each in ("setup.py", "pyproject.toml")):
            source = repository.pack(Artifact("wheel", name, f"{name}.tar.gz", commit=commit))
            self._require_at_path(self._solver.identify(source, repository.version_at(commit))[0], "", source)
            self._input.overridden += spec.declared

    def _refuse_other_sources(self, project: str, options: Sequence[str]) -> None:
        """Refuse an index that only the project names, or its private package could be taken from a public index."""
        known = [
            without_credentials(each).rstrip("/")
            for each in (self._sources.index_url or "", *self._sources.extra_index_urls, *self._sources.find_links)
        ]
        for url in re.findall(r"[a-z]+://\S+", " ".join(options)):
            if without_credentials(url).rstrip("/") not in known:
                fix = "Add it to the stack's pip.extra_index_urls, or that line to the project's 'skip'"
                raise HostError(f"the project {project} takes packages from {redact(url)}. {fix}")

    def _build_tools(self) -> list[Artifact]:
        """Return the tools that build the source packages. Each is built apart, so a tool can have two versions."""
        previous, tools = self._previous.kept("build_tools"), dict[Artifact, None]()
        for lines in dict.fromkeys(tuple(build_requirements(file)) for file in self._source_files):
            versions = self._solver.versions(SolveInput(list(lines)), {each.name: each.version for each in previous})
            tools |= dict.fromkeys(self._solver.files(versions, previous))
        return sorted(tools, key=lambda each: each.file)

    def _is_unchanged(self, start: str) -> bool:
        begins = re.compile(
            re.escape(start.strip()).replace(r"\-", "[-_.]") + r"(\.git)?(?![\w.-])", re.IGNORECASE
        ).match
        return list(filter(begins, self._previous.declared)) == list(filter(begins, self._terms))

    def _repository(self, url: str) -> Repository:
        return Repository(self._downloads.programs, self._sources, url)
