import pytest

from provisioner.components.packages.component import Packages
from provisioner.planning.assignments import assign_playbook
from provisioner.playbook.options import Options

EXPORTED = """\
name: 检测
channels:
  - defaults
  - bioconda
dependencies:
  - _tflow_select=2.1.0=gpu
  - cudatoolkit=10.1.243=h74a9793_0
  - numpy=1.18.5=py37h6530119_0
  - openssl=1.1.1g=he774522_1
  - bioconda::pysam >=0.16
  - pip=20.2.2=py37_0
  - python=3.7.9=h60c2a47_0
  - pip:
    - tensorflow-gpu==2.3.0
    - pillow>=7
    - -r more.txt
variables:
  NOTE: "{{ not a template }}"
prefix: C:\\Users\\someone\\envs\\x
"""


@pytest.fixture
def declare(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.write("inventory.ini", "[lab]\ngpu01\n")
    project.write("envs/more.txt", "tqdm\n")

    def write(content, **stack):
        project.write("envs/environment.yml", content)
        project.declare(conda={"environment_file": "envs/environment.yml"}, **stack)

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_exported_file_gives_the_stack(project, declare, encoding):
    declare(EXPORTED.replace("\n", "\r\n").encode(encoding), python="3.7")
    stack = assign_playbook(project.folder / "lab.yml", Options())[0].expected[0]
    assert stack.env == "检测" and stack.sources.channels == ("bioconda", "conda-forge")
    assert [stack.versions[name].text for name in ("tensorflow", "python", "cuda")] == ["2.3.0", "3.7.9", "10.1.243"]
    assert stack.declaration.conda_packages == {"numpy": "==1.18.5", "openssl": "==1.1.1g", "pysam": ">=0.16"}
    assert stack.part(Packages).by_role["tensorflow"].requirements[1:] == ("pillow>=7", "tqdm")
    assert stack.declaration.variables["NOTE"] == "{{ not a template }}"


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("dependencies:\n- six\n- python=3.8\n", 3, "would replace python 3.7"),
        ("dependencies:\n- numpy >=>1\n", 2, "not a conda package"),
        ("dependencies:\n- other::numpy\n", 2, "does not have the channel"),
        ("dependencies:\n- pip:\n  - -e .\n", 3, "has no setup.py or pyproject.toml"),
        ("dependencies:\n- pip:\n  - pillow=7\n", 3, "Write '=='"),
        ("name: a b\n", 1, "'env' is not valid"),
        ("dependancies: []\n", 1, "Did you mean 'dependencies'"),
        ("numpy=1.18\n", 1, "must be a mapping"),
        ("", 1, "must be a mapping"),
    ],
)
def test_a_fault_names_its_line(project, declare, content, line, message):
    declare(content, python="3.7")
    result = project.in_process("validate", "lab.yml")
    assert result.code == 1 and f"environment.yml:{line}" in result.stderr and message in result.stderr, result


def test_a_variable_without_a_value_is_empty(project, declare):
    declare("dependencies: [python=3.7]\nvariables:\n  CUDA_VISIBLE_DEVICES:\n  QUOTED: ''\n  ZERO: 0\n")
    variables = assign_playbook(project.folder / "lab.yml", Options())[0].expected[0].declaration.variables
    assert [variables[name] for name in ("CUDA_VISIBLE_DEVICES", "QUOTED", "ZERO")] == ["", "", "0"]
