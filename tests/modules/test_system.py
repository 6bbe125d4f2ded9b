"""Accounts with the real tools; services, sysctls and modules against stand-ins."""

import pytest

from tests.hosts.site_machines import with_stand_in_system

pytestmark = pytest.mark.full


@pytest.fixture
def host(host):
    return with_stand_in_system(host)


def test_a_password_is_set_and_audited_and_never_shown(project, host):
    project.tasks(
        "- user: {name: alice, password: \"{{ 'open sesame' | password_hash('sha512', 'pepper', rounds=5000) }}\"}"
    )
    applied = project.lab("apply", "-v", "--diff")
    hashed = host.sh("openssl passwd -6 -salt pepper 'open sesame'")
    assert host.sh("getent shadow alice").split(":")[1] == hashed
    assert hashed[-20:] not in applied.stdout + applied.stderr + project.logs()
    project.lab("audit")
    host.sh("echo alice:other | chpasswd")
    assert project.lab("audit", expect=3).findings == {("user:alice", "password"): "other"}


def test_groups_are_exact_unless_appended(project, host):
    host.sh("usermod -G video,audio alice")
    project.tasks("- user: name=alice groups=video append=yes")
    project.lab("audit")
    project.tasks("- user: name=alice groups=video")
    assert project.lab("apply").findings == {("user:alice", "groups"): "audio, video"}
    project.tasks("- user: name=alice groups=''")
    project.lab("apply")
    assert host.sh("id -Gn alice") == "alice"


@pytest.mark.parametrize(
    ("task", "complaint"),
    [
        ("user: name=ops state=absent force=yes", "the login in use"),
        ("user: name=root state=absent", "is root"),
        ("user: name=new groups=nowhere", "no group nowhere"),
        ("service: name=nothing state=started", "no unit nothing"),
        ("sysctl: name=vm.nothing value=1", "setting vm.nothing failed"),
        ("modprobe: name=missing persistent=present", "loading missing failed"),
        ("modprobe: name=ext4 state=absent", "built into the kernel"),
    ],
)
def test_what_cannot_be_done_changes_nothing(project, host, task, complaint):
    project.tasks(f"- {task}")
    before = host.changed_files()
    assert complaint in project.lab("apply", expect=2).host["error"]
    assert host.changed_files() == before


def test_a_changed_unit_is_read_again_and_a_handler_restarts_it_once(project, host):
    tasks = """
    - copy: {content: "[Service]\\nExecStart=echo {{ version }}\\n", dest: /etc/systemd/system/agent.service}
      notify: restart
    - systemd: name=agent state=started enabled=yes daemon_reload=yes
    """
    project.tasks(tasks, handlers=[{"name": "restart", "service": "name=agent state=restarted"}])
    project.lab("apply", "-e", "version=1")
    host.sh(": >/run/systemd/asked")
    project.lab("apply", "-e", "version=1")
    project.lab("plan", "-e", "version=2")
    assert host.sh("cat /run/systemd/asked") == ""
    project.lab("apply", "-e", "version=2")
    assert host.sh("cat /run/systemd/asked").split() == ["daemon-reload", "restart", "agent.service"]


def test_a_service_that_does_not_start_fails_the_host(project, host):
    host.write("/etc/systemd/system/agent.service", "[Service]\nExecStart=false\n")
    project.tasks("- service: name=agent state=started")
    assert "agent.service is loaded" in project.lab("apply", expect=2).host["failure"]["output"]


def test_a_sysctl_is_stored_where_systemd_reads_it(project, host):
    host.write("/usr/lib/systemd/systemd-sysctl", "", 0o755)
    host.sh("rm -f /etc/sysctl.d/*; echo vm.swappiness=1 >/etc/sysctl.conf")
    project.tasks("- sysctl: name=vm.swappiness value=1 sysctl_file=/etc/sysctl.conf")
    assert "is not read at boot" in project.lab("apply", expect=3).host["findings"][-1]["message"]
    project.tasks("- sysctl: name=vm.swappiness value=1")
    project.lab("apply")
    assert host.path("/etc/sysctl.d/99-provision.conf").read_text() == "vm.swappiness=1\n"
    host.write("/usr/lib/sysctl.d/zz-vendor.conf", "vm/swappiness = 30\n")
    assert project.lab("audit", expect=3).findings == {("sysctl:vm.swappiness", "at boot"): "30"}
    host.sh("ln -s /dev/null /etc/sysctl.d/zz-vendor.conf; ln -s ../sysctl.conf /etc/sysctl.d/99-sysctl.conf")
    host.sh("rm /etc/sysctl.d/99-provision.conf")
    project.lab("audit")


def test_a_sysctl_leaves_the_rest_of_its_file(project, host):
    host.write("/etc/sysctl.conf", "# Ours \nvm.swappiness = 1\n\nnet.ipv4.ip_forward = 1\nvm.swappiness=2")
    project.tasks("- sysctl: name=vm.swappiness value=1")
    assert project.lab("apply").findings == {
        ("sysctl:vm.swappiness", "stored"): "2",
        ("sysctl:vm.swappiness", "value"): "60",
    }
    assert host.path("/etc/sysctl.conf").read_text() == "# Ours \nvm.swappiness=1\n\nnet.ipv4.ip_forward = 1\n"
    project.tasks("- sysctl: name=vm.swappiness state=absent")
    project.lab("apply")
    assert "swappiness" not in host.path("/etc/sysctl.conf").read_text()


def test_a_module_s_other_lines_are_kept(project, host):
    host.write("/etc/modprobe.d/ib-umad.conf", "blacklist other\noptions ib_umad debug=0\n")
    project.tasks("- modprobe: name=ib-umad params=debug=1 persistent=present")
    project.lab("apply")
    expected = "blacklist other\n#options ib_umad debug=0\noptions ib-umad debug=1"
    assert host.sh("cat /etc/modprobe.d/ib-umad.conf") == expected
    project.tasks("- modprobe: name=ib-umad state=absent persistent=absent")
    assert len(project.lab("apply").findings) == 3
    project.lab("audit")


def test_a_module_s_options_stay_unless_they_are_declared(project, host):
    host.write("/etc/modprobe.d/tuning.conf", "options ib_umad debug=1\n")
    project.tasks("- modprobe: name=ib_umad persistent=present")
    project.lab("apply")
    assert host.sh("cat /etc/modprobe.d/*.conf") == "options ib_umad debug=1"


def test_the_old_primary_group_can_become_another_one(project, host):
    project.tasks("- user: name=alice group=users groups=alice\n- user: name=alice append=yes local=no")
    project.lab("apply")
    assert host.sh("id -Gn alice") == "users alice"


def test_another_unit_s_changed_file_is_read_too(project, host):
    for name in ("agent", "other"):
        host.write(f"/etc/systemd/system/{name}.service", "[Service]\nExecStart=true\n")
    host.sh("systemctl start agent; systemctl start other; echo >>/etc/systemd/system/other.service")
    project.tasks("- systemd: name=agent state=started daemon_reload=yes")
    assert "other.service" in project.lab("apply").host["findings"][0]["message"]
    project.lab("audit")


def test_a_missing_home_with_a_slash_at_its_end_is_the_user_s(project, host):
    host.sh("sed -i s,/home/alice,/data/alice/, /etc/passwd")
    project.tasks("- user: name=alice home=/data/alice/")
    project.lab("apply")
    assert host.sh("stat -c %U /data /data/alice").split() == ["root", "alice"]
    project.tasks("- user: name=alice home=/data/other/")
    project.lab("apply")
