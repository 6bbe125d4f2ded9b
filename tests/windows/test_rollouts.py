"""The lock, drains and reboots on Windows. A reboot is a restart of Wine, which forgets its volatile keys."""

import json
import signal
import subprocess

import pytest

from tests.hosts.linux import wait_until
from tests.hosts.windows_files import program

pytestmark = pytest.mark.windows
AT_SIGN_IN = r'"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Winlogon\AutoLogonChecked"'


def test_a_driver_goes_in_between_a_drain_and_a_resume_with_a_proved_reboot(project, windows):
    windows.plug_in("GeForce GTX 1080 Ti", driver="536.23")
    windows.write(r"C:\windows\system32\shutdown.exe", program("logs", name="shutdown"))
    windows.write(r"C:\site tools\node.exe", program("logs", name="node"))
    commands = {step: rf'"C:\site tools\node.exe" {step} {{{{ inventory_hostname }}}}' for step in ("drain", "resume")}
    project.write("lab.yml", json.dumps([{"hosts": "lab", "stack": {"driver": "445.87"}, "reboot": True, **commands}]))
    windows.plan("driver", "want a reboot")
    windows.plan("shutdown", "hang")
    windows.run(f"reg add {AT_SIGN_IN} /f")
    with project.start("apply", "lab.yml") as run:
        wait_until(lambda: any("shutdown" in line for line in windows.installers_run), "the reboot", 300)
        assert f"process {run.pid}" in project.lab("apply", expect=2).host["error"]
        # Wine cannot be restarted under commands that keep coming.
        run.send_signal(signal.SIGSTOP)
        windows.run(f"reg delete {AT_SIGN_IN} /f")
        windows.shut_down()
        run.send_signal(signal.SIGCONT)
        assert any("waiting for its services" in line for line in run.stdout)
        # Long enough for the rest of the apply, if it did not wait.
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(30)
        assert "resume" not in windows.installers_run[-1]
        windows.run(f"reg add {AT_SIGN_IN} /f")
        output = run.stdout.read()
    assert run.returncode == 0 and "the host was rebooted" in output, output
    steps = [" ".join(line.split()[:3]) for line in windows.installers_run]
    assert steps == ["node drain gpu01", "driver -s -n", "shutdown /r /t", "node resume gpu01"]
    assert project.lab("apply").host["status"] == "ok"


def test_a_shutdown_that_is_scheduled_already_is_cancelled_first(project, windows):
    windows.write(r"C:\windows\system32\shutdown.exe", program("logs", name="shutdown"))
    windows.plan("shutdown", "1190")
    project.tasks("- win_reboot:")
    assert "1190" in project.lab("apply", expect=2).host["failure"]["output"]
    assert [line.split()[1] for line in windows.installers_run] == ["/r", "/a", "/r"]
