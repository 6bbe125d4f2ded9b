"""Finds a copy of uv for a host: the controller's own, or a wheel from the stack's indexes."""

import platform as controller
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from packaging.version import Version

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.remote.indexes import IndexFile
from provisioner.compat.platform import Platform

NAME = "uv"
FIRST_PYTHON = (3, 8)
"""The oldest Python that uv can install for."""


def own_version() -> str:
    return version(NAME)


def own_program(platform: Platform) -> Path | None:
    """Return the controller's own uv, if it runs on that platform."""
    from uv import find_uv_bin

    is_alike = sys.platform == platform.os == "linux" and controller.machine() == platform.arch
    return Path(find_uv_bin()) if is_alike else None


def wheel_among(files: Sequence[IndexFile], platform: Platform) -> Artifact | None:
    """Return uv's wheel for a platform, of the controller's own release or else of the newest one before it."""
    tags = platform.wheel_platforms(28)
    wheels = {
        release: file
        for file in reversed(files)
        if file.sha256 and file.file.endswith(".whl") and any(tag in file.file for tag in tags[:-1] or tags)
        if Version("0.9") <= (release := Version(file.file.split("-")[1])) <= Version(own_version())
    }
    if not wheels:
        return None
    file = wheels[max(wheels)]
    return Artifact("installer", NAME, file.file, str(max(wheels)), file.index, file.sha256, size=file.size)
