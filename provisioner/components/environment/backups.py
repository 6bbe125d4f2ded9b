"""Lists and deletes the backups of a prefix's environments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from provisioner.hostops import workspace
from provisioner.resources.base import Host
from provisioner.transport.scripts import Probe, Script, fields_of, values_of

SCRIPT = Script.beside(__file__, workspace.SCRIPT)
_NAME = re.compile(r".*[\\/](.+)-(\d{8}T\d{6})\d*Z(-\d+)?")


@dataclass(frozen=True)
class Backup:
    path: str
    env: str
    time: datetime
    size: int


def _parse(text: str) -> list[Backup]:
    named = ((_NAME.fullmatch(path), int(size)) for size, path in fields_of("backup", text))
    found = (
        Backup(name[0], name[1], datetime.strptime(name[2], "%Y%m%dT%H%M%S").replace(tzinfo=UTC), size)
        for name, size in named
        if name
    )
    return sorted(found, key=lambda backup: (backup.env, backup.time))


def backups_in(prefix: str) -> Probe[list[Backup]]:
    return Probe(SCRIPT.call("list_backups", prefix), _parse, seconds=900)


def delete_backups(host: Host, prefix: str, backups: Sequence[Backup]) -> list[Backup]:
    """Delete backups, apart from any that a running program uses. Return those that were deleted."""
    lines: list[str] = []
    if backups:
        call = SCRIPT.call("delete_backups", prefix, *(each.path for each in backups))
        host.run("deleting backups", call, on_line=lines.append)
    return [each for each in backups if each.path in values_of("deleted", "\n".join(lines))]
