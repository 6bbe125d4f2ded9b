"""Against real OpenSSH."""

import contextlib
import socket
import subprocess

import pytest

from provisioner.errors import Unreachable
from provisioner.transport import ssh
from provisioner.transport.base import Endpoint
from tests.hosts.linux import free_port, wait_until
from tests.support.relays import Relay


def user_of(result):
    return result.host["facts"]["user"]


def test_a_key_by_flag_or_in_its_usual_place(connect, project, lab):
    assert user_of(connect("", "-u", "alice", "--private-key", lab.key)) == "alice"
    project.write("../home/.ssh/id_ed25519", lab.key.read_bytes())
    assert user_of(connect("", "-u", "ops")) == "ops"


def test_a_locked_key_needs_its_passphrase(connect, project, lab):
    key = project.write("locked", lab.key.read_bytes())
    key.chmod(0o600)
    subprocess.run(["ssh-keygen", "-q", "-p", "-N", "open sesame", "-f", key], check=True, capture_output=True)
    assert "add it to ssh-agent" in connect("", "-u", "ops", "--private-key", key, expect=4).host["error"]
    assert user_of(connect("ansible_private_key_passphrase: open sesame", "-u", "ops", "--private-key", key)) == "ops"


def test_the_agent(connect, agent, lab):
    connect("", "-u", "ops", expect=4)
    agent(lab.key)
    assert user_of(connect("", "-u", "ops")) == "ops"


def test_one_prompt_serves_ssh_and_sudo(connect, lab):
    assert user_of(connect("", "-u", "guarded", "-k", stdin=lab.password + "\n")) == "guarded"
    assert user_of(connect("", "-u", "guarded", "-kbK", stdin=lab.password + "\n\n")) == "root"


def test_a_wrong_password_is_unreachable_and_is_not_shown(connect, host):
    result = connect("ansible_user: guarded\nansible_password: not-this-one", expect=4)
    assert "authentication failed for guarded@" in result.host["error"]
    assert "not-this-one" not in repr(result)
    assert host.log.count("Failed password") == 1


def test_sudo(connect, project, lab, as_ops):
    project.environment["SECRET"] = lab.password
    with_password = "ansible_become_password: \"{{ lookup('env', 'SECRET') }}\"\n"
    as_guarded = as_ops.replace("ops", "guarded", 1)
    assert user_of(connect(as_ops, "-b")) == "root"
    assert user_of(connect(as_ops, "-b", "--become-user", "alice")) == "alice"
    assert user_of(connect(as_guarded + with_password, "-b")) == "root"
    assert "use -K" in connect(as_guarded, "-b", expect=2).host["error"]


def test_a_password_that_sudo_does_not_ask_for_is_not_run_as_a_command(connect, host, as_ops):
    assert user_of(connect(as_ops + "ansible_become_password: touch /ran", "-b")) == "root"
    assert not host.path("/ran").exists()


def test_a_wrong_sudo_password_is_tried_once(connect, host, as_ops):
    host.write("/etc/sudoers.d/log", "Defaults logfile=/sudo.log\n", 0o440)
    result = connect(as_ops.replace("ops", "guarded", 1) + "ansible_become_password: wrong", "-b", expect=2)
    assert "sudo refused the password" in result.host["error"]
    wait_until(lambda: host.path("/sudo.log").exists() and host.path("/sudo.log").read_text(), "sudo's log")
    assert "1 incorrect password attempt" in host.path("/sudo.log").read_text()


def test_an_unknown_host_key_is_refused_until_it_is_accepted(connect, host, as_ops, tmp_path):
    file = tmp_path / "known_hosts"
    file.write_text("# with no line end")
    assert "--accept-new-host-keys" in connect(as_ops, known_hosts=file, expect=4).host["error"]
    assert "publickey" not in host.log
    connect(as_ops, "--accept-new-host-keys", known_hosts=file)
    subprocess.run(["ssh-keygen", "-H", "-f", file], check=True, capture_output=True)
    connect(as_ops, known_hosts=file)


def test_a_changed_or_revoked_host_key_is_always_refused(connect, lab, host, as_ops, tmp_path):
    file = tmp_path / "known_hosts"
    file.write_text(f"[127.0.0.*]:{host.port} {lab.key.with_suffix('.pub').read_text()}")
    assert "has changed" in connect(as_ops, "--accept-new-host-keys", known_hosts=file, expect=4).host["error"]
    file.write_text("@revoked * " + host.path("/etc/ssh/ssh_host_ed25519_key.pub").read_text())
    assert "revoked" in connect(as_ops, "--accept-new-host-keys", known_hosts=file, expect=4).host["error"]
    assert "publickey" not in host.log


@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_a_host_is_asked_for_the_kind_of_key_on_record(connect, host, as_ops, tmp_path, kind):
    file = tmp_path / "known_hosts"
    file.write_text(f"[127.0.0.1]:{host.port} " + host.path(f"/etc/ssh/ssh_host_{kind}_key.pub").read_text())
    assert user_of(connect(as_ops, known_hosts=file)) == "ops"


