"""Installs and audits a framework and the other Python packages of an environment, with their dependencies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from provisioner.compat.frameworks.registry import FRAMEWORKS
from provisioner.compat.versions import ANY, VersionSpec, first_series
from provisioner.components.environment.env_resource import EnvResource, InEnvironment
from provisioner.components.packages.hashes import Hashed, applicable, install_hashed, refuse_unhashed_dependencies
from provisioner.components.packages.installed_record import InstalledRecord
from provisioner.components.packages.origins import origin_reading
from provisioner.components.packages.pip_check import Need, Target, applies, trace_needs
from provisioner.components.packages.pip_tool import PipTool
from provisioner.components.packages.unnamed import Unnamed
from provisioner.facts.jobs import Use, jobs_using
from provisioner.facts.python.contents import Contents, Package
from provisioner.hostops.delivery import deliver_wheel
from provisioner.resources.base import Host, Reading
from provisioner.resources.readings import mixed_versions

_CONDA_PACKAGES = {each.distributions[0]: each.conda_library for each in FRAMEWORKS.values() if each.conda_library}


def _conda_build(framework: str, contents: Contents) -> str:
    """Return the build string of the conda package that provides the framework, or "" if none does."""
    package = contents.conda.get(_CONDA_PACKAGES.get(framework, ""))
    return package.build if package and not package.lost_distributions else ""


@dataclass(frozen=True)
class PackageSet:
    """The Python packages that one role installs."""

    framework: str | None = None
    """The name of the framework's distribution."""
    version: VersionSpec = ANY
    builds: tuple[str, ...] = ()
    """The framework's local version tags that are accepted, with "" for no tag. If it is empty, any is accepted."""
    install: str | None = None
    """What to ask pip for, where the version alone would not select the build."""
    rivals: tuple[str, ...] = ()
    """The distributions that clash with the framework, and so may not be installed beside it."""
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    wheels: tuple[Path, ...] = ()
    held: tuple[str, ...] = ()
    """Packages of other roles, which an install here must leave at their versions."""
    unnamed: tuple[Unnamed, ...] = ()
    hashed: tuple[Hashed, ...] = ()
    alongside: tuple[str, ...] = ()
    """Requirements that pin the framework, and so decide which patch of it is installed."""
    wheel_extras: Mapping[str, str] = field(default_factory=dict)
    """The extras of `wheels`, in brackets, by name."""


@dataclass(frozen=True)
class PackagesSpec(InEnvironment):
    python: VersionSpec
    packages: PackageSet


