"""What a stack becomes, given the dependency files that teams have."""

import tarfile

import pytest

from provisioner.components.packages.component import Packages
from provisioner.planning.assignments import assign_playbook
from provisioner.playbook.options import Options

HASH = "--hash=sha256:" + "0" * 64
PYPROJECT = '[project]\nname = "study"\nrequires-python = "{}"\ndependencies = [\n{}\n]\n{}'


@pytest.fixture
def declare(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("XDG_CACHE_HOME", project.environment["XDG_CACHE_HOME"])
    project.write("inventory.ini", "[lab]\ngpu01\n")

    def write(text, name="r.txt", **stack):
        project.write(name.partition("[")[0], text)
        named = {"conda": {"environment_file": name}} if name.endswith(".yml") else {"requirements": name}
        project.declare(**named, **{"gpu": "required", **stack})

    return write


@pytest.fixture
def plan(project, declare):
    def planned(text, name="r.txt", **stack):
        declare(text, name, **stack)
        return assign_playbook(project.folder / "lab.yml", Options())[0].expected[0]

    return planned


def listed(plan):
    return [line for each in plan.part(Packages).by_role.values() for line in each.requirements if line != "numpy"]


@pytest.mark.parametrize(
    ("line", "requirement"),
    [
        (f"six==1.16.0 \\\n  {HASH} \\\n  {HASH}\n  # via x", "six==1.16.0"),
        ("-e git+https://git.example.org/w.git@1a2b#egg=w", "w @ git+https://git.example.org/w.git@1a2b#egg=w"),
        ("arrays[gpu]==0.4.1 -f https://wheels.example.org/", "arrays[gpu]==0.4.1"),
        (
            'https://example.org/fast-1.0-py3-none-any.whl; os_name == "posix"',
            'fast @ https://example.org/fast-1.0-py3-none-any.whl ; os_name == "posix"',
        ),
        ("six==1.\\\n16.0", "six==1.16.0"),
        ("idna @ file:///croot/idna_1700000000000/work", "idna"),
        ("idna @ file:///tmp/abs_65/croots/recipe/idna_1659/work", "idna"),
        ("constraint >=1", "constraint>=1"),
        ("--pre\n--no-binary six\n--use-feature=fast-deps\nsix\npywin32==306", "six"),
    ],
)
def test_a_line_that_pip_takes(plan, line, requirement):
    assert [each.replace(" @", "@") for each in listed(plan(line))] == [requirement.replace(" @", "@")]


@pytest.mark.parametrize(
    ("text", "stack", "versions"),
    [
        ("tensorflow==2.15.0", {}, {"tensorflow": "2.15.0", "cuda": "12.2"}),
        ("--extra-index-url https://example.org/whl/cu118\ntorch==2.3.1", {}, {"pytorch": "2.3.1", "cuda": "11.8"}),
        ("-i https://example.org/whl/cu118\ntorch==2.3.1", {"cuda": "12.1"}, {"cuda": "12.1"}),
        ("torch==2.2.2; sys_platform == 'darwin'\ntorch==2.6.0; sys_platform == 'linux'", {}, {"pytorch": "2.6.0"}),
        ("torch==2.4.1; python_version < '3.9'\ntorch==2.6.0; python_version >= '3.9'", {}, {"pytorch": "2.6.0"}),
        ("torch==2.6.0\nnvidia-cuda-runtime-cu11==11.8.89", {}, {"cuda": "11.8"}),
        ("torchvision==0.17.1", {}, {"pytorch": "2.2.1"}),
        ("torchvision==0.15.2+cu118", {}, {"pytorch": "2.0.1", "cuda": "11.8"}),
        ("torchaudio==2.11.1", {"pytorch": "2.13"}, {"pytorch": "2.13"}),
        ("xformers==0.0.30", {}, {"pytorch": "2.7.0"}),
        ("vllm==0.26.0", {}, {"pytorch": "2.11.0", "cuda": "13.0"}),
        ("flash-attn", {}, {"pytorch": "2.10"}),
        ("cupy-cuda11x", {"pytorch": "any"}, {"cuda": "11.8"}),
        ("cupy-cuda11x; sys_platform == 'linux'", {"pytorch": "any"}, {"cuda": "11.8"}),
        ("cupy-cuda11x; sys_platform == 'win32'", {"pytorch": "2.6", "cuda": "12.4"}, {"cuda": "12.4"}),
        ("onnxruntime-gpu==1.20.1\ntorch==2.11.0", {}, {"cuda": "12.8"}),
        ("jax[cuda12]==0.7.2", {}, {"jax": "0.7.2", "cuda": "12.9"}),
        ("tensorflow==2.12.0\njax==0.4.13", {}, {"tensorflow": "2.12.0", "jax": None}),
        ("torch==2.1.0\nhttps://example.org/torchvision-0.16.0%2Bcu118-py3-none-any.whl", {}, {"cuda": "11.8"}),
        ("torch @ https://example.org/torch-2.1.0-py3-none-any.whl\ntorchvision", {}, {"pytorch": None}),
        ("-i https://example.org/whl/cpu\ntorch==2.5.1", {}, {"pytorch": None}),
        ("torch==2.5.1+rocm6.2", {}, {"pytorch": None}),
        ("torch==2.5.1; 'a' in extras", {}, {"pytorch": None}),
        ("torch==1.1.0", {"python": "3.6"}, {"pytorch": "1.1.0"}),
    ],
)
def test_a_file_chooses_the_framework_and_its_build(plan, text, stack, versions):
    found = plan(text, **stack)
    assert {name: found.version_texts.get(name) for name in versions} == versions
    assert found.env == ("pytorch" if "pytorch" in stack else "python")


def test_an_open_package_is_held_to_the_stack_s_cuda_and_imported_by_verification(plan):
    found = plan("onnxruntime-gpu\ntorchvision\ntorch==2.6.0")
    assert "onnxruntime-gpu>=1.19,<1.27" in found.part(Packages).by_role["pytorch"].constraints
    (step,) = found.steps_for("verify", "verify")
    assert step.spec.imports == {"onnxruntime-gpu": "onnxruntime", "torchvision": "torchvision"}


@pytest.mark.parametrize("constraint", ["torch==2.3.1", "torchvision==0.18.1"])
def test_a_constraint_narrows_the_framework(project, plan, constraint):
    project.write("c.txt", constraint)
    assert plan("-c c.txt\ntorch\ntorchvision").version_texts["pytorch"] == "2.3.1"


def test_a_directory_is_found_from_the_project_s_root_and_sent_without_its_hidden_files(project, plan):
    for name in ("code/setup.py", "code/.env", "code/build/old.py"):
        project.write(name, "")
    (unnamed,) = plan("-e .", "code/requirements/dev.txt").part(Packages).by_role["tensorflow"].unnamed
    with tarfile.open(unnamed.source) as archive:
        assert archive.getnames() == ["source/setup.py", "source/requirements/dev.txt"]


def test_of_the_playbook_s_own_directory_only_code_is_sent(project, plan):
    code = ["README.md", "setup.py", "lib/common.py", "study/__init__.py", "study/data/vocabulary.txt"]
    private = ["vault_pass.txt", "report.json", "keys/id_ed25519", "inventories/cloud.py", "study/group_vars/all.yml"]
    for name in (*code, *private):
        project.write(name, "")
    (project.folder / "study/linked").symlink_to("../lib")
    (project.folder / "study/loop").symlink_to("..")
    (unnamed,) = plan("-e .").part(Packages).by_role["tensorflow"].unnamed
    with tarfile.open(unnamed.source) as archive:
        assert archive.getnames() == [f"source/{name}" for name in (*code, "study/linked/common.py")]


def test_a_marker_on_the_architecture_holds_the_stack_to_the_one_assumed(plan):
    text = "torch==2.5.1; platform_machine == 'x86_64'\ntorch==2.9.0; platform_machine == 'aarch64'"
    assert plan(text).declaration.written["arch"] == "x86_64"
    assert plan(text, arch="aarch64").version_texts["pytorch"] == "2.9.0"
    assert "arch" not in plan("torch==2.5.1; sys_platform == 'linux'").declaration.written


def test_a_retired_environment_does_not_need_its_file(project, declare):
    project.declare(env="legacy", state="absent", conda={"environment_file": "gone.yml"})
    assert project.validate().code == 0


def test_an_environment_file_has_one_pytorch(plan):
    text = "dependencies: [python=3.10, pytorch>=2.0, pytorch-cuda=11.8, torchvision=0.18, timm, vc=14.2, scipy]"
    found = plan(text, "environment.yml")
    assert (found.version_texts["pytorch"], found.version_texts["cuda"]) == ("2.3", "11.8")
    assert list(found.declaration.conda_packages) == ["scipy"] and listed(found) == ["torchvision==0.18.*", "timm"]
    assert "another system, and are left out: vc" in "".join(found.warnings)


def test_a_pyproject_with_extras_and_sources(plan):
    more = """
[project.optional-dependencies]
train = ["study[base]", "tool"]
base = ["six"]
unused = ["never"]
[tool.uv.sources]
tool = {git = "https://git.example.org/tool", tag = "v1"}
torch = [{index = "other", marker = "os_name == 'nt'"}, {index = "gpu", marker = "os_name != 'nt'"}]
[[tool.uv.index]]
name = "other"
url = "https://example.org/whl/cu121"
explicit = true
[[tool.uv.index]]
name = "gpu"
url = "https://example.org/whl/cu118"
explicit = true
"""
    found = plan(PYPROJECT.format(">=3.9,<3.11", '"torch==2.3.1",', more), "pyproject.toml[train]")
    assert [found.version_texts[name] for name in ("pytorch", "python", "cuda")] == ["2.3.1", "3.10", "11.8"]
    assert [each.replace(" ", "") for each in listed(found)] == ["tool@git+https://git.example.org/tool@v1", "six"]
    assert found.sources.extra_index_urls == ("https://example.org/whl/cu118",)


def test_all_bad_lines_are_reported_at_once(project, declare):
    project.write("more.txt", "six\npillow=7\n")
    declare(f"-r more.txt\n--bogus\nsix>1 {HASH}\n./absent\n-r r.txt\n-r none.txt\nsix==1 --hash=sha256:00\n")
    result = project.validate()
    assert result.code == 1
    assert [(each["file"].rpartition("/")[2], each["line"]) for each in result.json["errors"]] == [
        ("more.txt", 2),
        *(("r.txt", line) for line in range(2, 8)),
    ]


@pytest.mark.parametrize(
    ("name", "text", "stack", "message"),
    [
        ("r.txt", "six\ntorchvision==0.17.1", {"pytorch": "2.6"}, "r.txt:2: torchvision==0.17.1 is for PyTorch 2.2.1"),
        ("r.txt", "torchvision==0.17.9", {}, "r.txt:1: torchvision==0.17.9 does not exist"),
        ("r.txt", "vllm", {"pytorch": "2.12"}, "r.txt:1: vllm is for PyTorch"),
        ("r.txt", "cupy-cuda11x", {"tensorflow": "2.18"}, "cupy-cuda11x is for CUDA 11, which the rest"),
        ("r.txt", "cupy-cuda11x\ncupy-cuda12x", {}, "r.txt:2: cupy-cuda11x and cupy-cuda12x share their files"),
        ("r.txt", "flash-attn", {"gpu": {"model": "T4"}}, "flash-attn 2 needs an Ampere GPU"),
        ("r.txt", f"six==1.* {HASH}", {}, "r.txt:1: a requirement that has a hash needs one version"),
        ("r.txt", "--require-hashes\nsix==1.0", {}, "r.txt:2: this has no hash"),
        ("r.txt", "-i https://${TOKEN}@example.org/", {}, "r.txt:1: provision does not expand"),
        ("pyproject.toml", PYPROJECT.format(">=3", "", '[tool.uv]\nindex-url = "https://a.example"'), {}, "uv lock"),
        ("pylock.toml", 'lock-version = "1.0"\n[[packages]]\nname = "own"\nversion = "1"', {}, "toml:3: own has no"),
        ("r.txt", "-r https://example.org/r.txt", {}, "r.txt:1: provision does not download"),
        ("pyproject.toml", "[tool.poetry]\nname = 'x'", {}, "poetry export"),
        ("pyproject.toml", "[project]\nname = \n", {}, "pyproject.toml:2: this is not TOML"),
        ("pyproject.toml", "project = 1", {}, "does not have the form of a pyproject.toml"),
        ("pyproject.toml", PYPROJECT.format(">=3.11", '"six",', ""), {"python": "3.9"}, "toml:3: requires-python"),
        ("pyproject.toml", PYPROJECT.format(">=3", '"six",\n"pillow=7",', ""), {}, "pyproject.toml:6: 'pillow=7'"),
        ("pyproject.toml[gpu]", PYPROJECT.format(">=3", "", ""), {}, "has no extra 'gpu'"),
        ("pyproject.toml", PYPROJECT.format(">=3", "", '[[tool.uv.index]]\nurl = "https://a.example"'), {}, "uv lock"),
        ("uv.lock", "version = 1", {}, "pyproject.toml: there is no such file"),
        ("pylock.toml", 'lock-version = "2.0"', {}, "not a pylock.toml of version 1"),
    ],
)
def test_what_is_refused(project, declare, name, text, stack, message):
    declare(text, name, **stack)
    result = project.in_process("validate", "lab.yml")
    assert result.code and message in result.stderr + result.stdout, result
