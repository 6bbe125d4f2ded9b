"""Hashes and reads the controller's files. A file is hashed once, however many hosts need its hash."""

import hashlib
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from provisioner.errors import HostError

_LOCK = threading.Lock()
_CHUNK_BYTES = 256 * 1024


def sha256_of(file: Path) -> str:
    """Return a file's SHA-256 in hex."""
    return digest_of(file, "sha256")


def digest_of(file: Path, algorithm: str) -> str:
    """Return a file's hash in hex. It is cached until the file's size or change time differs."""
    try:
        status = file.stat()
        with _LOCK:
            return _hash(file, algorithm, status.st_size, status.st_ctime_ns)
    except OSError as error:
        raise HostError(f"cannot read {file}: {error.strerror}") from None


@lru_cache(maxsize=2**17)
def _hash(file: Path, algorithm: str, *version: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def chunks_of(file: Path, start: int = 0, length: int = 2**62) -> Iterator[bytes]:
    """Yield a file's content, or `length` bytes of it from `start`, in chunks."""
    with file.open("rb") as stream:
        stream.seek(start)
        while chunk := stream.read(min(length, _CHUNK_BYTES)):
            length -= len(chunk)
            yield chunk


def has_hash(path: Path, written: str) -> bool:
    """Return whether a file has a hash that is written as in a requirements file: KIND:DIGEST."""
    kind, _, digest = written.lower().partition(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, kind).hexdigest() == digest
