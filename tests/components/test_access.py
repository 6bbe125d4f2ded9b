"""An ordinary user reaches the environment without activating it."""

import json
import subprocess

import pytest

from tests.support.environments import ENV, SITE

SHOW = "import os, sys, app; print(sys.prefix, os.environ['ODD'], app.origin)"
ODD = "a 'b' \"c\" $(id) \\"
EXPECTED = f"{ENV} {ODD} app"


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def shadow_app(host):
    host.write("/home/alice/.local/lib/python3.8/site-packages/app.py", "origin = 'the user'")
    host.write("/home/alice/job.py", SHOW)
    host.sh("chown -R alice /home/alice")


def over_ssh(lab, host, user, command):
    options = ["-i", lab.key, "-p", str(host.port), "-o", f"UserKnownHostsFile={lab.known_hosts}"]
    done = subprocess.run(["ssh", *options, f"{user}@127.0.0.1", command], capture_output=True, text=True)
    return (done.stdout + done.stderr).strip()


def test_by_its_path_over_ssh_and_by_the_printed_line(lab, project, host, declare, publish):
    publish("app", "1.0")
    shadow_app(host)
    declare(packages=["app"], variables={"ODD": ODD}, python={"version": "3.8", "on_path": True}, roles=None)
    applied = project.lab("apply").host
    assert "without activation" in [check["name"] for check in applied["verification"][0]["checks"]]
    for command in ("job.py", "-E job.py", "- <job.py"):
        assert host.sh(f"env -i {ENV}/bin/python {command}", "alice") == EXPECTED
    assert host.sh(f"ODD=mine PYTHONNOUSERSITE= {ENV}/bin/python job.py", "alice") == f"{ENV} mine the user"
    assert over_ssh(lab, host, "alice", "python job.py") == EXPECTED
    assert host.sh(f"env -i dash -c '{applied['environments'][0]['activate']} && python job.py'", "alice") == EXPECTED

    host.write("/usr/bin/python3", "#!/bin/sh\necho the system\n", 0o755)
    host.write("/usr/sbin/tool", "#!/usr/bin/env python\n", 0o755)
    assert over_ssh(lab, host, "alice", "python3; /usr/sbin/tool") == "the system\nthe system"
    host.write("/var/lib/slurm/slurmd/job00007/slurm_script", f"#!/usr/bin/env python\n{SHOW}", 0o755)
    scripts = "python -u /usr/sbin/tool; /var/lib/slurm/slurmd/job00007/slurm_script"
    assert over_ssh(lab, host, "alice", scripts) == f"the system\n{EXPECTED}"
    assert over_ssh(lab, host, "root", "python /home/alice/job.py") == "the system"

    host.sh(f"rm {SITE}/00-provision.pth; chmod -x /usr/local/bin/python")
    drift = project.lab("audit", expect=3).findings
    assert drift == {("startup:work", "files"): None, ("entry_point:work/python", "file"): "closed"}
    project.lab("apply")
    assert over_ssh(lab, host, "alice", "python job.py") == EXPECTED


@pytest.mark.full
def test_the_loader_gets_its_path_and_another_environment_does_not(project, host, declare):
    plays = [
        {"hosts": "lab", "become": True, "stack": {"gpu": "optional", "env": env, "python": "3.8", "variables": values}}
        for env, values in (
            ("work", {"LD_LIBRARY_PATH": "/srv/libraries", "OF": "work", "THREADS": "1"}),
            ("other", {"OF": "other"}),
        )
    ]
    project.write("lab.yml", json.dumps(plays))
    project.lab("apply")
    host.sh(f"mkdir /srv/libraries; cp -L {ENV}/lib/libz.so.1 /srv/libraries/libown.so")
    host.write(
        "/srv/job.py",
        "import ctypes, os, subprocess\nctypes.CDLL('libown.so')\n"
        'code = \'import os; print(os.environ["OF"], os.environ.get("LD_LIBRARY_PATH"), os.environ["THREADS"])\'\n'
        "os.environ['THREADS'] = '16'\n"
        "subprocess.run(['/opt/provision/envs/other/bin/python', '-c', code])\n",
    )
    assert host.sh(f"env -i {ENV}/bin/python /srv/job.py", "alice") == "other None 16"


@pytest.mark.full
def test_verification_fails_if_only_activation_works(project, host, declare):
    declare(variables={"ODD": "1"}, roles=None)
    project.lab("apply")
    host.write(f"{SITE}/_provision_startup.py", "def start(*_): pass\n")
    assert "without activation: starting Python by its path" in project.lab("verify", expect=2).host["error"]


@pytest.mark.full
def test_a_real_jupyter_and_a_real_lmod(project, host, publish):
    host.sh("apt-get update -qq && apt-get install -qq --no-install-recommends lmod jupyter-client >/dev/null")
    shadow_app(host)
    stack = {"env": "work", "wheels": [str(publish("app", "1.0"))], "variables": {"ODD": ODD, "HF_TOKEN": "unlisted"}}
    project.declare(**stack, jupyter=True, modulefile=True)
    project.lab("apply")
    assert EXPECTED in host.sh("jupyter run --kernel work job.py", "alice")
    script = 'module load work; python job.py; echo "$ODD"; module unload work; echo "${ODD-unset}"; module show work'
    shown = host.sh(f"set +e; {{ {script}; }} 2>&1", "alice")
    assert shown.split("\n")[:3] == [EXPECTED, ODD, "unset"] and "unlisted" not in shown

    kernel, module = "/usr/local/share/jupyter/kernels/work/kernel.json", "/etc/lmod/modules/work.lua"
    host.sh(f"sed -i s/ipykernel_launcher/other/ {kernel}; echo '-- ours' >{module}")
    drift = project.lab("apply", expect=3).findings
    assert drift == {
        ("entry_point:work/jupyter", "file"): "edited",
        ("entry_point:work/modulefile", "file"): "another file",
    }
    project.declare(**stack, jupyter=False, modulefile=False)
    project.lab("apply")
    assert not host.path(kernel).exists() and host.path(module).read_text() == "-- ours\n"
