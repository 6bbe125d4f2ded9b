"""Installs and audits NVIDIA's CUDA toolkit on Linux, outside any environment."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from provisioner.compat.versions import VersionSpec
from provisioner.components.cuda.toolkit_checks import ToolkitResource, ToolkitSpec, toolkit_faults, toolkit_readings
from provisioner.errors import HostError, Unreachable
from provisioner.facts.jobs import Use
from provisioner.facts.nvidia import toolkits
from provisioner.facts.nvidia.system_packages import SYSTEM_PACKAGES, SystemPackage
from provisioner.facts.nvidia.toolkits import Toolkit, find_toolkits
from provisioner.hostops.delivery import deliver_vendor_file
from provisioner.hostops.linux.packages import AvailablePackages, PackageManager
from provisioner.hostops.privilege import require_administrator
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import with_needed_file
from provisioner.transport.scripts import Probe, Script, values_of

SCRIPT = Script.beside(__file__, toolkits.SCRIPT)
_WITH_A_DRIVER = re.compile(r"cuda(-runtime|-demo-suite)?-\d")
_RUNFILE_NEEDS = Probe(Script.beside(__file__).call("runfile_needs"), lambda text: values_of("lacks", text))
_RUNFILES_WITH_LIBXML2 = VersionSpec.parse(">=11,<13")


def packages_of(host: Host, toolkit: Toolkit, series: str) -> list[SystemPackage]:
    """Return the installed system packages of a toolkit. Only one in NVIDIA's usual directory can have any."""
    suffix = "-" + series.replace(".", "-")
    installed = host.observe(SYSTEM_PACKAGES) if toolkit.directory == f"/usr/local/cuda-{series}" else ()
    return [each for each in installed if each.name.endswith((suffix, f"{suffix}-config-common"))]


def may_hold_more(toolkit: Toolkit) -> bool:
    """Return whether the directory may hold other software beside the toolkit, as /usr/local or a conda does."""
    return "occupied" in toolkit.marks and toolkit.marks.isdisjoint({"registered", "unpacked", "unfinished"})


def offered_toolkit(offers: AvailablePackages, spec: ToolkitSpec) -> list[SystemPackage]:
    """Return the newest suitable package in a list, which is empty if there is none."""
    named = offers.named(f"cuda-toolkit-{spec.series.replace('.', '-')}")
    return [each for each in named if spec.version.allows(each.release)][:1]


@dataclass(frozen=True)
class LinuxToolkitSpec(ToolkitSpec):
    from_packages: bool


class LinuxToolkit(ToolkitResource[LinuxToolkitSpec]):
    def __init__(self, spec: LinuxToolkitSpec) -> None:
        super().__init__(spec)
        self._toolkits = find_toolkits(spec.directory)

    def probes(self) -> Sequence[Probe[object]]:
        return [self._toolkits, SYSTEM_PACKAGES]

    def read(self, host: Host) -> Iterator[Reading]:
        found = self._found(host)
        is_elsewhere = self.spec.directory != f"/usr/local/cuda-{self.spec.series}"
        readings = toolkit_readings(
            found, self.spec.version, self.spec.series, self._faults(found), is_elsewhere=is_elsewhere
        )
        for reading in readings:
            if reading.remedy is Remedy.REPAIR and may_hold_more(found):
                fix = "provision did not fill that directory, and will not replace it. Choose a new one as cuda.path"
                yield replace(reading, fix=fix, remedy=Remedy.BLOCKS)
            else:
                yield self._with_remedy(host, found, require_administrator(host, reading))

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        return Use(folders=frozenset([self.spec.directory] if self._found(host).version else []))

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        manager, found = PackageManager(host, self.spec.settings, "cuda"), self._found(host)
        doing = f"installing CUDA {self.spec.version}"
        if self._uses_packages(host, found):
            offers, outgoing = manager.offers("nvidia"), packages_of(host, found, self.spec.series)
            (toolkit,) = offered_toolkit(offers, self.spec)
            again = [
                each.name for each in outgoing if each.name != toolkit.name and not _WITH_A_DRIVER.match(each.name)
            ]
            incoming = [toolkit, *(SystemPackage(name, "") for name in again if offers.has(name))]
            with manager.sources_enabled(offers.additions):
                manager.replace(doing, f"cuda-{self.spec.series}", outgoing, incoming)
            if "unfinished" in found.marks:
                manager.run("removing the earlier toolkit", "keep_toolkit", self.spec.directory, script=SCRIPT)
            return
        with deliver_vendor_file(host, self.spec.settings.sources, self.spec.installer) as runfile:
            if found.version and not host.make_way(self.disrupts(host, differences)):
                return
            try:
                manager.run(doing, "install_toolkit", runfile, self.spec.directory, self.spec.series, script=SCRIPT)
                if fault := next(self._faults(self._found(host)), None):
                    raise HostError(f"the installer reported success, but {fault.message}")
            except HostError as error:
                if not isinstance(error, Unreachable):
                    manager.run("putting back what was there", "restore_toolkit", self.spec.directory, script=SCRIPT)
                raise
            manager.run("removing the earlier toolkit", "keep_toolkit", self.spec.directory, script=SCRIPT)

    def _found(self, host: Host) -> Toolkit:
        return next(
            (each for each in host.observe(self._toolkits) if each.directory == self.spec.directory),
            Toolkit(self.spec.directory),
        )

    def _faults(self, found: Toolkit) -> Iterator[Reading]:
        return toolkit_faults(found, self.spec.version, self.spec.series, "lib{}.so.", ["libcudart.so.", "nvcc"])

    def _uses_packages(self, host: Host, found: Toolkit) -> bool:
        """Return whether to use apt or dnf. A toolkit is repaired the way it was installed, so the two never mix."""
        return bool(packages_of(host, found, self.spec.series) or (self.spec.from_packages and not found.version))

    def _with_remedy(self, host: Host, found: Toolkit, reading: Reading) -> Reading:
        if reading.remedy is not Remedy.REPAIR or not self._uses_packages(host, found):
            return self._with_runfile_needs(host, with_needed_file(reading, self.spec.installer, "cuda"))
        manager = PackageManager(host, self.spec.settings, "cuda")
        if manager.unsupported_reason:
            return replace(reading, fix=manager.unsupported_reason, remedy=Remedy.BLOCKS)
        offers = manager.offers("nvidia")
        if package := next(iter(offered_toolkit(offers, self.spec)), None):
            return replace(reading, fix=f"apply installs {package.name} {package.version} from {offers.origin}")
        fix = f"{offers.source_name} has no package of it for this system{offers.error_hint}. Use 'installer: runfile'"
        return replace(reading, fix=fix, remedy=Remedy.BLOCKS)

    def _with_runfile_needs(self, host: Host, reading: Reading) -> Reading:
        """Block the install if the runfile could not start, so that its gigabytes are not downloaded in vain."""
        if reading.remedy is not Remedy.REPAIR:
            return reading
        needs_libxml2 = _RUNFILES_WITH_LIBXML2.allows(self.spec.series)
        lacking = [each for each in host.observe(_RUNFILE_NEEDS) if needs_libxml2 or each != "libxml2.so.2"]
        if not lacking:
            return reading
        fix = f"The runfile needs {' and '.join(lacking)}. Install that first, or declare 'cuda.installer: packages'"
        return replace(reading, fix=fix, remedy=Remedy.BLOCKS)
