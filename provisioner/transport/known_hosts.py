"""Checks host keys against OpenSSH's known_hosts files.

paramiko's own reader fails on markers and ignores wildcards, and takes quadratic time on a fleet's file.
"""

import base64
import hmac
import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from provisioner.errors import Location, Unreachable
from provisioner.transport.ssh_certificates import authority_of, host_certificate_fault


@dataclass(frozen=True)
class HostKey:
    """The key that a host has shown, with the certificate that it came in."""

    key_type: str
    key: str
    fingerprint: str
    certificate: bytes | None = None


@dataclass(frozen=True)
class _Entry:
    """One line of a known_hosts file."""

    hosts: str
    key_type: str
    key: str
    where: Location

    @cached_property
    def _salt_and_digest(self) -> list[bytes]:
        try:
            return [base64.b64decode(part) for part in self.hosts[3:].split("|")]
        except ValueError:
            return []

    def names(self, name: str) -> bool:
        """Return whether this line applies to a host name."""
        if self.hosts.startswith("|1|"):
            parts = self._salt_and_digest
            return len(parts) == 2 and hmac.digest(parts[0], name.encode(), "sha1") == parts[1]
        matching = [pattern for pattern in self.hosts.split(",") if _matches(pattern.removeprefix("!"), name)]
        return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def _matches(pattern: str, name: str) -> bool:
    # Brackets are literal here, as in "[host]:2222", so fnmatch will not do.
    return bool(re.fullmatch(re.escape(pattern.lower()).replace(r"\*", ".*").replace(r"\?", "."), name))


def host_key_name(host: str, port: int) -> str:
    return host.lower() if port == 22 else f"[{host.lower()}]:{port}"


def _without_port(name: str) -> str:
    return name[1:].rpartition("]:")[0] if name.startswith("[") else name


class KnownHosts:
    """The host keys in some known_hosts files, which are read once per run. New keys are added to the first file."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._file = files[0]
        self._by_name: dict[str, list[_Entry]] = defaultdict(list)
        self._patterns: list[_Entry] = []
        self._matched: dict[str, list[_Entry]] = {}
        self._revoked: dict[str, Location] = {}
        self._authorities: list[_Entry] = []
        self._lock = threading.Lock()
        for path in files:
            self._read(path)

    def key_types(self, name: str) -> set[str]:
        return {entry.key_type for entry in self._entries(name) or self._entries(_without_port(name))}

    def has_authority_for(self, name: str) -> bool:
        return bool(self._authorities_for(name))

    def check(self, name: str, offered: HostKey, *, accept_new: bool) -> None:
        """Raise Unreachable unless the key is known or certified. With `accept_new`, record that of an unknown host."""
        with self._lock:
            authority = authority_of(offered.certificate) if offered.certificate else None
            if revoked := self._revoked.get(offered.key) or self._revoked.get(authority or ""):
                raise Unreachable(f"the host key of {name} is revoked at {revoked}")
            fault = self._certificate_fault(name, offered.certificate, authority)
            entries = self._entries(name)
            # As in ssh, a key that is listed without a port serves for a port that has none listed.
            if not fault or any(each.key == offered.key for each in entries or self._entries(_without_port(name))):
                return
            shown = f"{offered.key_type} {offered.fingerprint}"
            if self.has_authority_for(name):
                shown += f", and {fault}"
            if entries:
                raise Unreachable(
                    f"the host key of {name} has changed: it is now {shown}, which differs from "
                    f"{entries[0].where}. Someone may be intercepting the connection. If the host was reinstalled, "
                    f"remove the old key with: ssh-keygen -f '{entries[0].where.file}' -R '{name}'"
                )
            if not accept_new:
                raise Unreachable(
                    f"the host key of {name} is unknown ({shown}). If that is the host's key, "
                    f"run again with --accept-new-host-keys to add it to {self._file}"
                )
            self._add(_Entry(name, offered.key_type, offered.key, Location(str(self._file))))

    def _certificate_fault(self, name: str, certificate: bytes | None, authority: str | None) -> str | None:
        """Return why no certificate vouches for the host, or None if one does."""
        if not certificate:
            return "it has no certificate"
        if all(entry.key != authority for entry in self._authorities_for(name)):
            return "its certificate is from an unknown authority"
        return host_certificate_fault(certificate, _without_port(name))

    def _authorities_for(self, name: str) -> list[_Entry]:
        return [entry for entry in self._authorities if entry.names(name) or entry.names(_without_port(name))]

    def _entries(self, name: str) -> list[_Entry]:
        # Each hashed name has its own salt, so all of them have to be tried.
        if name not in self._matched:
            self._matched[name] = [entry for entry in self._patterns if entry.names(name)]
        return [*self._by_name.get(name, ()), *self._matched[name]]

    def _read(self, path: Path) -> None:
        try:
            text = path.read_text("utf-8-sig", errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise Unreachable(f"cannot read the host keys in {path}: {error.strerror}") from None
        for number, line in enumerate(text.splitlines(), 1):
            where = Location(str(path), number)
            match line.split():
                case ["@revoked", _, _, key, *_]:
                    self._revoked[key] = where
                case ["@cert-authority", hosts, key_type, key, *_]:
                    self._authorities.append(_Entry(hosts, key_type, key, where))
                case [hosts, key_type, key, *_] if hosts[0] not in "#@":
                    entry = _Entry(hosts, key_type, key, where)
                    if set(hosts) & set("|*?!"):
                        self._patterns.append(entry)
                    else:
                        for name in hosts.lower().split(","):
                            self._by_name[name].append(entry)

    def _add(self, entry: _Entry) -> None:
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            ends_mid_line = self._file.is_file() and self._file.read_bytes()[-1:] not in (b"", b"\n")
            with self._file.open("a") as file:
                if ends_mid_line:
                    file.write("\n")
                file.write(f"{entry.hosts} {entry.key_type} {entry.key}\n")
        except OSError as error:
            raise Unreachable(f"cannot add the host key to {self._file}: {error.strerror}") from None
        self._by_name[entry.hosts].append(entry)
