"""Environments on Windows, with the real conda and pip, and tiny packages from a loopback mirror."""

import json
import subprocess
import sys

import pytest

from tests.hosts.vendors import cuda_files, cudnn_files
from tests.support.channels import publish_package
from tests.support.project import REPOSITORY
from tests.support.wheels import build_wheel
from tests.windows.conftest import PREFIX, STACK

pytestmark = pytest.mark.windows
ENV = rf"{PREFIX}\envs\work"
SHOW = r"C:\python\python.exe C:\show.py"


@pytest.fixture
def windows(start_windows, with_conda):
    return start_windows(with_conda)


def shown(windows, command):
    windows.write(r"C:\show.py", "import json, os; print('value', json.dumps(os.environ.get('ODD')))")
    return [json.loads(line[6:]) for line in windows.run(command).splitlines() if line.startswith("value ")]


def in_powershell(windows, env):
    hooks = (rf"{env}\etc\conda\{stage}.d\zz-provision-environment.ps1" for stage in ("activate", "deactivate"))
    windows.write(r"C:\try.ps1", "\ufeff" + "".join(f". '{hook}'; {SHOW}\r\n" for hook in hooks))
    return shown(windows, r"powershell -NoProfile -File C:\try.ps1")


def test_activation_sets_awkward_values_in_both_shells_and_puts_them_back(project, windows):
    value = '100% "quoted" & ^ (it\'s) $env:x'
    project.declare(**STACK, variables={"ODD": value})
    project.lab("apply")
    windows.write(r"C:\try.bat", f"@call conda activate work\r\n@{SHOW}\r\n@call conda deactivate\r\n@{SHOW}\r\n")
    assert shown(windows, r"C:\try.bat") == in_powershell(windows, ENV) == [value, None]


def test_packages_come_from_a_mirror_over_ssh_too(project, windows, mirror):
    project.write("host_vars/gpu01.json", '{"ansible_user": "root", "ansible_shell_type": "cmd"}')
    build_wheel(mirror.folder / "helper", "helper", "1.0")
    wheel = build_wheel(project.folder, "app", "1.0", ["helper; os_name == 'nt'", "never; os_name == 'posix'"])
    project.declare(**STACK, wheels=wheel.name, pip={"index_url": mirror.url}, roles=["tensorflow"])
    project.lab("apply")
    windows.path(rf"{ENV}\Lib\site-packages\helper\__init__.py").unlink()
    windows.write(rf"{ENV}\python37.dll", "")
    assert project.lab("audit", expect=3).findings == {
        ("conda_env:work", "libraries"): "truncated python37.dll",
        ("packages:work", "helper files"): "missing helper/__init__.py",
    }
    project.lab("apply")


def test_cuda_inside_the_environment_touches_nothing_of_the_machine(project, windows, mirror):
    """The two packages are stand-ins."""
    for name, version, files in (
        ("cudatoolkit", "10.1.243", cuda_files("10.1.243")),
        ("cudnn", "7.6.5.32", cudnn_files("7.6.5")),
    ):
        libraries = {f"Library/bin/{path.rpartition('/')[2]}": data for path, data in files.items() if "64_" in path}
        publish_package(mirror.folder / "site", "win-64", name, version, libraries)
    before, conda = windows.variables(), {"channels": [f"{mirror.url}/site", "conda-forge"]}
    installers = windows.installers_run
    project.declare(**STACK, cuda={"version": "10.1", "source": "env"}, cudnn="7.6", conda=conda)
    checks = {check["name"]: check["detail"] for check in project.lab("apply").host["verification"][0]["checks"]}
    assert (checks["cuda"], checks["cudnn"]) == ("10.1", "7.6.5")
    assert windows.variables() == before and windows.installers_run == installers
    windows.path(rf"{ENV}\Library\bin\cudnn64_7.dll").unlink()
    assert project.lab("audit", expect=3).findings == {("cudnn:work", "libraries"): "missing cudnn64_7.dll"}
    project.lab("apply")


def test_a_prefix_with_chinese_in_it(project, start_windows, bare_windows):
    """Wine's cmd.exe reads batch files in one code page whatever chcp says, so only PowerShell can activate it."""
    windows, prefix, value = start_windows(bare_windows), r"D:\深度 学习", "it’s 密"
    wheel = build_wheel(project.folder / "下载", "app", "1.0")
    stack = {"prefix": prefix, "wheels": f"下载/{wheel.name}", "variables": {"ODD": value}}
    project.declare(**STACK | stack, roles=["tensorflow"])
    project.lab("apply")
    project.lab("audit")
    assert in_powershell(windows, rf"{prefix}\envs\work") == [value, None]


