"""Installs and audits cuDNN on Linux, outside any environment, from NVIDIA's archive or packages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from provisioner.compat.versions import VersionSpec, first_series, numbers
from provisioner.components.cuda.toolkit_checks import CUDNN_PARTS
from provisioner.components.cudnn.system import SystemCudnn, SystemCudnnSpec
from provisioner.components.resource import StackResource
from provisioner.errors import HostError
from provisioner.facts.jobs import Use
from provisioner.facts.nvidia import toolkits
from provisioner.facts.nvidia.system_packages import SYSTEM_PACKAGES, SystemPackage
from provisioner.facts.nvidia.toolkits import find_toolkits
from provisioner.hostops.delivery import deliver_vendor_file
from provisioner.hostops.installer_settings import InstallerSettings
from provisioner.hostops.linux.packages import AvailablePackages, PackageManager
from provisioner.hostops.privilege import require_administrator
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import some_of, with_needed_file
from provisioner.transport.scripts import Probe, Script, values_of

_SCRIPT = Script.beside(__file__, toolkits.SCRIPT)
_PACKAGE = re.compile(r"libcudnn(?P<major>\d+)(?P<part>-dev|-devel|-headers)?(-cuda-(?P<cuda>\d+))?")


@dataclass(frozen=True)
class _State:
    version: str | None
    is_unfinished: bool
    files: list[str]
    lost: list[str]


def _parse(text: str) -> _State:
    version = "".join(values_of("version", text)) or None
    return _State(version, bool(values_of("unfinished", text)), values_of("file", text), values_of("lost", text))


def _installed(host: Host) -> list[SystemPackage]:
    return [each for each in host.observe(SYSTEM_PACKAGES) if each.name.startswith("libcudnn")]


@dataclass(frozen=True)
class LinuxCudnnSpec(SystemCudnnSpec):
    """The cuDNN that a Linux host should have. For packages, `directory` is the system's library directory."""

    cuda: str
    from_packages: bool


def offered_cudnn(offers: AvailablePackages, spec: LinuxCudnnSpec) -> list[SystemPackage]:
    """Return the best available packages of the library and its headers.

    Up to cuDNN 8 a package's version says which CUDA it is for. From cuDNN 9 its name does.
    """
    cuda, version = str(numbers(spec.cuda)[0]), spec.version

    def suits(package: SystemPackage) -> bool:
        named, built = _PACKAGE.fullmatch(package.name), re.search(r"cuda(\d+)", package.version)
        return bool(named and (named["cuda"] or (built and built[1])) == cuda and version.allows(package.release))

    suitable = list(filter(suits, offers.packages))
    own = [each for each in suitable if each.version.endswith(f"cuda{spec.cuda}")] or suitable
    return [each for each in own if each.version == own[0].version]


