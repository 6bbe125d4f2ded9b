"""Against Windows hosts of your own, in the group `lab`: make test-acceptance INVENTORY=FILE. It installs for real."""

import json
import os
import subprocess

import pytest

from tests.support.project import PROVISION

pytestmark = pytest.mark.acceptance


def provision(command, *flags, expect=0):
    arguments = [command, os.environ["PLAYBOOK"], "-i", os.environ["INVENTORY"], "--json", *flags]
    done = subprocess.run([PROVISION, *arguments], stdout=subprocess.PIPE, text=True)
    assert done.returncode == expect, f"{done.stdout}\nIf it asks for a reboot, give it one and run this again."
    return list(json.loads(done.stdout)["hosts"].values())


def test_the_stack_installs_and_verifies():
    for host in provision("apply"):
        assert {each["status"] for each in host["verification"]} == {"passed"}


def test_a_second_apply_changes_nothing():
    assert {host["status"] for host in provision("apply", "--skip-tags", "verify")} == {"ok"}


def test_drift_is_reported_and_repaired():
    changed = ("--skip-tags", "verify", "-e", "stack.variables.PROVISION_ACCEPTANCE=1")
    provision("apply", *changed)
    for host in provision("audit", expect=3):
        assert [finding["field"] for finding in host["findings"]] in (
            ["files", "PROVISION_ACCEPTANCE"],
            ["PROVISION_ACCEPTANCE"],  # A virtual environment has no start-up file.
        )
    provision("apply", "--skip-tags", "verify")
    provision("audit")