def test_a_failed_rebuild_puts_the_old_environment_back(project, windows, mirror):
    windows.write(rf"{ENV}\notes.txt", "mine")
    project.declare(**STACK | {"python": "3.6"}, packages=["no-such-package"], pip={"index_url": mirror.url})
    assert "put back" in "".join(project.lab("apply", expect=2).host["notes"])
    project.declare(**STACK)
    project.lab("audit")
    assert windows.path(rf"{ENV}\notes.txt").read_text() == "mine"


def test_a_leftover_that_a_job_has_loaded_does_not_block_the_prefix(project, windows):
    """As with a snapshot, which shares its libraries with every environment."""
    loaded = rf"{PREFIX}\.provision\tmp\s\python3.dll"
    windows.write(loaded, windows.path(rf"{ENV}\python3.dll").read_bytes())
    windows.write(r"C:\job.py", f"import ctypes; ctypes.WinDLL({loaded!r}); print('loaded', flush=True); input()")
    with windows.start_command(r"C:\python\python.exe C:\job.py") as job:
        assert job.stdout.readline().strip() == b"loaded"
        project.declare(**STACK, wheels=build_wheel(project.folder, "app", "1.0").name, roles=["tensorflow"])
        project.lab("apply")
        assert windows.files(rf"{PREFIX}\.provision\.provision-bin")
        job.communicate(b"\n")


def test_the_acceptance_tests_pass_here(project, windows):
    project.declare(**STACK)
    settings = {"INVENTORY": str(project.folder / "inventory.ini"), "PLAYBOOK": str(project.folder / "lab.yml")}
    command = [sys.executable, "-m", "pytest", "-m", "acceptance", "tests/acceptance"]
    done = subprocess.run(command, cwd=REPOSITORY, env=project.environment | settings, capture_output=True, text=True)
    assert done.returncode == 0 and "3 passed" in done.stdout, done.stdout


def test_a_served_lock_is_applied_and_rolled_back(project, windows, mirror):
    def version():
        return windows.path(rf"{ENV}\Lib\site-packages\tiny\__init__.py").read_text().split("'")[1]

    build_wheel(mirror.folder / "tiny", "tiny", "1.0")
    project.declare(
        **STACK, packages=["tiny"], pip={"index_url": mirror.url}, delivery="serve", serve_address="127.0.0.1"
    )
    project.lab("lock", "--lock", "previous.lock")
    build_wheel(mirror.folder / "tiny", "tiny", "2.0")
    project.lab("lock")
    applied = project.lab("apply")
    assert version() == "2.0" and not [line for line in applied.work if line.startswith("uploading tiny")]
    project.lab("apply", "--lock", "previous.lock")
    assert version() == "1.0"


def test_doctor_a_deep_audit_and_capture(project, windows):
    wheel = build_wheel(project.folder, "tiny", "1.0")
    project.declare(
        **STACK, wheels=wheel.name, variables={"SHARE": "50% & more", "PYTHONNOUSERSITE": ""}, roles=["tensorflow"]
    )
    project.lab("apply")
    module = windows.path(rf"{ENV}\Lib\site-packages\tiny\__init__.py")
    module.write_bytes(module.read_bytes().swapcase())
    record = r"{}\site-packages\{}-{}.dist-info\METADATA"
    windows.write(record.format(r"C:\users\alice\AppData\Roaming\Python\Python37", "keras", "2.9.0"), "")
    assert project.lab("audit", "--deep", expect=3).findings == {
        ("deep:work", "tiny hashes"): "changed tiny/__init__.py",
        ("user_site:work", "alice"): "keras 2.9.0",
    }
    captured = project.run("capture", "gpu01", "--json", expect=0).json["text"]
    assert "prefix: D:/deep learning/conda" in captured and "tiny==1.0" in captured
    assert 'SHARE: "50% & more"' in captured

    windows.plug_in("GeForce GTX 1080 Ti", driver="445.87")
    windows.write(record.format(rf"{ENV}\Lib", "tensorflow", "2.1.0"), "Name: tensorflow\nVersion: 2.1.0\n")
    for folder in (r"C:\windows\system32", rf"{ENV}\Library\bin"):
        windows.write(rf"{folder}\cudnn64_7.dll", "a stand-in")
    windows.put_first_on_path(r"C:\CUDA\v8.0\bin")
    found = project.run("doctor", "gpu01", "--json", expect=3).host
    assert found["environments"][0]["libraries"]["cudnn64_7.dll"][0].lower().startswith(r"c:\windows\system32")
    assert {each["id"] for each in found["diagnoses"]} >= {
        "not-on-path",
        "cuda-library-missing",
        "shadowed-library",
        "user-site",
    }
