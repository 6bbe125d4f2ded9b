"""Real reboots under systemd."""

import pytest

pytestmark = pytest.mark.full
_PLAY = """
- hosts: lab
  become: true
  serial: 1
  tasks:
    - sysctl: name=vm.swappiness value=7
    - modprobe: name=dummy persistent=present
    - shell: date +%s >/srv/before
    - reboot:
    - shell: date +%s >/srv/after
"""


def test_hosts_reboot_in_turn_with_their_settings_and_an_inhibitor_defers_one(project, start_machines):
    first, second = machines = start_machines("gpu01", "gpu02")
    boots = [machine.boot_id for machine in machines]
    inhibit = "systemd-run --unit=backup systemd-inhibit --what=shutdown --who=backup --why='Copying data' sleep 1h"
    second.sh(f"{inhibit}; until systemd-inhibit --list | grep -q backup; do sleep 1; done")
    project.tasks("- reboot:")
    deferred = project.lab("apply", "--limit", "gpu02", expect=3).host["deferred"]
    assert deferred.startswith("backup (process ") and deferred.endswith("inhibits a reboot: Copying data")
    assert second.boot_id == boots[1]

    project.write("lab.yml", _PLAY)
    project.lab("apply", "--disrupt-jobs")
    assert not {machine.boot_id for machine in machines} & set(boots)
    # The two clocks are each read from the same real one, to the second.
    assert int(first.sh("cat /srv/after")) <= int(second.sh("cat /srv/before")) + 2
    for machine in machines:
        assert machine.sh("sysctl -n vm.swappiness; grep -o ^dummy /proc/modules").split() == ["7", "dummy"]
    project.lab("audit")
