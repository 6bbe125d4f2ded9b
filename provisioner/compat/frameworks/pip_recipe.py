"""The input and the result of working out what pip installs for a framework."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from provisioner.compat.request import Request
from provisioner.compat.versions import VersionSpec


class NoRecipe(Exception):
    """A stack would work, but no available package provides one of its components."""

    def __init__(self, component: str, message: str, fix: str) -> None:
        super().__init__(message)
        self.component, self.fix = component, fix


@dataclass(frozen=True)
class PipTarget:
    """A resolved version of a framework, and the stack that it is to be installed in."""

    version: VersionSpec
    request: Request
    options: Mapping[str, Any]
    """What the stack has under the framework's key."""
    cuda: VersionSpec | None = None
    """The stack's CUDA, if it has one."""
    has_system_cuda: bool = False
    """True if that CUDA is a toolkit on the host, and not a set of packages in the environment."""
    declared_distribution: str | None = None
    """The distribution that the stack asks for, by its option or by listing a wheel."""
    installed_distribution: str | None = None


@dataclass(frozen=True)
class PipRecipe:
    """What pip installs for a framework."""

    distribution: str
    install: str | None = None
    """What to ask pip for, where the distribution and the version alone would not select the build."""
    build_tags: tuple[str, ...] = ()
    """The local version tags that are accepted, with "" for no tag. If it is empty, any is accepted."""
    index_url: str | None = None
    """An index to use besides the main one."""
    rivals: tuple[str, ...] = ()
    """Distributions that must not be installed beside it. The list may also have the distribution itself."""
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    warning: str | None = None
