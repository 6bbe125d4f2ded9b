"""Packs a directory on the controller as a source archive, with the same bytes for the same files."""

import gzip
import os
import re
import tarfile
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from provisioner.artifacts.storage import cache

MAX_BYTES = 512 * 1024 * 1024
MAX_FILES = 50_000
# Hidden files are where secrets and version control are. A lock holds the archive's hash, so it cannot be in it.
_LEFT_OUT = re.compile(r"\..*|__pycache__|.*\.(egg-info|lock|log|pyc)")
_LEFT_OUT_AT_TOP = ("build", "dist", "inventory")
_OF_AN_INVENTORY = ("group_vars", "host_vars")
_OF_A_FLEET = ("inventory", "inventories", "roles")
_CODE = (".py", ".pyi", ".pyx", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".rs")
_FOR_A_BUILD = re.compile(
    r"pyproject\.toml|setup\.cfg|manifest\.in|cmakelists\.txt|meson\.build|cargo\.toml|requirements.*"
    r"|(readme|licen[cs]e|copying|notice|authors|changelog|changes|history|version)([.-].*)?",
    re.IGNORECASE,
)


def pack_directory(directory: Path, playbook_directory: Path) -> Path:
    """Return the archive's path in the cache. Raise ValueError if it is too large, or OSError."""
    too_large = ValueError(f"it has more than {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files")
    if len(files := list(islice(_files(directory), MAX_FILES + 1))) > MAX_FILES:
        raise too_large
    if playbook_directory.resolve().is_relative_to(directory.resolve()):
        files = _only_code(files, directory, playbook_directory.resolve().relative_to(directory.resolve()))
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise too_large
    name = re.sub(r"[^A-Za-z0-9]", "_", directory.resolve().name) + ".tar.gz"
    cache.cache_directory().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.cache_directory()) as scratch:
        with (
            gzip.GzipFile(Path(scratch, name), "wb", compresslevel=1, mtime=0) as packed,
            tarfile.open(fileobj=packed, mode="w") as archive,
        ):
            for file in files:
                member = tarfile.TarInfo(f"source/{file.relative_to(directory).as_posix()}")
                # A wheel cannot hold a time before 1980.
                member.size, member.mtime = file.stat().st_size, 946684800
                member.mode = 0o755 if file.stat().st_mode & 0o100 else 0o644
                with file.open("rb") as content:
                    archive.addfile(member, content)
        return cache.move_in(Path(scratch, name), name)


def _files(directory: Path) -> Iterator[Path]:
    """Yield the files in order, without virtual environments and links that lead out of the directory."""
    top = directory.resolve()
    for parent, directories, names in os.walk(directory, followlinks=True):
        here = Path(parent)
        entered = {each.resolve() for each in (here, *here.parents)}
        directories[:] = sorted(
            name
            for name in directories
            if not (_LEFT_OUT.fullmatch(name) or name in _OF_AN_INVENTORY)
            and not (here == directory and name in _LEFT_OUT_AT_TOP)
            and (here / name).resolve().is_relative_to(top)
            and (here / name).resolve() not in entered
            and not any((here / name / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
        )
        for file in (here / name for name in sorted(names) if not _LEFT_OUT.fullmatch(name)):
            if file.is_file() and file.resolve().is_relative_to(top):
                yield file


def _only_code(files: list[Path], directory: Path, playbook_directory: Path) -> list[Path]:
    """Keep what a build needs of a directory that also holds the playbook, and so inventories, passwords and reports.

    `playbook_directory` is relative to `directory`.
    """
    names = [file.relative_to(directory) for file in files]
    names = [name for name in names if not (playbook_directory.parts and name.is_relative_to(playbook_directory))]
    with_code = {name.parts[0] for name in names if name.suffix in _CODE}.difference(_OF_A_FLEET)
    return [directory / name for name in names if name.parts[0] in with_code or _FOR_A_BUILD.fullmatch(name.parts[0])]
