"""What a stack with JAX comes to, alone and beside other frameworks and packages."""

import json

import pytest

from provisioner.artifacts.locks.lock import LockedStack
from provisioner.artifacts.locks.lock_file import lock_text
from provisioner.compat.platform import Platform
from provisioner.components.packages.component import Packages
from provisioner.errors import ImpossibleOnHost, InputError
from provisioner.planning.assignments import assign_playbook
from provisioner.playbook.options import Options
from tests.planning.hosts import facts_of

LINUX = facts_of("linux", ["NVIDIA GeForce RTX 3090"], driver="580.82.07")


@pytest.fixture
def plan(tmp_path):
    def plan(facts=LINUX, **stack):
        (tmp_path / "lab.yml").write_text(json.dumps([{"hosts": "all", "stack": stack}]))
        (assignment,) = assign_playbook(tmp_path / "lab.yml", Options(inventory=["gpu01,"]))
        return assignment.stacks.plan([facts])[0]

    return plan


def test_the_release_is_the_newest_that_has_a_plugin_unless_the_host_has_no_gpu(plan):
    assert plan(jax="0.12").recipes["jax"].install == "jax[cuda13]==0.12.1.*"
    assert plan(facts_of("linux"), jax="0.12", gpu="optional").version_texts == {"jax": "0.12.2", "python": "3.12"}
    with pytest.raises(InputError, match="no CUDA plugin"):
        plan(jax="0.12.2")


def test_a_release_with_no_plugin_is_for_a_host_without_a_gpu(plan):
    assert plan(facts_of("linux"), jax="0.12.2", gpu="optional").version_texts["jax"] == "0.12.2"


def test_validate_warns_of_a_stack_that_only_a_host_without_a_gpu_can_have(project):
    project.write("inventory.ini", "[lab]\ngpu01\n")
    project.declare(jax="0.12.2")
    result = project.validate()
    assert result.code == 0 and "no CUDA plugin" in result.host["warnings"][0]
    project.declare(jax="0.12.1")
    assert project.validate().host["warnings"] == []
    project.declare(jax="0.12.2", driver="580")
    assert project.validate().code == 2


@pytest.mark.parametrize("frameworks", [["jax"], ["pytorch"], ["tensorflow", "pytorch"]])
def test_mnist_without_a_file_is_refused_before_anything_is_installed(plan, frameworks):
    versions = dict.fromkeys(frameworks, "any")
    with pytest.raises(InputError, match="cannot download MNIST"):
        plan(**versions, verify={"dataset": "mnist"})
    assert plan(**versions, verify={"dataset": "mnist", "mnist_file": "/data/mnist.npz"})


def test_a_windows_host_with_a_gpu_is_refused(project):
    project.write("inventory.ini", "gpu01 ansible_connection=winrm\n")
    project.write("lab.yml", "- hosts: all\n  stack: {jax: '0.9'}")
    assert "It can use the GPU in WSL2" in project.validate().stdout


def test_a_driver_that_is_too_old_for_the_declared_cuda_is_refused(plan):
    with pytest.raises(ImpossibleOnHost, match="needs 580 or later"):
        plan(facts_of("linux", ["NVIDIA GeForce RTX 3090"], driver="570.124.06"), jax="0.9", cuda="13")


def test_a_listed_jax_narrows_the_declared_one_and_cannot_choose_the_plugin(plan):
    planned = plan(jax="any", packages=["jax[cuda12]<0.9", "flax"])
    assert planned.version_texts["jax"] == "0.8.3"
    assert planned.part(Packages).by_role["jax"].requirements == ("flax", "jax[cuda13]")


def test_a_stack_that_has_jax_only_as_a_package_stays_as_it_is(plan, tmp_path):
    (tmp_path / "environment.yml").write_text("dependencies: [python=3.10, jaxlib, pip: [jax==0.4.23]]")
    planned = plan(conda={"environment_file": "environment.yml"})
    assert "jax" not in planned.versions and "jaxlib" in planned.declaration.conda_packages
    assert planned.part(Packages).by_role["tensorflow"].requirements == ("jax==0.4.23",)
    assert "no rule checks jax as a package" in planned.warnings[0]


def test_an_environment_file_narrows_a_declared_jax(plan, tmp_path):
    (tmp_path / "environment.yml").write_text("dependencies: [jax=0.6, jaxlib]")
    planned = plan(jax="any", conda={"environment_file": "environment.yml"})
    assert planned.version_texts["jax"] == "0.6.2" and not planned.declaration.conda_packages


def test_a_project_cannot_replace_jaxlib(plan):
    (project,) = plan(jax="0.9", projects=[{"path": "/srv/model"}]).part(Packages).projects
    assert {"jax", "jaxlib"} <= set(project.declared)


@pytest.mark.parametrize(("framework", "number"), [("pytorch", 1), ("jax", 2)])
def test_its_lock_has_a_format_that_an_earlier_release_knows_to_refuse(framework, number):
    stack = LockedStack("work", Platform("linux"), (), False, {framework: "1"})
    assert f"\nformat: {number}\n" in lock_text([stack])
