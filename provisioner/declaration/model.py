"""Turns a merged stack into a Declaration, and reads the files that it names."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from provisioner.artifacts.sources import Sources
from provisioner.compat.frameworks.pip_recipe import NoRecipe
from provisioner.compat.frameworks.registry import FRAMEWORKS, KEY_OF_DISTRIBUTION, asks_for_cpu_build, frameworks_in
from provisioner.compat.gpu_names import AmbiguousGpu, find_gpu, platform_for
from provisioner.compat.model import COMPONENTS, declared_version
from provisioner.compat.platform import Platform, canonical_arch
from provisioner.compat.request import Request
from provisioner.compat.tables import GpuModel, Tables
from provisioner.compat.versions import ANY, VersionSpec
from provisioner.declaration.conda_packages import conda_packages
from provisioner.declaration.keys import (
    check_platform,
    default_env,
    has_environment,
    has_system_cuda,
    host_path,
    is_retired,
    option,
    removes,
    unused_key_warnings,
)
from provisioner.declaration.listed_frameworks import adopt_frameworks
from provisioner.declaration.named_files import find_file, items_of, matching_files
from provisioner.declaration.package_limits import package_limits
from provisioner.declaration.projects import DeclaredProject, declared_projects
from provisioner.declaration.requirements import PackageList, PackageReader
from provisioner.declaration.site_tables import load_tables, waived_rules
from provisioner.declaration.urls import check_url
from provisioner.documents.dependencies.reader import split_extras
from provisioner.documents.nodes import Map, as_list
from provisioner.documents.text import read_text
from provisioner.errors import Location, bad_input
from provisioner.redaction import mask_url_path

DEFAULT_VARIABLES = {"PYTHONNOUSERSITE": "1"}
_COMPONENT_OF_PACKAGE = KEY_OF_DISTRIBUTION | {"keras": "keras"}
_KEYWORDS = {"driver": "keep", "keras": "none"}


@dataclass
class EnvironmentFile:
    """What an environment.yml has that is no key of a stack."""

    pip_lines: list[tuple[str, Location]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Declaration:
    """What the user has declared for one play on one host, checked and parsed."""

    written: Map
    platform: Platform
    """As far as it is known without the host: from the connection, `arch` and `gpu.model`."""
    playbook_directory: Path
    versions: Mapping[str, VersionSpec]
    places: Mapping[str, Location]
    """Where each version was declared."""
    unwanted_cuda: VersionSpec | None
    unwanted_cudnn: VersionSpec | None
    distributions: Mapping[str, str]
    """The distribution that the stack asks for, by the key of each framework that has a choice of them."""
    env: str | None
    packages: PackageList
    conda_packages: Mapping[str, str]
    projects: Sequence[DeclaredProject]
    variables: Mapping[str, str]
    sources: Sources
    tables: Tables
    waived: frozenset[str]
    gpu: GpuModel | None
    warnings: tuple[str, ...] = ()
    limits: Mapping[str, VersionSpec] = field(default_factory=dict)
    """PyTorch's and CUDA's versions, as the listed packages and indexes narrow them."""

    @property
    def os(self) -> str:
        return self.platform.os

    def place(self, *components: str) -> Location:
        """Return the file and line of the first of these components that is declared."""
        return next((self.places[name] for name in components if name in self.places), self.written.where)

    def option(self, component: str, name: str) -> Any:
        return option(self.written, component, name)

    def says(self, component: str) -> bool:
        """Return whether the component has its keyword in place of a version: `driver: keep` or `keras: none`."""
        return bool(self.option(component, "version") == _KEYWORDS[component])

    def path_of(self, component: str) -> str | None:
        """Return the component's `path` option, in the form of the host's system."""
        path = self.option(component, "path")
        return host_path(path, self.os) if path else None

    @contextlib.contextmanager
    def locating_recipe_errors(self) -> Iterator[None]:
        """Report a version that no package provides as bad input, at the line that declares it."""
        try:
            yield
        except NoRecipe as error:
            raise bad_input(str(error), error.fix, self.place(error.component)) from None

    @property
    def retired_env(self) -> str | None:
        return default_env(self.written) if is_retired(self.written) else None

    @property
    def needs_lock(self) -> bool:
        """False for a stack that only retires an environment."""
        return not self.retired_env or bool(self.versions)

    @property
    def has_activation(self) -> bool:
        return self.written.get("activation") is not False

    @property
    def prefix(self) -> str | None:
        return host_path(self.written["prefix"], self.os) if "prefix" in self.written else None

    @property
    def has_system_cuda(self) -> bool:
        return has_system_cuda(self.written, self.os)

    @property
    def has_virtual_env(self) -> bool:
        return bool(self.option("python", "source") == "python.org")


def declare(stack: Map, os: str, playbook_directory: Path, file: EnvironmentFile | None = None) -> Declaration:
    check_platform(stack, os)
    tables = load_tables(
        [(find_file(name, where, playbook_directory), where) for name, where in items_of(stack, "tables")]
    )
    gpu, file = _declared_gpu(stack, tables), file or EnvironmentFile()
    platform = _declared_platform(stack, os, gpu)
    packages = adopt_frameworks(stack, _packages(stack, os, playbook_directory, file), platform)
    versions, places = {}, {}
    for component in stack.keys() & set(COMPONENTS):
        settings = stack[component]
        written, where = str(settings.get("version", "any")), settings.place("version")
        if written != _KEYWORDS.get(component):
            versions[component], places[component] = declared_version(component, written, where), where
    unwanted_cuda, unwanted_cudnn = (versions.pop(key) if removes(stack, key) else None for key in ("cuda", "cudnn"))
    sources = _sources(stack, packages, playbook_directory)
    declaration = Declaration(
        stack,
        platform,
        playbook_directory,
        versions,
        places,
        unwanted_cuda,
        unwanted_cudnn,
        {key: name for key in FRAMEWORKS if (name := option(stack, key, "distribution"))},
        default_env(stack) if has_environment(stack, os) else None,
        packages,
        conda_packages(stack),
        declared_projects(stack, os),
        _variables(stack),
        sources,
        tables,
        waived_rules(items_of(stack, "waive")),
        gpu,
        (*unused_key_warnings(stack, os), *file.warnings, *dict.fromkeys(packages.warnings)),
    )
    return _with_package_limits(_merge_listed_frameworks(declaration))


def _with_package_limits(declaration: Declaration) -> Declaration:
    request = Request(platform=declaration.platform, waived=declaration.waived, tables=declaration.tables)
    request = replace(request, uses_gpu=not asks_for_cpu_build(declaration.versions)).declaring(declaration.versions)
    limits = package_limits(request, declaration.packages, declaration.places)
    return replace(declaration, limits=limits.versions, warnings=(*declaration.warnings, *limits.warnings))


def _declared_platform(stack: Map, os: str, gpu: GpuModel | None) -> Platform:
    arch = canonical_arch(stack["arch"]) if stack.get("arch") else None
    return platform_for(os, arch, [gpu] if gpu else [], stack.place("arch" if arch else "gpu"))


def _declared_gpu(stack: Map, tables: Tables) -> GpuModel | None:
    hardware = stack.get("gpu")
    if not isinstance(hardware, Map) or "model" not in hardware:
        return None
    try:
        return find_gpu(str(hardware["model"]), tables, hardware.place("model"))
    except AmbiguousGpu as ambiguity:
        raise bad_input(str(ambiguity), ambiguity.fix, hardware.place("model")) from None


def _packages(stack: Map, os: str, playbook_directory: Path, file: EnvironmentFile) -> PackageList:
    reader, warnings = PackageReader(os, playbook_directory), []
    for line, where in items_of(stack, "packages"):
        reader.add(line, where)
    if stack.get("jupyter"):
        reader.add("ipykernel", stack.place("jupyter"))
    if not is_retired(stack):
        reader.add_lines(file.pip_lines)
    for written, where in items_of(stack, "requirements"):
        name, extras = split_extras(written)
        reader.add_file(find_file(name, where, playbook_directory), where, extras)
    for name, where in items_of(stack, "wheels"):
        wheels = (
            matching_files(name, where, playbook_directory)
            if "*" in name
            else [find_file(name, where, playbook_directory)]
        )
        for wheel in wheels:
            reader.add_wheel(wheel, where)
        if not wheels:
            warnings.append(f"{where}: no file matches {name}, so everything comes from the index")
    packages = reader.finished()
    packages.warnings += warnings
    return packages


def _merge_listed_frameworks(declaration: Declaration) -> Declaration:
    """Narrow each framework's version by what the package lists say of it. They can never replace the version."""
    versions, places = dict(declaration.versions), dict(declaration.places)
    distributions = dict(declaration.distributions)
    components = set(versions)
    if any(framework.pairs_with_keras for framework in frameworks_in(versions)):
        components.add("keras")
    declared = list(frameworks_in(versions))
    # A framework's own parts are released under its version numbers.
    component_of = _COMPONENT_OF_PACKAGE | {name: each.key for each in declared for name in each.core_packages}
    others, warnings = [], []
    for listed in declaration.packages.wanted:
        if owner := next((each for each in declared if listed.name in each.plugins), None):
            message = f"the stack installs {owner.title}'s GPU plugin itself, to match its CUDA"
            raise bad_input(message, f"Remove {listed.name}. To choose the CUDA, declare 'cuda'", listed.where)
        component = component_of.get(listed.name, "")
        framework = FRAMEWORKS.get(component)
        if component not in components:
            if framework and framework.must_be_declared:
                fix = f"Declare it as '{component}: VERSION'"
                raise bad_input(f"{listed.name} is listed as a package", fix, listed.where)
            if framework:
                fix = f"Declare '{component}: VERSION'"
                warnings.append(f"{listed.where}: no rule checks {listed.name} as a package. {fix}")
            others.append(listed)
            continue
        if listed.requirement.url:
            raise bad_input(f"this would replace the stack's {component}", "List the file under 'wheels'", listed.where)
        if framework and listed.name == framework.cpu_distribution:
            reason = f"the stack's {framework.title} takes its place, with CUDA on a host that has a GPU"
            warnings.append(f"{listed.where}: {listed.name} is left out, because {reason}")
        asked = listed.versions
        if not asked.overlaps(versions.get(component, ANY)):
            message = f"{listed.requirement} would replace {component} {versions[component]} ({places[component]})"
            raise bad_input(message, "Remove it, or make the two agree", listed.where)
        if asked != ANY:
            versions[component] = versions.get(component, ANY).narrowed(asked)
            places.setdefault(component, listed.where)
        if listed.wheel:
            others.append(listed)
        if listed.wheel and framework and "distribution" in framework.options:
            chosen = distributions.setdefault(component, listed.name)
            if chosen != listed.name:
                raise bad_input(f"this wheel is {listed.name}, not {chosen}", "Make the two agree", listed.where)
    packages = replace(declaration.packages, wanted=others)
    declaration = replace(declaration, versions=versions, places=places, distributions=distributions)
    return replace(declaration, packages=packages, warnings=(*declaration.warnings, *warnings))


