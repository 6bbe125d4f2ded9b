"""Projects, with the real git and pip."""

import json

import pytest

from tests.support.repositories import SETUP_WITH_AN_EXTENSION, plain_setup, publish_repository
from tests.support.wheels import build_wheel

ENV = "/opt/provision/envs/work"
CHECKOUT = "/opt/provision/projects/work/detector"
SETUP = SETUP_WITH_AN_EXTENSION.format(name="detector", requires=["helper", "tensorflow"])


@pytest.fixture(scope="module")
def with_git(lab, new_project, with_python):
    project, host = new_project(), lab.start("git", with_python)
    project.write("inventory.ini", lab.inventory(host))
    project.write("environment.yml", "name: work\nchannels: [defaults]\ndependencies: [python=3.8, git]\n")
    project.declare(conda={"environment_file": "environment.yml"})
    assert project.lab("audit", expect=3).findings["conda_env:work", "git"] is None
    project.lab("apply")
    return host.snapshot()


@pytest.fixture
def host(start_host, with_git):
    return start_host(with_git)


@pytest.fixture
def declare(project, mirror):
    for name, version, requires in [
        ("tensorflow-gpu", "2.3.0", []),
        ("tensorflow", "2.9.0", []),
        ("keras", "2.9.0", []),
        ("helper", "1.0", ["protobuf"]),
        ("protobuf", "3.20.3", []),
        ("protobuf", "4.25.0", []),
    ]:
        build_wheel(mirror.folder / name, name, version, requires)

    def write(*more_projects, **settings):
        tensorflow = {"version": "2.3.0", "distribution": "tensorflow-gpu"}
        stack = {"env": "work", "tensorflow": tensorflow, "keras": "none", "pip": {"index_url": mirror.url}}
        project.declare(**stack, roles=["tensorflow"], projects=[settings, *more_projects])

    return write


@pytest.fixture(autouse=True)
def _builds_with_what_is_installed(host):
    # The loopback index has no setuptools.
    host.write("/etc/pip.conf", "[install]\nno-build-isolation = no\n")


@pytest.mark.full
def test_a_checkout_is_installed_under_the_stack_s_constraints(project, host, declare):
    requirements = "tensorflow>=2.3.0\nkeras  # ours\ngit+file:///srv/tools.git#subdirectory=api\n"
    first = {"setup.py": SETUP, "detector/__init__.py": "", "requirements.txt": requirements}
    publish_repository(host.path("/srv/detector.git"), v1=first, v2={"detector/__init__.py": "second = True\n"})
    publish_repository(host.path("/srv/tools.git"), v1={"api/setup.py": plain_setup("tools"), "api/tools.py": ""})
    declare(git="/srv/detector.git", version="v1", build_ext=True)
    assert "stand in for tensorflow>=2.3.0, keras" in "".join(project.lab("apply").host["notes"])
    frozen = host.sh(f"{ENV}/bin/pip list --format freeze").split()
    assert {"tensorflow-gpu==2.3.0", "protobuf==3.20.3", "tools==1.0", "detector==1.0"} < set(frozen)
    assert not [line for line in frozen if line.startswith(("tensorflow==", "keras"))]
    assert project.lab("apply").host["status"] == "ok"

    host.sh(f"rm {CHECKOUT}/detector/overlap.so; {ENV}/bin/pip uninstall --yes tools helper")
    assert {field for _, field in project.lab("audit", expect=3).findings} == {
        "extensions",
        "helper",
        "git+file:///srv/tools.git#subdirectory=api",
    }
    project.lab("apply")

    declare(git="/srv/detector.git", version="v2", build_ext=True)
    host.write(f"{CHECKOUT}/detector/__init__.py", "someone's work")
    assert "would be overwritten" in str(project.lab("apply", expect=2))
    assert host.path(f"{CHECKOUT}/detector/__init__.py").read_text() == "someone's work"
    host.write(f"{CHECKOUT}/detector/__init__.py", "")
    project.lab("apply")
    commit = f"{ENV}/bin/git -C {CHECKOUT} -c user.name=a -c user.email=a@example.org commit --allow-empty -m mine"
    host.sh(commit)
    assert "commits that are on no branch" in str(project.lab("apply", expect=2))
    assert host.sh(f"cd /; {ENV}/bin/python -c 'import detector; print(detector.second)'") == "True"


@pytest.mark.full
def test_a_folder_is_never_replaced_and_cannot_break_the_framework(project, host, declare):
    lines = ["--trusted-host 127.0.0.1", "-f ./wheels", "bundled", "-e ./odd", "git+file:///no ; os_name == 'nt'"]
    declare(path="/srv/我的 project", skip="odd")
    assert "is not there" in project.lab("apply", expect=2).host["error"]
    build_wheel(host.path("/srv/我的 project/wheels"), "bundled", "1.0", ["helper"])
    host.write("/srv/我的 project/requirements.txt", "\ufeff" + "\r\n".join(lines))
    project.lab("apply")
    project.lab("audit")
    host.write("/srv/我的 project/requirements.txt", "protobuf>=4\n")
    project.lab("apply", expect=2)
    assert "protobuf==3.20.3" in host.sh(f"{ENV}/bin/pip freeze")
    declare(path="/srv/我的 project", git="/srv/other.git")
    assert "is no checkout of" in project.lab("apply", expect=2).host["error"]


@pytest.mark.full
def test_a_change_to_any_project_notifies_the_role_s_handler(project, host, declare):
    for name in ("first", "second"):
        host.write(f"/srv/{name}/requirements.txt", "")
    declare({"path": "/srv/second"}, path="/srv/first")
    project.lab("apply")
    (play,) = json.loads((project.folder / "lab.yml").read_text())
    play["roles"] = [{"role": "tensorflow", "notify": "restart"}]
    play["handlers"] = [{"name": "restart", "command": "touch /restarted"}]
    project.write("lab.yml", json.dumps([play]))

    host.write("/srv/second/requirements.txt", "helper\n")
    assert project.lab("apply").findings["project:work/second", "helper"] is None
    assert host.path("/restarted").exists()

    host.write("/srv/second/requirements.txt", "absent\n")
    assert "absent" in str(project.lab("apply", expect=2))
