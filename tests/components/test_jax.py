"""The jax role, with the real JAX, its plugins and NVIDIA's wheels."""

import pytest
import yaml

from provisioner.artifacts.locks.lock_file import read_lock
from tests.hosts import gpus

pytestmark = pytest.mark.full
ENV = "/opt/provision/envs/jax"
SITE = f"{ENV}/lib/python3.12/site-packages"
WORK = {"product", "convolution", "lstm", "save and load", "training", "speed", "linear algebra"}


def checks(result, passed=True):
    verification = result.host["verification"][-1]
    return {check["name"]: check["detail"] for check in verification["checks"] if check["passed"] == passed}


def test_it_verifies_on_the_cpu_and_a_broken_jaxlib_is_named_and_repaired(project, start_host, with_python):
    host = start_host(with_python)
    project.declare(jax={"version": "0.12", "preallocate": True, "memory_fraction": 0.5})
    found = checks(project.lab("apply"))
    assert found["jax"] == "0.12.2" and found.keys() >= WORK
    again = project.lab("apply")
    assert (again.host["status"], again.findings, again.work) == ("ok", {}, [])
    show = "conda activate jax; echo $XLA_PYTHON_CLIENT_PREALLOCATE $XLA_PYTHON_CLIENT_MEM_FRACTION"
    assert host.sh(show, user="alice") == "true 0.5"

    # Whatever the stack's own programs do, verification must not reserve a GPU's memory.
    record = "open('/tmp/seen', 'w').write(os.getenv('XLA_PYTHON_CLIENT_PREALLOCATE', ''))"
    host.write(f"{SITE}/record.pth", f"import atexit, os; atexit.register(lambda os=os: {record})\n")
    project.lab("verify")
    assert host.sh(f"rm {SITE}/record.pth; cat /tmp/seen") == "false"

    host.sh(f"rm {SITE}/jaxlib/libjax_common.so")
    assert "libjax_common.so" in checks(project.lab("verify", expect=2), passed=False)["jax"]
    assert project.lab("audit", expect=3).findings == {
        ("packages:jax", "jaxlib files"): "missing libjax_common.so",
        ("verify:jax", "last verification"): "failed",
    }
    assert checks(project.lab("apply")).keys() >= WORK
    project.lab("audit")

    (play,) = yaml.safe_load(project.run("capture", "lab", "-b", "--env", "jax", expect=0).stdout)
    assert play["stack"]["jax"] == "0.12.2"
    variables = {"XLA_PYTHON_CLIENT_PREALLOCATE": "true", "XLA_PYTHON_CLIENT_MEM_FRACTION": "0.5"}
    assert play["stack"]["variables"] == variables


def test_a_bundle_builds_a_bare_host_with_no_network(project, host):
    project.declare(jax="0.9")
    project.lab("bundle", "-o", "usb")
    project.cut_off(host)
    assert checks(project.lab("apply", "--bundle", "usb"))["jax"] == "0.9.2"
    project.lab("audit", "--bundle", "usb")


def test_a_gpu_host_gets_the_plugin_of_its_cuda_and_a_fall_back_to_the_cpu_fails(project, start_host, with_python):
    host = start_host(with_python)
    gpus.plug_in(host, "NVIDIA GeForce RTX 3090", driver="580.82.07")
    # With its only GPU hidden, it gets the GPU stack and can still verify.
    project.declare(jax={"version": "0.12", "visible_devices": "none"}, cuda="12.4")
    found = checks(project.lab("apply"))
    assert (found["jax"], found["cuda"], found["cudnn"]) == ("0.12.1", "12.4", "9.10.2")

    project.declare(jax={"version": "0.12", "visible_devices": "none"}, cuda="13")
    found = checks(project.lab("apply"))
    assert (found["jax"], found["cuda"], found["cudnn"]) == ("0.12.1", "13.0", "9.12.0")
    # Only the headers that CUDA 12's NVSHMEM brought with it stay behind.
    assert host.sh(f"ls {SITE} | grep -E 'cu12|cuda12' | grep -v cccl || :") == ""
    assert "13.0" in host.sh("conda activate jax; ptxas --version", user="alice")
    versions = "from jax_cuda13_plugin import _versions as v; print(v.cudnn_get_version(), v.cusparse_get_version())"
    assert host.sh(f"conda activate jax; python -c '{versions}'", user="alice") == "91200 12603"
    assert project.lab("apply").findings == {}
    assert not project.run("doctor", "lab", "-b", "--json", expect=0).host["diagnoses"]

    # The stand-in GPU has no real driver, so the real plugin fails to start, and JAX goes on without it.
    project.declare(jax="0.12", cuda="13")
    result = project.lab("apply", expect=2)
    failed = checks(result, passed=False)
    assert failed.keys() == WORK | {"device"}
    assert all("ran on CPU:0, not on GPU:0" in failed[name] for name in WORK)


@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        ({"jax": "0.12"}, {"jax": "0.12.1", "jax-cuda13-pjrt": "0.12.1", "nvidia-nvvm": "13.0.88"}),
        (
            {"jax": "0.12", "pytorch": "2.11", "cuda": "13.0"},
            {"jax-cuda13-plugin": "0.12.1", "torch": "2.11.0", "nvidia-cudnn-cu13": "9.19.0.56"},
        ),
        (
            {"jax": "0.12", "tensorflow": "2.21"},
            {"jax-cuda12-plugin": "0.12.1", "nvidia-cuda-runtime-cu12": "12.5.82", "nvidia-cuda-nvcc-cu12": "12.9.86"},
        ),
    ],
    ids=["alone", "with PyTorch", "with TensorFlow"],
)
def test_a_lock_for_a_gpu_host_has_the_plugin_and_its_libraries(project, start_host, with_python, stack, expected):
    gpus.plug_in(start_host(with_python), "NVIDIA GeForce RTX 3090", driver="580.82.07")
    project.declare(**stack)
    project.lab("lock")
    (locked,) = read_lock(project.folder / "lab.lock").stacks
    assert {wheel.name: wheel.version for wheel in locked.section("wheels")}.items() >= expected.items()
    project.lab("plan")