def _variables(stack: Map) -> dict[str, str]:
    """Return the variables that activation sets: those that follow from options, and then the stack's own."""
    variables: dict[str, Any] = dict(DEFAULT_VARIABLES)
    set_by = {"CUDA_VISIBLE_DEVICES": "visible_devices"}
    for framework in frameworks_in(stack):
        for key, name in framework.variables.items():
            if (value := option(stack, framework.key, key)) is not None:
                variables[name], set_by[name] = value, key
    if (devices := _visible_devices(stack)) != "all":
        variables["CUDA_VISIBLE_DEVICES"] = devices
        # Otherwise CUDA numbers GPUs by speed, and not as nvidia-smi does.
        variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
    written = stack.get("variables", {})
    for name, key in set_by.items():
        if name in variables and name in written and str(written[name]).lower() != str(variables[name]).lower():
            raise bad_input(f"{name} contradicts '{key}', which sets it too", "Remove one", written.place(name))
    variables |= written
    if stack.get("activation") is False:
        if len(variables) > 1:
            message = f"without it, nothing sets {', '.join(list(variables)[1:])}"
            raise bad_input(message, "Remove one of the two", stack.place("activation"))
        return {}
    return {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in variables.items()}


def _visible_devices(stack: Map) -> str:
    """Return "all", or the value of CUDA_VISIBLE_DEVICES."""
    values = set()
    for framework in FRAMEWORKS:
        if (written := option(stack, framework, "visible_devices")) is not None:
            devices = ",".join(map(str, as_list(written))).replace(" ", "")
            values.add("-1" if devices in ("", "none") else devices)
            if len(values) > 1:
                message = "the frameworks have different visible_devices, but one environment has only one such setting"
                fix = "Make them agree, or give each framework a play and an 'env' of its own"
                raise bad_input(message, fix, stack[framework].place("visible_devices"))
    return values.pop() if values else "all"


