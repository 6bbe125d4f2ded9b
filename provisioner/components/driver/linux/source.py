"""Works out which driver an apply would install, and from where, or why it cannot."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.compat.versions import VersionSpec, numbers
from provisioner.components.driver.files import for_version, is_pattern
from provisioner.components.driver.linux import next_boot
from provisioner.components.driver.linux.packages import (
    HostNeeds,
    PackageChoice,
    choose_packages,
    drivers_in,
    fabric_manager,
    is_open_preferred,
    line_of,
    origins_by_preference,
)
from provisioner.components.driver.spec import LinuxDriverSpec
from provisioner.facts.nvidia.gpus import GPU_FACTS
from provisioner.facts.nvidia.linux_driver import DriverState
from provisioner.facts.nvidia.system_packages import SystemPackage
from provisioner.hostops.linux.packages import (
    RESOLVE_AGAIN,
    AvailablePackages,
    Origin,
    PackageManager,
    pins_of,
    replacement_variables,
)
from provisioner.resources.base import Host
from provisioner.resources.readings import some_of

_FIRST_OPEN_BRANCH = 515
_REMOVE_FIRST = "apply 'driver: {state: absent}' first, because the two must never be mixed"
_ON_UEK = (
    "provision cannot build the module for Oracle's UEK. Boot the Red Hat compatible kernel, "
    "or install the driver yourself and declare 'driver: keep'"
)


class CannotInstall(Exception):
    """The driver cannot be installed as asked. The message tells the user what to do."""


@dataclass(frozen=True)
class Installation:
    """One way to install a driver: from packages, or from a runfile."""

    version: str | None
    """None for a runfile whose name does not show its version."""
    kind: str
    offers: AvailablePackages | None = None
    packages: Sequence[SystemPackage] = ()
    runfile: VendorFile | None = None
    dkms: SystemPackage | None = None

    @property
    def is_prebuilt(self) -> bool:
        return self.dkms is not None and self.dkms not in self.packages

    def variables(self, state: DriverState) -> dict[str, str]:
        """Describe the change of packages to packages.sh."""
        assert self.dkms
        return replacement_variables(state.packages, self.packages) | {"pinned": pins_of(self.dkms), "is_driver": "yes"}

    def __str__(self) -> str:
        if self.runfile:
            return f"{self.runfile.name}, with {self.kind} modules"
        assert self.offers
        names = ", ".join(f"{each.name} {each.version}".strip() for each in self.packages)
        return f"{self.version}, with {self.kind} modules, from {self.offers.origin}: {names}"


class DriverSource:
    def __init__(self, host: Host, spec: LinuxDriverSpec, state: DriverState) -> None:
        self._host, self._state = host, state
        self._declared, self._kinds, self._runfiles = spec.source, spec.modules, spec.files
        self.wants_display = "display" in state.has if spec.display is None else spec.display
        self.manager = PackageManager(host, spec.settings, "driver")

    @property
    def mismatch(self) -> str | None:
        """How the present driver was installed, if that contradicts `driver.source`."""
        found = "runfile" if "runfile" in self._state.has else "packages" if self._state.is_packaged else None
        return found if self._declared and (found == "runfile") != (self._declared == "runfile") else None

    def installation(self, version: VersionSpec) -> Installation:
        """Return how to install a driver in this range of versions. Raises CannotInstall."""
        state, graphics = self._state, self._host.observe(GPU_FACTS)
        has_runfile = "runfile" in state.has
        if refusal := self.manager.unsupported_reason:
            raise CannotInstall(refusal)
        if self.mismatch or (has_runfile and state.is_packaged):
            raise CannotInstall(
                f"The host has a driver from {'a runfile' if has_runfile else 'packages'}: {_REMOVE_FIRST}"
            )
        is_there = state.version or graphics.driver or graphics.fault
        if is_there and not (has_runfile or state.is_packaged or "unfinished mark" in state.has):
            raise CannotInstall(
                "It came from neither a package nor a runfile, so provision cannot replace it: do it yourself"
            )
        if not self._kinds:
            raise CannotInstall("One of the GPUs needs the open modules and another the proprietary ones: take one out")
        if state.kernels.next and ".el" in (kernel := state.kernels.next.release) and "uek" in kernel:
            raise CannotInstall(_ON_UEK)
        if has_runfile or self._declared == "runfile":
            return self._from_a_runfile(version)
        return self._from_packages(version, self._needs(graphics.has_switches))

    def removed_by(self, installation: Installation) -> Sequence[str]:
        """Return the packages that an install would remove. Raises CannotInstall if the package manager refuses it."""
        if not installation.offers:
            return ()
        if self.manager.offline_repo:
            # A bundle's packages are not on the host yet.
            return sorted({each.name for each in self._state.packages} - {each.name for each in installation.packages})
        trial = self.manager.try_exchange(installation.offers.additions, installation.variables(self._state))
        if trial.refusal:
            raise CannotInstall(f"It cannot be installed: {trial.refusal}")
        return trial.removed

    def subnet_manager_offers(self) -> AvailablePackages:
        """Return where nvlsm comes from. Raises CannotInstall."""
        for origin in dict.fromkeys((self._origin, "any" if self._declared == "distribution" else "nvidia")):
            if (offers := self._offers(origin)).has("nvlsm"):
                return offers
        raise CannotInstall(f"There is no nvlsm in {offers.origin.partition(',')[0]}: install it yourself")

    def fabric_manager(self, version: str) -> tuple[SystemPackage, AvailablePackages]:
        """Return the Fabric Manager package for a driver version, and where it is from. Raises CannotInstall."""
        has_runfile, installed = "runfile" in self._state.has, self._state.packages
        offers = self._offers("nvidia" if has_runfile else self._origin)
        for origin in origins_by_preference(offers, installed):
            if package := fabric_manager(origin, version, line_of(installed)):
                return package, offers
        raise CannotInstall(
            f"None of {version} is in {offers.origin}{offers.error_hint}. Declare a driver that has one"
        )

    def packages_for_any_host(self, version: VersionSpec) -> tuple[AvailablePackages, list[list[SystemPackage]]]:
        """Return the package sets for each kind of module, with and without Fabric Manager. Raises CannotInstall."""
        needs = replace(self._needs(has_switches=False), prebuilt_for=None)
        offers, _ = self._choose(version, needs)
        variants = (replace(needs, kinds=[kind], has_switches=has) for kind in self._kinds for has in (False, True))
        choices = (choose_packages(offers, version, each) for each in variants)
        return offers, [list(choice.packages) for choice in choices if choice]

    def runfile_of(self, version: str) -> VendorFile | None:
        listed = next((each for each in self._runfiles if each.version == version), None)
        patterns = (each for each in self._runfiles if is_pattern(each) and each.url)
        return listed or next((for_version(each, version) for each in patterns), None)

    @property
    def _origin(self) -> Origin:
        return "nvidia" if self._declared == "nvidia" else "distribution" if self._declared == "distribution" else "any"

    def _offers(self, origin: Origin) -> AvailablePackages:
        if refusal := self.manager.unsupported_reason:
            raise CannotInstall(refusal)
        if origin == "distribution" and self.manager.name == "dnf":
            raise CannotInstall("RHEL and its rebuilds have no such packages of their own: declare 'source: nvidia'")
        return self.manager.offers(origin)

    def _needs(self, has_switches: bool) -> HostNeeds:
        state = self._state
        # Ubuntu signs its prebuilt modules with a key that Secure Boot trusts already.
        prefers_prebuilt = state.prebuilt_modules or next_boot.would_reject_a_new_module(state)
        kernel = (state.kernels.next or state.kernels.running).release if prefers_prebuilt else None
        return HostNeeds(self._kinds, state.packages, has_switches, self.wants_display, "xorg" in state.has, kernel)

    def _choose(self, version: VersionSpec, needs: HostNeeds) -> tuple[AvailablePackages, PackageChoice]:
        """Choose a driver within one origin: that of the present driver if it has one, or else that of the newest."""
        offers = self._offers(self._origin)
        origins = origins_by_preference(offers, needs.installed)
        for asked in (needs, replace(needs, prebuilt_for=None)):
            found = [(origin, choice) for origin in origins if (choice := choose_packages(origin, version, asked))]
            if found:
                return found[0] if self._state.is_packaged else max(found, key=lambda each: numbers(each[1].version))
        raise self._none_in(offers, version, has_switches=needs.has_switches)

    def _from_packages(self, version: VersionSpec, needs: HostNeeds) -> Installation:
        offers, choice = self._choose(version, needs)
        if lacking := some_of(offers.missing_from_bundle(choice.packages)):
            raise CannotInstall(f"The bundle lacks {lacking}: {RESOLVE_AGAIN}")
        kind = "open" if choice.is_open else "proprietary"
        return Installation(choice.version, kind, offers, choice.packages, dkms=choice.dkms)

    def _none_in(self, offers: AvailablePackages, version: VersionSpec, *, has_switches: bool) -> CannotInstall:
        releases = (each.dkms.release for each in reversed(list(drivers_in(offers))))
        newest = {numbers(release)[0]: release for release in releases}
        wanted = f"{version}" + (f" with {self._kinds[0]} modules" if len(self._kinds) == 1 else "")
        if has_switches:
            wanted += " and a Fabric Manager"
        others = "'runfile'" if offers.origin.startswith("NVIDIA") else "'nvidia' or 'runfile'"
        return CannotInstall(
            f"No driver {wanted} is in {offers.origin.partition(',')[0]}{offers.error_hint}. "
            f"On offer: {', '.join(newest.values()) or 'none'}. Declare another version, or driver.source {others}"
        )

    def _from_a_runfile(self, version: VersionSpec) -> Installation:
        listed = (each for each in self._runfiles if not is_pattern(each))
        runfile = next((each for each in listed if not each.version or version.accepts(each.version)), None)
        if not runfile and re.fullmatch(r"\d+\.\d+(\.\d+)?", version.text):
            runfile = self.runfile_of(version.text)
        if not runfile:
            raise CannotInstall(
                f"No runfile of {version} is known: declare its whole version, or driver.url or driver.file"
            )
        release = runfile.version or ((named := re.search(r"\d{3}\.\d+(\.\d+)?", runfile.name)) and named[0])
        if release and not version.accepts(release):
            raise CannotInstall(f"{runfile.name} is not {version}: make the two agree")
        kinds = [
            kind for kind in self._kinds if kind != "open" or not release or numbers(release)[0] >= _FIRST_OPEN_BRANCH
        ]
        if not kinds:
            raise CannotInstall(f"{release} has no open modules: declare {_FIRST_OPEN_BRANCH} or later")
        preferred = "open" if release and is_open_preferred(release) else "proprietary"
        return Installation(release, preferred if preferred in kinds else kinds[0], runfile=runfile)
