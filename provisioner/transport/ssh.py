"""The SSH transport, on paramiko: one connection to a host, and one channel for each command."""

import contextlib
import logging
import shlex
import socket
import threading
import time
from pathlib import Path
from typing import Any

import paramiko
from paramiko.ssh_exception import IncompatiblePeer

from provisioner.errors import Unreachable
from provisioner.transport.base import KEEP_ALIVE_SECONDS, SILENT_PEER_SECONDS, Endpoint
from provisioner.transport.known_hosts import HostKey, KnownHosts
from provisioner.transport.ssh_config import Hop, load_config, plan_hop
from provisioner.transport.ssh_keys import KeyRing
from provisioner.transport.ssh_login import USE_OPENSSH, log_in
from provisioner.transport.ssh_proxy import ProxySocket

# A fleet can have one delegate, and sshd starts to drop logins at ten.
_MAX_CONCURRENT_LOGINS = 8
_JUMP_RETRY_SECONDS = 10
_NETWORK_ERRORS = (OSError, EOFError, paramiko.SSHException)

# Without a handler, paramiko's threads print tracebacks for faults that are reported here.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


class _QuickAckSocket(socket.socket):
    """A socket that sends each TCP ACK at once. A delayed ACK stalls each handshake for 40 ms."""

    def recv(self, size: int, flags: int = 0) -> bytes:
        data = super().recv(size, flags)
        if hasattr(socket, "TCP_QUICKACK"):
            self.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
        return data


def _open_socket(hop: Hop) -> socket.socket:
    connected = _QuickAckSocket(fileno=socket.create_connection((hop.host, hop.port), hop.timeout).detach())
    connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # paramiko's keep-alives want no reply, so it is TCP that must notice when they go unheard.
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SILENT_PEER_SECONDS * 1000)
    return connected


class _Connection(paramiko.Transport):
    """A connection that can ask for the host's certificate. paramiko asks for one only if there is no plain key."""

    prefers_certificates = False

    @property
    def preferred_keys(self) -> tuple[str, ...]:
        kinds = super().preferred_keys
        return tuple(sorted(kinds, key=lambda kind: not (self.prefers_certificates and "-cert-" in kind)))


class SshDialer:
    """Opens connections, sharing the parsed configuration, the keys and the jump hosts across a fleet."""

    def __init__(self, known_hosts: Path | None, accept_new_keys: bool) -> None:
        self._known_hosts_file = known_hosts
        self._accept_new_keys = accept_new_keys
        self._key_ring = KeyRing()
        self._configs: dict[str | None, paramiko.SSHConfig] = {}
        self._known_hosts: dict[tuple[Path, ...], KnownHosts] = {}
        self._jumps: dict[Hop, paramiko.Transport | Unreachable] = {}
        self._jump_locks: dict[Hop, threading.Lock] = {}
        self._jump_failed_at: dict[Hop, float] = {}
        self._login_turns: dict[object, threading.Semaphore] = {}
        self._lock = threading.Lock()

    def plan(self, endpoint: Endpoint) -> Hop:
        """Resolve an endpoint against the SSH configuration."""
        with self._lock:
            if endpoint.ssh_config_file not in self._configs:
                self._configs[endpoint.ssh_config_file] = load_config(endpoint.ssh_config_file)
        return plan_hop(endpoint, self._configs[endpoint.ssh_config_file])

    def dial(self, hop: Hop) -> paramiko.Transport:
        """Connect and log in, with a limit on simultaneous logins to one server."""
        server = (hop.host, hop.port, hop.through, hop.proxy_command)
        with self._login_turns.setdefault(server, threading.Semaphore(_MAX_CONCURRENT_LOGINS)):
            return self._dial(hop)

    def _dial(self, hop: Hop) -> paramiko.Transport:
        known_hosts = self._known_hosts_for(hop)
        try:
            connection = _Connection(link := self._open_link(hop))
        except _NETWORK_ERRORS as error:
            raise Unreachable(f"cannot connect to {hop.host} port {hop.port}: {_reason(error, hop)}") from None
        except UnicodeError:
            raise Unreachable(f"cannot connect to {hop.host}: that is no host name. Check ansible_host") from None
        try:
            self._handshake(connection, hop, known_hosts)
            log_in(connection, hop, self._key_ring)
        except BaseException as error:
            connection.close()
            with contextlib.suppress(*_NETWORK_ERRORS):
                link.close()
            if isinstance(error, _NETWORK_ERRORS):
                reason = (isinstance(link, ProxySocket) and link.last_error) or _reason(error, hop)
                raise Unreachable(f"no SSH session with {hop.host} port {hop.port}: {reason}") from None
            raise
        connection.set_keepalive(KEEP_ALIVE_SECONDS)
        return connection

    def close(self) -> None:
        for jump in reversed(list(self._jumps.values())):
            if isinstance(jump, paramiko.Transport):
                jump.close()

    def _known_hosts_for(self, hop: Hop) -> KnownHosts:
        files = (self._known_hosts_file,) if self._known_hosts_file else hop.known_hosts
        with self._lock:
            if files not in self._known_hosts:
                self._known_hosts[files] = KnownHosts(files)
            return self._known_hosts[files]

    def _open_link(self, hop: Hop) -> Any:
        """Open the link that SSH runs over: a jump host's channel, a proxy command or a socket."""
        if hop.through:
            jump = self._jump(hop.through)
            return jump.open_channel("direct-tcpip", (hop.host, hop.port), ("127.0.0.1", 0), timeout=hop.timeout)
        return ProxySocket(hop.proxy_command) if hop.proxy_command else _open_socket(hop)

    def _jump(self, hop: Hop) -> paramiko.Transport:
        """Return the shared connection to a jump host, whose sshd would drop fifty logins at once."""
        with self._jump_locks.setdefault(hop, threading.Lock()):
            jump = self._jumps.get(hop)
            if isinstance(jump, Unreachable):
                is_due = time.monotonic() - self._jump_failed_at[hop] > _JUMP_RETRY_SECONDS
            else:
                is_due = jump is not None and not jump.is_active()
            if jump is None or is_due:
                try:
                    jump = self.dial(hop)
                except Unreachable as error:
                    jump, self._jump_failed_at[hop] = error, time.monotonic()
                self._jumps[hop] = jump
        if isinstance(jump, Unreachable):
            raise Unreachable(f"the jump host failed: {jump}")
        return jump

    def _handshake(self, connection: _Connection, hop: Hop, known_hosts: KnownHosts) -> None:
        """Run the SSH handshake, and check the host's key."""
        # Ask for the kind of key that is on record, or a host with several would seem to have changed.
        known = known_hosts.key_types(hop.host_key_name)
        security = connection.get_security_options()
        connection.prefers_certificates = known_hosts.has_authority_for(hop.host_key_name)
        security.key_types = sorted(
            security.key_types, key=lambda kind: ("ssh-rsa" if kind.startswith("rsa-") else kind) not in known
        )
        # GCM needs no second pass for a MAC, on either side.
        security.ciphers = sorted(security.ciphers, key=lambda cipher: "gcm" not in cipher)
        connection.banner_timeout = connection.handshake_timeout = hop.timeout
        connection.auth_timeout = max(hop.timeout, 30)
        connection.start_client(timeout=hop.timeout)
        if not connection.initial_kex_done:  # type: ignore[attr-defined,unused-ignore]
            raise TimeoutError
        key = connection.get_remote_server_key()
        accept_new = self._accept_new_keys or hop.accept_new_keys
        certificate = key.public_blob.key_blob if key.public_blob else None
        offered = HostKey(key.get_name(), key.get_base64(), key.fingerprint, certificate)
        known_hosts.check(hop.host_key_name, offered, accept_new=accept_new)


