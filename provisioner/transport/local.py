"""Runs commands on the controller itself."""

import contextlib
import os
import queue
import subprocess
import threading
from typing import Any

from provisioner.errors import HostError

_SECONDS_TO_EXIT = 2
_CHUNKS_AHEAD = 16


class LocalProcess:
    """A command on the controller. Threads serve its pipes, because Windows cannot wait on a pipe with a timeout."""

    def __init__(self, command: list[str], **options: Any) -> None:
        """Start the command. `options` go to subprocess.Popen."""
        try:
            self._child: subprocess.Popen[bytes] = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0, **options
            )
        except OSError as error:
            raise HostError(f"cannot run {command[0]}: {error.strerror}") from None
        self._input: queue.Queue[bytes | None] = queue.Queue()
        self._room = threading.Semaphore(_CHUNKS_AHEAD)
        self._output: queue.Queue[bytes] = queue.Queue(_CHUNKS_AHEAD)
        self._is_reading, self._has_ended, self._is_closed = True, False, False
        for work in (self._feed, self._collect):
            threading.Thread(target=work, daemon=True).start()

    def _feed(self) -> None:
        assert self._child.stdin
        with self._child.stdin as pipe:
            while (data := self._input.get()) is not None:
                rest = memoryview(data)
                try:
                    while rest:
                        rest = rest[pipe.write(rest) :]
                except OSError:
                    self._is_reading = False
                self._room.release()

    def _collect(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe:
            while (data := pipe.read(65536)) and not self._is_closed:
                self._output.put(data)
        self._output.put(b"")

    def write(self, data: bytes, timeout: float) -> None:
        if not self._is_reading:
            raise BrokenPipeError
        if not self._room.acquire(timeout=timeout):
            raise TimeoutError
        self._input.put(data)

    def close_input(self) -> None:
        self._input.put(None)

    def read(self, timeout: float) -> bytes:
        try:
            data = b"" if self._has_ended else self._output.get(timeout=timeout)
        except queue.Empty:
            raise TimeoutError from None
        self._has_ended = not data
        return data

    def exit_status(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_EXIT)
        return self._child.returncode

    def stop(self) -> None:
        with contextlib.suppress(PermissionError):
            self._child.terminate()

    def close(self) -> None:
        self.close_input()
        self._is_closed = True
        while not self._output.empty():
            self._output.get()
        if self.exit_status() is None:
            self.stop()


class LocalTransport:
    """The transport of `ansible_connection: local`."""

    def __init__(self) -> None:
        self._running: LocalProcess | None = None

    @property
    def user(self) -> str:
        if os.name == "nt":
            return os.environ.get("USERNAME", "")
        return "root" if os.geteuid() == 0 else f"#{os.geteuid()}"

    def start(self, command: list[str]) -> LocalProcess:
        # Windows PowerShell cannot load its own modules with the PSModulePath of a PowerShell 7 that started provision.
        variables = {name: value for name, value in os.environ.items() if name != "PSMODULEPATH"}
        self._running = LocalProcess(command, env=variables)
        return self._running

    def close(self) -> None:
        if self._running:
            self._running.stop()