class LinuxCudnn(SystemCudnn[LinuxCudnnSpec]):
    def __init__(self, spec: LinuxCudnnSpec) -> None:
        super().__init__(spec)
        # In the system's directory, major versions stand side by side.
        self._major = first_series(spec.version).partition(".")[0]
        place = (spec.directory, self._major) if spec.from_packages else (f"{spec.directory}/lib64",)
        self._state = Probe(_SCRIPT.call("cudnn_state", spec.directory, *place), _parse)

    def probes(self) -> Sequence[Probe[object]]:
        return [self._state]

    def read(self, host: Host) -> Iterator[Reading]:
        for reading in (require_administrator(host, fault) for fault in self._faults(host.observe(self._state))):
            if self.spec.from_packages and reading.remedy is Remedy.REPAIR:
                yield self._by_packages(PackageManager(host, self.spec.settings, "cudnn"), reading)
            else:
                yield with_needed_file(reading, self.spec.archive, "cudnn")

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        if not host.observe(self._state).version:
            return Use()
        # Every program has libraries from the system's directory.
        return Use(gpus=True) if self.spec.from_packages else Use(folders=frozenset([self.spec.directory]))

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        manager, doing = PackageManager(host, self.spec.settings, "cudnn"), f"installing cuDNN {self.spec.version}"
        if self.spec.from_packages:
            offers = manager.offers("nvidia")
            outgoing = [each for each in _installed(host) if each.release.partition(".")[0] == self._major]
            with manager.sources_enabled(offers.additions):
                manager.replace(doing, "cudnn", outgoing, offered_cudnn(offers, self.spec))
            return
        with deliver_vendor_file(host, self.spec.settings.sources, self.spec.archive) as archive:
            staged = manager.run("unpacking cuDNN", "stage_cudnn", self.spec.directory, archive, script=_SCRIPT).text
            if fault := next(self._faults(_parse(staged)), None):
                manager.run("removing what was unpacked", "discard_cudnn", self.spec.directory, script=_SCRIPT)
                raise HostError(f"{archive.rpartition('/')[2]} cannot be used: in it, {fault.message}")
            manager.run(doing, "swap_cudnn", self.spec.directory, script=_SCRIPT)

    def _faults(self, state: _State) -> Iterator[Reading]:
        if not state.version or not self.spec.version.allows(state.version):
            message = f"cuDNN is {state.version}, not {self.spec.version}" if state.version else "cuDNN is not there"
            yield Reading("version", self.spec.version.text, state.version, self.spec.version.allows, message)
            return
        major = numbers(state.version)[0]
        needed = {f"libcudnn{part}.so.{major}" for part in ("", *CUDNN_PARTS.get(major, ()))}
        if lost := some_of(sorted(needed - set(state.files) | set(state.lost))):
            yield Reading("files", "intact", f"missing {lost}", message=f"cuDNN has lost or replaced files: {lost}")
        if state.is_unfinished:
            yield Reading("last apply", "finished", "unfinished", message="installing cuDNN did not finish")

    def _by_packages(self, manager: PackageManager, reading: Reading) -> Reading:
        if manager.unsupported_reason:
            return replace(reading, fix=manager.unsupported_reason, remedy=Remedy.BLOCKS)
        offers = manager.offers("nvidia")
        if packages := offered_cudnn(offers, self.spec):
            names = ", ".join(each.name for each in packages)
            return replace(reading, fix=f"apply installs {names} {packages[0].version} from {offers.origin}")
        fix = f"{offers.source_name} has no package of it for this system{offers.error_hint}. Use 'installer: archive'"
        return replace(reading, fix=fix, remedy=Remedy.BLOCKS)


@dataclass(frozen=True)
class UnwantedCudnnSpec:
    settings: InstallerSettings
    version: VersionSpec
    directories: tuple[str, ...]
    kept: tuple[str, ...]
    """The directories of the cuDNNs that the host's plays use."""


class UnwantedCudnn(StackResource[UnwantedCudnnSpec]):
    """Removes a cuDNN from the system's packages, the toolkits and `directories`, at the end of the play."""

    kind = "unwanted_cudnn"
    category = "cudnn"

    def __init__(self, spec: UnwantedCudnnSpec) -> None:
        super().__init__(spec)
        self._toolkits = find_toolkits(*spec.directories)

    @property
    def name(self) -> str:
        return self.spec.version.text

    def probes(self) -> Sequence[Probe[object]]:
        return [self._toolkits, SYSTEM_PACKAGES]

    def read(self, host: Host) -> Iterator[Reading]:
        places = self._directories(host) | {each.name: each.release for each in self._packages(host)}
        for place, version in places.items():
            message = f"cuDNN {version} is installed in {place}"
            yield require_administrator(host, Reading(place, None, version, message=message, remedy=Remedy.AT_END))

    def conclude(self, host: Host, *, succeeded: bool) -> None:
        manager, directories, packages = (
            PackageManager(host, self.spec.settings),
            self._directories(host),
            self._packages(host),
        )
        if succeeded and (directories or packages) and host.make_way(Use(bool(packages), frozenset(directories))):
            for directory in directories:
                manager.run(f"removing cuDNN from {directory}", "clear_cudnn", directory, script=_SCRIPT)
            if packages:
                manager.remove("removing cuDNN's packages", packages)

    def _directories(self, host: Host) -> dict[str, str]:
        others = (each for each in host.observe(self._toolkits) if each.directory not in self.spec.kept)
        return {each.directory: each.cudnn for each in others if each.cudnn and self.spec.version.allows(each.cudnn)}

    def _packages(self, host: Host) -> list[SystemPackage]:
        is_kept = any(directory.startswith("/usr/lib") for directory in self.spec.kept)
        return [each for each in _installed(host) if self.spec.version.allows(each.release) and not is_kept]