def _reason(error: BaseException, hop: Hop) -> str:
    """Describe a network error in a few words."""
    if isinstance(error, TimeoutError) or isinstance(error.__context__, TimeoutError):
        return f"no answer in {hop.timeout:g} s"
    if isinstance(error, IncompatiblePeer):
        return f"{error}. {USE_OPENSSH}"
    return getattr(error, "strerror", None) or str(error) or "the connection was closed"


class SshProcess:
    """A command that runs in an SSH channel."""

    def __init__(self, channel: paramiko.Channel) -> None:
        self._channel = channel

    def write(self, data: bytes, timeout: float) -> None:
        self._channel.settimeout(timeout)
        try:
            self._channel.sendall(data)
        except TimeoutError:
            raise
        except _NETWORK_ERRORS:
            raise BrokenPipeError from None

    def close_input(self) -> None:
        with contextlib.suppress(*_NETWORK_ERRORS):
            self._channel.shutdown_write()

    def read(self, timeout: float) -> bytes:
        self._channel.settimeout(timeout)
        return self._channel.recv(65536)

    def exit_status(self) -> int | None:
        self._channel.status_event.wait(2)
        if self._channel.exit_status >= 0:
            return self._channel.exit_status
        connection = self._channel.get_transport()
        # Channels are closed a moment before the connection is marked as dead.
        connection.join(0.2)
        if not connection.is_active():
            raise Unreachable("the connection was lost")
        return None

    def close(self) -> None:
        with contextlib.suppress(*_NETWORK_ERRORS):
            self._channel.close()


def _new_session(connection: paramiko.Transport, timeout: float) -> paramiko.Channel:
    """Open a session channel, retrying briefly if the server refuses it."""
    # Under MaxSessions 1, the last one counts until its shell has exited.
    for pause in (0.02, 0.1, 0.5, 2):
        with contextlib.suppress(paramiko.ChannelException):
            return connection.open_session(timeout=timeout)
        time.sleep(pause)
    return connection.open_session(timeout=timeout)


class SshTransport:
    """The SSH connection to one host. It connects on first use, and again after a drop."""

    def __init__(self, endpoint: Endpoint, dialer: SshDialer) -> None:
        self._hop = dialer.plan(endpoint)
        self._dialer = dialer
        self._connection: paramiko.Transport | None = None

    @property
    def user(self) -> str:
        return self._hop.user

    def start(self, command: list[str]) -> SshProcess:
        if self._connection is None or not self._connection.is_active():
            self._connection = self._dialer.dial(self._hop)
        connection = self._connection
        # paramiko waits for ever for the answer to an exec request.
        timeout = max(self._hop.timeout, 30)
        watchdog = threading.Timer(timeout, connection.close)
        watchdog.daemon = True
        watchdog.start()
        try:
            channel = _new_session(connection, timeout)
            channel.set_combine_stderr(True)
            channel.exec_command(shlex.join(command))
        except _NETWORK_ERRORS as error:
            raise Unreachable(f"the host did not start a command: {_reason(error, self._hop)}") from None
        finally:
            watchdog.cancel()
        return SshProcess(channel)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
