"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.support.bytecode import compile_bytecode

PROVISION = str(Path(sys.executable).with_name("provision"))
RUNS = 9


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The most that one of its processes had resident."""
    said: str
    other_cpu_seconds: float
    """Of the rest of the machine, which is where the test hosts are."""
    processes: int
    """Started on the whole machine, with threads."""


def _used_by_the_machine() -> tuple[float, int]:
    """CPU seconds, and processes and threads started, since it booted."""
    counts = {name: values for name, *values in map(str.split, Path("/proc/stat").read_text().splitlines())}
    user, nice, system, _idle, _waiting, interrupts, soft_interrupts = map(int, counts["cpu"][:7])
    return (user + nice + system + interrupts + soft_interrupts) / os.sysconf("SC_CLK_TCK"), int(counts["processes"][0])


def median_seconds(commands: Sequence[Sequence[str]], folder: Path, exit_code: int = 0) -> list[float]:
    """The commands take turns, after one round that is not counted."""
    compile_bytecode()
    rounds = [[_seconds(command, folder, exit_code) for command in commands] for _ in range(RUNS + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def _seconds(arguments: Sequence[str], folder: Path, exit_code: int) -> float:
    start = time.perf_counter()
    done = subprocess.run([PROVISION, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode != exit_code:
        sys.exit(f"provision {' '.join(arguments)} exited {done.returncode}\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def cost_of(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str] = {}, excuse: str = "\0"
) -> Cost:
    """It may fail only if it says `excuse`."""
    # A file, since a daemon that it leaves behind would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        cpu_before, processes_before = _used_by_the_machine()
        start, settings = time.perf_counter(), {**os.environ, **environment}
        with subprocess.Popen(
            command, cwd=folder, env=settings, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.perf_counter() - start
        cpu_after, processes_after = _used_by_the_machine()
        output.seek(0)
        said = output.read().decode()
    if process.returncode and excuse not in said:
        sys.exit(f"{command[0]} exited {process.returncode}\n{said}")
    own = usage.ru_utime + usage.ru_stime
    return Cost(
        seconds, own, usage.ru_maxrss / 1000, said, cpu_after - cpu_before - own, processes_after - processes_before
    )


def show(what: str, seconds: float) -> None:
    print(f"{seconds:7.3f} s  {what}", flush=True)