def _sources(stack: Map, packages: PackageList, playbook_directory: Path) -> Sources:
    conda, pip = stack.get("conda", {}), stack.get("pip", {})
    sources = Sources(
        channels=tuple(as_list(conda.get("channels"))) or Sources.channels,
        conda_mirror=conda.get("mirror"),
        index_url=pip.get("index_url") or packages.index_url,
        extra_index_urls=(*as_list(pip.get("extra_index_urls")), *packages.extra_index_urls),
        find_links=tuple(packages.find_links),
        linked_files=tuple(packages.linked_files),
        pip_options=tuple(packages.options),
        proxy=stack.get("proxy"),
        no_proxy=",".join(as_list(stack.get("no_proxy"))) or None,
        delivery=stack.get("delivery"),
        serve_address=stack.get("serve_address"),
    )
    if sources.delivery == "serve" and not sources.serve_address:
        fix = "Add serve_address, with the controller's address as the hosts reach it"
        raise bad_input("the controller does not know where to serve", fix, stack.place("delivery"))
    urls = [(conda, "mirror"), (pip, "index_url"), (pip, "extra_index_urls"), (stack, "proxy")]
    urls += [(stack.get(key, {}), "url") for key in ("driver", "cuda", "cudnn", "python", "conda")]
    urls += [(stack.get("installers", {}), key) for key in ("mirror", "repository")]
    for settings, key in urls:
        for url in as_list(settings.get(key)):
            check_url(url, settings.place(key))
    mirrors = [conda.get("mirror"), *map(stack.get("installers", {}).get, ("mirror", "repository"))]
    for url in filter(
        None, [*mirrors, *sources.channels, sources.index_url, *sources.extra_index_urls, *sources.find_links]
    ):
        mask_url_path(str(url))
    for name, where in items_of(stack, "ca_bundle"):
        certificates = read_text(find_file(name, where, playbook_directory), where)
        if "-----BEGIN CERTIFICATE-----" not in certificates:
            raise bad_input(f"{name} holds no certificate", "Give a file in PEM format", where)
        sources = replace(sources, certificates=certificates)
    return sources
