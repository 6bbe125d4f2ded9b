"""Cut connections, killed controllers and restarts, over WinRM."""

import contextlib
import hashlib
import json
import os
import random

import pytest

from tests.support.relays import Relay
from tests.support.trials import Trials

pytestmark = pytest.mark.windows
_FILES = ("note.txt", "large.bin")


def test_many(project, windows):
    for number, generation in enumerate("ab"):
        project.write(f"files/large-{generation}", random.Random(number).randbytes(1_000_000))
    project.write("templates/note.j2", "{{ generation * 2000 }}\n")
    windows.write(r"C:\site\note.txt", "")
    project.tasks(r"""
    - win_template: {src: note.j2, dest: C:\site\note.txt}
    - win_copy: {src: "large-{{ generation }}", dest: C:\site\large.bin}
    - win_environment: {name: GENERATION, value: "{{ generation }}", level: machine}
    """)

    def look():
        files = {name: hashlib.sha256(windows.path(rf"C:\site\{name}").read_bytes()).digest() for name in _FILES}
        return files | {"variable": windows.variables().get("GENERATION")}

    seeds = range(*map(int, os.environ.get("WINRM_FAULT_SEEDS", "0 3").split()))
    with contextlib.closing(Relay(windows.winrm.server_port)) as relay:
        project.write("host_vars/gpu01.json", json.dumps(windows.winrm.variables | {"ansible_port": relay.port}))
        trials = Trials(project, windows.host, relay, look, whole=_FILES, unsynced=["variable"])
        midway = sum(map(trials.run, seeds))
    print(f"{len(seeds)} trials, of which {midway} left the host between two states")
    assert midway
    # No one is left to close those of a controller that was lost. The real service lets them time out.
    windows.winrm.shells.close()
    windows.winrm.shells.open.clear()
