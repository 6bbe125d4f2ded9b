"""Against hosts of your own, in the group `lab`: make test-acceptance INVENTORY=FILE. It installs for real."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.project import PROVISION

pytestmark = pytest.mark.acceptance
REPORT = Path("acceptance-report.json")


@pytest.fixture(scope="module")
def provision():
    """Runs a command, and keeps all that it said in the one file to attach to a bug report."""
    runs = []

    def run(*arguments):
        done = subprocess.run([PROVISION, *arguments], stdout=subprocess.PIPE, text=True)
        is_json = done.stdout.startswith("{")
        output = json.loads(done.stdout) if is_json else done.stdout
        runs.append({"arguments": arguments, "exit_code": done.returncode, "output": output})
        REPORT.write_text(json.dumps(runs, indent=1))
        return done.returncode, output

    def run_playbook(command, *flags, expect=0):
        code, output = run(command, os.environ["PLAYBOOK"], *inventory, *flags)
        assert code == expect, f"See {REPORT}. If it asks for a reboot, give it one and run this again."
        return list(output["hosts"].values())

    inventory = ("-i", os.environ["INVENTORY"], "--json")
    run("--version")
    run("facts", "lab", *inventory)
    return run_playbook


def test_the_stack_installs_and_verifies(provision):
    for host in provision("apply"):
        assert {each["status"] for each in host["verification"]} == {"passed"}


def test_a_second_apply_changes_nothing(provision):
    assert {host["status"] for host in provision("apply", "--skip-tags", "verify")} == {"ok"}


def test_drift_is_reported_and_repaired(provision):
    changed = ("--skip-tags", "verify", "-e", "stack.variables.PROVISION_ACCEPTANCE=1")
    provision("apply", *changed)
    for host in provision("audit", expect=3):
        fields = {finding["field"] for finding in host["findings"]}
        assert fields - {"files"} == {"PROVISION_ACCEPTANCE"}
    provision("apply", "--skip-tags", "verify")
    provision("audit")
