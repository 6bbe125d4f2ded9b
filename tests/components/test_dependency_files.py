"""Dependency files as teams have them, installed on a host with and without a lock."""

import hashlib
import subprocess

import pytest
from uv import find_uv_bin

from tests.support.environments import ENV, SITE, installed
from tests.support.repositories import plain_setup, publish_repository
from tests.support.wheels import add_build_tools, build_source, build_wheel

pytestmark = pytest.mark.full


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def hashed(wheel):
    name, version = wheel.name.split("-")[:2]
    return f"{name}=={version} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}\n"


def test_hashes_are_checked_at_an_install_a_repair_and_a_lock(project, host, declare, publish):
    lines = hashed(publish("app", "1.0", ["helper"])) + hashed(helper := publish("helper", "1.0"))
    genuine = helper.read_bytes()
    publish("helper", "1.0", more_files={"planted.py": ""})
    planted = helper.read_bytes()
    project.write("r.txt", lines)
    declare(requirements="r.txt")
    assert "hash" in project.lab("apply", expect=2).host["failure"]["output"].lower()
    assert "which its requirement does not have" in str(project.lab("lock", expect=2))
    assert installed(host) == {}

    helper.write_bytes(genuine)
    project.lab("apply")
    helper.write_bytes(planted)
    host.sh(f"rm {SITE}/helper/__init__.py")
    project.lab("apply", expect=2)
    assert not host.path(f"{SITE}/planted.py").exists()


def test_no_file_gets_round_a_hash(project, host, declare, publish):
    app = publish("app", "1.0", ["helper"])
    helper = publish("helper", "1.0")
    declare(requirements="r.txt")
    project.write("r.txt", hashed(app))
    assert "needs helper, which has none" in project.lab("apply", expect=2).host["error"]
    assert installed(host) == {}

    project.write("r.txt", f"{hashed(app)}helper==1.0 --hash=sha512:{hashlib.sha512(helper.read_bytes()).hexdigest()}")
    project.lab("lock")
    (project.folder / "lab.lock").unlink()
    publish("helper", "1.0+planted")
    assert "which its requirement does not have" in str(project.lab("lock", expect=2))


def test_a_uv_lock_that_its_project_has_outgrown_is_refused(project, declare, publish, mirror):
    project.write("inventory.ini", "[lab]\ngpu01\n")
    uv_project(project.folder, mirror, publish)
    declare(requirements="pyproject.toml", python="3.8")
    project.write("pyproject.toml", (project.folder / "pyproject.toml").read_text().replace('"app"', '"app>=2"'))
    assert "the lock lacks app>=2" in project.validate().stderr


@pytest.mark.parametrize("is_locked", [False, True])
def test_directories_addresses_and_links(project, host, declare, publish, mirror, is_locked):
    add_build_tools(mirror.folder)
    publish("helper", "1.0")
    publish("early", "2.0rc1")
    publish("early", "1.0")
    publish_repository(mirror.folder / "logger.git", v1={"setup.py": plain_setup("logger"), "logger.py": ""})
    build_wheel(mirror.folder / "page", "linked", "1.0", ["helper"])
    build_wheel(project.folder / "reqs/wheels", "beside", "1.0")
    remote = build_wheel(mirror.folder / "files", "remote", "1.0")
    for name, text in {"setup.py": plain_setup("own"), "own.py": "first = 1", ".env": "TOKEN=1"}.items():
        project.write(f"reqs/own code/{name}", text)
    project.write(
        "reqs/r.txt",
        f"""
        --pre
        --find-links {mirror.url}/page/
        -f ./wheels
        -e "./own code"
        git+{mirror.url}/logger.git@v1
        linked==1.0 --no-binary other
        beside
        early
        {mirror.url}/files/{remote.name}; platform_system == "Linux"
        {mirror.url}/files/never-1.0-py3-none-any.whl; platform_system == "Windows"
        """,
    )
    declare(requirements="reqs/r.txt", conda={"packages": ["git"]})
    lock = (lambda: project.lab("lock")) if is_locked else lambda: None
    lock()
    project.lab("apply")
    expected = dict.fromkeys(("own", "logger", "linked", "helper", "beside", "remote"), "1.0") | {"early": "2.0rc1"}
    assert installed(host) == expected
    assert project.lab("apply").host["status"] == "ok"

    project.write("reqs/own code/own.py", "second = 2")
    host.sh(f"rm {SITE}/logger.py")
    lock()
    assert len(project.lab("audit", expect=3).findings) >= 2
    project.lab("apply")
    assert host.sh(f"{ENV}/bin/python -c 'import own, logger; print(own.second)'") == "2"
    project.lab("audit")


