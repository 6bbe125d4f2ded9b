"""Cut connections, killed controllers and restarts, over SSH."""

import contextlib
import json
import os

import pytest

from tests.support.generations import FROM_AN_INDEX, WHOLE, write_generations
from tests.support.relays import Relay
from tests.support.trials import Trials


@pytest.fixture
def trials(project, lab, start_host, with_python, mirror, depot):
    host = start_host(with_python)
    host.write("/etc/apt/sources.list", f"deb [trusted=yes] {depot.url}/debs/ /\n")
    host.sh("apt-get update")
    look = write_generations(project, host, mirror.folder, FROM_AN_INDEX)
    with contextlib.closing(Relay(host.port)) as relay:
        project.write("host_vars/gpu01.json", json.dumps({"ansible_port": lab.trust(relay.port), "index": mirror.url}))
        yield Trials(project, host, relay, look, WHOLE)


def test_one_of_each(trials):
    assert sum(map(trials.run, range(3))) > 0


@pytest.mark.full
def test_many(trials):
    seeds = range(*map(int, os.environ.get("SSH_FAULT_SEEDS", "3 18").split()))
    midway = sum(map(trials.run, seeds))
    print(f"{len(seeds)} trials, of which {midway} left the host between two states")
    assert midway > len(seeds) / 4
