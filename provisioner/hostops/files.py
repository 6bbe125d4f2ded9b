"""Reads and writes small text files on a host."""

import base64

from provisioner.resources.base import Host
from provisioner.transport.scripts import Probe, Script, values_of

SCRIPT = Script.beside(__file__)
MAX_BYTES = 512 * 1024
"""The most that is read of a file."""


def _parse(text: str) -> bytes | None:
    return next(map(base64.b64decode, values_of("content", text)), None)


def _parse_text(text: str) -> str | None:
    return None if (data := _parse(text)) is None else data.decode(errors="replace")


def bytes_of(path: str, most: int = MAX_BYTES) -> Probe[bytes | None]:
    """Return a probe for the first `most` bytes of a file, which are None if it is missing."""
    return Probe(SCRIPT.call("read_file", path, str(most)), _parse)


def text_of(path: str) -> Probe[str | None]:
    """Return a probe for a file's text, which is None if it is missing."""
    return Probe(SCRIPT.call("read_file", path), _parse_text)


def write_text(host: Host, path: str, text: str) -> None:
    """Write a text file atomically, creating its directory if necessary."""
    host.run(f"writing {path}", SCRIPT.call("write_file", path, text))
