"""Packs a directory on the controller as a source archive, with the same bytes for the same files."""

import gzip
import os
import re
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from provisioner.artifacts.storage import cache

MAX_BYTES = 512 * 1024 * 1024
MAX_FILES = 50_000
# Hidden files are where secrets and version control are. A lock holds the archive's hash, so it cannot be in it.
_LEFT_OUT = re.compile(r"\..*|__pycache__|.*\.(egg-info|lock|log|pyc)")
_LEFT_OUT_AT_TOP = ("build", "dist", "group_vars", "host_vars", "inventory")


def pack_directory(directory: Path) -> Path:
    """Return the archive's path in the cache. Raise ValueError if it is too large, or OSError."""
    files, size = [], 0
    for file in _files(directory):
        files.append(file)
        if (size := size + file.lstat().st_size) > MAX_BYTES or len(files) > MAX_FILES:
            raise ValueError(f"it has more than {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files")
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
    for parent, directories, names in os.walk(directory):
        here = Path(parent)
        directories[:] = sorted(
            name
            for name in directories
            if not (_LEFT_OUT.fullmatch(name) or (here == directory and name in _LEFT_OUT_AT_TOP))
            and not any((here / name / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
        )
        for file in (here / name for name in sorted(names) if not _LEFT_OUT.fullmatch(name)):
            if file.is_file() and file.resolve().is_relative_to(directory.resolve()):
                yield file
