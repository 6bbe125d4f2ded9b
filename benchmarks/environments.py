"""Times building an environment with provision, and with micromamba and uv by hand, on identical hosts. It needs root.

python -m benchmarks.environments [ROUNDS]
"""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from uv import find_uv_bin

from benchmarks.timing import PROVISION, cost_of
from provisioner.artifacts.downloads import Downloads
from provisioner.artifacts.remote.helpers import MICROMAMBA
from provisioner.artifacts.sources import Sources
from tests.hosts.image import missing_prerequisite
from tests.hosts.linux import CERTIFICATES, Lab
from tests.support.bytecode import compile_bytecode

ENV = "/opt/provision/envs/work"
STACKS: dict[str, tuple[dict[str, Any], str]] = {
    "tensorflow": (
        {"tensorflow": "2.20", "packages": ["pandas", "jupyterlab"]},
        "'tensorflow==2.20.*' 'numpy<2.6' pandas jupyterlab",
    ),
    "torch": ({"pytorch": "2.8"}, "'torch==2.8.*' numpy"),
}
"""By the module to import: the stack, and the same for uv."""


class Race:
    def __init__(self, lab: Any, folder: Path, module: str) -> None:
        self._lab, self._folder, self._module = lab, folder, module
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.steps: dict[str, Counter[str]] = {}
        stack = {"gpu": "optional", "env": "work", "python": "3.12", **STACKS[module][0]}
        (folder / "lab.yml").write_text(json.dumps([{"hosts": "lab", "become": True, "stack": stack}]))

    def prepare_lock(self) -> None:
        """Write a lock, and fill the controller's cache with its files."""
        host = self._start()
        for command in (["lock"], ["bundle", "--output", "bundle"]):
            cost_of([PROVISION, *command, "lab.yml", "--lock", "pinned.lock"], self._folder)
        subprocess.run(["rm", "-r", self._folder / "bundle"], check=True)
        self._lab.discard(host)

    def build_by_hand(self) -> None:
        """Time the install, and then the compiling of the bytecode that its first import has not needed."""
        host = self._start()
        (micromamba,) = Downloads().helper_files(Sources(), "linux-64", MICROMAMBA)
        for program in (micromamba, Path(find_uv_bin())):
            host.path(f"/usr/local/bin/{program.name}").write_bytes(program.read_bytes())
            host.path(f"/usr/local/bin/{program.name}").chmod(0o755)
        self._time("by hand", host, lambda: self._by_hand(host))
        start = time.perf_counter()
        host.sh(f"{ENV}/bin/python -m compileall -q -j 0 {ENV}/lib/python3.12/site-packages >/dev/null || :")
        self.seconds["the rest of the bytecode"].append(time.perf_counter() - start)
        self._lab.discard(host)

    def run_round(self) -> None:
        self.build_by_hand()
        host = self._start()
        self._time("apply from a lock", host, lambda: self._apply("apply from a lock", "--lock", "pinned.lock"))
        self._lab.discard(host)
        host = self._start()
        self._time("apply", host, lambda: self._apply("apply"))
        cost_of([PROVISION, "apply", "lab.yml"], self._folder)
        for name, command in [("audit", "audit"), ("apply with nothing to do", "apply")] * 3:
            self.seconds[name].append(cost_of([PROVISION, command, "lab.yml"], self._folder).seconds)
        self._lab.discard(host)

    def _start(self) -> Any:
        host = self._lab.start("gpu01")
        (self._folder / "inventory.ini").write_text(self._lab.inventory(host))
        return host

    def _time(self, name: str, host: Any, build: Callable[[], object]) -> None:
        start = time.perf_counter()
        build()
        host.sh(f"{ENV}/bin/python -c 'import {self._module}'")
        self.seconds[name].append(time.perf_counter() - start)

    def _by_hand(self, host: Any) -> None:
        host.sh(
            f"export SSL_CERT_FILE={CERTIFICATES} MAMBA_SSL_VERIFY={CERTIFICATES}\n"
            f"micromamba create --yes --quiet --prefix {ENV} --channel conda-forge python=3.12 pip\n"
            f"uv pip install --quiet --python {ENV}/bin/python {STACKS[self._module][1]}"
        )

    def _apply(self, name: str, *flags: str) -> None:
        """Apply without verification, and add up the time from each line of progress to the next."""
        steps, step, since = Counter[str](), "starting", time.perf_counter()
        command = [PROVISION, "apply", "lab.yml", "--json", "--skip-tags", "verify", *flags]
        with subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            for line in process.stderr or ():
                steps[step] += round(1000 * (time.perf_counter() - since))
                step, since = line.decode().partition(": ")[2].strip()[:60], time.perf_counter()
        if process.returncode:
            sys.exit(f"provision apply exited {process.returncode}")
        steps[step] += round(1000 * (time.perf_counter() - since))
        self.steps[name] = steps

    def show(self) -> None:
        medians = {name: statistics.median(times) for name, times in self.seconds.items()}
        print(self._module)
        for name, seconds in medians.items():
            base = "audit" if name in ("audit", "apply with nothing to do") else "by hand"
            print(f"{seconds:7.1f} s  {name}, {seconds / medians[base]:.2f} times {base}")
            for step, milliseconds in self.steps.get(name, Counter()).items():
                if milliseconds >= 700:
                    print(f"{milliseconds / 1000:15.1f} s  {step}", flush=True)


def main() -> None:
    if reason := missing_prerequisite():
        sys.exit(reason)
    compile_bytecode()
    with contextlib.closing(Lab()) as lab:
        for module in STACKS:
            with tempfile.TemporaryDirectory(dir=lab.folder) as folder:
                race = Race(lab, Path(folder), module)
                race.prepare_lock()
                for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3):
                    race.run_round()
                race.show()


if __name__ == "__main__":
    main()
