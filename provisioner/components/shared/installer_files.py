"""Chooses each installer and archive: the locked one, the one that the stack names, or one from the tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.locks.lock import LockedStack
from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.compat.installers import downloads
from provisioner.compat.platform import Platform
from provisioner.compat.tables import Row
from provisioner.compat.versions import ANY, VersionSpec
from provisioner.declaration.model import Declaration
from provisioner.declaration.named_files import find_file
from provisioner.errors import bad_input

_SUPPLIED_FILES = "files"
_USUAL_SIGNERS = dict.fromkeys(("driver", "cuda"), "NVIDIA Corporation")


class InstallerFiles:
    """Chooses the installers and archives of one stack.

    In each method, `key` is the stack's key under which `url`, `file` and `sha256` can name another file.
    """

    def __init__(self, declaration: Declaration, platform: Platform, lock: LockedStack | None = None) -> None:
        self._declaration, self._platform, self._lock = declaration, platform, lock

    def download(
        self, product: str, version: VersionSpec = ANY, variant: str | None = None, *, key: str = "", name: str = ""
    ) -> VendorFile | None:
        """Return the file for a product of the downloads table. `name` is its name in a lock, if that differs."""
        rows = downloads(self._declaration.tables, product, self._platform, version, variant)
        return self.best(rows, key, name or product)

    def best(self, rows: Sequence[Row], key: str, name: str) -> VendorFile | None:
        """Return the file that the lock has under `name`, or else the best of the candidates."""
        chosen = next(iter(self.candidates(rows, key)), None)
        if chosen and self._lock and (locked := self._lock.named("installers", name)):
            return self.as_locked(locked, chosen if chosen.name == locked.file else None)
        return chosen

    def candidates(self, rows: Sequence[Row], key: str) -> list[VendorFile]:
        """Return a file for each row, the preferred first: one that the stack names, then one in files/."""
        files = sorted(map(self._of_row, rows), key=lambda file: not file.local)
        url, name, sha256 = (self._declaration.option(key, option) for option in ("url", "file", "sha256"))
        patterns = [file for file in files if file.version == "any"]
        if url or name:
            files = [self._named(key, url, name, files), *patterns]
        return [replace(files[0], sha256=sha256.lower()), *patterns] if files and sha256 else files

    def as_locked(self, locked: Artifact, known: VendorFile | None) -> VendorFile:
        """Return a locked file with its hash. Unless it is `known`, its URL is looked up in the tables by its name."""
        rows = (row for row in self._declaration.tables.rows("downloads") if _name_of(row) == locked.file)
        return replace(known or next(map(self._of_row, rows), VendorFile(locked.file)), sha256=locked.sha256)

    def _of_row(self, row: Row) -> VendorFile:
        name, mirror = _name_of(row), self._declaration.option("installers", "mirror")
        return VendorFile(
            name,
            f"{mirror.rstrip('/')}/{quote(name)}" if mirror else row["url"] or None,
            self._supplied(name),
            row["sha256"].lower() or None,
            row["signer"] or None,
            row["version"],
        )

    def _supplied(self, name: str) -> str | None:
        paths = (directory / _SUPPLIED_FILES / name for directory in (self._declaration.playbook_directory, Path()))
        return next((str(path.absolute()) for path in paths if path.is_file()), None)

    def _named(self, key: str, url: str | None, written: str | None, known: Sequence[VendorFile]) -> VendorFile:
        local = None
        if written:
            where = self._declaration.written[key].place("file")
            local = find_file(written, where, self._declaration.playbook_directory)
            if not local.is_file():
                raise bad_input(f"there is no file {local}", "Check the path", where)
        name = local.name if local else _name_in(url or "")
        is_windows = self._platform.is_windows
        # Windows runs only what has the suffix, and conda's installer looks at its own. Some URLs have none.
        suffix = (".zip" if key == "cudnn" else ".exe") if is_windows else ".sh" if key == "conda" else ""
        name = re.sub(r"[^\w.+-]", "_", name.removesuffix(suffix)) + suffix or key
        return VendorFile(
            name,
            url,
            str(local.absolute()) if local else None,
            next((file.sha256 for file in known if file.name == name), None),
            next((file.signer for file in known), _USUAL_SIGNERS.get(key) if is_windows else None),
        )


def _name_of(row: Row) -> str:
    return row["file"] or _name_in(row["url"])


def _name_in(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])
