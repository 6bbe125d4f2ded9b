"""Takes an environment's packages from its lock."""

from dataclasses import replace
from pathlib import Path

from provisioner.artifacts.artifact import FROM_THE_PLAYBOOK, Artifact
from provisioner.artifacts.remote.git import GitUrl
from provisioner.artifacts.sources import url_basename
from provisioner.components.base import StackPlan
from provisioner.components.packages.locked_packages import LockedSet
from provisioner.declaration.model import Declaration


def locked_set(stack: StackPlan) -> LockedSet | None:
    if not (lock := stack.lock):
        return None
    return LockedSet(
        tuple(lock.section("conda")),
        tuple(_with_its_place(wheel, stack.declaration) for wheel in lock.section("wheels")),
        tuple(lock.section("build_tools")),
        tuple(name for recipe in stack.recipes.values() for name in recipe.rivals),
    )


def _with_its_place(wheel: Artifact, declaration: Declaration) -> Artifact:
    """Add the playbook's path or URL to a locked wheel that is from no index, since a lock does not record it."""
    if wheel.origin != FROM_THE_PLAYBOOK:
        return wheel
    for listed in (each for each in declaration.packages.wanted if each.name == wheel.name):
        place = str(listed.wheel or listed.requirement.url or "")
        if wheel.commit or url_basename(place.replace("\\", "/")) == wheel.file:
            return replace(wheel, path_or_url=place)
    for source in (each.source for each in declaration.packages.unnamed):
        if _file_name(source) == wheel.file:
            return replace(wheel, path_or_url=str(source))
    return replace(wheel, path_or_url=wheel.url)


def _file_name(source: str | Path) -> str:
    """Return the file under which a lock has a package that came without a name."""
    if isinstance(source, Path):
        return source.name
    if source.startswith("git+"):
        return url_basename(GitUrl.of_requirement(source).url).removesuffix(".git") + ".tar.gz"
    return url_basename(source)
