"""A new driver through a fleet. The reboots are restarts of the test hosts, and the jobs are real processes."""

import json
import signal

import pytest

from tests.hosts import gpus
from tests.hosts.linux import wait_until

SLURM = {"drain": "scontrol {{ inventory_hostname }} drain", "resume": "scontrol {{ inventory_hostname }} resume"}


def declare(project, driver="570", **keys):
    project.write("lab.yml", json.dumps([{"hosts": "lab", "become": True, "stack": {"driver": driver}, **keys}]))


def statuses(result):
    return [host["status"] for host in result.json["hosts"].values()]


def start_job(host):
    job = host.sh("sleep 3600 >/dev/null 2>&1 & echo $!", user="alice")
    host.write("/etc/stand-in-gpus/jobs", f"{gpus.uuid(0)}, {job}\n")
    return job


def told(host):
    return host.sh("cat /told 2>/dev/null || :").split("\n")


@pytest.fixture
def fleet(boot, with_driver):
    def start(count):
        hosts = [boot(with_driver) for _ in range(count)]
        for host in hosts:
            host.write("/usr/local/bin/scontrol", '#!/bin/sh\necho "$*" >>/told\n', 0o755)
        return hosts

    return start


@pytest.mark.full
def test_ten_hosts_with_one_busy_one_failing_and_one_that_never_returns(project, fleet):
    hosts = fleet(10)
    busy, failing, lost = hosts[1], hosts[3], hosts[6]
    job = start_job(busy)
    failing.write("/etc/never-builds-570.172.08", "")
    lost.write("/never-boots", "")
    declare(project, serial=[1, "25%"], max_fail_percentage=50, reboot=True, reboot_timeout="15s", **SLURM)
    result = project.lab("apply", expect=2)
    assert statuses(result) == [
        "changed",
        "drifted",
        "changed",
        "failed",
        *["changed"] * 2,
        "unreachable",
        *["changed"] * 3,
    ]
    assert result.json["stopped"] is None
    assert result.json["hosts"]["gpu02"]["deferred"] == f"sleep of alice (process {job}) uses the GPU"
    assert "did not come back within 15 s of its reboot" in result.json["hosts"]["gpu07"]["error"]
    assert [host.reboots for host in hosts] == [1, 0, 1, 0, 1, 1, 1, 1, 1, 1]
    busy.sh(f"kill -0 {job}; nvidia-smi --query-gpu=name")
    failing.sh("nvidia-smi --query-gpu=name")
    assert told(hosts[0]) == ["gpu01 drain", "gpu01 resume"] and told(busy) == ["gpu02 drain", "gpu02 resume"]
    assert told(failing) == ["gpu04 drain"]
    # No host starts before the batch ahead of it has ended.
    batches = [int(line[3:5]) // 2 for line in result.stderr.splitlines()]
    assert batches == sorted(batches)


def test_a_failed_canary_leaves_the_other_nine_untouched(project, fleet):
    canary, *others = fleet(10)
    canary.write("/etc/never-loads-570.172.08", "")
    declare(project, serial=[1, "25%"], max_fail_percentage=50)
    result = project.lab("apply", "--reboot", expect=2)
    assert statuses(result) == ["failed", *["skipped"] * 9]
    assert "after the reboot" in result.json["hosts"]["gpu01"]["error"] and "gpu01 failed" in result.json["stopped"]
    assert not any("Connection from" in host.log for host in others)


@pytest.mark.full
def test_a_canary_that_awaits_its_reboot_stops_the_rollout_and_stays_drained(project, fleet):
    busy, canary, last = fleet(3)
    start_job(busy)
    declare(project, serial=[1, "100%"], **SLURM)
    for _ in range(2):
        result = project.lab("apply", expect=3)
        assert statuses(result) == ["drifted", "drifted", "skipped"] and "Connection from" not in last.log
    assert told(canary) == ["gpu02 drain"]
    assert project.lab("audit", "-l", "gpu02", expect=3).findings["drain:host", "state"] == "drained"
    project.lab("apply", "-l", "gpu02", "--reboot")
    assert told(canary)[-1] == "gpu02 resume"
    project.lab("audit", "-l", "gpu02")


@pytest.mark.full
def test_wait_idle_waits_for_the_job_and_the_override_does_not(project, fleet):
    waited, forced = fleet(2)
    start_job(waited), start_job(forced)
    declare(project, reboot=True, **SLURM)
    assert project.lab("apply", "-l", "gpu01", "--wait-idle", "1s", expect=3).host["deferred"]
    with project.start("apply", "lab.yml", "-l", "gpu01", "--wait-idle", "10m") as run:
        assert any("waiting while sleep of alice" in line for line in run.stdout)
        assert told(waited)[-1] == "gpu01 drain"
        gpus.start_jobs(waited)
        run.communicate()
    assert (run.returncode, waited.reboots) == (0, 1)
    assert "although sleep of alice" in project.lab("apply", "-l", "gpu02", "--disrupt-jobs").host["warnings"][-1]


@pytest.fixture
def awaiting_reboot(project, fleet):
    (host,) = fleet(1)
    host.sh("sed -i s/535.183.01/535.54.03/ /proc/driver/nvidia/version")
    declare(project, "535", reboot=True, reboot_timeout=2)
    return host


def test_a_reboot_counts_only_with_a_new_boot_id(project, awaiting_reboot):
    awaiting_reboot.write("/usr/local/sbin/shutdown", "#!/bin/sh\n", 0o755)
    assert "still has its old boot id" in project.lab("apply", expect=2).host["error"]
    awaiting_reboot.write("/usr/local/sbin/shutdown", "#!/bin/sh\necho Operation inhibited; exit 1\n", 0o755)
    assert project.lab("apply", expect=2).host["failure"]["output"] == "Operation inhibited"


def test_the_controller_is_not_rebooted_even_over_ssh(project, awaiting_reboot):
    awaiting_reboot.sh("umount /proc/sys/kernel/random/boot_id")
    assert "never reboots the machine that it runs on" in project.lab("apply", expect=3).host["findings"][0]["fix"]
    assert not awaiting_reboot.reboots


def test_a_drain_that_fails_changes_nothing_and_its_words_stay_words(project, awaiting_reboot):
    drain = {"command": "sh -c 'echo \"$1\" >seen; exit 7' sh {{ reason }}", "where": "controller"}
    declare(project, "535", reboot=True, drain=drain, resume="true", vars={"reason": "a b; $(reboot) 'c"})
    result = project.lab("apply", expect=2)
    assert result.host["error"] == "draining failed with exit status 7" and not awaiting_reboot.reboots
    assert (project.folder / "seen").read_text() == "a b; $(reboot) 'c\n"
    assert list(project.lab("audit", expect=3).findings) == [
        ("drain:host", "state"),
        ("driver:nvidia", "loaded module"),
    ]


def test_an_earlier_play_does_not_resume_a_host_that_a_later_one_left_drained(project, awaiting_reboot):
    play = {"hosts": "lab", "become": True, **SLURM}
    tasks = [{"reboot": {}, "when": "first is defined"}, {"command": "test -e /mended"}]
    project.write("lab.yml", json.dumps([play | {"tasks": [{"debug": {}}]}, play | {"tasks": tasks}]))
    project.lab("apply", "--reboot", "-e", "first=yes", expect=2)
    project.lab("apply", expect=2)
    assert told(awaiting_reboot) == ["gpu01 drain"]
    awaiting_reboot.write("/mended", "")
    project.lab("apply")
    assert told(awaiting_reboot) == ["gpu01 drain", "gpu01 resume"]


def test_a_deferred_host_leaves_a_run_once_task_to_the_next(project, fleet):
    busy, idle = fleet(2)
    start_job(busy)
    tasks = [{"reboot": {}}, {"command": "scontrol backup", "run_once": True}]
    project.write("lab.yml", json.dumps([{"hosts": "lab", "become": True, "tasks": tasks}]))
    project.lab("apply", "--reboot", expect=3)
    assert (told(busy), told(idle)) == ([""], ["backup"])


def test_ctrl_c_while_waiting_starts_nothing_and_reports_every_host(project, fleet):
    busy, other = fleet(2)
    start_job(busy)
    declare(project, serial=1, **SLURM)
    with project.start("apply", "lab.yml", "--wait-idle", "1h", "--json") as run:
        assert any("waiting while" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        hosts = json.loads(run.communicate()[0])["hosts"]
    assert (run.returncode, hosts["gpu02"]["status"]) == (130, "skipped") and "Connection from" not in other.log
    assert "drained" in [each["found"] for each in hosts["gpu01"]["findings"]]
    wait_until(lambda: not busy.path("/run/provision/apply").exists(), "the lock's release")


def test_a_canary_that_lost_a_gpu_is_not_resumed_by_running_it_again(project, fleet):
    canary, other = fleet(2)
    canary.sh("sed -i s/535.183.01/535.54.03/ /proc/driver/nvidia/version")
    canary.sh("echo 'sed -i 2d /etc/stand-in-gpus/*' >>/etc/stand-in-boot")
    declare(project, "535", serial=1, reboot=True, **SLURM)
    for _ in range(2):
        assert statuses(project.lab("apply", expect=3)) == ["drifted", "skipped"]
    assert told(canary) == ["gpu01 drain"] and "Connection from" not in other.log
