"""The transport of `ansible_connection: openssh`, which runs the system's ssh.

It logs in once, and each command shares that connection through a control socket. Windows' ssh cannot share one.
"""

import contextlib
import getpass
import math
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from provisioner.errors import Unreachable
from provisioner.processes import ProgramResult, run_program
from provisioner.transport.base import DEFAULT_TIMEOUT, KEEP_ALIVE_SECONDS, SILENT_PEER_SECONDS, Endpoint
from provisioner.transport.local import LocalProcess

_ASKPASS = Path(__file__).with_name("openssh_askpass.sh")
_FAILED = 255
_SECONDS_TO_LOG_IN = 60
"""This leaves time to touch a security key."""
_SECONDS_FOR_A_QUERY = 30
_IDLE_SECONDS = 600
"""How long a connection outlives a controller that was killed."""
_FIXED_OPTIONS = (
    *("RequestTTY=no", "RemoteCommand=none", "PermitLocalCommand=no", "ClearAllForwardings=yes", "LogLevel=ERROR"),
    f"ServerAliveInterval={KEEP_ALIVE_SECONDS}",
    f"ServerAliveCountMax={SILENT_PEER_SECONDS // KEEP_ALIVE_SECONDS}",
)


def _as_arguments(*options: str) -> list[str]:
    return [word for option in options for word in ("-o", option)]


def _path_option(name: str, path: object) -> str:
    """Return an option whose value is one path, in which ssh expands no % token."""
    return f"{name}={shlex.quote(str(path).replace('%', '%%'))}"


class _OpensshProcess(LocalProcess):
    """A command that an ssh process runs on the host."""

    def __init__(self, command: list[str], is_connected: Callable[[], bool]) -> None:
        # In its own session, so that Ctrl-C reaches provision alone, and ssh has no terminal to prompt on.
        super().__init__(command, start_new_session=True)
        self._is_connected, self._last_output = is_connected, b""

    def read(self, timeout: float) -> bytes:
        data = super().read(timeout)
        self._last_output = data or self._last_output
        return data

    def exit_status(self) -> int | None:
        status = super().exit_status()
        if status != _FAILED:
            return status
        # ssh ends with this status also when a signal has ended the command.
        if self._is_connected():
            return None
        # Without a shared connection this process logged in itself, and its last line says why that failed.
        said = self._last_output.decode(errors="replace").strip().rpartition("\n")[2] if os.name == "nt" else ""
        raise Unreachable(f"ssh failed: {said}" if said else "the connection was lost")

    def close(self) -> None:
        with contextlib.suppress(Unreachable):
            super().close()


