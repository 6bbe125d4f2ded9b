"""Facts and the driver's checks on Windows. WMI and nvidia-smi are stand-ins."""

import os

import pytest

pytestmark = pytest.mark.windows
PASCAL, AMPERE = "GeForce GTX 1080 Ti", "NVIDIA GeForce RTX 3090"


def facts(project):
    return project.run("facts", "--json", expect=0).host["facts"]


def test_a_bare_host_is_the_same_over_winrm_and_over_ssh(project, windows):
    found = facts(project)
    assert (found["os"], found["architecture"], found["cpus"]) == ("windows", "x86_64", os.cpu_count())
    assert (found["avx"], found["privileged"], found["gpus"], found["driver"]) == (True, True, [], None)
    assert found["home"].startswith("C:\\users\\") and found["memory_mb"] > 0
    assert len(windows.winrm.shells.command_lines) == 1

    project.write("host_vars/gpu01.json", '{"ansible_user": "root", "ansible_shell_type": "cmd"}')
    assert facts(project) == found
    assert "Starting session" in windows.host.log


def test_a_gpu_with_no_driver_and_environments_with_chinese_names_are_found(project, windows):
    windows.plug_in(PASCAL)
    env = "C:/ProgramData/miniconda3/envs/深度 学习 [1]"
    windows.write(f"{env}/conda-meta/python-3.7.12-h0_0.json", "{}")
    windows.write(f"{env}/Lib/site-packages/tensorflow_gpu-2.3.0.dist-info/METADATA", "")
    found = facts(project)
    assert [(gpu["name"], gpu["capability"]) for gpu in found["gpus"]] == [(PASCAL, "6.1")]
    assert found["environments"] == {
        "C:\\ProgramData\\miniconda3\\envs\\深度 学习 [1]": {"python": "3.7.12", "tensorflow": "2.3.0"}
    }


def test_an_old_driver_in_its_own_folder_is_audited(project, windows):
    windows.plug_in(PASCAL, PASCAL, driver="445.87", folder="C:/Program Files/NVIDIA Corporation/NVSMI")
    project.declare(driver="445.87", gpu={"model": "1080Ti", "count": 2})
    assert project.lab("audit").host["status"] == "ok"
    assert len(windows.winrm.shells.command_lines) == 2
    project.declare(driver=">=451")
    assert project.lab("audit", expect=3).findings == {("driver:nvidia", "version"): "445.87"}


def test_a_broken_driver_is_quoted(project, windows):
    windows.plug_in(AMPERE, driver="536.23", fault="NVIDIA-SMI has failed")
    project.declare(driver="keep")
    assert "NVIDIA-SMI has failed" in project.lab("audit", expect=3).host["findings"][0]["message"]


def test_the_microsoft_store_s_python_is_not_python_org_s(project, windows):
    folder = r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.7"
    windows.write(rf"{folder}\include\patchlevel.h", '#define PY_VERSION "3.7.9"')
    windows.run(rf'reg add HKCU\SOFTWARE\Python\PythonCore\3.7\InstallPath /ve /d "{folder}" /f')
    project.declare(env="work", python={"version": "3.7", "source": "python.org"})
    found = project.lab("plan").findings
    assert [value for (resource, _), value in found.items() if resource.startswith("python_org")] == [None]
