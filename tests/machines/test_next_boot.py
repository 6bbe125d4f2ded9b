"""What an audit says of the next boot is what then happens.

There is no GPU, so the best that NVIDIA's real module can do is to start, and to say that it finds none.
"""

import pytest

pytestmark = pytest.mark.full
STARTS = "No such device"


def predictions(project):
    """Return the findings about the driver, apart from those that follow from there being no GPU."""
    findings = project.lab("audit", expect=3).host["findings"]
    return {each["field"]: each for each in findings if each["field"] not in ("loaded module", "persistence")}


def loading(machine):
    return machine.sh("modprobe nvidia-current 2>&1 || :")


def has_nouveau(machine):
    return bool(machine.sh("grep ^nouveau /proc/modules || :"))


@pytest.fixture(autouse=True)
def declared(project):
    project.declare(driver="any")


def test_a_kernel_with_no_module(project, start_machines):
    (machine,) = start_machines("gpu01", has_gpu=True)
    assert not predictions(project) and STARTS in loading(machine)
    # Now GRUB takes its first entry, which is for the kernel that it sorts as the newest.
    machine.sh("grub-editenv - unset saved_entry")
    (field,) = predictions(project)
    machine.reboot()
    assert field == f"module for {machine.sh('uname -r')}" and "not found" in loading(machine)


def test_a_key_that_is_not_enrolled(project, start_machines):
    (machine,) = start_machines("gpu01", has_gpu=True, has_secure_boot=True)
    assert {field: each["found"] for field, each in predictions(project).items()} == {
        "Secure Boot": "signed by a key that is not enrolled"
    }
    machine.reboot()
    assert "Key was rejected by service" in loading(machine)


def test_nouveau_left_in_the_initramfs(project, start_machines):
    (machine,) = start_machines("gpu01", has_gpu=True)
    assert not has_nouveau(machine)
    machine.sh('cp -p /root/initrd-without-blacklist "/boot/initrd.img-$(uname -r)"')
    assert {field: each["found"] for field, each in predictions(project).items()} == {"nouveau": "not in the initramfs"}
    assert has_nouveau(machine.reboot())
    project.lab("apply", expect=3)
    assert not predictions(project)
    assert not has_nouveau(machine.reboot())
