import subprocess

import pytest

from tests.hosts.linux import wait_until


@pytest.fixture
def connection():
    return "ssh"


@pytest.fixture
def connect(project, lab, host, connection):
    """Runs `facts` on the host, with only these variables."""

    def run(variables="", *flags, expect=0, stdin="", known_hosts=lab.known_hosts):
        project.write("inventory.ini", f"gpu01 ansible_host=127.0.0.1 ansible_port={host.port}\n")
        # ssh finds its own configuration by the account, and not by HOME.
        project.environment["ANSIBLE_SSH_ARGS"] = "-F /dev/null" if connection == "openssh" else ""
        flags = ("-c", connection, *flags)
        project.write("host_vars/gpu01.yml", variables)
        return project.run("facts", "--json", "--known-hosts", known_hosts, *flags, expect=expect, stdin=stdin)

    return run


@pytest.fixture
def as_ops(lab):
    return f"ansible_user: ops\nansible_ssh_private_key_file: {lab.key}\n"


@pytest.fixture
def agent(project, tmp_path):
    project.environment["SSH_AUTH_SOCK"] = str(tmp_path / "agent")
    with subprocess.Popen(["ssh-agent", "-D", "-a", tmp_path / "agent"], stdout=subprocess.DEVNULL) as process:
        wait_until((tmp_path / "agent").exists, "the agent")
        yield lambda key: subprocess.run(["ssh-add", "-q", key], env=project.environment, check=True)
        process.terminate()
