"""Installs and audits NVIDIA's driver on Windows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.components.driver.checks import DriverResource, health_readings, refused, why_no_driver
from provisioner.components.driver.spec import DriverSpec
from provisioner.components.driver.windows_packages import choose_package, has_audio_driver, why_unsuitable
from provisioner.errors import HostError
from provisioner.facts.jobs import Use
from provisioner.facts.nvidia.gpus import GPU_FACTS, GpuFacts
from provisioner.facts.paths import join_path
from provisioner.hostops.privilege import require_administrator
from provisioner.hostops.windows import installer
from provisioner.hostops.windows.installer import NVIDIA_REBOOT_STATUSES, InstallerFailed, Installers
from provisioner.hostops.windows.reboot import PENDING_REBOOTS, reboot_readings
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import with_needed_file
from provisioner.transport.scripts import Probe


class WindowsDriver(DriverResource[DriverSpec]):
    def __init__(self, spec: DriverSpec) -> None:
        super().__init__(spec)
        self._installers = Installers.of(spec.settings)
        self._packages = [file for file in spec.files if not file.version or spec.version.accepts(file.version)]

    def probes(self) -> Sequence[Probe[object]]:
        return [GPU_FACTS, PENDING_REBOOTS]

    def read(self, host: Host) -> Iterator[Reading]:
        graphics = host.observe(GPU_FACTS)
        if not graphics.gpus:
            return
        reboots = list(reboot_readings(host, self.id, "installing the driver"))
        # Until the reboot, nvidia-smi speaks of the old driver, or fails.
        if reboots and self.spec.version.accepts(graphics.registered_driver or ""):
            yield from reboots
            return
        yield self._version_reading(host, graphics)
        if graphics.driver:
            yield from health_readings(graphics, "Look in Device Manager")

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        return Use(gpus=True)

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        file, graphics = self._package(host), host.observe(GPU_FACTS)
        logs = join_path(str(host.facts.system.program_data), "provision", "logs", "driver")
        # The installer removes an audio driver that is not named.
        audio = " HDAudio.Driver" if file and "audio" in graphics.has and has_audio_driver(file) else ""
        arguments = f'-s -n Display.Driver{audio} -log:"{logs}" -loglevel:6'
        with self._installers.deliver(host, file) as package:
            if graphics.driver and not host.make_way(Use(gpus=True)):
                return
            host.run("preparing the installer's log", installer.SCRIPT.call("renew_log_folder", logs))
            try:
                self._installers.run(
                    host, self.id, "installing the driver", package, arguments, reboot_on=NVIDIA_REBOOT_STATUSES
                )
            except InstallerFailed as error:
                # It has been seen to fail after its work was done.
                if not self.spec.version.accepts(host.observe(GPU_FACTS).driver or ""):
                    raise HostError(f"{error}. Its log is in {logs}") from None
                host.warn(f"the driver works, although {error}. The log is in {logs}")

    def _package(self, host: Host) -> VendorFile | None:
        return choose_package(self._packages, *self._kind_of(host))

    def _kind_of(self, host: Host) -> tuple[str, bool]:
        return host.facts.system.distribution_version or "", "dch" in host.observe(GPU_FACTS).has

    def _with_package(self, host: Host, reading: Reading) -> Reading:
        if self._packages and not self._package(host):
            reason = why_unsuitable(self._packages[0], *self._kind_of(host))
            fix = f"{reason}. Declare another version, or a package for this host as driver.url or driver.file"
            return replace(reading, fix=fix, remedy=Remedy.BLOCKS)
        return with_needed_file(reading, self._package(host), "driver")

    def _version_reading(self, host: Host, graphics: GpuFacts) -> Reading:
        if graphics.driver:
            message = f"the driver is {graphics.driver}, and the stack needs {self.spec.version}"
        else:
            message = why_no_driver(graphics)
        reading = Reading("version", self.spec.version.text, graphics.driver, self.spec.version.accepts, message)
        is_absent = not (graphics.driver or graphics.fault or graphics.registered_driver)
        if self.spec.install == "always" or (self.spec.install == "if absent" and is_absent):
            return require_administrator(host, self._with_package(host, reading))
        return refused(reading, self.spec.install, self.spec.version)
