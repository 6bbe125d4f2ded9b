"""The record of the packages that provision has added to an environment, which are the only ones that it removes."""

from collections.abc import Iterable

from provisioner.facts.paths import join_path
from provisioner.facts.python.contents import Contents
from provisioner.hostops.files import text_of, write_text
from provisioner.hostops.workspace import Environment
from provisioner.resources.base import Host
from provisioner.transport.scripts import Probe, records


class InstalledRecord:
    """Each row is a kind (conda or wheel), a name, and the playbook that asked for it."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._path = join_path(environment.path, ".provision/added-packages")

    @property
    def probe(self) -> Probe[str | None]:
        return text_of(self._path)

    def names(self, host: Host, kind: str) -> set[str]:
        """Return what this playbook added. Another playbook may manage other packages of the environment."""
        return {
            name for of_kind, name, owner in self._rows(host) if (of_kind, owner) == (kind, self._environment.owner)
        }

    def update(self, host: Host, kind: str = "", added: Iterable[str] = ()) -> None:
        """Add packages, and drop those that are gone, since whoever installs one again owns it."""
        now: Contents = host.observe(self._environment.contents)
        before, added = self._rows(host), set(added)
        rows = {row for row in before if row[0] != kind or row[1] not in added}
        rows |= {(kind, name, self._environment.owner) for name in added}
        rows = {row for row in rows if row[1] in (now.conda if row[0] == "conda" else now.wheels)}
        if rows != before:
            write_text(host, self._path, "\n".join(["format=1", *map("\t".join, sorted(rows)), ""]))

    def _rows(self, host: Host) -> set[tuple[str, str, str]]:
        return {(row[0], row[1], row[2]) for row in records(host.observe(self.probe) or "") if len(row) == 3}
