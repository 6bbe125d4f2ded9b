"""Reads a project's dependency file, on a host or from a git repository."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.artifacts.remote.git import Repository
from provisioner.components.packages.hashes import Hashed
from provisioner.components.packages.pip_check import Target, applies
from provisioner.declaration.projects import DeclaredProject
from provisioner.documents.dependencies.model import Dependencies
from provisioner.documents.dependencies.reader import DependencyReader, split_extras
from provisioner.documents.raw_text import decode_lossy
from provisioner.errors import HostError, Location
from provisioner.facts.paths import file_url, is_windows_path, normalize_path

Reader = Callable[[str], bytes | None]
USUAL_FILES = ("uv.lock", "requirements.txt")
"""A project that names no file has the first of these that exists."""
IN_GIT = "/project"
"""Stands for the directory of a project that is read from its repository."""
# A lock pins these for its own build of a framework, which the stack's takes the place of.
_BROUGHT_BY_A_FRAMEWORK = re.compile(r"nvidia-(?!ml-).*|triton|cuda-(toolkit|bindings)")


@dataclass
class ProjectRequirements:
    named: list[Requirement] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    """Lines such as git+https://..., whose package is known only once it is built."""
    constraints: list[Requirement] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    hashed: list[Hashed] = field(default_factory=list)


def package_at(url: str) -> str | None:
    """Return the name of the package at a URL, if the URL shows it."""
    named = re.search(r"[#&]egg=([\w.-]+)|/([\w.]+)-[^/]+\.whl", url)
    return named and canonicalize_name(named[1] or named[2])


def read_from_git(repository: Repository, commit: str, path: str) -> bytes | None:
    return repository.read(commit, path.removeprefix(f"{IN_GIT}/"))


def read_requirements(
    read: Reader, directory: str, project: DeclaredProject, target: Target, dropped: Collection[str]
) -> ProjectRequirements | None:
    """Read a project's file and those that it includes. Return None if it names one that is missing.

    `dropped` has the stack's own packages. Raises HostError with every line that cannot be followed.
    """
    if project.requirements is False:
        return ProjectRequirements()
    is_on_windows, directory = is_windows_path(directory), directory.replace("\\", "/")

    def text_at(path: str, named_at: Location | None = None) -> str | None:
        data = read(path.replace("/", "\\") if is_on_windows else path)
        return None if data is None else decode_lossy(data).lstrip("\ufeff").replace("\r\n", "\n")

    declared, extras = split_extras(project.requirements) if isinstance(project.requirements, str) else ("", [])
    names = [declared.replace("\\", "/")] if declared else USUAL_FILES
    if not (name := next((each for each in names if text_at(f"{directory}/{each}") is not None), None)):
        return None if declared else ProjectRequirements()
    reader = DependencyReader(text_at, target.platform.markers, project.skip)
    reader.add_file(f"{directory}/{name}", Location(directory), extras)
    if problems := reader.found.problems:
        fix = "Correct them, or leave a line out with the project's 'skip' and list its package in the stack"
        raise HostError(
            "\n".join([f"provision cannot follow the requirements of {project.name}", *map(str, problems), fix])
        )
    return _for_host(reader.found, directory, target, dropped)


def _for_host(found: Dependencies, directory: str, target: Target, dropped: Collection[str]) -> ProjectRequirements:
    listed = ProjectRequirements(options=_options(found))
    for entry in found.entries:
        if not applies(Requirement(f"any; {entry.marker}" if entry.marker else "any"), target):
            continue
        if not entry.requirement:
            # The project itself is installed afterwards.
            if normalize_path(entry.place) != normalize_path(directory):
                listed.urls.append(file_url(entry.place) if entry.is_local else entry.place)
            continue
        name = canonicalize_name(entry.requirement.name)
        if entry.hashes and dropped and _BROUGHT_BY_A_FRAMEWORK.fullmatch(name):
            continue
        if (
            entry.requirement.url
            and not (entry.hashes or entry.requirement.extras)
            and package_at(entry.requirement.url) == name
        ):
            listed.urls.append(entry.requirement.url)
            continue
        (listed.constraints if entry.is_constraint else listed.named).append(entry.requirement)
        if entry.hashes and not entry.is_constraint and name not in dropped:
            listed.hashed.append(Hashed(str(entry.requirement), entry.hashes))
    return listed


def _options(found: Dependencies) -> list[str]:
    # The stack's own index stays the main one.
    indexes = (url for url, _ in (*filter(None, [found.index_url]), *found.extra_index_urls))
    links = (place if "://" in place else file_url(place) for place, _ in found.find_links)
    options = [*(f"--extra-index-url {url}" for url in indexes), *(f"--find-links {url}" for url in links)]
    return list(dict.fromkeys([*options, *found.options]))
