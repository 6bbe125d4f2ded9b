"""`python -m tests.hosts.recorded NAME...`: records the scripted hosts' answers again, from real test hosts.

Each builder starts a host, gives it its stack, and puts it in the project's inventory.
"""

import contextlib
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from provisioner.engine.host.session import RunContext
from provisioner.engine.host.survey import host_context_for, using_session
from provisioner.planning.assignments import assign_playbook
from provisioner.playbook.options import Options
from tests.hosts import gpus
from tests.hosts.gpu_machines import publish_to, ubuntu_layers
from tests.hosts.linux import Lab
from tests.hosts.vendors import publish_installers
from tests.hosts.windows import Windows, windows_layers
from tests.hosts.winrm_service import serving_winrm
from tests.support.decisions import RECORDINGS, VENDORS, Audit, load_cases
from tests.support.project import Project
from tests.support.scripted_host import Recording
from tests.support.servers import serving


def _use_mirror(project, vendors, **installers):
    stack = {"installers": {"mirror": vendors.url, **installers}, "tables": str(vendors.folder / "tables.json")}
    project.write("group_vars/all.json", json.dumps({"stack": stack}))


@contextlib.contextmanager
def _ubuntu_with_gpus(lab, project):
    folder = project.home / "vendors"
    publish_to(lab, folder)
    with serving(folder) as vendors:
        host = lab.start("gpu01", ubuntu_layers(lab, vendors.url))
        gpus.plug_in(host, gpus.A100, gpus.A100)
        host.write("/etc/stand-in-gpus/persistence_mode", "Disabled\n" * 2)
        project.write("inventory.ini", lab.inventory(host))
        key = (folder / "fingerprint").read_text()
        _use_mirror(project, vendors, repository=f"{vendors.url}/nvidia", repository_key=key)
        yield host


@contextlib.contextmanager
def linux_bare(lab, project):
    """Two A100s, which nouveau has taken."""
    with _ubuntu_with_gpus(lab, project) as host:
        host.sh("/etc/stand-in-boot")
        yield


@contextlib.contextmanager
def linux_toolkit(lab, project):
    """Two A100s, a driver, and CUDA and cuDNN under /usr/local."""
    with _ubuntu_with_gpus(lab, project):
        cuda = {"version": "12.4", "source": "system"}
        project.declare(driver="570", cuda=cuda, cudnn="8.9", roles=["driver", "cuda", "cudnn"])
        project.lab("apply")
        yield


@contextlib.contextmanager
def linux_environment(lab, project):
    """No GPU, and a verified environment with the real TensorFlow, CUDA and cuDNN."""
    project.write("inventory.ini", lab.inventory(lab.start("gpu01")))
    project.declare(env="work", python="3.7", tensorflow="1.15", keras="2.3.1", cuda="10.0", cudnn="7.6")
    project.lab("apply")
    yield


@contextlib.contextmanager
def windows_toolkit(lab, project):
    """A GTX 1080 Ti, a driver, CUDA and cuDNN."""
    folder = project.home / "vendors"
    folder.mkdir()
    (folder / "tables.json").write_text(json.dumps({"downloads": publish_installers(folder)}))
    windows = Windows(lab.start("gpu01", windows_layers(lab)))
    windows.plug_in("GeForce GTX 1080 Ti", driver="445.87")
    with serving_winrm(project.home, windows.start_command) as winrm, serving(folder) as vendors:
        project.write("inventory.ini", lab.inventory(windows.host))
        project.write("host_vars/gpu01.json", json.dumps(winrm.variables))
        _use_mirror(project, vendors)
        project.declare(cuda="10.1.105", cudnn="7.6.5", roles=["cuda", "cudnn"])
        project.lab("apply")
        yield


BUILDERS = {each.__name__: each for each in (linux_bare, linux_toolkit, linux_environment, windows_toolkit)}


class _MirroredShell:
    """Swaps VENDORS for the mirror's real URL in probes, and back in their answers. It refuses any other URL."""

    def __init__(self, shell, mirror):
        self._shell, self._mirror = shell, mirror

    def probe(self, calls, timeout):
        outputs = self._shell.probe([replace(c, arguments=tuple(map(self._real, c.arguments))) for c in calls], timeout)
        if not self._mirror:
            return outputs
        return [replace(output, text=output.text.replace(self._mirror, VENDORS)) for output in outputs]

    def _real(self, argument):
        if "://" not in argument:
            return argument
        assert self._mirror and argument.count("://") == argument.count(VENDORS), f"{argument} is not on the mirror"
        return argument.replace(VENDORS, self._mirror)


@contextlib.contextmanager
def shell_of(directory):
    """Yield a shell on the one host in a project's inventory."""
    options, playbook = Options(inventory=[str(directory / "inventory.ini")]), directory / "record.yml"
    playbook.write_text("[{hosts: lab, become: true, tasks: [debug: {}]}]")
    settings = directory / "group_vars/all.json"
    mirror = json.loads(settings.read_text())["stack"]["installers"]["mirror"] if settings.exists() else None
    (assignment,) = assign_playbook(playbook, options)
    with contextlib.closing(RunContext.begin(options, lambda event: None)) as run:
        host = host_context_for(assignment, run)
        with using_session(host.session):
            yield _MirroredShell(host.session.shell(host.become), mirror)


def record(name, project):
    """Run the host's cases, and keep the answer to each probe that they ask."""
    path = RECORDINGS / f"{name}.txt"
    path.unlink(missing_ok=True)
    with shell_of(project.folder) as shell:
        recording = Recording(path, shell)
        for case in load_cases().values():
            if case["host"] == name:
                audit = Audit(case, recording, project.home)
                for resource in case.get("repairs", ()):
                    audit.repair(resource)
    recording.save()


def main(names):
    if not names or not set(names) <= BUILDERS.keys():
        sys.exit(f"Name some of these hosts: {', '.join(BUILDERS)}")
    with contextlib.closing(Lab()) as lab:
        for name in names:
            with tempfile.TemporaryDirectory() as directory:
                project = Project(Path(directory), Path(directory, "cache"))
                with BUILDERS[name](lab, project):
                    record(name, project)


if __name__ == "__main__":
    main(sys.argv[1:])
