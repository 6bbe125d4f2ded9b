"""Carries out the repairs of a Linux driver. Each step reads the host's state again first."""

import contextlib
from functools import partial
from pathlib import Path

from provisioner.artifacts.sources import Sources
from provisioner.components.driver.linux import next_boot, upkeep
from provisioner.components.driver.linux.packages import OF_THE_FABRIC
from provisioner.components.driver.linux.source import CannotInstall, DriverSource, Installation
from provisioner.components.driver.spec import LinuxDriverSpec
from provisioner.errors import HostError
from provisioner.facts import jobs
from provisioner.facts.jobs import Use
from provisioner.facts.nvidia import linux_driver
from provisioner.facts.nvidia.gpus import GPU_FACTS
from provisioner.facts.nvidia.linux_driver import DRIVER_STATE, DriverState
from provisioner.hostops.delivery import deliver_vendor_file
from provisioner.hostops.linux.packages import RESOLVE_AGAIN, replacement_variables
from provisioner.hostops.linux.repositories import RepositoryFiles
from provisioner.resources.base import Host, Remedy
from provisioner.transport.scripts import Script, values_of

_PARTS = [Script(Path(__file__).with_name(name)) for name in ("driver_modules", "driver_runfile")]
_SCRIPT = Script.beside(__file__, jobs.SCRIPT, *_PARTS)


