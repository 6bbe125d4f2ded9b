"""Validates and resolves the Windows paths that tasks write. The host expands each %VARIABLE%."""

import ntpath
import re
from dataclasses import dataclass

from provisioner.transport.scripts import Probe, Script, fields_of

SCRIPT = Script.beside(__file__)
_LONGEST = 32_000
_START = re.compile(r"[A-Za-z]:(?=[\\/]|$)|[\\/]{2}[^\\/?.][^\\/]*[\\/][^\\/]+|%[^%\\/]+%")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class ResolvedPath:
    """A resolved path on a Windows host, and the kind of entry that is there."""

    kind: str | None
    """"file" or "directory", or None if nothing is there."""
    path: str
    """The full path. It is empty if the path starts with a variable that is not set."""

    @classmethod
    def of(cls, kind: str, path: str) -> "ResolvedPath":
        return cls(None if kind == "absent" else kind, path)

    @property
    def is_root(self) -> bool:
        return self.path.endswith("\\")


def parse_resolved_path(text: str) -> ResolvedPath:
    kind, path, *_ = fields_of("path", text)[0]
    return ResolvedPath.of(kind, path)


def resolve(path: str) -> Probe[ResolvedPath]:
    """Return a probe that expands a path's variables, and tells whether a file or a directory is there."""
    return Probe(SCRIPT.call("path_kind", path), parse_resolved_path)


def without_control_characters(argument: str, text: str) -> str:
    """Return the text. Raises ValueError if it has a control character, as a misread backslash gives."""
    if re.search(r"[\x00-\x1f\x85\xa0\u2028\u2029]", text):
        cause = (
            "In double quotes and in key=value, a backslash is an escape: write it as name: 'value', in single quotes"
        )
        raise ValueError(f"{argument} has a control character: {text!r}. {cause}")
    return text


def full_path(argument: str, text: str) -> str:
    """Return a path with backslashes. Raises ValueError if Windows would refuse it, or take it for a device."""
    path = without_control_characters(argument, text).replace("/", "\\")
    path = re.sub(r"^\\\\\?\\UNC\\", r"\\\\", path, flags=re.IGNORECASE).removeprefix("\\\\?\\")
    if len(path) > _LONGEST:
        raise ValueError(f"{argument} has more than {_LONGEST:,} characters")
    if not (start := _START.match(path)):
        raise ValueError(f"{argument} must start with a drive, a share or a %VARIABLE%, and '{text}' does not")
    check_names(argument, path[start.end() :])
    return path


def check_names(argument: str, path: str) -> None:
    """Raise ValueError if a path, given with backslashes and no drive, has a name that Windows does not allow."""
    if found := re.search(r'[<>:"|?*\x00-\x1f]', path):
        raise ValueError(f"{argument} has {found[0]!r}, which no name on Windows can have")
    if device := next(filter(_DEVICE.fullmatch, path.split("\\")), None):
        raise ValueError(f"{argument} has '{device}', which Windows takes for a device")


def literal(name: str) -> str:
    """Escape each `%` in a file's real name as `|`, which no Windows name has, so that it is not expanded."""
    return name.replace("%", "|")


def readable(path: str) -> str:
    """Return a path as a report should show it, without the escapes that `literal` added."""
    return path.replace("|", "%")


def is_root(path: str) -> bool:
    """Return whether a path is the root of a drive or a share. Variables in it are not expanded."""
    drive, rest = ntpath.splitdrive(path)
    return bool(drive) and not ntpath.normpath(f"\\{rest.lstrip(ntpath.sep)}").strip("\\. ")
