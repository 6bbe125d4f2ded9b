"""Plans CUDA: a toolkit on the machine, or libraries inside the environment."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.compat import installers, recipes
from provisioner.compat.frameworks.registry import cuda_owner
from provisioner.compat.rules import platforms
from provisioner.compat.versions import VersionSpec, first_series
from provisioner.components.base import Component, StackKey, StackPlan
from provisioner.components.cuda.env_libraries import EnvCuda, EnvLibrariesSpec
from provisioner.components.cuda.linux_toolkit import LinuxToolkit, LinuxToolkitSpec
from provisioner.components.cuda.toolkit_checks import LIBRARIES, ToolkitResource, ToolkitSpec
from provisioner.components.cuda.windows_toolkit import WindowsToolkit, WindowsToolkitSpec
from provisioner.components.resource import AnyStep, PlannedStep
from provisioner.components.shared.versions import narrower_of
from provisioner.declaration.keys import FILE_KEYS, installs_packages, removes
from provisioner.declaration.model import Declaration
from provisioner.errors import bad_input
from provisioner.facts.host import Facts
from provisioner.facts.nvidia.toolkits import Toolkit
from provisioner.facts.paths import is_inside, join_path, normalize_path

ROLE = "cuda"


@dataclass(frozen=True)
class Cuda(Component):
    keys = (StackKey("cuda", ROLE, lock_options=("source", "state", "installer", "path", *FILE_KEYS)),)
    default_roles = (ROLE,)
    step_types = {"cuda_toolkit": ToolkitResource, "cuda": EnvCuda}

    toolkit: ToolkitSpec | None
    libraries: EnvLibrariesSpec | None
    is_shared: bool
    """True if the libraries also serve a framework that pins their exact versions."""

    @classmethod
    def plan(cls, stacks: Sequence[StackPlan]) -> Sequence[Self]:
        libraries = list(map(_libraries, stacks))
        toolkits = {index: toolkit for index, stack in enumerate(stacks) if (toolkit := _toolkit(stack))}
        for pair in combinations(toolkits, 2):
            if shared := _shared_toolkit(*(toolkits[index] for index in pair)):
                for index in pair:
                    toolkits[index] = replace(toolkits[index], version=shared.version, installer=shared.installer)
        return [
            cls(toolkits.get(index), libraries[index], stack.resolution.shares_cuda)
            for index, stack in enumerate(stacks)
        ]

    def steps(self, stack: StackPlan) -> Iterator[AnyStep]:
        if isinstance(self.toolkit, LinuxToolkitSpec):
            yield PlannedStep(ROLE, "cuda_toolkit", LinuxToolkit, self.toolkit)
        elif isinstance(self.toolkit, WindowsToolkitSpec):
            yield PlannedStep(ROLE, "cuda_toolkit", WindowsToolkit, self.toolkit)
        if self.libraries:
            yield PlannedStep(ROLE, "cuda", EnvCuda, self.libraries)

    @classmethod
    def role_for(cls, key: StackKey, declaration: Declaration) -> str | None:
        has_own_work = declaration.option("cuda", "source") == "system" or removes(declaration.written, "cuda")
        return key.role if has_own_work else framework_with_own_cuda(declaration) or key.role

    def found_versions(self, stack: StackPlan, facts: Facts) -> Mapping[str, str | None]:
        return {"cuda": toolkit_in(self.toolkit.directory, facts).version} if self.toolkit else {}

    def installers(self) -> Iterator[tuple[str, VendorFile]]:
        toolkit = self.toolkit
        if toolkit and toolkit.installer and not (isinstance(toolkit, LinuxToolkitSpec) and toolkit.from_packages):
            yield "cuda", toolkit.installer
        if isinstance(toolkit, WindowsToolkitSpec) and toolkit.unpacker:
            yield "7zip", toolkit.unpacker

    def conda_requirements(self) -> Iterable[str]:
        return self.libraries.conda_requirements if self.libraries else ()

    def pip_requirements(self) -> Iterable[str]:
        wheels = self.libraries.wheels if self.libraries else ()
        return [wheel.accept if self.is_shared else wheel.install for wheel in wheels]


def framework_with_own_cuda(declaration: Declaration) -> str | None:
    """Return the key of the framework whose wheels bring CUDA and cuDNN, if no other framework needs them."""
    owner = cuda_owner(declaration.written)
    return owner.key if owner and owner.brings_cuda else None


def needs_libraries(stack: StackPlan) -> bool:
    """Return whether the stack has to provide CUDA's libraries itself."""
    return "cuda" in stack.versions and not framework_with_own_cuda(stack.declaration)


def toolkit_in(directory: str, facts: Facts) -> Toolkit:
    """Return the toolkit in a directory of the host. If there is none, the result has no version."""
    found = (each for each in facts.toolkits if normalize_path(each.directory) == normalize_path(directory))
    return next(found, Toolkit(directory))


