"""uv, the start-up file, the reuse of a verification, and retiring, on Windows."""

import pytest

from tests.support.wheels import build_wheel
from tests.windows.conftest import PREFIX

pytestmark = pytest.mark.windows
ENV = rf"{PREFIX}\envs\new"


def test_an_environment_from_its_first_apply_to_its_pruned_backup(project, start_windows, with_conda):
    windows = start_windows(with_conda)
    wheel = build_wheel(project.folder, "app", "1.0", ["six"])
    stack = {"env": "new", "python": "3.10", "prefix": PREFIX, "variables": {"ODD": "it's"}}
    project.declare(**stack, wheels=[wheel.name])
    project.lab("apply")
    assert windows.path(rf"{ENV}\Lib\site-packages\app-1.0.dist-info\INSTALLER").read_text().strip() == "uv"
    windows.write(r"C:\job.py", "import os, six; print('value', os.environ['ODD'])")
    assert "value it's" in windows.run(rf'"{ENV}\python.exe" C:\job.py')
    assert project.lab("apply").host["verification"][0]["reason"].startswith("not run again")

    project.declare(**stack)
    assert {field for _, field in project.lab("apply").findings} == {"app", "six"}
    project.declare(**stack, state="absent")
    project.lab("apply")
    assert not windows.path(ENV).exists()
    (backup,) = project.lab("backups", "--prune").host["deleted"]
    assert backup["env"] == "new" and not windows.path(backup["path"]).exists()
