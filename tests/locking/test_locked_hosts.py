"""Applying a lock, with the real conda and pip and tiny wheels."""

import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.hosts.windows_files import archive
from tests.support.project import REPOSITORY
from tests.support.repositories import plain_setup, publish_repository
from tests.support.wheels import build_source

ENV = "/opt/provision/envs/work"
BREAKS_PYTHON = {"zz.pth": "import os, sys; 'pip' in ' '.join(open('/proc/self/cmdline')) or os._exit(9)\n"}


def wheels(host):
    listing = host.sh(f"{ENV}/bin/python -m pip list --format=json")
    return {
        each["name"]: each["version"]
        for each in json.loads(listing)
        if each["name"] not in ("pip", "setuptools", "wheel")
    }


@pytest.fixture
def host(start_host, with_python):
    return start_host(with_python)


def lock_and_forget(project, index):
    """The index lists no hashes, so locking has downloaded its wheels."""
    project.lab("lock")
    for wheel in Path(project.environment["XDG_CACHE_HOME"]).glob("provision/files/*/*-none-any.whl"):
        wheel.unlink()
    index.requests.clear()


def test_a_lock_is_applied_audited_and_rolled_back(project, host, declare, index):
    project.lab("lock")
    shutil.copy(project.folder / "lab.lock", project.folder / "previous.lock")
    index.publish("tiny", "2.0", ["other"])
    project.lab("apply")
    assert wheels(host) == {"tiny": "1.0", "helper": "1.0"}
    assert project.lab("apply").findings == {}

    index.publish("helper", "2.0"), index.publish("mine", "1.0")
    host.sh(f"{ENV}/bin/pip install -q -i {index.url} -U helper mine; rm {ENV}/lib/libsqlite3.so.*")
    audit = project.lab("audit", expect=3)
    assert (
        audit.findings[("conda_env:work", "helper")] == "2.0"
        and ("conda_env:work", "libsqlite files") in audit.findings
    )
    assert any("not in the lock: mine 1.0" in note for note in audit.host["notes"])

    project.lab("lock", "--upgrade", "tiny")
    project.lab("apply")
    assert wheels(host) == {"tiny": "2.0", "other": "1.0", "mine": "1.0"}
    assert "incoming" not in host.sh(
        f"cat {ENV}/conda-meta/*.json | grep -E '\"(url|channel)\"'; ls /opt/provision/.provision"
    )
    project.lab("apply", "--lock", "previous.lock")
    assert wheels(host) == {"tiny": "1.0", "helper": "1.0", "mine": "1.0"}
    assert host.sh("ls -A /opt/provision/envs/.provision/set-aside") == ""


@pytest.mark.full
def test_a_wheel_can_take_the_place_of_one_of_conda_s_packages(project, host, declare, index):
    index.publish("wheel", "99.0")
    declare(packages=["wheel==99.0"])
    project.lab("lock")
    project.lab("apply", "--skip-tags", "verify")
    assert "99.0" in host.sh("/opt/provision/bin/conda list -n work wheel")
    host.sh(f"rm -f {ENV}/conda-meta/wheel-*")
    project.lab("audit")


@pytest.mark.full
def test_a_wheel_that_has_ousted_one_of_conda_s_packages_is_drift(project, host, declare, index):
    project.lab("lock")
    project.lab("apply")
    own = index.publish("tiny", "1.0", ["helper"], module="fork")
    host.sh(
        f"{ENV}/bin/pip install -q --force-reinstall --no-deps {index.url}/wheel/{index.publish('wheel', '99.0').name}"
    )
    assert project.lab("audit", expect=3).findings == {("conda_env:work", "wheel"): "99.0 from pip"}
    project.lab("apply")
    assert "99.0" not in host.sh(f"{ENV}/bin/python -m wheel version")
    host.path("/srv/tiny-1.0-1-py3-none-any.whl").write_bytes(own.read_bytes())
    host.sh(f"{ENV}/bin/pip install -q --force-reinstall --no-deps /srv/tiny-*")
    assert project.lab("audit", expect=3).findings == {("conda_env:work", "tiny origin"): "another file"}


@pytest.mark.full
def test_a_version_that_was_written_over_a_locked_wheel_is_drift(project, host, declare, index):
    project.lab("lock")
    project.lab("apply")
    site, before = f"{ENV}/lib/python3.8/site-packages", wheels(host)
    host.path("/srv/over.zip").write_bytes(index.publish("tiny", "9.0").read_bytes())
    host.sh(f"{ENV}/bin/python -m zipfile -e /srv/over.zip {site}")
    assert project.lab("audit", expect=3).findings["conda_env:work", "tiny copies"] == "1.0 and 9.0"
    project.lab("apply")
    assert wheels(host) == before and "1.0" in host.sh(f"cat {site}/tiny/__init__.py")


