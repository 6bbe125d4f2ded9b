"""An install that fails gives its space back, keeps no backup of nothing, and can be retried."""

import pytest

from tests.support.channels import publish_package
from tests.support.wheels import build_wheel

PREFIX = "/opt/provision"
ENV = f"{PREFIX}/envs/work"
BACKUPS = f"{PREFIX}/envs/.provision/backups"
MEGABYTE = 1024 * 1024


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def used(host):
    return int(host.sh(f"df --output=used -B1 {PREFIX} | tail -1"))


def leave_free(host, megabytes):
    host.sh(f"mount -o remount,size={used(host) + megabytes * MEGABYTE} {PREFIX}")


def move_to_its_own_disk(host):
    host.sh(
        f"mkdir -p {PREFIX}; mount -t tmpfs -o mode=755 disk /mnt; cp -a {PREFIX}/. /mnt; mount --move /mnt {PREFIX}"
    )


def test_a_change_whose_package_fails_keeps_no_backup(project, host, mirror):
    project.declare(env="work", packages=["app"], pip={"index_url": mirror.url})
    assert "put back" in "".join(project.lab("apply", expect=2).host["notes"])
    assert not host.path(BACKUPS).exists()
    build_wheel(mirror.folder / "app", "app", "1.0")
    project.lab("apply")


@pytest.mark.full
def test_a_file_that_someone_saves_during_a_failed_change_is_all_that_is_kept(project, host, mirror):
    build_wheel(mirror.folder / "app", "app", "1.0")
    host.write(f"{ENV}/results/old", "")
    stack = {"gpu": "optional", "env": "work", "packages": ["app"], "pip": {"index_url": mirror.url}}
    project.tasks(f"- shell: echo 1 >{ENV}/results/new; false", stack=stack)
    project.lab("apply", expect=2)
    assert host.sh(f"cd {BACKUPS}/*; find . ! -type d") == "./results/new"
    assert host.path(f"{ENV}/results/old").exists()


@pytest.mark.full
@pytest.mark.parametrize(
    ("env", "python", "source", "free"),
    [
        ("second", "3.8", "pip", 100),
        ("second", "3.7", "conda", 100),
        ("work", "3.8", "pip", 100),
        ("work", "3.8", "conda", 100),
        ("work", "3.7", "pip", 100),
        ("work", "3.7", "pip", 0),
    ],
)
def test_a_full_disk(project, host, mirror, env, python, source, free):
    files = {f"large/{number}": bytes(20 * MEGABYTE) for number in range(6)}
    if source == "pip":
        build_wheel(mirror.folder / "large", "large", "1.0", more_files=files)
        wanted = {"packages": ["large"], "pip": {"index_url": mirror.url}}
    else:
        publish_package(mirror.folder / "site", "linux-64", "large", "1.0", files)
        wanted = {"conda": {"channels": [f"{mirror.url}/site", "conda-forge"], "packages": ["large"]}}
    move_to_its_own_disk(host)
    leave_free(host, free)
    before = used(host)
    project.declare(env=env, python=python, **wanted)
    project.lab("apply", expect=2)
    assert used(host) < before + MEGABYTE
    assert host.sh(f"ls {PREFIX}/envs") == "work" and not host.path(BACKUPS).exists()
    project.declare(env="work", python="3.8")
    project.lab("audit")

    leave_free(host, 2000)
    project.declare(env=env, python=python, **wanted)
    project.lab("apply")


@pytest.mark.full
@pytest.mark.parametrize("is_locked", [False, True])
def test_a_first_install_whose_package_fails_leaves_no_environment(project, host, mirror, is_locked):
    wheel = build_wheel(mirror.folder / "app", "app", "1.0", more_files={"app-1.0.data/nowhere/file": ""})
    project.declare(env="second", python="3.8", packages=["app"], pip={"index_url": mirror.url})
    if is_locked:
        project.lab("lock")
    assert "the new environment was removed" in "".join(project.lab("apply", expect=2).host["notes"])
    assert host.sh(f"ls {PREFIX}/envs") == "work" and not host.path(BACKUPS).exists()
    wheel.unlink()
    build_wheel(mirror.folder / "app", "app", "1.1")
    if is_locked:
        project.lab("lock", "--upgrade", "app")
    project.lab("apply")


@pytest.mark.full
def test_a_new_environment_that_fails_only_its_verification_stays_to_be_looked_at(project, host):
    wheel = build_wheel(
        project.folder, "app", "1.0", more_files={"zz.pth": "import os; 'KERAS_HOME' in os.environ and os._exit(9)\n"}
    )
    project.declare(env="second", python="3.8", wheels=[wheel.name])
    assert "verification" in project.lab("apply", expect=2).host["error"]
    assert host.path(f"{PREFIX}/envs/second/bin/python3.8").exists()


@pytest.mark.full
def test_a_first_conda_that_fills_the_disk_is_removed(project, start_host):
    host = start_host()
    move_to_its_own_disk(host)
    leave_free(host, 200)
    project.declare(env="work", python="3.8")
    project.lab("apply", expect=2)
    assert used(host) < MEGABYTE
    leave_free(host, 2000)
    project.lab("apply")
