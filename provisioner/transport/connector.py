"""Chooses the transport for each host."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from provisioner.transport.base import Endpoint, Transport
from provisioner.transport.local import LocalTransport
from provisioner.transport.openssh import OpensshTransport

if TYPE_CHECKING:
    from provisioner.transport.ssh import SshDialer


class Connector:
    """Creates each host's transport. All SSH transports share one dialer."""

    def __init__(self, known_hosts: Path | None = None, accept_new_host_keys: bool = False) -> None:
        self._known_hosts = known_hosts
        self._accept_new_host_keys = accept_new_host_keys
        self._dialer: SshDialer | None = None
        self._lock = threading.Lock()

    def transport(self, endpoint: Endpoint) -> Transport:
        if endpoint.connection == "local":
            return LocalTransport()
        if endpoint.connection == "openssh":
            return OpensshTransport(endpoint, self._known_hosts, self._accept_new_host_keys)
        if endpoint.connection == "winrm":
            from provisioner.transport.winrm import WinrmTransport

            return WinrmTransport(endpoint)
        with self._lock:
            # paramiko is slow to import, and a local run does without it.
            from provisioner.transport import ssh

            self._dialer = self._dialer or ssh.SshDialer(self._known_hosts, self._accept_new_host_keys)
        return ssh.SshTransport(endpoint, self._dialer)

    def close(self) -> None:
        if self._dialer:
            self._dialer.close()