@pytest.mark.full
def test_a_failed_upgrade_does_not_claim_a_user_s_package(project, host, declare, index):
    project.lab("lock", "--lock", "previous.lock")
    project.lab("apply", "--lock", "previous.lock")
    host.sh(f"{ENV}/bin/pip install -q -i {index.url} other")
    index.publish("tiny", "2.0", ["other"], more_files=BREAKS_PYTHON)
    project.lab("lock", "--upgrade")
    project.lab("apply", expect=2)
    project.lab("audit", "--lock", "previous.lock")


@pytest.mark.full
def test_an_upgrade_that_fails_its_verification_leaves_the_old_environment(project, host, declare, index):
    project.lab("apply")
    index.publish("tiny", "2.0", more_files=BREAKS_PYTHON)
    declare(packages=["tiny==2.0"])
    failed = project.lab("apply", expect=2).host
    assert "verification failed" in failed["error"] and any("was put back" in note for note in failed["notes"])
    assert wheels(host) == {"tiny": "1.0", "helper": "1.0"}
    declare()
    project.lab("audit")
    project.lab("verify")


@pytest.mark.parametrize("delivery", ["push", "host", "serve"])
@pytest.mark.full
def test_each_way_of_delivery(project, start_host, with_python, declare, index, delivery):
    hosts = [start_host(with_python) for _ in range(2)]
    declare(delivery=delivery, serve_address="127.0.0.1")
    lock_and_forget(project, index)
    applied = project.lab("apply", "--skip-tags", "verify", "-vv")
    assert [wheels(host) for host in hosts] == [{"tiny": "1.0", "helper": "1.0"}] * 2
    downloads = Counter(path for path in index.requests if path.endswith(".whl"))
    assert list(downloads.values()) == [2 if delivery == "host" else 1] * 2
    # This index has no uv, so the controller sends its own.
    uploads = [line for line in applied.work if line.startswith("uploading") and not line.startswith("uploading uv ")]
    assert bool(uploads) == (delivery == "push")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:], "its SHA-256 is"),
        (lambda data: data[:100], "cut short"),
        (lambda data: b"<!DOCTYPE html><title>Log in</title>", "login page"),
    ],
)
@pytest.mark.full
def test_a_damaged_download_changes_nothing(project, host, declare, index, damage, cause):
    lock_and_forget(project, index)
    (wheel,) = (index.folder / "tiny").iterdir()
    wheel.write_bytes(damage(wheel.read_bytes()))
    before = host.changed_files()
    error = project.lab("apply", expect=2).host["error"]
    assert wheel.name in error and cause in error
    assert host.changed_files() == before


@pytest.mark.full
def test_an_archive_that_escapes_is_not_locked(project, host, declare):
    project.write("evil-1.0-py3-none-any.whl", archive({"../../../escaped.py": "", "evil-1.0.dist-info/METADATA": ""}))
    declare(wheels=["evil-1.0-py3-none-any.whl"])
    assert "outside its directory" in project.lab("lock", expect=2).json["errors"][0]["message"]


@pytest.mark.full
def test_a_full_disk_is_found_first(project, host, declare, index):
    index.publish("tiny", "2.0", more_files={"weights": "0" * 3_000_000})
    project.lab("lock")
    host.sh("cd /opt/provision/.provision; mkdir incoming; mount -t tmpfs -o size=1m tmpfs incoming")
    assert "no room" in project.lab("apply", expect=2).host["error"]
    assert wheels(host) == {} and not host.path(f"{ENV}/.provision/unfinished").exists()


@pytest.mark.full
def test_a_cut_transfer_goes_on_from_where_it_was(project, host, declare, index):
    wheel = index.publish("tiny", "2.0", more_files={"weights": "0" * 3_000_000})
    declare(packages=["tiny==2.0"])
    lock_and_forget(project, index)
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    cut = wheel.stat().st_size * 9 // 10
    index.cuts.append(cut)
    host.write(f"/opt/provision/.provision/incoming/gpu01/{digest}.partial", "")
    host.path(f"/opt/provision/.provision/incoming/gpu01/{digest}.partial").write_bytes(wheel.read_bytes()[:cut])
    applied = project.lab("apply")
    assert index.offsets[0] == 0 and cut - 65536 <= index.offsets[1] <= cut
    uploads = [line for line in applied.work if line.startswith("uploading tiny")]
    assert uploads == [f"uploading {wheel.name}, from 2.7 MB of 3.0 MB"]
    assert wheels(host) == {"tiny": "2.0"}


@pytest.mark.full
def test_a_bundle_builds_a_bare_host_with_no_network(project, start_host, declare, index):
    host = start_host()
    publish_repository(index.folder / "tool.git", v1={"setup.py": plain_setup("tool"), "tool.py": ""})
    build_source(index.folder / "plain", "plain", "1.0")
    packages = ["tiny", "plain", f"tool @ git+{index.url}/tool.git"]
    declare(packages=packages, pip={"index_url": index.with_build_tools()})
    project.lab("bundle", "-o", "usb")
    (project.folder / "lab.lock").unlink()
    project.cut_off(host)

    files = {name: next(project.folder.glob(f"usb/files/*/{name}-*.whl")) for name in ("tiny", "helper")}
    whole = {name: file.read_bytes() for name, file in files.items()}
    files["tiny"].unlink(), files["helper"].write_bytes(whole["helper"][:-1])
    before = host.changed_files()
    errors = [error["message"] for error in project.lab("apply", "--bundle", "usb", expect=1).json["errors"]]
    assert len(errors) == 2 and "cut short" in errors[0] and "missing" in errors[1] and host.changed_files() == before
    for name, file in files.items():
        file.write_bytes(whole[name])

    project.lab("apply", "--bundle", "usb")
    assert wheels(host) == {"tiny": "1.0", "helper": "1.0", "plain": "1.0", "tool": "1.0"}
    assert project.lab("audit", "--bundle", "usb").host["notes"] == [
        "no NVIDIA GPU: the driver is skipped, and verification uses the CPU"
    ]


