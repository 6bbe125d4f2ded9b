import pytest

from provisioner.declaration.requirements import PackageReader
from provisioner.errors import Location
from tests.support.wheels import build_wheel

TWO_PLAYS = """
- hosts: lab
  stack: {env: old, tensorflow: 1.15}
- hosts: lab
  stack: {env: new, tensorflow: 2.10}
"""


@pytest.fixture(autouse=True)
def inventory(project):
    project.write("inventory.ini", "[lab]\ngpu01\n")


def test_groups_hosts_and_flags_merge_over_the_play_key_by_key(project):
    project.write("lab.yml", "- hosts: lab\n  stack: {tensorflow: 2.10, python: 3.9, driver: '>=470'}")
    project.write("inventory.ini", "[lab]\na\nb stack='{tensorflow: 2.8, driver: null}'\nc\n")
    project.write("group_vars/lab.yml", "stack: {cuda: 11.8}")
    project.write("host_vars/c.yml", "stack: {python: 3.10, cuda: {source: env}}")
    hosts = project.validate("-e", "stack.cudnn=8.9").json["hosts"]
    common = {"cuda": "11.8", "cudnn": "8.9"}
    newer = common | {"tensorflow": "2.10", "keras": "2.10", "driver": ">=520.61.05"}
    assert hosts["a"]["stack"] == newer | {"python": "3.9"}
    assert hosts["b"]["stack"] == newer | {"tensorflow": "2.8", "keras": "2.8", "python": "3.9"}
    assert hosts["c"]["stack"] == newer | {"python": "3.10"}


def test_templates_in_a_stack_are_rendered_for_each_host(project):
    project.write("lab.yml", "- hosts: lab\n  stack: {tensorflow: '{{ release }}'}")
    project.write("inventory.ini", "[lab]\na release=2.10\nb release=2.1\n")
    assert [host["stack"]["tensorflow"] for host in project.validate().json["hosts"].values()] == ["2.10", "2.1"]


def test_stacks_overrides_one_of_several_environments(project):
    project.write("lab.yml", TWO_PLAYS)
    project.write("host_vars/gpu01.yml", "stack: {prefix: /data/ml}\nstacks: {old: {python: 3.6}}")
    host = project.validate().host
    found = [(each["name"], each["prefix"], each["stack"]["python"]) for each in host["environments"]]
    assert found == [("old", "/data/ml", "3.6"), ("new", "/data/ml", "3.10")]


@pytest.mark.parametrize(("name", "fix"), [("nwe", "Choose from: new, old"), ("olde", "Did you mean 'old'?")])
def test_an_override_for_an_environment_that_no_playbook_declares_is_refused(project, name, fix):
    project.write("lab.yml", TWO_PLAYS)
    project.write("host_vars/gpu01.yml", f"stacks:\n  {name}: {{python: 3.6}}")
    (error,) = project.validate().json["errors"]
    assert (error["file"], error["line"]) == ("host_vars/gpu01.yml", 2) and fix in error["fix"]
    project.write("other.yml", f"- {{hosts: lab, stack: {{env: {name}, python: 3.7}}}}")
    assert project.validate().code == 0


@pytest.mark.parametrize(
    ("tensorflow", "pytorch", "variables", "cause"),
    [
        ({"visible_devices": 0}, {"visible_devices": 1}, {}, "different visible_devices"),
        ({"visible_devices": "all"}, {"visible_devices": "none"}, {}, "different visible_devices"),
        ({"visible_devices": [0, 1]}, {"visible_devices": "0, 1"}, {"CUDA_VISIBLE_DEVICES": "0,1"}, None),
        ({}, {"visible_devices": 0}, {"CUDA_VISIBLE_DEVICES": 1}, "contradicts 'visible_devices'"),
        ({"memory_growth": True}, {}, {"TF_FORCE_GPU_ALLOW_GROWTH": False}, "contradicts 'memory_growth'"),
    ],
)
def test_two_values_for_one_variable_are_refused(project, tensorflow, pytorch, variables, cause):
    frameworks = {"tensorflow": {"version": "2.15", **tensorflow}, "pytorch": {"version": "2.2", **pytorch}}
    project.declare(**frameworks, variables=variables)
    result = project.validate()
    assert (result.code == 1 and cause in result.stderr) if cause else result.code == 0, result


def test_a_bare_stack_variable_is_ambiguous_with_several_environments(project):
    project.write("lab.yml", TWO_PLAYS)
    project.write("host_vars/gpu01.yml", "stack:\n  python: 3.7")
    assert "host_vars/gpu01.yml:2: the host has several environments" in project.validate().stderr


def test_a_listed_framework_narrows_the_stack_s_version(project):
    project.write("lab.yml", "- hosts: lab\n  stack: {tensorflow: '2', requirements: r.txt}")
    project.write("r.txt", "tensorflow-gpu==2.3.1\nKeras==2.4.2\n")
    stack = project.validate().host["stack"]
    assert (stack["tensorflow"], stack["keras"]) == ("2.3.1", "2.4.2")


def test_only_a_line_that_must_apply_can_conflict_with_the_stack(project):
    lines = ["protobuf>=4; python_version > '3.9'", "tensorflow==2.9; sys_platform == 'darwin'", "a==1!2.0", "b===abc"]
    project.declare(tensorflow="2.3", packages=[*lines, "tensorflow-cpu"])
    (warning,) = project.validate().host["warnings"]
    assert "tensorflow-cpu is left out" in warning


def test_requirements_files(project):
    wheel = build_wheel(project.folder / "files", "own-tool", "1.2")
    project.write("more/base.txt", "six  # why\r\n-c pins.txt\r\n".encode("utf-16"))
    project.write("more/pins.txt", "numpy<1.19")
    main = project.write(
        "r.txt",
        f"""
        # a comment
        -r more/base.txt
        --index-url=https://mirror.example.org/simple
        pillow \\
            >=8 ; python_version > "3"
        git+https://git.example.org/x.git#egg=thing
        files/{wheel.name}
        """,
    )
    reader = PackageReader("linux")
    reader.add_file(main, Location("lab.yml", 1), ())
    packages = reader.finished()
    assert [(str(entry.requirement), entry.where.line) for entry in packages.wanted] == [
        ("six", 1),
        ('pillow>=8; python_version > "3"', 4),
        ("thing @ git+https://git.example.org/x.git#egg=thing", 6),
        ("own-tool==1.2", 7),
    ]
    assert [str(entry.requirement) for entry in packages.constraints] == ["numpy<1.19"]
    assert packages.index_url == "https://mirror.example.org/simple"
