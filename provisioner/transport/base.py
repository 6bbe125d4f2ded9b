"""The interface that every transport implements, and the settings of a connection."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

ConnectionType = Literal["ssh", "openssh", "winrm", "local"]
DEFAULT_TIMEOUT = 10.0
KEEP_ALIVE_SECONDS = 15
SILENT_PEER_SECONDS = 60


@dataclass(frozen=True)
class WinrmSettings:
    """The ansible_winrm_* variables, under their own names."""

    scheme: Literal["http", "https"] = "https"
    path: str = "/wsman"
    transport: Literal["ntlm", "basic", "certificate", "kerberos", "credssp"] = "ntlm"
    message_encryption: Literal["auto", "always", "never"] = "auto"
    server_cert_validation: Literal["validate", "ignore"] = "validate"
    ca_trust_path: str | None = None
    cert_pem: str | None = None
    cert_key_pem: str | None = None
    kerberos_delegation: bool = False
    kerberos_hostname_override: str | None = None
    proxy: str | None = field(default=None, repr=False)
    operation_timeout_sec: int = 20
    read_timeout_sec: int = 30
    chunk_bytes: int = 100_000
    """The bytes of input in one message. This fits the smallest default envelope, 150 KB."""


@dataclass(frozen=True)
class Endpoint:
    """The connection settings of one host. A value that is None comes from the SSH configuration, or its defaults."""

    address: str
    connection: ConnectionType = "ssh"
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    key_file: str | None = None
    key_passphrase: str | None = field(default=None, repr=False)
    timeout: float | None = None
    ssh_config_file: str | None = None
    ssh_options: tuple[tuple[str, str], ...] = ()
    ssh_arguments: tuple[str, ...] = ()
    """For the connection "openssh", in place of those two: the user's arguments for ssh, as they are."""
    winrm: WinrmSettings = WinrmSettings()
    os: Literal["linux", "windows"] = "linux"
    """The host's operating system, which decides whether sh or PowerShell is used."""


@dataclass(frozen=True)
class Become:
    """The account to run commands as, through sudo."""

    user: str = "root"
    password: str | None = field(default=None, repr=False)


class Process(Protocol):
    """A running command. Its standard output and error arrive as one stream."""

    def write(self, data: bytes, timeout: float) -> None:
        """Send input. Raises BrokenPipeError if the command has stopped reading, or TimeoutError."""

    def close_input(self) -> None: ...

    def read(self, timeout: float) -> bytes:
        """Return the next output, or b"" at its end. Raises TimeoutError."""

    def exit_status(self) -> int | None:
        """Return the exit status, once the output has ended. Raises Unreachable if the connection was lost."""

    def close(self) -> None: ...


class Transport(Protocol):
    """A connection to one host, which can start commands."""

    @property
    def user(self) -> str:
        """The account that commands run as."""

    def start(self, command: list[str]) -> Process:
        """Start a command, connecting first if necessary. Raises Unreachable."""

    def close(self) -> None:
        """Close the connection. Any thread may call this, and a later `start` connects again."""