def test_a_package_that_imports_torch_to_build_is_built_in_the_environment(project, host, declare, publish, mirror):
    add_build_tools(mirror.folder)
    publish("torch", "2.4.1")
    publish("numpy", "1.24.4")
    build_source(mirror.folder / "kernels", "kernels", "1.0", "import torch")
    project.write("r.txt", "kernels\ntorch==2.4.1\n")
    declare(requirements="r.txt", roles=["pytorch"])
    assert project.lab("apply").host["stack"]["pytorch"] == "2.4.1"
    assert installed(host).keys() == {"torch", "numpy", "kernels"}


def uv_project(directory, mirror, publish):
    """Lock a project with the real uv, and then publish a newer release."""
    for wheel in (publish("app", "1.0", ["helper"]), publish("helper", "1.0"), publish("linter", "1.0")):
        link = f"{wheel.name}#sha256={hashlib.sha256(wheel.read_bytes()).hexdigest()}"
        wheel.with_name("index.html").write_text(f'<a href="{link}">{wheel.name}</a>')
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "pyproject.toml").write_text(
        '[project]\nname = "study"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["app"]\n'
        '[dependency-groups]\ndev = ["linter"]\n[tool.setuptools]\npy-modules = []\n'
    )
    command = [find_uv_bin(), "lock", "--no-cache", "--no-config", "--default-index", mirror.url]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    publish("helper", "2.0").with_name("index.html").unlink()


@pytest.mark.parametrize("name", ["pyproject.toml", "uv.lock", "pylock.toml"])
def test_a_lock_of_uv_s_is_followed(project, host, declare, publish, mirror, name):
    uv_project(project.folder, mirror, publish)
    export = [find_uv_bin(), "export", "--frozen", "--no-dev", "--no-emit-project", "--output-file", "pylock.toml"]
    subprocess.run(export, cwd=project.folder, check=True, capture_output=True)
    declare(requirements=name, python="3.8")
    project.lab("apply")
    assert installed(host) == {"app": "1.0", "helper": "1.0"}


def test_a_project_s_own_uv_lock_is_followed(project, host, declare, publish, mirror):
    add_build_tools(mirror.folder)
    uv_project(project.folder / "study", mirror, publish)
    for file in (project.folder / "study").iterdir():
        host.write(f"/srv/study/{file.name}", file.read_text())
    publish("study", "0.9")
    declare(packages=["study"])
    project.lab("apply")
    declare(projects=[{"path": "/srv/study"}])
    project.lab("apply")
    assert installed(host) == {"app": "1.0", "helper": "1.0", "study": "1"}
    host.sh(f"{ENV}/bin/pip install --index-url {mirror.url} helper==2.0")
    assert project.lab("audit", expect=3).findings == {("project:work/study", "helper"): "2.0"}


@pytest.mark.parametrize("is_on_host", [True, False])
def test_all_of_a_project_s_bad_lines_are_reported_before_any_change(
    project, host, declare, publish, mirror, is_on_host
):
    publish("app", "1.0")
    lines = "pillow=7\nsix\n--bogus\n"
    host.write("/srv/study/requirements.txt", lines)
    publish_repository(mirror.folder / "study.git", v1={"requirements.txt": lines})
    source = {"path": "/srv/study"} if is_on_host else {"git": f"{mirror.url}/study.git"}
    declare(packages=["app"], projects=[source], roles=None)
    before = host.changed_files()
    error = project.lab("apply", expect=2).host["error"]
    assert "requirements.txt:1: 'pillow=7'" in error and "requirements.txt:3: the option --bogus" in error
    assert host.changed_files() == before