class DriverRepairs:
    def __init__(self, host: Host, spec: LinuxDriverSpec) -> None:
        self._host, self._spec = host, spec
        self._manager = self._source.manager

    def install(self, installation: Installation) -> bool:
        """Install the driver. Return False, with nothing installed, if a GPU job started during the download."""
        previous = self._state.version if self._state.loaded and "unfinished mark" not in self._state.has else None
        install = self._run_runfile if installation.runfile else self._install_packages
        with self._manager.sources_enabled(installation.offers.additions if installation.offers else RepositoryFiles()):
            if not installation.is_prebuilt:
                self._prepare()
            has_installed = install(installation, previous)
        if has_installed:
            self.prepare_boot()
        return has_installed

    def build(self) -> None:
        with self._manager.sources_enabled(RepositoryFiles()):
            if stem := self._state.prebuilt_modules:
                self._manager.run("installing the kernel's module", "add_packages", f"{stem}-{self._kernels[0]}")
                return
            self._prepare()
        self._run("building the module", "build_modules", self._version, *self._kernels)

    def prepare_boot(self) -> None:
        self._run("blacklisting nouveau and rebuilding the initramfs", "prepare_boot", *self._kernels)

    def load(self) -> None:
        state, graphics = self._state, self._host.observe(GPU_FACTS)
        can_load = not any(next_boot.secure_boot_readings(state, self._version))
        readings = next_boot.loaded_readings(state, graphics, self._version, can_load=can_load)
        if not state.loaded and any(reading.remedy is not Remedy.BY_HAND for reading in readings):
            if outcome := self.fall_back():
                raise HostError(outcome)
            if not self._state.loaded:
                self._run("loading the module", "load_driver", self._gpu_use)

    def fall_back(self) -> str | None:
        """Put the previous driver back if the new one cannot load even after a reboot, and return what happened."""
        state, graphics = self._state, self._host.observe(GPU_FACTS)
        if state.loaded or not state.has_booted_since_install or next_boot.rival_with_the_gpu(graphics):
            return None
        self._run("loading the module", "try_to_load")
        if self._state.loaded:
            return None
        doing, variables = f"putting the driver {state.fallback} back", replacement_variables(state.packages, ())
        self._run(doing, "restore_fallback", *self._kernels, **variables)
        self._run("loading the module", "load_driver", "free")
        if self._spec.hold:
            self.hold()
        self.keep_fabric_manager()
        self.keep_persistence()
        outcome = "is running again" if self._state.loaded else "was put back, and needs a reboot"
        return f"the driver {state.version} did not load after the reboot, so {state.fallback} {outcome}"

    def forget_fallback(self) -> None:
        self._host.run(
            "removing the copy of the previous driver",
            Script(_SCRIPT.stem, (linux_driver.SCRIPT,)).call("forget_fallback"),
        )

    def keep_fabric_manager(self) -> None:
        state, version = self._state, self._version
        readings = upkeep.fabric_readings(state, self._host.observe(GPU_FACTS), version)
        if all(reading.remedy is not Remedy.REPAIR for reading in readings):
            return
        if self._host.observe(GPU_FACTS).has_switch_bridge:
            self._prepare_bridge(upkeep.lacking_for_bridge(state))
        if state.fabric_manager != version:
            try:
                package, offers = self._source.fabric_manager(version)
            except CannotInstall as error:
                raise HostError(f"Fabric Manager cannot be installed. {error}") from None
            outgoing = [each for each in state.packages if "fabric" in each.name and "dev" not in each.name]
            with self._manager.sources_enabled(offers.additions):
                self._manager.replace(f"installing Fabric Manager {version}", "fabric-manager", outgoing, [package])
            if any(each.is_held for each in state.packages):
                self.hold()
        if "systemd" in state.has:
            self._run("starting Fabric Manager", "start_fabric_manager", self._when)

    def hold(self) -> None:
        names = [package.name for package in self._state.managed_packages if not package.is_held]
        if names and upkeep.can_be_held(self._state):
            self._manager.run("holding the driver's packages", "hold_packages", *names)

    def keep_persistence(self) -> None:
        if any(upkeep.persistence_readings(self._state, self._host.observe(GPU_FACTS))):
            self._run("setting persistence mode", "set_persistence", self._when)

    def remove(self) -> None:
        self._run(
            "removing the driver",
            "remove_driver",
            *self._kernels,
            **replacement_variables(self._state.managed_packages, ()),
        )

    @property
    def _state(self) -> DriverState:
        return self._host.observe(DRIVER_STATE)

    @property
    def _source(self) -> DriverSource:
        return DriverSource(self._host, self._spec, self._state)

    @property
    def _version(self) -> str:
        return self._state.version or ""

    @property
    def _kernels(self) -> list[str]:
        return [kernel.release for kernel in next_boot.kernels_to_serve(self._state.kernels)]

    @property
    def _when(self) -> str:
        return "now" if self._state.loaded and not self._state.awaits_reboot else "at boot"

    @property
    def _gpu_use(self) -> str:
        return "taken" if next_boot.rival_with_the_gpu(self._host.observe(GPU_FACTS)) else "free"

    def _prepare_bridge(self, lacking: list[str]) -> None:
        if lacking:
            try:
                offers = self._source.subnet_manager_offers()
            except CannotInstall as error:
                raise HostError(f"Fabric Manager cannot be started. {error}") from None
            with self._manager.sources_enabled(offers.additions):
                self._manager.run(f"installing {' and '.join(lacking)}", "add_packages", *lacking)
        self._run("loading the module for nvlsm", "load_umad")

    def _prepare(self) -> None:
        self._run("installing DKMS and the kernel's headers", "prepare_to_build", *self._kernels)
        kernels = self._state.kernels
        kernel = kernels.next or kernels.running
        if not kernel.has_headers and (kernels.next or not any(k.has_headers for k in kernels.by_release.values())):
            fix = "Mirrors drop those of old kernels: update the kernel, and apply again"
            fix = f"The bundle lacks them: {RESOLVE_AGAIN}" if self._manager.offline_repo else fix
            raise HostError(f"the headers of kernel {kernel.release} could not be installed. {fix}")

    def _install_packages(self, installation: Installation, previous: str | None) -> bool:
        version, state = installation.version or "", self._state
        kept = set(OF_THE_FABRIC.findall(" ".join(each.name for each in installation.packages)))
        for each in state.packages:
            if (part := OF_THE_FABRIC.search(each.name)) and part[0] not in kept:
                self._host.warn(f"{each.name} is removed, because there is none for the driver {version}")
        variables = installation.variables(state) | {
            "previous": previous or "",
            "running": self._state.loaded or "",
            "must_keep": previous or "",
        }
        job = partial(self._run, f"installing the driver {version}", "install_driver_packages", version, *self._kernels)
        if not values_of("job", job(**variables, yields="yes")):
            return True
        if is_free := self._host.make_way(Use(gpus=True)):
            job(**variables, yields="")
        return is_free

    def _run_runfile(self, installation: Installation, previous: str | None) -> bool:
        host, sources = self._host, self._spec.settings.sources
        variables = {
            "kind": installation.kind,
            "previous": previous or "",
            "running": self._state.loaded or "",
            "previous_kind": "open" if self._state.is_loaded_open else "proprietary",
            "previous_file": "",
            "nouveau_has_the_gpu": "yes" if self._gpu_use == "taken" else "",
        }
        with contextlib.ExitStack() as stack:
            file = stack.enter_context(deliver_vendor_file(host, sources, installation.runfile))
            if previous and previous not in values_of("kept", self._run("looking for the old runfile", "kept_runfile")):
                variables["previous_file"] = stack.enter_context(self._old_runfile(sources, previous))
            if not host.make_way(Use(gpus=True)):
                return False
            arguments = (file, installation.version or "", *self._kernels)
            self._run("installing the driver from its runfile", "install_driver_runfile", *arguments, **variables)
        return True

    def _old_runfile(self, sources: Sources, version: str) -> contextlib.AbstractContextManager[str]:
        name = f"NVIDIA-Linux-{self._host.facts.platform.arch}-{version}.run"
        fix = f"Put {name} on installers.mirror, or remove that driver first"
        try:
            if not (file := self._source.runfile_of(version)):
                raise HostError("")
            self._host.downloads.vendor_file(sources, file)
        except HostError as error:
            raise HostError(
                f"the present driver could not be put back without its runfile. {fix}", error.output
            ) from None
        return deliver_vendor_file(self._host, sources, file)

    def _run(self, doing: str, function: str, *arguments: str, **variables: str) -> str:
        return self._manager.run(doing, function, *arguments, script=_SCRIPT, values=variables).text
