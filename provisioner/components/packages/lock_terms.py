"""Describes a stack's packages and projects as terms of a lock. URLs are left out, so that any mirror serves."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement

from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.remote.git import GitUrl
from provisioner.artifacts.sources import url_basename
from provisioner.declaration.model import Declaration
from provisioner.declaration.projects import DeclaredProject


def package_terms(declaration: Declaration) -> Iterator[str]:
    yield from (f"distribution {name}" for name in declaration.distributions.values())
    for listed in declaration.packages.wanted:
        if listed.wheel:
            yield f"wheel {listed.wheel.name} {sha256_of(listed.wheel)[:12]}"
        else:
            yield f"package {_requirement_text(listed.requirement)}"
    for unnamed in declaration.packages.unnamed:
        source = unnamed.source
        yield (
            f"source {source.name} {sha256_of(source)[:12]}"
            if isinstance(source, Path)
            else f"source {_file_of(source)}"
        )
    if hashes := sorted(each for listed in declaration.packages.hashed for each in listed.hashes):
        yield f"hashes {hashlib.sha256(' '.join(hashes).encode()).hexdigest()[:12]}"
    yield from (f"option {line}" for line in declaration.packages.options if not line.startswith("--trusted-host"))
    yield from (f"constraint {_requirement_text(listed.requirement)}" for listed in declaration.packages.constraints)
    yield from (_project_term(project, project.git) for project in declaration.projects if project.git)


def _project_term(project: DeclaredProject, url: str) -> str:
    parts = [f"project {project.name} from {url_basename(url)}"]
    if project.version:
        parts.append(f"at {project.version}")
    if project.requirements is not None:
        parts.append(f"requirements {project.requirements}")
    return ", ".join([*parts, *(f"skip {word}" for word in project.skip)])


def _requirement_text(requirement: Requirement) -> str:
    """Write a requirement in a fixed form. The spacing of `str` differs between releases of packaging."""
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    wanted = f" @ {_file_of(requirement.url)}" if requirement.url else ",".join(sorted(map(str, requirement.specifier)))
    return f"{requirement.name}{extras}{wanted}" + (f"; {requirement.marker}" if requirement.marker else "")


def _file_of(url: str) -> str:
    if not url.startswith("git+"):
        return url_basename(url)
    git = GitUrl.of_requirement(url)
    version = f"@{git.version}" if git.version else ""
    return url_basename(git.url) + version + (f"#subdirectory={git.directory}" if git.directory else "")