def test_ssh_config_with_an_include_and_a_shared_jump_host(project, lab, start_host):
    gate, first, second = start_host(), start_host(), start_host()
    project.write("inventory.ini", "first\nsecond\n")
    project.write("../home/.ssh/lab.conf", f"Host Gate\n Port {gate.port}\n User alice\n")
    project.write(
        "../home/.ssh/config",
        f"""
        Include *.conf
        Host first
          Port {first.port}
        Host second
          Port {second.port}
        Host first second
          ProxyJump Gate
        Host *
          HostName 127.0.0.1
          User ops
          IdentityFile {lab.key}
          UserKnownHostsFile {lab.known_hosts}
        """,
    )
    hosts = project.run("facts", "--json", expect=0).json["hosts"]
    assert [host["facts"]["hostname"] for host in hosts.values()] == ["gpu02", "gpu03"]
    assert gate.log.count("Accepted publickey") == gate.log.count("Accepted publickey for alice") == 1
    gate.stop()
    assert "the jump host failed" in project.run("facts", "first", "--json", expect=4).host["error"]


def test_banners_and_noisy_profiles_are_not_taken_for_results(connect, host, as_ops):
    host.write("/home/ops/.bashrc", "printf 'id\\tuid=0(root)\\nwelcome'; echo noise >&2")
    assert user_of(connect(as_ops)) == "ops"


def test_dead_and_silent_hosts_fail_alone(project, lab, host):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ports = {"dead": free_port(), "silent": silent.getsockname()[1]}
        lines = "".join(f"{name} ansible_host=127.0.0.1 ansible_port={port}\n" for name, port in ports.items())
        project.write("inventory.ini", lines + lab.inventory(host))
        hosts = project.run("facts", "--json", "-T", "3", expect=4).json["hosts"]
    assert [each["status"] for each in hosts.values()] == ["unreachable", "unreachable", "ok"]
    assert "Connection refused" in hosts["dead"]["error"]
    assert "no answer in 3 s" in hosts["silent"]["error"]


def test_comments_and_unknown_criteria_send_no_host_astray(connect, project, as_ops):
    elsewhere = "HostName 127.0.0.2"
    blocks = ["Host other # was 127.0.0.1", elsewhere, "Match tagged lab", elsewhere, "Host *", "User alice # me"]
    project.write("../home/.ssh/config", "\n".join([*blocks, "CanonicalizeHostname yes"]))
    assert user_of(connect(as_ops.partition("\n")[2])) == "alice"


def test_a_proxy_command_gets_the_inventorys_port_and_user_and_its_complaint_is_shown(connect, project, host, as_ops):
    project.write("../home/.ssh/config", "ProxyCommand echo no way to %r@%h:%p from $HOME at 100%% >&2")
    error = connect(as_ops, expect=4).host["error"]
    assert f"no way to ops@127.0.0.1:{host.port} from {project.home} at 100%" in error


def test_a_key_that_only_the_agent_can_use_is_passed_over(connect, project, agent, lab):
    key = project.folder / "key"
    subprocess.run(["ssh-keygen", "-qN", "word", "-Z", "chacha20-poly1305@openssh.com", "-f", key], check=True)
    agent(lab.key)
    variables = f"ansible_user: ops\nansible_ssh_private_key_file: {key}\nansible_private_key_passphrase: word"
    assert user_of(connect(variables)) == "ops"


def test_a_jump_host_that_failed_is_tried_again(project, lab, host, monkeypatch):
    monkeypatch.setattr(ssh, "_JUMP_RETRY_SECONDS", 0)
    with contextlib.closing(Relay(host.port)) as relay, contextlib.closing(ssh.SshDialer(None, True)) as dialer:
        settings = f"User ops\nIdentityFile {lab.key}\nUserKnownHostsFile {project.home}/known\nHostName 127.0.0.1"
        text = f"Host gate\nPort {relay.port}\nHost inner\nPort {host.port}\nProxyJump gate\nHost *\n{settings}"
        hop = dialer.plan(Endpoint("inner", ssh_config_file=str(project.write("config", text))))
        relay.cut()
        with pytest.raises(Unreachable, match="the jump host failed"):
            dialer.dial(hop)
        relay.mend()
        with dialer.dial(hop) as connection:
            assert connection.is_authenticated()


def test_forty_hosts_can_share_a_delegate(project, lab, host):
    names = "".join(f"node{number} ansible_connection=local\n" for number in range(40))
    project.write("inventory.ini", f"{lab.inventory(host)}\n[nodes]\n{names}")
    task = "{command: 'true', delegate_to: gpu01, check_mode: false, changed_when: false}"
    project.write("lab.yml", f"- hosts: nodes\n  tasks: [{task}]")
    project.lab("audit")
    assert host.log.count("Accepted publickey") == 40


def test_a_malformed_address_is_unreachable(project):
    project.write("inventory.ini", "gpu01 ansible_host=gpu01..invalid")
    assert "no host name" in project.run("facts", "--json", expect=4).host["error"]