class OpensshTransport:
    """The connection to one host. It connects on first use, and again after a drop."""

    def __init__(self, endpoint: Endpoint, known_hosts: Path | None, accept_new_keys: bool) -> None:
        self._endpoint, self._known_hosts, self._accept_new_keys = endpoint, known_hosts, accept_new_keys
        self._socket: str | None = None
        self._own_directory: Path | None = None
        self._running: _OpensshProcess | None = None

    @property
    def user(self) -> str:
        return self._settings.get("user") or getpass.getuser()

    def start(self, command: list[str]) -> _OpensshProcess:
        if os.name == "nt" and (self._endpoint.password or self._endpoint.key_passphrase):
            raise Unreachable("on Windows, ssh cannot be given a password. Use an agent, or ansible_connection: ssh")
        if os.name != "nt" and not (self._socket and Path(self._socket).exists()):
            self.close()
            self._socket = self._users_socket() or self._log_in()
        ssh = self._command(self._socket, "ControlMaster=no", "BatchMode=yes")
        self._running = _OpensshProcess([*ssh, shlex.join(command)], self._is_connected)
        return self._running

    def close(self) -> None:
        if self._running:
            self._running.stop()
        directory, socket, self._own_directory, self._socket = self._own_directory, self._socket, None, None
        if directory:
            with contextlib.suppress(Unreachable):
                if socket:
                    self._control(socket, "exit")
            shutil.rmtree(directory, ignore_errors=True)

    @cached_property
    def _arguments(self) -> list[str]:
        """The inventory's settings, as arguments. ssh takes the first value that it is given for an option."""
        endpoint, arguments = self._endpoint, []
        for flag, value in (("-p", endpoint.port), ("-l", endpoint.user), ("-i", endpoint.key_file)):
            arguments += [flag, str(value)] if value else []
        if endpoint.timeout:
            arguments += _as_arguments(f"ConnectTimeout={math.ceil(endpoint.timeout)}")
        return [*arguments, *endpoint.ssh_arguments]

    @cached_property
    def _settings(self) -> dict[str, str]:
        """The options that ssh would use for this host, after reading its configuration."""
        answer = _run(["ssh", "-G", *self._arguments, "--", self._endpoint.address], _SECONDS_FOR_A_QUERY)
        if answer.status:
            raise Unreachable(f"the SSH settings for {self._endpoint.address} are not valid: {answer.stderr.strip()}")
        lines = answer.stdout.decode(errors="replace").splitlines()
        return {name: value for name, _, value in (line.partition(" ") for line in lines)}

    @property
    def _timeout(self) -> int:
        written = self._settings.get("connecttimeout", "")
        return int(written) if written.isdecimal() else math.ceil(DEFAULT_TIMEOUT)

    def _host_key_options(self) -> list[str]:
        """Return the options under which a changed host key is refused, whatever the configuration says."""
        accepts_new = self._accept_new_keys or self._settings.get("stricthostkeychecking") in ("accept-new", "false")
        options = [f"StrictHostKeyChecking={'accept-new' if accepts_new else 'yes'}"]
        if self._known_hosts:
            options += [_path_option("UserKnownHostsFile", self._known_hosts), "GlobalKnownHostsFile=none"]
        elif set(self._settings.get("userknownhostsfile", "").split()) <= {"/dev/null", "none"}:
            options.append("UserKnownHostsFile=~/.ssh/known_hosts ~/.ssh/known_hosts2")
        return options

    def _command(self, socket: str | None, *options: str, flags: tuple[str, ...] = ()) -> list[str]:
        sharing = _path_option("ControlPath", socket or "none")
        ours = (sharing, *options, *self._host_key_options(), *_FIXED_OPTIONS, f"ConnectTimeout={self._timeout}")
        return ["ssh", *flags, *_as_arguments(*ours), *self._arguments, "--", self._endpoint.address]

    def _control(self, socket: str, order: str) -> bool:
        return _run(self._command(socket, flags=("-O", order)), _SECONDS_FOR_A_QUERY).status == 0

    def _is_connected(self) -> bool:
        """Return whether a command can still be run. The process that holds a lost connection ends a moment later."""
        if not (socket := self._socket):
            return False
        probe = [*self._command(socket, "ControlMaster=no", "ProxyCommand=false"), "exit 0"]
        return _run(probe, _SECONDS_FOR_A_QUERY).status == 0

    def _users_socket(self) -> str | None:
        """Return the socket of a connection that the user has opened, as for a login that asks for a one-time code."""
        socket = self._settings.get("controlpath")
        return socket if socket and Path(socket).exists() and self._control(socket, "check") else None

    def _log_in(self) -> str:
        """Leave a connection running in the background, and return its socket."""
        self._own_directory = Path(tempfile.mkdtemp(prefix="provision-ssh-"))
        socket, endpoint = str(self._own_directory / "socket"), self._endpoint
        has_secret = endpoint.password or endpoint.key_passphrase
        # One try only, because more could lock the account.
        prompts = ("BatchMode=no", "NumberOfPasswordPrompts=1") if has_secret else ("BatchMode=yes",)
        ssh = self._command(socket, "ControlMaster=yes", f"ControlPersist={_IDLE_SECONDS}", *prompts, flags=("-fN",))
        answers = {
            "SSH_ASKPASS": str(_ASKPASS),
            "SSH_ASKPASS_REQUIRE": "force",
            "DISPLAY": os.environ.get("DISPLAY") or "none",
            "PROVISION_SSH_PASSWORD": endpoint.password or "",
            "PROVISION_SSH_PASSPHRASE": endpoint.key_passphrase or "",
        }
        # A file, since the background process and a ProxyCommand would hold a pipe open.
        with tempfile.TemporaryFile() as errors:
            answer = _run(
                ["sh", "-c", 'export PROVISION_SSH_PROCESS=$$; exec "$@"', "sh", *ssh],
                self._timeout + _SECONDS_TO_LOG_IN,
                env={**os.environ, **(answers if has_secret else {})},
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
            errors.seek(0)
            said = errors.read().decode(errors="replace")
        if answer.status:
            raise Unreachable(f"ssh did not log in to {endpoint.address}: {_reason(said)}")
        return socket


def _run(command: list[str], seconds: float, **options: Any) -> ProgramResult:
    try:
        return run_program(command, timeout=seconds, start_new_session=True, **options)
    except OSError as error:
        raise Unreachable(f"cannot run ssh: {error.strerror}. Install OpenSSH's client") from None
    except subprocess.TimeoutExpired:
        raise Unreachable(f"ssh gave no answer in {seconds:g} s") from None


def _reason(said: str) -> str:
    """Return the end of what ssh printed, with the remedy for an unknown host key."""
    lines = [line.strip() for line in said.splitlines() if line.strip("@ ")]
    remedy = " If it is a new host, run again with --accept-new-host-keys" if "host key is known for" in said else ""
    return " ".join(lines[-4:]) + remedy
