"""Logs in over an SSH connection whose host key has been checked."""

import contextlib
from collections.abc import Generator

import paramiko

from provisioner.errors import Unreachable
from provisioner.transport.ssh_config import Hop
from provisioner.transport.ssh_keys import KeyRing, keys_in_agent, keys_in_files

USE_OPENSSH = "If ssh can log in, set ansible_connection: openssh"
_Credential = tuple[str, paramiko.PKey | str]
_ONLY_IN_OPENSSH = {"gssapi-with-mic": "Kerberos", "gssapi-keyex": "Kerberos", "hostbased": "host-based logins"}


def log_in(connection: paramiko.Transport, hop: Hop, key_ring: KeyRing) -> None:
    """Try each key and password in turn. Raises Unreachable, naming what was tried, if none works."""
    login = _Login(connection, hop.user)
    with contextlib.closing(_credentials(hop, key_ring, login.tried)) as credentials:
        for credential in credentials:
            login.offer(credential)
            if connection.is_authenticated():
                return
            if not connection.is_active():
                break
    tried = "; ".join(dict.fromkeys(login.tried))
    attempts = f"tried {tried}" if tried else "there is no key, agent or password to try"
    raise Unreachable(f"authentication failed for {hop}: {attempts}. {_remedy(hop, login.methods_left())}")


class _Login:
    """The attempts to log in on one connection. A host can ask for several credentials, in an order of its own."""

    def __init__(self, connection: paramiko.Transport, user: str) -> None:
        self._connection, self._user = connection, user
        self._too_early: list[_Credential] = []
        self.tried: list[str] = []

    def offer(self, credential: _Credential) -> None:
        """Try a credential. If the host takes it and wants more, try again those that it would not look at before."""
        label, secret = credential
        wanted_next: list[str] = []
        try:
            if isinstance(secret, str):
                wanted_next = self._connection.auth_password(self._user, secret)
            else:
                wanted_next = self._connection.auth_publickey(self._user, secret)
        except paramiko.BadAuthenticationType as error:
            label += f" (the host takes only {', '.join(error.allowed_types)})"
            self._too_early.append(credential)
        except (paramiko.SSHException, EOFError):
            pass
        self.tried.append(f"{label}, after which the host wants {' or '.join(wanted_next)}" if wanted_next else label)
        if wanted_next:
            waiting, self._too_early = self._too_early, []
            for each in waiting:
                if self._connection.is_active() and not self._connection.is_authenticated():
                    self.offer(each)

    def methods_left(self) -> list[str]:
        """Ask the host which methods it would still accept."""
        try:
            self._connection.auth_none(self._user)
        except paramiko.BadAuthenticationType as error:
            return list(error.allowed_types)
        except (paramiko.SSHException, EOFError, OSError):
            pass
        return []


def _remedy(hop: Hop, methods: list[str]) -> str:
    lacking = [f"the host offers {_ONLY_IN_OPENSSH[method]}" for method in methods if method in _ONLY_IN_OPENSSH]
    lacking += [f"the configuration sets {name}" for name in hop.unsupported]
    if methods == ["keyboard-interactive"]:
        lacking.append("the host asks questions, such as for a one-time code")
    check = "Check the user, and the key or password"
    return f"{check}. Also, {lacking[0]}, which this connection cannot follow. {USE_OPENSSH}" if lacking else check


def _credentials(hop: Hop, key_ring: KeyRing, unusable: list[str]) -> Generator[_Credential, None, None]:
    """Yield the credentials to try. Those that the user named go first, as a host hangs up after a few failures."""
    if hop.keys_are_named:
        yield from keys_in_files(hop, key_ring, unusable)
    if hop.password is not None:
        yield "the password", hop.password
    yield from keys_in_agent(hop)
    if not hop.keys_are_named:
        yield from keys_in_files(hop, key_ring, unusable)