def env_libraries(stack: StackPlan, recipe: recipes.LibraryRecipe) -> EnvLibrariesSpec:
    """Return the spec for one of the resolver's recipes, which are for CUDA or cuDNN inside the environment."""
    declaration, environment = stack.declaration, stack.environment
    assert environment, "libraries that are not on the machine make a stack have an environment"
    spec = EnvLibrariesSpec(environment, recipe.version, recipe.provider, recipe.wheels, declaration.has_activation)
    if declaration.has_virtual_env and spec.conda_requirements:
        message = "this CUDA comes into an environment only from conda, which python.org's Python does not have"
        raise bad_input(message, "Use cuda.source 'system', or python.source 'conda'", declaration.place("cuda"))
    return spec


def _libraries(stack: StackPlan) -> EnvLibrariesSpec | None:
    if not needs_libraries(stack) or stack.declaration.has_system_cuda:
        return None
    with stack.declaration.locating_recipe_errors():
        platforms.require_wheels(stack.resolution, stack.request)
        spec = env_libraries(stack, recipes.cuda_recipe(stack.resolution, stack.request.tables))
    is_cudnn_from_conda = "cudnn" in stack.versions and not recipes.cudnn_recipe(stack.resolution).wheels
    return replace(spec, conda_cudnn=stack.versions["cudnn"]) if is_cudnn_from_conda else spec


def _toolkit(stack: StackPlan) -> ToolkitSpec | None:
    declaration = stack.declaration
    # Beside a framework that has its own CUDA, a toolkit serves only to compile extensions, so it has to be asked for.
    is_asked_for = "cuda" in stack.versions and declaration.option("cuda", "source") == "system"
    if not is_asked_for and not (needs_libraries(stack) and declaration.has_system_cuda):
        return None
    version = stack.versions["cuda"]
    series = first_series(version)
    if declaration.unwanted_cuda and declaration.unwanted_cuda.allows(series):
        message = f"the stack needs CUDA {series}, which this would remove"
        raise bad_input(message, "Name another version", declaration.place("cuda"))
    return (_windows_toolkit if stack.is_windows else _linux_toolkit)(stack, version, series)


def _directory(stack: StackPlan, series: str, usual: str) -> str:
    """Return the declared directory, or one that has this series already, or the usual one."""
    present = [directory for found, directory in stack.host.toolkits if found == series]
    return stack.declaration.path_of("cuda") or min(present or [usual], key=lambda each: each.lower() != usual.lower())


def _linux_toolkit(stack: StackPlan, version: VersionSpec, series: str) -> ToolkitSpec:
    return LinuxToolkitSpec(
        stack.installer_settings,
        version,
        series,
        _directory(stack, series, f"/usr/local/cuda-{series}"),
        stack.installer_files.download("cuda", version, key="cuda"),
        from_packages=installs_packages(stack.declaration.written, "cuda"),
    )


def _windows_toolkit(stack: StackPlan, version: VersionSpec, series: str) -> ToolkitSpec:
    declaration, files = stack.declaration, stack.installer_files
    usual = join_path(stack.host.program_files, f"NVIDIA GPU Computing Toolkit/CUDA/v{series}")
    directory = _directory(stack, series, usual)
    is_unpacked = normalize_path(directory) != normalize_path(usual)
    variant = "network" if installs_packages(declaration.written, "cuda") and not is_unpacked else "local"
    return WindowsToolkitSpec(
        stack.installer_settings,
        version,
        series,
        directory,
        files.download("cuda", version, variant, key="cuda"),
        runtime=installers.runtime_library(declaration.tables, version),
        components=_installer_components(declaration, series),
        unpacker=files.download("7zip") if is_unpacked else None,
    )


def _installer_components(declaration: Declaration, series: str) -> tuple[str, ...]:
    usual = installers.toolkit_components(declaration.tables, series)
    chosen = declaration.option("cuda", "components") or usual
    if lacking := [name for name in usual if name in (*LIBRARIES, "nvcc", "compiler") and name not in chosen]:
        where = declaration.written["cuda"].place("components")
        raise bad_input("a stack needs the compiler and the libraries", f"Add {', '.join(lacking)}", where)
    has_integration = declaration.option("cuda", "visual_studio_integration")
    return (*chosen, "visual_studio_integration") if has_integration else tuple(chosen)


def _shared_toolkit(first: ToolkitSpec, second: ToolkitSpec) -> ToolkitSpec | None:
    """Return the toolkit that serves both stacks, or None if theirs are separate. Refuse two that conflict."""
    one, other = first.directory, second.directory
    is_one_directory = normalize_path(one) == normalize_path(other)
    if not is_one_directory and (is_inside(one, other) or is_inside(other, one)):
        raise bad_input(f"of {one} and {other}, one is inside the other", "Put the toolkits apart")
    if not is_one_directory and first.series != second.series:
        return None
    if is_one_directory and first.series == second.series and (narrower := narrower_of(first, second)):
        return narrower
    both = " and ".join(f"CUDA {each.version} in {each.directory}" for each in (first, second))
    raise bad_input(f"a host's plays want both {both}", "Give each series one version and one directory")
