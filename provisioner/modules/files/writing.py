"""Writes, creates and removes files on a Linux host. A file is replaced atomically.

Observe `state_and_text_of(path)` first, and pass the result to `replace_file`.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from provisioner.hostops.transfer import HostFile
from provisioner.modules.base import flag, optional
from provisioner.modules.files import state
from provisioner.modules.files.attributes import ATTRIBUTE_ARGUMENTS, Attributes
from provisioner.modules.files.state import FileState, read_value
from provisioner.modules.sources import Content
from provisioner.redaction import split_words
from provisioner.resources.base import Host
from provisioner.transport.scripts import Script, shell_bool

SCRIPT = Script.beside(__file__, state.SCRIPT)
NEW_FILE_MODE, NEW_DIRECTORY_MODE = 0o644, 0o755
_READ_AT_LOGIN = re.compile(
    r"^/etc/(environment|default/locale|locale|passwd|group|security|pam|sudo|profile|.*sh)|/\."
)
WRITING_ARGUMENTS = {
    **ATTRIBUTE_ARGUMENTS,
    "backup": flag("Keep the old file beside the new one, with the time in its name."),
    "validate": optional("A command that must accept the new file, `%s`, before it is put in place. No shell runs it."),
    "unsafe_writes": flag("Write in place if the file cannot be replaced atomically, as when it is a mount point."),
}


@dataclass(frozen=True)
class WriteOptions:
    """The options for writing a file: its attributes, a backup, a validator, and whether to write in place."""

    attributes: Attributes = Attributes()  # noqa: RUF009 (It is frozen.)
    backup: bool = False
    validate: tuple[str, ...] = ()
    unsafe_writes: bool = False

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "WriteOptions":
        try:
            validate = tuple(split_words(written)) if (written := arguments.get("validate")) else ()
        except ValueError:
            raise ValueError("validate has a quote that is not closed. Close it") from None
        if validate and not any("%s" in word for word in validate):
            raise ValueError("validate does not name the file. Put %s where its path belongs")
        return cls(Attributes.of(arguments), arguments["backup"], validate, arguments["unsafe_writes"])


def replace_file(
    host: Host,
    found: FileState,
    content: Content | HostFile | bytes | str,
    write_options: WriteOptions = WriteOptions(),
    *,
    make_directories: bool = False,
    keep_links: bool = False,
) -> str | None:
    """Replace a file's content, and return the backup's path, if there is one.

    It fails, and changes nothing, if the file is no longer as it was `found`. The owner, group, mode, ACL and extended
    attributes are kept, unless they are declared. With `keep_links`, a file with several hard links is written in
    place, so that all of them have the new content.
    """
    if isinstance(content, str | bytes):
        content = Content(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
    accounts, mode = write_options.attributes.change_arguments(
        host, found.mode if found.kind == "file" else NEW_FILE_MODE
    )
    variables = {
        "new_sha256": content.sha256,
        "source_file": content.path if isinstance(content, HostFile) else "",
        "old_content": _fingerprint(found),
        "accounts": accounts,
        "mode": mode,
        "with_backup": shell_bool(write_options.backup),
        "with_directories": shell_bool(make_directories),
        "keeps_links": shell_bool(keep_links and found.kind == "file" and found.links > 1),
        "allows_in_place": shell_bool(write_options.unsafe_writes),
    }
    call = SCRIPT.call(
        "replace_file",
        found.path,
        *write_options.validate,
        is_light=_is_light(found.path) and not write_options.validate,
    )
    upload = () if isinstance(content, HostFile) else content.chunks()
    return read_value("backup", host.run(f"writing {found.named}", call, variables=variables, upload=upload).text)


def _is_light(path: str) -> bool:
    """Return whether the shell can be reused after a change to the file, which is so if no login reads it."""
    return not _READ_AT_LOGIN.search(path)


def _fingerprint(found: FileState) -> str:
    """Return what the host checks the file against before replacing it: its SHA-256, "absent", or "" for no check."""
    if not found.exists:
        return "absent"
    digest = found.digest if found.data is None else hashlib.sha256(found.data).hexdigest()
    return digest if digest and len(digest) == 64 else ""


def set_attributes(host: Host, found: FileState, attributes: Attributes) -> None:
    accounts, mode = attributes.change_arguments(host, found.mode, is_directory=found.kind == "directory")
    if attributes.uid(host) in (None, found.uid) and attributes.gid(host) in (None, found.gid):
        accounts = ""
    call = SCRIPT.call("set_attributes", found.path, accounts, "" if found.kind == "link" else mode, is_light=True)
    host.run(f"setting the owner and mode of {found.named}", call)


def make_directory(host: Host, path: str, attributes: Attributes) -> None:
    """Create a directory and its missing parents, and give each of them the attributes."""
    words = attributes.change_arguments(host, NEW_DIRECTORY_MODE, is_directory=True)
    host.run(f"making {path}", SCRIPT.call("make_directories", path, *words, is_light=True))


def remove_path(host: Host, found: FileState) -> None:
    host.run(f"removing {found.path}", SCRIPT.call("remove_path", found.path, is_light=_is_light(found.path)))
