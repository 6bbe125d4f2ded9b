import contextlib
import os
import shutil

import pytest

from tests.hosts.machine import PROGRAMS, Machine
from tests.hosts.machine_image import machine_image


@pytest.fixture(scope="session")
def image(prerequisites):
    if lacking := [program for program in PROGRAMS if not shutil.which(program)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"whole machines need {', '.join(lacking)}")
    return machine_image()


@pytest.fixture
def start_machines(image, project, tmp_path):
    """Boots machines side by side, and puts them in the project's inventory."""
    with contextlib.ExitStack() as stack:

        def start(*names, **options):
            machines = [Machine(name, image, tmp_path / name, **options) for name in names]
            for machine in machines:
                stack.callback(shutil.rmtree, tmp_path / machine.name)
                stack.enter_context(contextlib.closing(machine)).power_on()
            project.write("inventory.ini", "[lab]\n" + "".join(machine.inventory_line for machine in machines))
            return [machine.await_boot() for machine in machines]

        yield start
