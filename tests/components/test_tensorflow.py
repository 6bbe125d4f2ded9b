"""The whole job, with the real TensorFlow, CUDA and cuDNN."""

import re

import pytest

from tests.hosts import gpus
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.full
ENV = "/opt/ml/envs/TensorFlow-gpu"
PLAYBOOK = (REPOSITORY / "playbooks/tensorflow-2.3.yml").read_text()
OPTIONAL = ("-e", "stack.gpu=optional")
WORK = {"product", "convolution", "lstm", "save and load", "training", "speed"}


def checks(verification):
    return {check["name"]: check["detail"] for check in verification["checks"] if check["passed"]}


@pytest.fixture(scope="module")
def first_apply(lab, new_project):
    project, host = new_project(), lab.start("tensorflow")
    assert host.sh("command -v python python3 curl wget bzip2 || echo none") == "none"
    project.write("inventory.ini", lab.inventory(host))
    project.write("lab.yml", PLAYBOOK)
    return project.lab("apply", *OPTIONAL), host.snapshot()


@pytest.fixture
def converged(project, start_host, first_apply):
    project.write("lab.yml", PLAYBOOK)
    return start_host(first_apply[1])


def test_a_preview_of_a_bare_host_writes_nothing_and_names_what_apply_repairs(project, host, first_apply):
    project.write("lab.yml", PLAYBOOK)
    before = host.changed_files()
    planned, audited = project.lab("plan", *OPTIONAL), project.lab("audit", *OPTIONAL, expect=3)
    assert planned.findings == audited.findings == first_apply[0].findings
    assert project.lab("apply", "--check", *OPTIONAL).json["command"] == "plan"
    assert "Run apply first" in project.lab("verify", *OPTIONAL, expect=2).host["error"]
    assert host.changed_files() == before


def test_the_declared_versions_load_and_work(first_apply):
    report = first_apply[0].host
    (verification,) = report["verification"]
    assert (report["status"], verification["status"], verification["device"]) == ("changed", "passed", "CPU")
    found = checks(verification)
    assert [found[name] for name in ("tensorflow", "keras", "cuda", "cudnn")] == ["2.3.0", "2.4.3", "10.1.243", "7.6.5"]
    assert found.keys() >= WORK
    assert any("no NVIDIA GPU" in note for note in report["notes"])


def test_a_second_apply_changes_nothing(project, converged):
    again = project.lab("apply", *OPTIONAL)
    assert (again.host["status"], again.findings, again.work) == (
        "ok",
        {},
        ["verifying on CPU", "recording the outcome"],
    )
    assert project.lab("apply", *OPTIONAL).work == []


def test_an_audit_is_one_connection_and_two_round_trips_and_writes_nothing(project, converged):
    scripts, before = converged.count_scripts(), converged.changed_files()
    assert project.lab("audit", *OPTIONAL).host["status"] == "ok"
    assert (converged.log.count("Accepted publickey"), converged.log.count("Starting session"), scripts()) == (1, 1, 2)
    assert converged.changed_files() == before


def test_library_paths_are_set_only_while_the_environment_is_active(converged):
    show = 'echo "${LD_LIBRARY_PATH-unset}"'
    script = f"{show}; export LD_LIBRARY_PATH=/mine; before=$PATH; conda activate TensorFlow-gpu; {show}; ssh -V; "
    script += f'conda deactivate; {show}; [ "$PATH" = "$before" ]; [ -z "${{XLA_FLAGS+set}}" ]'
    assert converged.sh(script, user="alice").split() == ["unset", f"{ENV}/cuda/lib64:/mine", "/mine"]


def test_drift_is_named_and_only_it_is_repaired(project, converged):
    converged.sh(f"{ENV}/bin/pip uninstall -y keras; rm {ENV}/lib/libcudnn.so.7*")
    drift = project.lab("audit", *OPTIONAL, expect=3).findings
    assert drift == {
        ("cudnn:TensorFlow-gpu", "libraries"): "missing libcudnn.so.7, libcudnn.so.7.6.5",
        ("packages:TensorFlow-gpu", "keras"): None,
    }
    # Not by changed_files: the copy to go back to is of hard links, which touch every file's status.
    records = f"cd {ENV}; stat -c '%n %y' conda-meta/*.json lib/python3.7/site-packages/*.dist-info/RECORD"
    before = converged.sh(records).splitlines()
    assert project.lab("apply", *OPTIONAL).findings == drift
    written = set(converged.sh(records).splitlines()) - set(before)
    assert {re.search(r"(?:meta|packages)/(\w+)", line)[1].lower() for line in written} == {"keras", "cudnn"}
    project.lab("audit", *OPTIONAL)


