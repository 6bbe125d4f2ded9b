"""Another task's probe never fails a task, or shows in its failure."""

import base64

from provisioner import api
from provisioner.engine.host import context
from provisioner.engine.tasks import convergence


def test_files_that_are_too_large_together_are_read_apart(project, host):
    host.sh("for name in 1 2 3 4; do yes $(seq 200) | head -n 10000 >/srv/$name; echo wanted >>/srv/$name; done")
    project.tasks("- lineinfile: {path: '/srv/{{ item }}', line: wanted}\n  loop: [1, 2, 3, 4]")
    assert project.lab("audit").host["status"] == "ok"


def test_a_probe_that_hangs_fails_only_its_own_task(project, host, monkeypatch):
    monkeypatch.setattr(context, "PROBE_SECONDS", 5)
    monkeypatch.setenv("HOME", str(project.home))
    monkeypatch.chdir(project.folder)
    host.write(
        "/usr/local/bin/getent", '#!/bin/sh\ncase $* in *alice*) sleep 600 ;; esac\nexec /usr/bin/getent "$@"', 0o755
    )
    project.tasks("- command: rm /usr/local/bin/getent\n- user: name=alice")
    assert api.apply("lab.yml").exit_code == 0


def test_a_read_that_nothing_can_end_is_waited_for_once(project, host, monkeypatch):
    monkeypatch.setattr(context, "PROBE_SECONDS", 10)
    monkeypatch.setenv("HOME", str(project.home))
    monkeypatch.chdir(project.folder)
    # Like a process on a hung mount, it survives the host's timeout and keeps the output open.
    hang = "echo >>/srv/waits; setsid sleep 600"
    host.write("/usr/local/bin/getent", f'#!/bin/sh\ncase $* in *alice*) {hang} ;; esac\n/usr/bin/getent "$@"', 0o755)
    project.tasks("- command: 'true'\n  check_mode: false\n  changed_when: false\n- user: name=alice\n- user: name=ops")
    (report,) = api.audit("lab.yml").hosts.values()
    # Once ahead of its task, and once for the task.
    assert "did not finish in 10 s" in report.failure.message and host.path("/srv/waits").read_text() == "\n" * 2


def test_a_read_only_command_holds_an_audit_only_as_long_as_its_task_says(project, host, monkeypatch):
    monkeypatch.setattr(convergence, "READ_ONLY_COMMAND_SECONDS", 1)
    monkeypatch.setenv("HOME", str(project.home))
    monkeypatch.chdir(project.folder)
    task = "- command: sleep 3\n  check_mode: false\n  changed_when: false\n"
    project.tasks(task)
    (report,) = api.audit("lab.yml").hosts.values()
    assert "did not finish in 1 s" in report.failure.message
    project.tasks(f"{task}  timeout: 60")
    assert api.audit("lab.yml").exit_code == 0


def test_a_failure_does_not_show_what_probes_had_read(project, host):
    secret = "password=hunter2\n"
    host.write("/srv/secret", secret)
    host.write(
        "/usr/local/bin/getent", '#!/bin/sh\ncase $* in *alice*) kill -9 0 ;; esac\nexec /usr/bin/getent "$@"', 0o755
    )
    project.tasks("- {lineinfile: {path: /srv/secret, line: other}, no_log: true}\n- file: path=/srv owner=alice")
    failed = project.lab("audit", expect=2)
    assert base64.b64encode(secret.encode()).decode() not in failed.stdout + failed.stderr + project.logs()