class PythonPackages(EnvResource[PackagesSpec]):
    kind = "packages"
    is_needed_to_run = True
    repairs_fields_separately = True

    def __init__(self, spec: PackagesSpec) -> None:
        super().__init__(spec)
        wanted = spec.packages
        self._framework, self._version, self._builds = wanted.framework, wanted.version, wanted.builds
        self._rivals = [name for name in wanted.rivals if name != wanted.framework]
        self._constraints = list(map(Requirement, wanted.constraints))
        self._requirements = list(map(Requirement, wanted.requirements))
        if wanted.framework:
            self._requirements.insert(0, Requirement(wanted.framework + wanted.version.specifier))
        self._wheels: dict[str, Path] = {}
        for file in wanted.wheels:
            name, version, *_ = parse_wheel_filename(file.name)
            self._wheels[name] = file
            self._requirements.append(Requirement(f"{name}{wanted.wheel_extras.get(name, '')}=={version}"))
        self._uploaded: dict[Path, str] = {}
        self._uploads = ExitStack()
        """Removes the uploaded wheels from the host when it is left."""

    def read(self, host: Host) -> Iterator[Reading]:
        contents, needs = self._observe(host)
        for need in needs.values():
            reading = need.reading()
            if need.name == self._framework and need.is_met:
                declared = self._version.text + "".join(f"+{tag}" for tag in self._builds[-1:])
                reading = Reading(need.name, declared, reading.found, self._suits)
            if (
                need.name == self._framework
                and need.installed
                and self._is_unwanted_cpu_build(host, need.installed, contents)
            ):
                message = f"{need.name} {need.installed.version} is a build for the CPU, and cannot use the GPUs"
                reading = replace(reading, accepts=lambda version: False, message=message, severity="broken")
            yield reading
            if need.installed and need.installed.other_versions:
                yield mixed_versions(need.installed)
            if need.installed and need.is_met:
                yield from self._package_readings(host, need.installed, contents)
        yield from (each.absence() for each, package in self._unnamed(host, contents) if not package)
        for name in self._rivals_in(contents):
            message = f"{name} is installed, and its files clash with those of {self._framework}"
            yield Reading(name, None, contents.wheels[name].version, message=message, severity="broken")

    def needed(self, host: Host) -> Iterable[str]:
        """Return the names of the listed packages, and of all that they depend on."""
        return self._observe(host)[1]

    def has_every_version(self, host: Host) -> bool:
        contents, needs = self._observe(host)
        return all(need.is_met for need in needs.values()) and all(found for _, found in self._unnamed(host, contents))

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        """Return nothing if jobs use the environment and the repair would only add files to it."""
        use = super().disrupts(host, differences)
        contents, _ = self._observe(host)
        has_framework = not self._framework or self._framework in contents.wheels
        are_missing = all(each.found is None and each.field not in contents.wheels for each in differences)
        if not (use.folders and has_framework and are_missing) or self._waives_a_version(host):
            return use
        # The trial checks no hash, and would run a source package's code.
        if applicable(self.spec.packages.hashed, self._target(host, contents)).keys() - contents.wheels.keys():
            return use
        if not host.observe(jobs_using(use), fresh=True):
            return use
        with self._uploads:
            return Use() if PipTool(host, self._environment).only_adds(*self._input_for_unmet(host)) else use

    def restore(self, host: Host, packages: Sequence[Package]) -> list[Package]:
        """Reinstall those of the packages that the stack needs, from the stack's sources. Return the others."""
        contents, needs = self._observe(host)
        ours = [needs[each.name] for each in packages if each.name in needs and not each.build]
        with self._uploads:
            self._reinstall(host, ours, contents)
        return [each for each in packages if each.name not in needs or each.build]

    def _repair(self, host: Host) -> None:
        pip, before = PipTool(host, self._environment), host.observe(self._environment.contents).wheels
        with self._uploads:
            self._remove_mixed(host, pip)
            self._remove_rivals_for_hashes(host, pip)
            self._install_hashed(host, pip)
            if self._framework:
                self._repair_framework(host, pip, self._framework)
            # First, because another file of the same version can have other dependencies.
            self._reinstall_damaged(host)
            if self._waives_a_version(host):
                self._install_around_waivers(host, pip)
            else:
                self._install_unmet(host, pip)
            self._reinstall_damaged(host)
        added = host.observe(self._environment.contents).wheels.keys() - before.keys()
        InstalledRecord(self._environment).update(host, "wheel", added.intersection(self.needed(host)))

    def _install_hashed(self, host: Host, pip: PipTool) -> None:
        contents, wanted = host.observe(self._environment.contents), self.spec.packages
        target, left_alone = self._target(host, contents), {*self._rivals, *self._waived(host)}
        install_hashed(pip, wanted.hashed, contents, target, left_alone)
        # A package that has no name yet may be the very dependency.
        if not wanted.unnamed:
            listed = {*left_alone, *wanted.held, *(canonicalize_name(each.name) for each in self._requirements)}
            refuse_unhashed_dependencies(wanted.hashed, host.observe(self._environment.contents), target, listed)

    def _remove_rivals_for_hashes(self, host: Host, pip: PipTool) -> None:
        """Remove rival distributions first if there are hashes, since replacing them would check none."""
        contents = host.observe(self._environment.contents)
        if self._framework in applicable(self.spec.packages.hashed, self._target(host, contents)):
            pip.remove([name for name in self._rivals_in(contents) if name not in self._waived(host)])

    def _install_unmet(self, host: Host, pip: PipTool) -> None:
        contents, needs = self._observe(host)
        unmet = [need.name for need in needs.values() if not need.is_met]
        unmet += [each.label for each, _ in self._missing_unnamed(host, contents)]
        if unmet:
            pip.install(unmet, *self._input_for_unmet(host))

    def _unnamed(self, host: Host, contents: Contents) -> list[tuple[Unnamed, Package | None]]:
        target = self._target(host, contents)
        return [(each, each.package_in(contents)) for each in self.spec.packages.unnamed if each.applies_to(target)]

    def _missing_unnamed(self, host: Host, contents: Contents) -> list[tuple[Unnamed, str]]:
        """Return each one that is not installed, with pip's line for it."""
        missing = (each for each, package in self._unnamed(host, contents) if not package)
        return [(each, self._line_of(host, each)) for each in missing if each.label not in self._waived(host)]

    def _line_of(self, host: Host, unnamed: Unnamed) -> str:
        source = unnamed.source
        return self._send(host, source) + unnamed.extras if isinstance(source, Path) else source

    def _input_for_unmet(self, host: Host) -> tuple[list[str], list[str], dict[str, str]]:
        """Return the requirements, the constraints, and the versions that count as installed."""
        contents, needs = self._observe(host)
        wanted = [self._line(host, requirement, needs) for requirement in self._applicable(host, contents)]
        wanted += [line for _, line in self._missing_unnamed(host, contents)]
        # A package that asks for another distribution of the framework must not bring it in.
        version = contents.wheels[self._framework].version if self._framework in contents.wheels else None
        provided = dict.fromkeys(self._rivals, version) if version else {}
        fixed = [f"{name}=={version}" for name in (self._framework, *provided) if version]
        return wanted, self._limits(host, contents) + fixed, provided

    def _install_around_waivers(self, host: Host, pip: PipTool) -> None:
        """Install what is missing one level at a time, since pip's resolver would also change a waived version."""
        tried: list[dict[str, str]] = []
        while True:
            contents, needs = self._observe(host)
            unmet = (need for need in needs.values() if not need.is_met and need.name not in self._waived(host))
            lines = {
                need.name: self._source(host, need.name, contents) or f"{need.name}{need.specifier}" for need in unmet
            }
            lines |= {each.label: line for each, line in self._missing_unnamed(host, contents)}
            if not lines or lines in tried:
                return
            tried.append(lines)
            pip.install_alone(list(lines), list(lines.values()), list(map(str, self._constraints)))

    def _waives_a_version(self, host: Host) -> bool:
        return not self._waived(host).isdisjoint(self._observe(host)[1])

    def _remove_mixed(self, host: Host, pip: PipTool) -> None:
        """Uninstall the packages that have several versions installed. pip removes one version for each run."""
        installed = (need.installed for need in self._observe(host)[1].values() if need.installed)
        due = (each for each in installed if self._waived(host).isdisjoint((each.name, f"{each.name} copies")))
        copies = {each.name: 1 + len(each.other_versions) for each in due if each.other_versions}
        for removed in range(max(copies.values(), default=0)):
            pip.remove([name for name, count in copies.items() if count > removed])

    def _reinstall_damaged(self, host: Host) -> None:
        contents, needs = self._observe(host)
        present = [(need, need.installed) for need in needs.values() if need.installed and need.is_met]
        self._reinstall(
            host, [need for need, package in present if self._needs_reinstall(host, package, contents)], contents
        )

    def _reinstall(self, host: Host, needs: Sequence[Need], contents: Contents) -> None:
        lines = [self._line_for_same_release(host, need, contents) for need in needs]
        PipTool(host, self._environment).reinstall([need.name for need in needs], lines)

    def _needs_reinstall(self, host: Host, package: Package, contents: Contents) -> bool:
        differing = {
            each.field for each in self._package_readings(host, package, contents) if each.found != each.declared
        }
        return bool(differing - self._waived(host))

    def _package_readings(self, host: Host, package: Package, contents: Contents) -> Iterator[Reading]:
        yield self._intact(host, f"{package.name} files", [package])
        has_lost_its_origin = any(each.path.endswith(("/direct_url.json", "/METADATA")) for each in package.damage)
        declared = self._wheels.get(package.name) or self._url_of(host, package.name, contents)
        if declared and not has_lost_its_origin:
            yield origin_reading(package, declared, contents)

    def _url_of(self, host: Host, name: str, contents: Contents) -> str | None:
        by_url = (each for each in self._requirements if each.url and canonicalize_name(each.name) == name)
        return next((each.url for each in by_url if applies(each, self._target(host, contents))), None)

    def _repair_framework(self, host: Host, pip: PipTool, framework: str) -> None:
        contents, needs = self._observe(host)
        need = needs[framework]
        is_waived = framework in self._waived(host)
        is_for_the_cpu = need.installed is not None and self._is_unwanted_cpu_build(host, need.installed, contents)
        suits = need.installed is not None and (
            is_waived or (need.is_met and self._suits(need.installed.version) and not is_for_the_cpu)
        )
        line = self.spec.packages.install or framework + str(need.specifier)
        if rivals := [name for name in self._rivals_in(contents) if name not in self._waived(host)]:
            if is_waived and not need.installed:
                pip.remove(rivals)
            else:
                wanted = (
                    self._line_for_same_release(host, need, contents)
                    if suits
                    else self._upload(host, framework) or line
                )
                pip.replace(rivals, [wanted])
        elif not suits and not is_waived:
            # pip would be content with what is there. An untagged version cannot be ruled out without its builds.
            found = need.installed.version if need.installed and need.is_met else ""
            unsuitable = [f"{framework}!={found}"] if found and ("+" in found or "+" not in line) else []
            wanted = self._upload(host, framework) or line
            if is_for_the_cpu and _conda_build(framework, contents):
                pip.reinstall([framework], [wanted])
            elif self._waives_a_version(host):
                pip.install_alone([framework], [wanted], unsuitable)
            else:
                pip.install(
                    [framework], [wanted, *self.spec.packages.alongside], self._limits(host, contents) + unsuitable
                )

    def _is_unwanted_cpu_build(self, host: Host, framework: Package, contents: Contents) -> bool:
        """Return whether it is a CPU build that the stack did not ask for, on a host that has GPUs."""
        if not host.facts.graphics.gpus or "cpu" in self._builds or framework.name in self._wheels:
            return False
        build = _conda_build(framework.name, contents) or framework.version.partition("+")[2]
        # PyPI's PyTorch for Windows has no CUDA, and no tag.
        return "cpu" in build or (not build and bool(self._builds) and self._environment.is_on_windows)

    def _suits(self, version: str) -> bool:
        """Return whether this is the wanted version and build. Unlike pip, refuse a prerelease or a CPU build."""
        return self._version.accepts(version) and (not self._builds or version.partition("+")[2] in self._builds)

    def _observe(self, host: Host) -> tuple[Contents, dict[str, Need]]:
        contents = host.observe(self._environment.contents)
        provided = [self._framework, *self._rivals] if self._framework else []
        wanted, target = self._applicable(host, contents), self._target(host, contents)
        return contents, trace_needs(wanted, self._constraints, contents, target, provided)

    def _target(self, host: Host, contents: Contents) -> Target:
        return Target(contents.python or first_series(self.spec.python), host.facts.platform)

    def _applicable(self, host: Host, contents: Contents) -> list[Requirement]:
        target = self._target(host, contents)
        built = (Requirement(package.name + each.extras) for each, package in self._unnamed(host, contents) if package)
        return [*(wanted for wanted in self._requirements if applies(wanted, target)), *built]

    def _rivals_in(self, contents: Contents) -> list[str]:
        return [name for name in self._rivals if name in contents.wheels]

    def _limits(self, host: Host, contents: Contents) -> list[str]:
        """Return the constraints that keep an install from changing any of the stack's versions."""
        limits = [f"{wanted.name}{wanted.specifier}" for wanted in self._applicable(host, contents) if wanted.specifier]
        limits += [
            f"{name}=={contents.wheels[name].version}" for name in self.spec.packages.held if name in contents.wheels
        ]
        return [*map(str, self._constraints), *limits]

    def _line(self, host: Host, requirement: Requirement, needs: Mapping[str, Need]) -> str:
        """Return a requirement as pip's input. One that is met is given by name, or pip would reinstall its file."""
        need = needs[canonicalize_name(requirement.name)]
        extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
        if need.is_met:
            return f"{need.name}{extras}{requirement.specifier}"
        return f"{path}{extras}" if (path := self._upload(host, need.name)) else str(requirement)

    def _line_for_same_release(self, host: Host, need: Need, contents: Contents) -> str:
        assert need.installed
        return self._source(host, need.name, contents) or f"{need.name}=={need.installed.version}"

    def _source(self, host: Host, name: str, contents: Contents) -> str | None:
        """Return pip's line for a package that the stack names by hash, URL or file, and None for any other."""
        hashed = applicable(self.spec.packages.hashed, self._target(host, contents)).get(name)
        version = contents.wheels[name].version if name in contents.wheels else ""
        if hashed and not hashed.is_for_another_build_than(name, version):
            return hashed.line
        if url := self._url_of(host, name, contents):
            return f"{name} @ {url}"
        built = (each for each, package in self._unnamed(host, contents) if package and package.name == name)
        return next((self._line_of(host, each) for each in built), None) or self._upload(host, name)

    def _upload(self, host: Host, name: str) -> str | None:
        return self._send(host, self._wheels[name]) if name in self._wheels else None

    def _send(self, host: Host, file: Path) -> str:
        """Put a file on the host for the length of this repair, and return its path as pip takes it."""
        if file not in self._uploaded:
            self._uploaded[file] = self._uploads.enter_context(deliver_wheel(host, self._environment.prefix, file))
            self._uploads.callback(self._uploaded.pop, file)
        return self._uploaded[file].replace("\\", "/")