def test_a_lost_link_is_repaired_without_an_install(project, converged):
    converged.sh(f"rm {ENV}/cuda/lib64/libcublas.so.10 {ENV}/.provision/provided-cudatoolkit")
    repair = project.lab("apply", *OPTIONAL, "--skip-tags", "verify")
    assert repair.findings == {("cuda:TensorFlow-gpu", "links"): "missing libcublas.so.10"}
    assert repair.work == ["linking the CUDA libraries", "marking the environment as finished"]
    assert not converged.path(f"{ENV}/.provision/provided-cudatoolkit").exists()


def test_a_fall_back_to_the_cpu_fails_and_a_busy_gpu_is_left_alone(project, converged):
    gpus.plug_in(converged, "GeForce GTX 1080 Ti", "GeForce GTX 1080 Ti", driver="470.82.01")
    gpus.start_jobs(converged, 0)
    result = project.lab("verify", expect=2)
    busy, free = result.host["verification"]
    assert (busy["status"], busy["checks"], free["status"]) == ("unverified", [], "failed")
    assert result.work[0] == "verifying on GPU 1 (GeForce GTX 1080 Ti)"
    failed = {check["name"]: check["detail"] for check in free["checks"] if not check["passed"]}
    assert failed.keys() == WORK | {"device"}
    assert all("ran on CPU:0, not on GPU:0" in failed[name] for name in WORK)

    gpus.start_jobs(converged, 0, 1)
    statuses = [each["status"] for each in project.lab("verify", expect=3).host["verification"]]
    assert statuses == ["unverified", "unverified", "passed"]
    assert ("verify:TensorFlow-gpu", "last verification") in project.lab("audit", expect=3).findings


def test_training_on_a_file_in_the_form_of_mnist(project, converged):
    images = "y = np.arange(3000) % 10; x = np.random.randint(0, 255, (10, 28, 28), 'uint8')[y]"
    converged.sh(f"{ENV}/bin/python -c \"import numpy as np; {images}; np.savez('/mnist', x_train=x, y_train=y)\"")
    flags = (*OPTIONAL, "-e", "stack.verify.dataset=mnist", "-e")
    assert "training" in checks(
        project.lab("verify", *flags, "stack.verify.mnist_file=/mnist.npz").host["verification"][0]
    )
    assert "/gone.npz" in project.lab("verify", *flags, "stack.verify.mnist_file=/gone.npz", expect=2).host["error"]


@pytest.mark.parametrize("release", ["1.15", "2.1", "2.10", "2.15"])
def test_a_release_verifies_with_nothing_else_declared(project, start_host, with_python, release):
    start_host(with_python)
    project.declare(tensorflow=release)
    found = checks(project.lab("apply").host["verification"][0])
    assert found["tensorflow"].startswith(f"{release}.") and found.keys() >= WORK
    project.lab("audit")


def test_a_change_of_toolkit_takes_cudnn_along(project, converged):
    changes = "stack.tensorflow=1.15 stack.keras=2.3.1 stack.cuda=10.0"
    found = checks(project.lab("apply", *OPTIONAL, "-e", changes).host["verification"][0])
    assert [found[name] for name in ("tensorflow", "cuda", "cudnn")] == ["1.15.5", "10.0.130", "7.6.5"]
    project.lab("audit", *OPTIONAL, "-e", changes)


def test_a_gpu_host_moves_from_conda_s_toolkit_to_nvidia_s_wheels(project, start_host, with_python):
    host = start_host(with_python)
    gpus.plug_in(host, "NVIDIA GeForce RTX 3090", driver="570.124.06")
    # With its only GPU hidden, it gets the GPU stack and can still verify.
    project.declare(tensorflow={"version": "2.14", "visible_devices": "none"})
    found = checks(project.lab("apply").host["verification"][0])
    assert (found["cuda"][:4], found["cudnn"]) == ("11.8", "8.7.0")

    project.declare(tensorflow={"version": "2.22", "visible_devices": "none"})
    found = checks(project.lab("apply").host["verification"][0])
    assert (found["python"][:4], found["cuda"][:4], found["cudnn"]) == ("3.11", "12.5", "9.10.2")
    env = "/opt/provision/envs/tensorflow"
    assert "12.5" in host.sh("conda activate tensorflow; ptxas --version", user="alice")
    assert host.sh(f"ls {env}/conda-meta {env}/lib/python3.11/site-packages | grep -E 'cudatoolkit|cu11' || :") == ""

    host.sh(f"rm {env}/lib/python3.11/site-packages/nvidia/cufft/lib/libcufft.so.11")
    assert project.lab("apply").findings == {("cuda:tensorflow", "libraries"): "missing libcufft.so.11"}
    project.lab("audit")
