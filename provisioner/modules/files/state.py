"""Reads the state of a path on a Linux host: its kind, attributes, checksum and content."""

import base64
import stat
from dataclasses import dataclass, field
from typing import Any

from provisioner.modules.sources import MAX_DIFF_BYTES
from provisioner.transport.scripts import Probe, Script, fields_of, values_of

SCRIPT = Script.beside(__file__)
MAX_TEXT_BYTES = 8 * 1024 * 1024
_LITERAL_DOLLAR = "$\x01!"
_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "link"}


@dataclass(frozen=True)
class FileState:
    """What a host has at one path."""

    path: str
    """The absolute path, after following any link."""
    named: str
    """The absolute path, before following any link."""
    kind: str = "absent"
    """One of absent, file, directory, link and special."""
    raw_mode: int = 0
    uid: int = -1
    gid: int = -1
    size: int = 0
    inode: int = 0
    device: int = 0
    links: int = 0
    atime: float = 0
    mtime: float = 0
    ctime: float = 0
    owner: str = ""
    group: str = ""
    target: str | None = None
    """The target of the link at `named`, if that is a link."""
    has_directory: bool = True
    is_in_public_directory: bool = False
    """True if every user may search the directories above it. It is known only for a file whose content was read."""
    digest: str | None = None
    data: bytes | None = field(default=None, repr=False)

    @property
    def exists(self) -> bool:
        return self.kind != "absent"

    @property
    def mode(self) -> int:
        return stat.S_IMODE(self.raw_mode)

    @property
    def text(self) -> str | None:
        """The content as text. Encoding it with "surrogateescape" gives the same bytes back."""
        return None if self.data is None else self.data.decode(errors="surrogateescape")

    def as_result(self) -> dict[str, Any]:
        """Return the attributes under the keys that `register` gets."""
        if not self.exists:
            return {"state": "absent"}
        accounts = {"uid": self.uid, "gid": self.gid, "owner": self.owner, "group": self.group}
        state = "file" if self.kind == "special" else self.kind
        return {"state": state, "mode": f"0{self.mode:03o}", "size": self.size, **accounts}


def read_value(name: str, text: str) -> str | None:
    """Return a value that the host printed with `print_value`, or None if there is none."""
    records = [fields for fields in fields_of(name, text) if len(fields) == 2]
    if not records:
        return None
    form, value = records[0]
    return value if form == "plain" else base64.b64decode(value).decode(errors="surrogateescape")


def read_block(name: str, text: str) -> bytes | None:
    """Decode the lines of base64 between the records `begin NAME` and `end NAME`."""
    _, found, rest = text.partition(f"begin\t{name}\n")
    # Skip warnings from the dynamic loader, as about a missing preload. Unlike base64, they have spaces.
    lines = (line for line in rest.partition("end\t")[0].split("\n") if " " not in line)
    return base64.b64decode("".join(lines)) if found else None


def kind_of(raw_mode: int) -> str:
    return _KINDS.get(stat.S_IFMT(raw_mode), "special")


def parse_state(text: str) -> FileState:
    named = read_value("named", text) or ""
    path, target = read_value("path", text) or named, read_value("target", text)
    if not (records := fields_of("stat", text)):
        return FileState(path, named, target=target, has_directory=bool(values_of("directory", text)))
    mode, *numbers, atime, mtime, ctime, owner, group = records[0]
    uid, gid, size, inode, device, links = map(int, numbers)
    parent_modes = [int(each, 16) for each in values_of("parent", text)]
    return FileState(
        path,
        named,
        kind_of(int(mode, 16)),
        int(mode, 16),
        *(uid, gid, size, inode, device, links),
        atime=float(atime),
        mtime=float(mtime),
        ctime=float(ctime),
        owner=str(uid) if owner == "UNKNOWN" else owner,
        group=str(gid) if group == "UNKNOWN" else group,
        target=target,
        is_in_public_directory=bool(parent_modes) and all(each & stat.S_IXOTH for each in parent_modes),
        digest=next(iter(values_of("digest", text)), None),
        data=read_block("data", text),
    )


def state_of(
    path: str, *, follow: bool = True, inner: str = "", algorithm: str = "", unless: str = "", limit: int = -1
) -> Probe[FileState]:
    """Return a probe for the state of a path.

    If `path` is a directory, `inner` names the file in it that is meant.

    A file of at most `limit` bytes is read, unless its digest is `unless`.
    """
    arguments = (path, "true" if follow else "false", inner, algorithm, unless, str(limit))
    return Probe(SCRIPT.call("path_state", *arguments, is_light=True, prefetch="prefetch_paths"), parse_state)


def state_and_text_of(path: str) -> Probe[FileState]:
    """Return a probe for a file's state and content, which every task that edits the file shares.

    It follows a link. For a file of more than MAX_TEXT_BYTES, `data` is None.
    """
    return state_of(path, limit=MAX_TEXT_BYTES)


def state_against(path: str, sha256: str, *, follow: bool, inner: str = "") -> Probe[FileState]:
    """Return a probe for a file's SHA-256, and for its content if that differs and is small enough for a diff."""
    return state_of(path, follow=follow, inner=inner, algorithm="sha256", unless=sha256, limit=MAX_DIFF_BYTES)


def literal(name: str) -> str:
    """Escape each `$` in a file's real name, so that the host does not expand it as it would in a task's path."""
    return name.replace("$", _LITERAL_DOLLAR)


def readable(path: str) -> str:
    """Return a path as a report should show it, without the escapes that `literal` added."""
    return path.replace(_LITERAL_DOLLAR, "$")


def checked_path(argument: str, path: str) -> str:
    """Validate a path argument, and strip any trailing slash, which would make a link mean its target."""
    if not path.strip():
        raise ValueError(f"{argument} is empty. Check the variables in it")
    if "\0" in path:
        raise ValueError(f"{argument} has a NUL character, which no file name can. Remove it")
    return path.rstrip("/") or "/"
