"""Hosts that are set up as few are, and still converge."""

import json

import pytest

_TASKS = """
- file: {path: /srv/site, state: directory, owner: alice}
- copy: {content: "it's $数据!\\n", dest: /srv/site/note, mode: "0640"}
- copy: {src: large, dest: /srv/site/large}
- shell: {cmd: "cat >/srv/site/done", stdin: "given", creates: /srv/site/done}
- lineinfile: {path: /etc/hosts, line: 192.0.2.1 storage}
- apt: {name: sudo}
"""
_LARGE = bytes(range(256)) * 4096
_GERMAN = "localedef -i de_DE -f UTF-8 de_DE.UTF-8; echo LANG=de_DE.UTF-8 >/etc/default/locale"
_WANTS_A_TERMINAL = "echo 'Defaults requiretty' >/etc/sudoers.d/tty"
_HOURS_OFF = r"""
printf '#!/bin/sh\nexec /usr/bin/date -d "%s hours" "$@"\n' >/usr/local/bin/date; chmod +x /usr/local/bin/date
"""
_ODDITIES = {
    "tcsh": "chsh -s /usr/bin/tcsh ops",
    "fish": "chsh -s /usr/bin/fish ops",
    "German": _GERMAN,
    "noexec": "for folder in /tmp /var/tmp /dev/shm; do mount -t tmpfs -o noexec none $folder; done",
    "every program complains": "echo /missing.so >/etc/ld.so.preload",
    "requiretty": _WANTS_A_TERMINAL,
    "requiretty in German, under tcsh": f"{_WANTS_A_TERMINAL}; {_GERMAN}; chsh -s /usr/bin/tcsh ops",
}


@pytest.fixture(scope="module")
def with_shells(lab):
    host = lab.start("shells")
    host.sh("apt-get update -qq && apt-get install -qq --no-install-recommends tcsh fish locales")
    return host.snapshot()


def converges(project, host):
    project.write("files/large", _LARGE)
    project.tasks(_TASKS)
    assert len({resource for resource, _ in project.lab("apply").findings}) == 5
    assert host.sh("cat /srv/site/note /srv/site/done") == "it's $数据!\ngiven"
    assert host.path("/srv/site/large").read_bytes() == _LARGE
    project.lab("audit")
    host.sh("chmod 644 /srv/site/note")
    assert list(project.lab("audit", expect=3).findings) == [("copy:/srv/site/note", "mode")]


@pytest.mark.full
@pytest.mark.parametrize("oddity", _ODDITIES)
def test_it_converges(project, start_host, with_shells, oddity):
    host = start_host(with_shells)
    host.sh(_ODDITIES[oddity])
    converges(project, host)


def test_sudo_can_want_a_terminal_and_a_password(project, lab, host):
    host.sh(_WANTS_A_TERMINAL)
    variables = {"ansible_user": "guarded", "ansible_become_password": lab.password}
    project.write("host_vars/gpu01.json", json.dumps(variables))
    converges(project, host)


@pytest.mark.parametrize("hours", ["+7", "-7"])
@pytest.mark.full
def test_a_date_that_is_hours_off(project, host, hours):
    """Only `date` is, since the kernel and its clock are this machine's."""
    host.sh(_HOURS_OFF.replace("%s", hours))
    converges(project, host)


def test_a_full_disk_leaves_the_old_file(project, host):
    host.sh("mkdir /srv/site; mount -t tmpfs -o size=64k none /srv/site; echo old >/srv/site/note")
    for size in (100_000, 1_000_000):
        project.write("files/note", b"x" * size)
        project.tasks("- copy: {src: note, dest: /srv/site/note}")
        assert "No space left" in project.lab("apply", expect=2).stdout
        assert host.sh("ls -A /srv/site; cat /srv/site/note") == "note\nold"


def test_what_a_power_cut_left_beside_a_file_is_cleared(project, host):
    boot = host.sh("cut -c 1-8 /proc/sys/kernel/random/boot_id")
    in_use = [f".provision.gpu01.{boot}.abcdef", ".provision.gpu02.00000000.abcdef"]
    for stage in [*in_use, ".provision.gpu01.00000000.abcdef"]:
        host.write(f"/srv/site/{stage}/note", "half")
    project.tasks("- copy: {content: whole, dest: /srv/site/note}")
    project.lab("apply")
    assert host.sh("ls -A /srv/site").split() == [*in_use, "note"]


def test_a_later_task_has_what_an_earlier_one_gave_to_logins(project, host):
    host.sh("echo 'session required pam_env.so' >>/etc/pam.d/sudo")
    project.tasks("""
    - lineinfile: {path: /etc/environment, line: SITE=/srv/site}
    - file: {path: $SITE, state: directory}
    """)
    project.lab("apply")
    assert host.path("/srv/site").is_dir()


def test_light_work_shares_a_login(project, host):
    project.tasks("- copy: {content: text, dest: '/srv/{{ item }}'}\n  loop: [a, b, c]")
    project.lab("apply")
    assert (host.sh("cat /srv/?"), host.log.count("Starting session")) == ("text" * 3, 1)


def test_a_command_takes_over_a_login_only_if_nothing_was_changed_in_it(project, host):
    host.write("/srv/settings", "")
    host.write(
        "/etc/pam.d/sudo", host.sh("cat /etc/pam.d/sudo") + "\nsession required pam_env.so envfile=/srv/settings\n"
    )
    project.tasks("""
    - copy: {content: "SITE=lab\\n", dest: /srv/settings}
    - shell: echo $SITE >/srv/{{ item }} creates=/srv/{{ item }}
      loop: [a, b, c]
    """)
    project.lab("apply")
    # One for the copy, one for each command, and one to look at the last.
    assert (host.sh("cat /srv/?").split(), host.log.count("Starting session")) == (["lab"] * 3, 5)


def test_one_session_at_a_time_is_enough(project, host):
    host.write("/etc/ssh/sshd_config.d/one.conf", "MaxSessions 1\n")
    host.stop()
    converges(project, host.start())
