"""Diagnoses one Python environment of a host."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.requirements import Requirement

from provisioner.compat.frameworks.base import Build, library_name
from provisioner.compat.frameworks.registry import FRAMEWORKS, cuda_owner, frameworks_in, has_bundled_cuda
from provisioner.compat.model import COMPONENTS, listing
from provisioner.compat.request import Request
from provisioner.compat.resolver.search import resolve
from provisioner.compat.tables import GpuModel, shipped_tables
from provisioner.compat.versions import numbers, series
from provisioner.components.packages.pip_check import Need, Target, trace_needs
from provisioner.doctor.hosts.libraries import LibraryCopy, LibrarySearch
from provisioner.doctor.results import EnvironmentResult
from provisioner.doctor.rules import known_rules
from provisioner.doctor.version_conflicts import FAULT_OF_RULE, conflict_diagnoses, describe_library, request_for
from provisioner.engine.diagnosis import Diagnosis
from provisioner.facts.host import Facts
from provisioner.facts.python.discovery import Python
from provisioner.facts.python.user_sites import UserSite
from provisioner.resources.readings import intact, some_of

_FAULT_OF_PIN = {"protobuf": "protobuf-too-new", "numpy": "numpy-too-new", "h5py": "h5py-too-new"}
_LOOKED_FOR = {*FAULT_OF_RULE.values(), *_FAULT_OF_PIN.values(), "cudnn-missing", "user-site", "visual-cpp-runtime"} - {
    # These cannot be excluded: only the main libraries are looked for, and other packages have builds of their own.
    *("cuda-library-missing", "wheel-lacks-gpu", "cuda-lacks-gpu", "no-wheel-for-python", "numpy-too-new", "no-avx"),
}
_FIRST_CUDNN_TO_NEED_ZLIB = (8, 3)


class EnvironmentCheck:
    """Finds the faults of an environment from its packages and from the libraries that it would load."""

    def __init__(self, facts: Facts, path: str, python: Python, search: LibrarySearch) -> None:
        self._facts, self._path, self._python, self._search = facts, path, python, search
        self._os, self._has_gpu = facts.system.os, bool(facts.graphics.gpus)
        self._wheels = python.contents.wheels
        versions = python.versions
        self._frameworks = frameworks_in(versions)
        self._build: Build | None = None
        """The build that loads CUDA and cuDNN from the environment or the host, if the tables have it."""
        owner = cuda_owner(versions)
        if owner and not owner.brings_cuda and owner.builds(shipped_tables(), facts.platform.arch):
            self._build = owner.installed_build(versions[owner.key], python.wheel_versions, self._os, shipped_tables())
        self._versions = versions | self._loaded_versions()

    @property
    def is_of_interest(self) -> bool:
        return not self._python.versions.keys().isdisjoint((*FRAMEWORKS, "cuda", "cudnn"))

    def summary(self) -> EnvironmentResult:
        versions = {name: self._versions[name] for name in COMPONENTS if name in self._versions}
        libraries = {name: [_described(each) for each in copies] for name, copies in self._search.copies.items()}
        return EnvironmentResult(self._path, versions, self._verdict, libraries)

    @property
    def looked_for(self) -> set[str]:
        """The faults that this check covers, whether or not the environment has them."""
        if self._verdict == "unchecked":
            return set()
        return _LOOKED_FOR - (set() if self._has_gpu and self._needed() else {"cudnn-missing", "cudnn-version"})

    @property
    def _verdict(self) -> str:
        if not self._frameworks:
            return "unchecked"
        resolution = resolve(self._request)
        # A build that the tables lack, such as a nightly one, is refused for no fault of its own.
        is_unknown = resolution.problems and not any(each.rule in FAULT_OF_RULE for each in resolution.problems)
        return "unchecked" if is_unknown else resolution.verdict

    def faults(self, sites: Sequence[UserSite]) -> Iterator[Diagnosis]:
        yield from conflict_diagnoses(self._request, "confirmed", f"{self._path} has {listing(self._versions)}")
        for fault, evidence in (*self._package_faults(sites), *(self._library_faults() if self._has_gpu else ())):
            yield known_rules()[fault].diagnosis("confirmed", f"in {self._path}, {evidence}")

    @property
    def _request(self) -> Request:
        facts = self._facts
        # A framework either brings its own CUDA, or loads libraries that are looked for by name further down.
        versions = {name: text for name, text in self._versions.items() if name not in ("cuda", "cudnn")}
        if self._has_gpu and self._build and "cudnn" in self._versions:
            versions["cudnn"] = self._versions["cudnn"]
        if self._has_gpu and self._build and self._has_other_builds(self._build):
            versions["cuda"] = self._versions.get("cuda", self._build.cuda)
        if not has_bundled_cuda(versions):
            bundlers = [framework.key for framework in self._frameworks if framework.brings_cuda]
            versions = {name: text for name, text in versions.items() if name not in bundlers}
        versions |= {"driver": facts.driver} if facts.driver and self._has_gpu else {}
        gpus = list(dict.fromkeys(GpuModel(gpu.name, gpu.capability) for gpu in facts.graphics.gpus))
        request = request_for(versions, facts.platform, gpus)
        return replace(request, uses_gpu=self._has_gpu, avx=facts.system.avx is not False)

    def _has_other_builds(self, build: Build) -> bool:
        """Return whether the release is also built for another CUDA, so that its version alone does not say which."""
        return any(other.cuda != build.cuda for other in build.framework.builds_of(build.release, shipped_tables()))

    def _needed(self) -> dict[str, str]:
        """Return the file name under which the framework loads each library."""
        rows = shipped_tables().toolkits.get(self._build.cuda) if self._build else None
        if not self._build or not rows:
            return {}
        names = {name: library_name(name, rows[0][name], self._os) for name in ("cudart", "cusolver") if rows[0][name]}
        major = numbers(self._build.row["cudnn"].lstrip("<>="))[0]
        return names | {"cudnn": library_name("cudnn", str(major), self._os)}

    def _loaded_versions(self) -> dict[str, str]:
        needed, copies = self._needed(), self._search.copies
        loaded_copies = {
            key: copies.get(needed.get(name, ""), ()) for key, name in (("cuda", "cudart"), ("cudnn", "cudnn"))
        }
        return {key: version for key, each in loaded_copies.items() if each and (version := each[0].version)}

    def _package_faults(self, sites: Sequence[UserSite]) -> Iterator[tuple[str, str]]:
        contents, wheels = self._python.contents, self._wheels
        yield from self._cpu_builds()
        for pin in map(Requirement, resolve(self._request).pins):
            if (
                pin.name in wheels
                and pin.name in _FAULT_OF_PIN
                and not pin.specifier.contains(wheels[pin.name].version, prereleases=True)
            ):
                yield (
                    _FAULT_OF_PIN[pin.name],
                    f"{pin.name} is {wheels[pin.name].version}, and the framework needs {pin}",
                )
        distributions = [name for each in FRAMEWORKS.values() for name in each.all_distributions]
        companions = [name for each in FRAMEWORKS.values() for name in each.companions]
        frameworks = [Requirement(name) for name in (*distributions, *companions) if name in wheels]
        alternatives = [name for each in FRAMEWORKS.values() if each.forks for name in each.all_distributions]
        target = Target(contents.python or "3", self._facts.platform)
        needs = trace_needs(frameworks, (), contents, target, alternatives).values()
        if unmet := [need.reading().message for need in needs if not need.is_met and self._is_managed_by_pip(need)]:
            yield "dependency-conflict", some_of(unmet)
        if (damage := intact("files", (need.installed for need in needs if need.installed))).message:
            yield "damaged-package", damage.message
        if contents.lacks_python or ("python" in contents.conda and contents.conda["python"].damage):
            yield "damaged-package", "its Python has lost files, or is gone"
        sees_user_sites = not (contents.virtual_python or contents.ignores_user_site) or self._path == "/usr/local"
        for site in sites:
            if (
                sees_user_sites
                and site.python == series(contents.python or "")
                and (names := site.shadowing_packages(wheels))
            ):
                yield "user-site", f"{site.user} loads {some_of(names)} from {site.path}"
        is_too_old = any(numbers(self._versions[f.key]) < f.first_to_need_visual_cpp for f in self._frameworks)
        if self._search.missing_runtime and not is_too_old:
            yield "visual-cpp-runtime", f"{some_of(self._search.missing_runtime)} cannot be found"

    def _cpu_builds(self) -> Iterator[tuple[str, str]]:
        for framework in FRAMEWORKS.values():
            installed = [name for name in framework.all_distributions if name in self._wheels]
            if len(installed) > 1:
                yield "cpu-build", f"{' and '.join(installed)} are both installed, and share their files"
            elif self._has_gpu and framework in self._frameworks:
                version = self._versions[framework.key]
                if reason := framework.why_cpu_only(version, self._python.wheel_versions, self._os, shipped_tables()):
                    yield "cpu-build", reason

    def _is_managed_by_pip(self, need: Need) -> bool:
        """Return whether a requirement concerns pip's packages. conda's often differ from their own metadata."""
        python = self._python
        if need.installed:
            return need.name in python.from_pip
        is_from_conda = not python.contents.conda.keys().isdisjoint((need.name, need.name.replace("-", "_")))
        return python.is_isolated and not is_from_conda and not python.from_pip.keys().isdisjoint(need.needed_by)

    def _library_faults(self) -> Iterator[tuple[str, str]]:
        copies = self._search.copies
        for library, name in self._needed().items():
            yield from _wrong_major(library, name, copies[name][0]) if name in copies else self._missing(library, name)
        for name, (loaded, *others) in copies.items():
            own = next((each for each in others if each.route in ("wheel", "conda", "activation")), None)
            if (
                own
                and loaded.route in ("LD_LIBRARY_PATH", "system", "program")
                and not re.match("libcuda.so|nvcuda", name)
            ):
                yield "shadowed-library", f"{name} is loaded from {loaded.path}, ahead of its own in {own.path}"
        needs_zlib = _FIRST_CUDNN_TO_NEED_ZLIB <= numbers(self._versions.get("cudnn", "0")) < (8, 9)
        if self._os == "windows" and self._build and needs_zlib and "zlibwapi.dll" not in copies:
            yield "zlib-for-cudnn", "zlibwapi.dll cannot be found"

    def _missing(self, library: str, name: str) -> Iterator[tuple[str, str]]:
        """Yield the fault that explains why a library is not found under the name that the framework loads."""
        if folder := next((each.directory for each in self._facts.toolkits if name.lower() in each.files), None):
            yield "not-on-path", f"{name} is in {folder}, which is not searched"
        elif library != "cusolver":
            fault = "cudnn-missing" if library == "cudnn" else "cuda-library-missing"
            yield fault, f"{name} cannot be found. {describe_library(name)}"
        elif self._needed()["cudart"] in self._search.copies:
            fault = "cusolver-version" if name.endswith(("_10.dll", ".10")) else "cuda-library-missing"
            yield fault, f"{name} cannot be found"


def _wrong_major(library: str, name: str, copy: LibraryCopy) -> Iterator[tuple[str, str]]:
    """Yield a fault if a library's name is a link to another major version."""
    wanted = numbers(name.partition(".so.")[2])[:1]
    if library != "cudart" and copy.version and wanted and numbers(copy.version)[:1] != wanted:
        yield "cusolver-version" if library == "cusolver" else "cudnn-version", f"{name} is a link to {copy.target}"


def _described(copy: LibraryCopy) -> str:
    return f"{copy.path} ({', '.join(filter(None, (copy.version, copy.route)))})"
