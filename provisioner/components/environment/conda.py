"""Adopts the conda at the prefix, or installs one from conda-forge's packages or an installer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.components.environment import explicit_list, micromamba
from provisioner.components.environment.conda_tool import build_of, is_from_stack_channels
from provisioner.components.environment.env_resource import NO_CONDA
from provisioner.components.environment.micromamba import Micromamba
from provisioner.components.resource import HOST_FAULT, StackResource
from provisioner.errors import HostError, Unreachable
from provisioner.facts.paths import is_windows_path
from provisioner.facts.python.contents import Package, parse_contents
from provisioner.hostops.delivery import deliver_vendor_file, download_ahead
from provisioner.hostops.installer_settings import InstallerSettings
from provisioner.hostops.windows.installer import Installers
from provisioner.hostops.windows.replacement import replacing
from provisioner.hostops.workspace import Prefix
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import intact, some_of, unreadable, with_needed_file
from provisioner.transport.scripts import Probe, Script, records

_SCRIPT = Script.beside(__file__, micromamba.SCRIPT)


@dataclass(frozen=True)
class _State:
    version: str | None
    unfinished: bool
    has_another_owner: bool
    is_ours: bool
    foreign_entry: str | None
    is_micromamba_root: bool


def _parse(text: str) -> _State:
    values = {kind: value for kind, value, *_ in records(text)}
    version = values["record"].split("-")[1] if "record" in values else None
    return _State(
        version, "state" in values, "owner" in values, "ours" in values, values.get("foreign"), "micromamba" in values
    )


@dataclass(frozen=True)
class CondaSpec:
    prefix: str
    settings: InstallerSettings
    installer: VendorFile | None
    """Without one, conda comes from conda-forge's packages."""
    micromamba: Micromamba
    locked: tuple[Artifact, ...] = ()
    """conda's own packages."""
    needed_later: tuple[Artifact, ...] = ()
    """The environment's locked files, which the controller can download while conda is being installed."""


class Conda(StackResource[CondaSpec]):
    kind = "conda"
    category = "python"
    is_needed_to_run = True

    def __init__(self, spec: CondaSpec) -> None:
        super().__init__(spec)
        self._prefix = Prefix(spec.prefix, spec.settings.sources)
        self._installers = Installers.of(spec.settings)
        self._state = Probe(_SCRIPT.call("conda_state", self._prefix.path), _parse)
        self._contents = Probe(_SCRIPT.call("conda_contents", self._prefix.path), parse_contents)

    @property
    def name(self) -> str:
        return self._prefix.path

    def probes(self) -> Sequence[Probe[object]]:
        return [self._state, self._contents]

    def read(self, host: Host) -> Iterator[Reading]:
        state = host.observe(self._state)
        if state.version and state.has_another_owner and host.facts.system.privileged:
            host.note(f"another account owns the conda in {self.name}, and root runs it: consider become_user")
        damaged = self._damaged(host)
        can_reinstall = bool(damaged) and all(map(self._can_reinstall, damaged))
        if state.version is None and state.foreign_entry and not (can_reinstall or state.is_micromamba_root):
            message = f"{self.name} has no working conda, and holds files that are not ours ({state.foreign_entry})"
            fix = "Choose an empty or new directory as the prefix, or repair the conda there"
            yield Reading("version", "any", None, message=message, fix=fix, remedy=Remedy.BLOCKS)
            return
        if state.version is None:
            message = "installing conda did not finish" if state.unfinished else f"{self.name} has no working conda"
            fix = "apply installs one beside micromamba's environments" if state.is_micromamba_root else ""
            reading = Reading("version", "any", None, message=message, fix=fix)
        else:
            reading = intact("files", damaged)
        if state.version and not can_reinstall and not state.is_ours:
            fix = "provision did not install this conda, and the stack's sources lack those packages: reinstall them"
            reading = replace(reading, fix=fix, remedy=Remedy.BY_HAND)
        yield with_needed_file(reading, self.spec.installer, "conda") if self.spec.installer else reading
        if paths := host.observe(self._contents).unchecked_files:
            yield unreadable("readable files", paths)

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        state, damaged = host.observe(self._state), self._damaged(host)
        files = "\n".join(fault.path for package in damaged for fault in package.damage)
        if damaged and not state.unfinished and all(map(self._can_reinstall, damaged)):
            self._reinstall(host, damaged, files)
            if host.observe(self._state).version or state.foreign_entry:
                return
        elif damaged:
            call = _SCRIPT.call("condemn_conda", self.name)
            host.run("marking conda as damaged", call, variables={"damaged": files})
        try:
            self._install(host)
        except HostError as error:
            if not state.is_ours and not state.foreign_entry and not isinstance(error, Unreachable):
                host.run("removing what the failed install left", _SCRIPT.call("discard_conda", self.name), check=False)
            raise

    def _faults_shown_by(self, reading: Reading) -> tuple[str, ...]:
        return (HOST_FAULT, NO_CONDA) if (reading.field, reading.found) == ("version", None) else (HOST_FAULT,)

    def _damaged(self, host: Host) -> list[Package]:
        return [package for package in host.observe(self._contents).conda.values() if package.damage]

    def _can_reinstall(self, package: Package) -> bool:
        """Return whether the exact build of a damaged package can be downloaded, which avoids installing conda anew."""
        if self.spec.locked:
            return any(build_of(each) == build_of(package) for each in self.spec.locked)
        return not self.spec.installer and is_from_stack_channels(package, self._prefix.sources)

    def _reinstall(self, host: Host, damaged: Sequence[Package], files: str) -> None:
        names = [each.name for each in damaged]
        pip = host.observe(self._contents).conda.get("pip")
        if pip and "python" in names and "pip" not in names:
            # While pip has a record, micromamba runs it, and stops if Python cannot be started.
            damaged, names = [*damaged, pip], [*names, "pip"]
        builds = [f"{each.name}={each.version}={each.build}" for each in damaged]
        locked = [each for each in self.spec.locked if each.name in names]
        with self.spec.micromamba.deliver(host, self._prefix, locked) as arguments:
            call = _SCRIPT.call("mend_conda", self.name, *arguments, *builds)
            doing = f"reinstalling conda's own {some_of(names)}"
            self._prefix.install(host, doing, call, None, damaged=files, **explicit_list.relabelling())

    def _install(self, host: Host) -> None:
        if not self.spec.installer:
            with self.spec.micromamba.deliver(host, self._prefix, self.spec.locked) as arguments:
                download_ahead(host, self._prefix.sources, self.spec.needed_later)
                call = _SCRIPT.call("install_conda", self.name, *arguments)
                self._prefix.install(host, "installing conda", call, None, **explicit_list.relabelling())
        elif is_windows_path(self.name):
            self._run_windows_installer(host)
        else:
            with deliver_vendor_file(host, self._prefix.sources, self.spec.installer, self._prefix.path) as program:
                self._prefix.install(host, "installing conda", _SCRIPT.call("run_conda_installer", self.name, program))

    def _run_windows_installer(self, host: Host) -> None:
        """Run conda's Windows installer. It needs an empty directory, and /D takes the rest of the line unquoted."""
        options = "/S /InstallationType=JustMe /AddToPath=0 /RegisterPython=0 /NoRegistry=1 /NoShortcuts=1"
        with self._installers.deliver(host, self.spec.installer) as installer, replacing(host, self.name):
            self._installers.run(host, self.id, "installing conda", installer, f"{options} /D={self.name}")
            host.run("checking conda", _SCRIPT.call("accept_conda", self.name))
        self._prefix.install(host, "finishing conda", _SCRIPT.call("finish_conda", self.name))