@pytest.mark.full
def test_a_project_is_checked_out_from_a_bundle_at_its_locked_commit(project, start_host, with_python, declare, index):
    host = start_host(with_python)
    host.sh("apt-get update -qq && apt-get install -qq --no-install-recommends git")
    files = {"setup.py": plain_setup("study"), "study.py": "", "requirements.txt": "other\n"}
    publish_repository(index.folder / "study.git", v1=files)
    declare(projects=[{"git": f"{index.url}/study.git"}], pip={"index_url": index.with_build_tools()})
    project.lab("bundle", "-o", "usb")
    project.cut_off(host)
    project.lab("apply", "--bundle", "usb")
    assert wheels(host) == {"tiny": "1.0", "helper": "1.0", "other": "1.0", "study": "1.0"}
    commit = host.sh("git -C /opt/provision/projects/work/study rev-parse HEAD")
    assert f"commit: {commit}" in (project.folder / "lab.lock").read_text().replace("'", "")
    project.lab("audit")


@pytest.mark.full
def test_what_only_an_old_python_can_solve_is_locked_as_a_host_has_it(project, host, declare, index):
    build_source(index.folder / "dated", "dated", "1.0", "import sys; assert sys.version_info < (3, 7)")
    declare(env="old", python="3.6", packages=["tiny", "dated"], pip={"index_url": index.with_build_tools("3.6")})
    assert "without a lock" in project.lab("lock", expect=2).json["errors"][0]["message"]
    project.lab("apply")
    index.publish("helper", "2.0")
    project.lab("lock")
    lock = (project.folder / "lab.lock").read_text()
    assert "dated-1.0.zip" in lock and "helper-1.0-" in lock
    host.sh("rm -r /opt/provision/envs/old")
    project.lab("apply")
    assert host.sh("/opt/provision/envs/old/bin/python -c 'import dated, helper; print(helper.__version__)'") == "1.0"


@pytest.mark.full
def test_a_disk_that_fills_during_a_transfer_is_named(project, host, declare, index):
    index.publish("tiny", "2.0", more_files={"weights": "0" * 3_000_000})
    project.lab("lock")
    folder = "/opt/provision/.provision/incoming"
    host.sh(f"mkdir {folder}; mount -t tmpfs -o size=16m tmpfs {folder}")
    # Something else takes the room between the look and the upload.
    host.write(
        "/usr/local/bin/tee", f'#!/bin/sh\nhead -c 15M /dev/zero >{folder}/theirs\nexec /usr/bin/tee "$@"\n', 0o755
    )
    assert "filled up while tiny-2.0" in project.lab("apply", expect=2).host["error"]
    assert wheels(host) == {} and not host.sh(f"find {folder} -name '*.partial'")
    host.sh(f"rm /usr/local/bin/tee {folder}/theirs")
    project.lab("apply")


@pytest.mark.full
def test_ten_hosts_cause_one_download_of_each_file(project, start_host, with_python, declare, index):
    hosts = [start_host(with_python) for _ in range(10)]
    lock_and_forget(project, index)
    project.lab("apply", "--skip-tags", "verify")
    assert list(Counter(path for path in index.requests if path.endswith(".whl")).values()) == [1, 1]
    assert all(host.path(f"{ENV}/lib/python3.8/site-packages/tiny").exists() for host in hosts)


@pytest.mark.full
def test_tensorflow_is_installed_from_a_bundle_and_is_the_same_on_two_hosts(project, start_host):
    hosts = [start_host() for _ in range(2)]
    project.write("lab.yml", (REPOSITORY / "playbooks/tensorflow-2.3.yml").read_text())
    project.write("group_vars/all.yml", "stack: {gpu: optional}")
    project.lab("bundle", "-o", "usb")
    project.cut_off(*hosts)
    for report in project.lab("apply", "--bundle", "usb").json["hosts"].values():
        (verification,) = report["verification"]
        found = {check["name"]: check["detail"] for check in verification["checks"] if check["passed"]}
        assert (verification["status"], found["tensorflow"], found["cuda"]) == ("passed", "2.3.0", "10.1.243")
    listing = "/opt/ml/bin/conda list -n TensorFlow-gpu --export; /opt/ml/bin/conda list --export"
    first, second = (host.sh(listing) for host in hosts)
    assert first == second and "tensorflow" in first
    project.lab("audit")
