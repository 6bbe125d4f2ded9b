"""Runs vendors' installers: detached from the connection, with a timeout, and without letting them reboot."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.artifacts.sources import Sources
from provisioner.errors import HostError
from provisioner.hostops import workspace
from provisioner.hostops.delivery import deliver_vendor_file
from provisioner.hostops.installer_settings import InstallerSettings
from provisioner.hostops.windows import reboot, stored_variables
from provisioner.resources.base import Host
from provisioner.transport.powershell import standalone_code
from provisioner.transport.scripts import Script, values_of

SCRIPT = Script.beside(__file__, workspace.SCRIPT, stored_variables.SCRIPT)
NVIDIA_REBOOT_STATUSES = (1, 3010)
_SUPERVISOR = Script(Path(__file__).with_name("supervisor"), (stored_variables.SCRIPT, reboot.SCRIPT))
_CLEANUP_SECONDS = 300
_STATUS_MEANINGS = {
    1001: "another Visual Studio installer is running",
    1003: "Visual Studio is in use",
    1618: "another installation is running",
    5003: "its own download failed",
    0x80070005: "access was denied",
    0xC0000005: "it crashed with an access violation",
    0xC0000135: "a DLL that it needs was not found",
    0xE4000020: "NVIDIA's installer has given this for a silent downgrade: uninstall the newer driver first",
    0xE4200000: "NVIDIA's installer gives this for a Standard package on a host that has a DCH driver",
    0xE6000100: "NVIDIA's package does not support this system",
}


class InstallerFailed(HostError):
    """An installer ran to its end, and its exit status says that it failed."""


def _describe_status(status: int) -> str:
    """Return an exit status with its meaning. Windows' own are negative, and are looked up in hexadecimal."""
    unsigned = status & 0xFFFFFFFF
    details = ": ".join(filter(None, (f"0x{unsigned:08X}" if status < 0 else "", _STATUS_MEANINGS.get(unsigned))))
    return f"{status} ({details})" if details else str(status)


@dataclass(frozen=True)
class Installers:
    """Delivers and runs installers on a Windows host. A success status proves nothing, so callers check the result."""

    sources: Sources
    seconds: int
    timeout_fix: str = "If it is only slow, raise installers.timeout"
    guards_variables: bool = True
    """Whether to undo an installer's changes to PATH and CUDA_PATH, except for new directories that it adds."""

    @classmethod
    def of(cls, settings: InstallerSettings) -> "Installers":
        return cls(settings.sources, settings.timeout)

    def deliver(self, host: Host, file: VendorFile | None) -> contextlib.AbstractContextManager[str]:
        return deliver_vendor_file(host, self.sources, file)

    def run(
        self,
        host: Host,
        owner: str,
        doing: str,
        program: str,
        arguments: str,
        *,
        reboot_on: Collection[int] = (3010, 1641),
        success: Collection[int] = (0,),
    ) -> int:
        """Run an installer, and return its exit status.

        `arguments` are passed as they are, because each kind of installer has its own rules of quoting.
        """
        call = SCRIPT.call("run_installer", owner, program, arguments, str(self.seconds), *map(str, reboot_on))
        # It may first have to wait for one that an earlier run left going.
        timeout = 2 * self.seconds + _CLEANUP_SECONDS
        variables = {
            "supervisor": standalone_code(_SUPERVISOR),
            "guards_variables": "yes" if self.guards_variables else "",
        }
        output = host.run(doing, call, variables=variables, timeout=timeout)
        status = next(iter(values_of("status", output.text)), None)
        if status is None:
            raise HostError(f"{doing} failed: {' '.join(values_of('error', output.text))}")
        if status == "timeout":
            what = f"the installer did not finish in {self.seconds} s, and was ended"
            raise HostError(f"{doing} failed: {what}. {self.timeout_fix}")
        if int(status) not in (*success, *reboot_on):
            raise InstallerFailed(f"{doing} failed: the installer exited with status {_describe_status(int(status))}")
        return int(status)
