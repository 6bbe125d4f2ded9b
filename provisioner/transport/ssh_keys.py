"""Finds the keys and certificates that a login can offer: in files, and in the agent."""

import base64
import contextlib
import copy
import socket
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from paramiko.agent import AgentSSH
from paramiko.pkey import PublicBlob, UnknownKeyType

from provisioner.transport import ssh_certificates
from provisioner.transport.ssh_config import Hop

LabelledKey = tuple[str, paramiko.PKey]


class KeyRing:
    """A cache of private keys, each read and decrypted once for the whole fleet."""

    def __init__(self) -> None:
        self._keys: dict[tuple[Path, str | None], paramiko.PKey | str] = {}
        self._lock = threading.Lock()

    def load(self, path: Path, passphrase: str | None) -> paramiko.PKey | str:
        """Return the key, or the reason why it cannot be used."""
        with self._lock:
            if (path, passphrase) not in self._keys:
                self._keys[path, passphrase] = _read_key(path, passphrase)
            return self._keys[path, passphrase]


def _read_key(path: Path, passphrase: str | None) -> paramiko.PKey | str:
    passphrases = [None, passphrase.encode()] if passphrase else [None]
    for attempt in passphrases:
        try:
            key = paramiko.PKey.from_path(path, attempt)  # type: ignore[arg-type,unused-ignore]
        except OSError as error:
            return f"{path} cannot be read: {error.strerror}"
        except UnsupportedAlgorithm:
            return f"{path} is of a kind that only ssh can use: add it to ssh-agent, or set ansible_connection: openssh"
        except (TypeError, ValueError, paramiko.SSHException, UnknownKeyType):
            continue
        # paramiko would offer a certificate that lies beside the key in place of the key, even an expired one.
        key.public_blob = None
        return key
    return f"{path} is locked or is no private key: add it to ssh-agent, or set ansible_private_key_passphrase"


def keys_in_files(hop: Hop, key_ring: KeyRing, unusable: list[str]) -> Iterator[LabelledKey]:
    """Yield each key file's key, after its certificates. Add to `unusable` why any cannot be used."""
    for path in hop.key_files:
        if hop.keys_are_named or path.is_file():
            key = key_ring.load(path, hop.key_passphrase)
            if isinstance(key, str):
                unusable.append(key)
            else:
                yield from _with_certificates(key, hop)
                yield f"the key {path}", key


def keys_in_agent(hop: Hop) -> Iterator[LabelledKey]:
    """Yield the agent's keys and certificates, starting with those that the configuration names."""
    try:
        agent = _open_agent(hop.agent)
    except (OSError, paramiko.SSHException):
        return
    with contextlib.closing(agent):
        named = {base64.b64encode(blob).decode() for _, blob in _public_files(_beside(hop.key_files, ".pub"))}
        named.update(filter(None, (ssh_certificates.key_of(blob) for _, blob in _certificates(hop))))

        def is_named(key: paramiko.AgentKey) -> bool:
            return (ssh_certificates.key_of(key.blob) or key.get_base64()) in named

        for key in sorted(agent.get_keys(), key=lambda key: not is_named(key)):
            if hop.identities_only and not is_named(key):
                continue
            if "-cert-" in key.name:
                # Otherwise paramiko offers, and asks the agent for, the bare key of an RSA certificate.
                key.inner_key = None  # type: ignore[attr-defined]
                yield _described("a certificate in the agent", key.blob), key
            else:
                yield from _with_certificates(key, hop)
                yield "the agent's keys", key


class _AgentAt(paramiko.Agent):
    """The agent that listens at a path. paramiko's own class reads the path from the environment."""

    def __init__(self, path: str) -> None:
        AgentSSH.__init__(self)
        with contextlib.ExitStack() as on_failure:
            link = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            link.connect(path)
            self._connect(link)  # type: ignore[attr-defined]
            on_failure.pop_all()


def _open_agent(path: str | None) -> paramiko.Agent:
    if path == "none":
        raise FileNotFoundError
    return _AgentAt(path) if path and hasattr(socket, "AF_UNIX") else paramiko.Agent()


def _with_certificates(key: paramiko.PKey, hop: Hop) -> Iterator[LabelledKey]:
    """Yield a copy of the key for each certificate file that certifies it."""
    for path, blob in _certificates(hop):
        if ssh_certificates.key_of(blob) == key.get_base64():
            certified = paramiko.AgentKey(key.agent, key.blob) if isinstance(key, paramiko.AgentKey) else copy.copy(key)
            certified.public_blob = PublicBlob(ssh_certificates.type_of(blob), blob)
            yield _described(f"the certificate {path}", blob), certified


def _described(label: str, certificate: bytes) -> str:
    fault = ssh_certificates.validity_fault(certificate)
    return f"{label}, which {fault}" if fault else label


def _certificates(hop: Hop) -> Iterator[tuple[Path, bytes]]:
    return _public_files(dict.fromkeys([*hop.certificate_files, *_beside(hop.key_files, "-cert.pub")]))


def _beside(key_files: Iterable[Path], suffix: str) -> list[Path]:
    return [Path(str(path).removesuffix(".pub") + suffix) for path in key_files]


def _public_files(paths: Iterable[Path]) -> Iterator[tuple[Path, bytes]]:
    """Yield the key or certificate in each of these files that has one."""
    for path in paths:
        with contextlib.suppress(OSError, ValueError, IndexError):
            yield path, base64.b64decode(path.read_bytes().split()[1])
