"""Stacks for aarch64: locks that are solved without a host, and an arm64 Debian under emulation."""

import contextlib
import json
import re

import pytest
import yaml

from tests.hosts import gpus
from tests.hosts.emulation import emulating_arm64
from tests.hosts.linux import Lab

GH200 = "NVIDIA GH200 480GB"


@pytest.fixture(scope="module")
def arm_lab(prerequisites):
    with emulating_arm64(), contextlib.closing(Lab("arm64")) as lab:
        yield lab


@pytest.fixture
def arm_host(arm_lab, project):
    host = arm_lab.start("arm01")
    project.write("inventory.ini", arm_lab.inventory(host))
    yield host
    arm_lab.discard(host)


def locked(project):
    return yaml.safe_load((project.folder / "lab.lock").read_text())


def dress_as_arm(host):
    host.write("/usr/local/bin/uname", '#!/bin/sh\n/bin/uname "$@" | sed s/x86_64/aarch64/\n', 0o755)


@pytest.mark.parametrize(
    ("stack", "message"),
    [
        ({"gpu": {"model": "GH200"}, "tensorflow": "2.20"}, r"have no CUDA \[cpu-architecture\].*PyTorch 2\.16"),
        ({"arch": "arm64", "python": "3.12", "cuda": "12.1"}, "CUDA 12.1 has no wheels for aarch64"),
        ({"arch": "aarch64", "cuda": "12.4", "cudnn": "8.9"}, "cuDNN 8.9 has no wheels for aarch64"),
        ({"gpu": {"model": "GH200"}, "driver": {"modules": "proprietary"}}, "cannot use the proprietary modules"),
        ({"gpu": {"model": "GB200"}, "arch": "x86_64", "driver": "580"}, "exists only in Linux hosts with an aarch64"),
        ({"arch": "sparc", "python": "3.12"}, "Linux sparc is not supported"),
    ],
)
def test_what_cannot_work_on_arm_is_refused_without_a_host(project, stack, message):
    project.write("inventory.ini", "[lab]\ngpu01.invalid")
    project.declare(**stack)
    result = project.validate()
    assert result.code != 0 and re.search(message, result.stdout), result


def test_a_lock_serves_only_its_own_architecture(project, start_host):
    x86, arm = start_host(), start_host()
    dress_as_arm(arm)
    for host in (x86, arm):
        gpus.plug_in(host, gpus.A100, driver="580.95.05")
    toolkit = {"version": "13.0", "source": "system"}
    project.declare(gpu={"model": "A100"}, cuda=toolkit)
    project.lab("lock")
    for_x86 = (project.folder / "lab.lock").read_text()
    assert "format: 1" in for_x86 and "arch" not in for_x86
    error = project.lab("plan", "--limit", arm.name, expect=2).host["error"]
    assert "it was locked for Linux, and the host is Linux aarch64" in error and "declare 'arch: aarch64'" in error

    project.write(f"host_vars/{arm.name}.json", json.dumps({"stack": {"arch": "aarch64"}}))
    project.lab("lock")
    files = {stack.get("arch"): stack["installers"][0]["file"] for stack in locked(project)["stacks"]}
    assert files == {None: "cuda_13.0.2_580.95.05_linux.run", "aarch64": "cuda_13.0.2_580.95.05_linux_sbsa.run"}
    assert locked(project)["format"] == 2 and project.lab("lock").json["changed"] is False
    plans = project.lab("plan").json["hosts"]
    assert "linux_sbsa.run" in json.dumps(plans[arm.name]) and "sbsa" not in json.dumps(plans[x86.name])


def test_a_jetson_is_refused(project, host):
    dress_as_arm(host)
    host.write("/etc/nv_tegra_release", "")
    project.declare(pytorch="2.14")
    assert "Jetson" in project.lab("apply", expect=2).host["error"]


@pytest.mark.full
def test_a_real_lock_for_a_gh200_has_only_files_for_arm(project):
    project.write("inventory.ini", "[lab]\ngpu01.invalid")
    project.declare(gpu={"model": "GH200"}, pytorch="2.14")
    project.lab("lock")
    (stack,) = locked(project)["stacks"]
    installers = {each["name"]: each for each in stack["installers"]}
    assert installers.pop("uv")["file"].endswith("aarch64.whl")
    assert {each["from"] for each in (*stack["conda"], *stack["base"], *installers.values())} == {
        "conda-forge/linux-aarch64",
        "conda-forge/noarch",
    }
    wheels = {each["name"]: each["file"] for each in stack["wheels"]}
    assert {"torch", "nvidia-cudnn-cu13"} <= wheels.keys()
    assert all(file.endswith(("aarch64.whl", "any.whl")) for file in wheels.values())


@pytest.mark.full
def test_an_environment_is_built_audited_repaired_and_captured_on_arm(project, arm_host):
    packages = ["markupsafe; platform_machine == 'aarch64'", "six; platform_machine == 'x86_64'"]
    project.declare(env="work", python="3.12", packages=packages)
    project.lab("apply")
    assert project.lab("apply").host["status"] == "ok"
    site = "/opt/provision/envs/work/lib/python3.12/site-packages"
    assert arm_host.sh(f"ls {site}/markupsafe/*.so").endswith("aarch64-linux-gnu.so")
    assert not arm_host.path(f"{site}/six.py").exists()

    arm_host.sh(f"rm -r {site}/markupsafe*")
    assert project.lab("audit", expect=3).findings == {("packages:work", "markupsafe"): None}
    project.lab("apply")
    plays = yaml.safe_load(project.run("capture", "arm01", "--become", expect=0).stdout)
    (stack,) = (play["stack"] for play in plays if play["stack"].get("env") == "work")
    assert stack["arch"] == "aarch64" and "aarch64" not in json.dumps(stack.get("conda"))


@pytest.mark.full
def test_the_driver_is_planned_from_debians_packages_for_arm(project, arm_host):
    gpus.plug_in(arm_host, GH200)
    project.declare(driver="535")
    assert re.search(r"with open modules, from .*nvidia-open-kernel-dkms 535", project.lab("plan").stdout)
