import json

import pytest

from tests.hosts import gpus
from tests.hosts.gpu_machines import publish_to, rocky_layers, ubuntu_layers
from tests.support.servers import serving


@pytest.fixture(scope="session")
def vendors(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendors")
    publish_to(lab, folder)
    with serving(folder) as server:
        yield server


@pytest.fixture(scope="session")
def new_project(new_project, vendors):
    """With a mirror in place of NVIDIA."""

    def start():
        project = new_project()
        installers = {"mirror": vendors.url, "repository": f"{vendors.url}/nvidia"}
        installers["repository_key"] = (vendors.folder / "fingerprint").read_text()
        stack = {"installers": installers, "tables": str(vendors.folder / "tables.json")}
        project.write("group_vars/all.json", json.dumps({"stack": stack}))
        return project

    return start


@pytest.fixture(scope="session")
def ubuntu(lab, vendors):
    return ubuntu_layers(lab, vendors.url)


@pytest.fixture(scope="session")
def rocky(lab, vendors):
    return rocky_layers(lab, vendors.url)


@pytest.fixture
def boot(start_host):
    """Starts a host that obeys `shutdown -r`. Given GPUs, it boots with those, and so nouveau takes them."""

    def start(layers, *models):
        host = start_host(layers)
        if models:
            gpus.plug_in(host, *models)
            host.sh("/etc/stand-in-boot")
        return host.obey_reboots()

    return start


@pytest.fixture(scope="session")
def with_driver(lab, new_project, ubuntu):
    """The layers of a host with two A100s, to which provision has given 535.183.01."""
    project, host = new_project(), lab.start("driver", ubuntu)
    gpus.plug_in(host, gpus.A100, gpus.A100)
    host.write("/etc/stand-in-gpus/persistence_mode", "Disabled\n" * 2)
    project.write("inventory.ini", lab.inventory(host))
    project.declare(driver="535.183.01")
    project.lab("apply")
    return host.snapshot()
