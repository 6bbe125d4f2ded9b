"""Makes the frameworks that dependency files name into components of the stack."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from provisioner.compat.frameworks.base import Framework
from provisioner.compat.frameworks.registry import FRAMEWORKS, KEY_OF_DISTRIBUTION, frameworks_in
from provisioner.compat.gpu_packages import FLASH_ATTENTION, PIN_PYTORCH, cuda_of_tag
from provisioner.compat.model import declared_version
from provisioner.compat.platform import ARCHITECTURES, Platform
from provisioner.compat.resolver.candidates import PREFERRED_PYTHON
from provisioner.compat.tables import shipped_tables
from provisioner.compat.versions import ANY, VersionSpec, numbers, series
from provisioner.declaration.conda_packages import parse_conda_line
from provisioner.declaration.keys import default_env
from provisioner.declaration.named_files import items_of
from provisioner.declaration.requirements import ListedPackage, PackageList
from provisioner.documents.dependencies.lines import holds
from provisioner.documents.nodes import Map
from provisioner.errors import Location, bad_input

_PYTHONS = [f"3.{minor}" for minor in range(5, 20)]
_PLUGIN = re.compile(r"cuda(\d\d)")


def narrow(stack: Map, component: str, asked: VersionSpec, subject: object, where: Location) -> None:
    """Narrow a component's version in the stack by what a file asks, adding the component if necessary."""
    if component not in stack:
        stack.put(component, Map(where), where)
    settings = stack[component]
    declared = _declared(stack, component)
    if not asked.overlaps(declared):
        message = f"{subject} would replace {component} {declared} ({settings.place('version')})"
        raise bad_input(message, "Remove it, or make the two agree", where)
    place = settings.place("version") if "version" in settings else where
    settings.put("version", declared.narrowed(asked).text, place)


def adopt_frameworks(stack: Map, packages: PackageList, platform: Platform) -> PackageList:
    """Add to the stack the Python and the frameworks that its files ask for. The environment keeps its name."""
    name = default_env(stack)
    for pythons, where in packages.pythons:
        narrow(stack, "python", _as_series(pythons), f"requires-python {pythons}", where)
    wanted = list(_without_markers(stack, packages.wanted, platform))
    from_files = [each for each in wanted if each.is_from_file]
    gpu_lines = [each for each in from_files if _cuda_major(each)]
    implied = {key: each.where for each in reversed(from_files) if (key := _framework_of(each))}
    if _asks_for_another_pytorch(from_files, packages):
        implied.pop("pytorch", None)
    for key, where in implied.items():
        framework, has_others = FRAMEWORKS[key], len({*implied, *(each.key for each in frameworks_in(stack))}) > 1
        # JAX without its plugin may be only another framework's dependency, or a half of conda's build.
        is_incidental = framework.may_be_a_dependency({}) and not gpu_lines
        has_no_plugin = platform.is_windows or not _has_plugin(framework, stack, from_files)
        if key not in stack and not (is_incidental and (has_others or has_no_plugin)):
            stack.put(key, Map(where), where)
    plugins = {name for framework in frameworks_in(stack) for name in framework.plugins}
    if default_env(stack) != name:
        stack.put("env", name, stack.where)
    kept = [each for each in wanted if not (each.is_from_file and each.name in plugins)]
    return replace(
        packages, wanted=kept, cuda_lines=[(major, each) for each in gpu_lines if (major := _cuda_major(each))]
    )


def _asks_for_another_pytorch(listed: Sequence[ListedPackage], packages: PackageList) -> bool:
    """Return whether the files take torch from a URL, or want a build that is not for CUDA."""
    lines = [each.requirement for each in listed if each.name == "torch" and not each.requirement.marker]
    texts = [*(str(each.specifier) for each in lines), *(url for url, _ in packages.index_places)]
    is_not_for_cuda = any(re.search(r"[+/](cpu|xpu|rocm[\d.]+)/?$", text) for text in texts)
    return any(each.url for each in lines) or (is_not_for_cuda and not any(map(cuda_of_tag, texts)))


def _has_plugin(framework: Framework, stack: Map, listed: Sequence[ListedPackage]) -> bool:
    """Return whether the listed release is one whose GPU support can be added with pip."""
    from_conda = {parse_conda_line(*item).name for item in items_of(stack.get("conda") or Map(stack.where), "packages")}
    builds = [build for build in framework.builds(shipped_tables()) if build.cuda]
    asked = [each.versions for each in listed if each.name in framework.distributions]
    is_known = any(all(each.allows(build.release) for each in asked) for build in builds)
    return is_known and from_conda.isdisjoint((*framework.conda_packages, *framework.core_packages))


def _declared(stack: Map, component: str) -> VersionSpec:
    settings = stack.get(component) or Map(stack.where)
    return declared_version(component, str(settings.get("version", "any")), settings.place("version"))


def _framework_of(listed: ListedPackage) -> str | None:
    if listed.requirement.marker:
        return None
    if listed.name in (*PIN_PYTORCH, FLASH_ATTENTION):
        return "pytorch"
    return None if listed.requirement.url else KEY_OF_DISTRIBUTION.get(listed.name)


def _cuda_major(listed: ListedPackage) -> str | None:
    """Return the CUDA that a line asks JAX to use, by an extra or by its plugin."""
    words = (
        listed.requirement.extras if listed.name == "jax" else [listed.name] if listed.name.startswith("jax-") else []
    )
    return next((found[1] for word in words if (found := _PLUGIN.search(word))), None)


def _as_series(pythons: SpecifierSet) -> VersionSpec:
    """Return a requires-python as a range. `<=3.11` there is meant to include 3.11's patches."""
    try:
        return VersionSpec.parse(str(pythons).replace(">3", ">=3") or ANY.text)
    except ValueError:
        return ANY


def _without_markers(stack: Map, wanted: Sequence[ListedPackage], platform: Platform) -> Iterable[ListedPackage]:
    """Decide the markers of the files' lines that bear on a framework, since the resolver has to know its version.

    If such a marker depends on Python, the stack is held to the series that was assumed. Likewise for the architecture.
    """
    for listed in wanted:
        marker = listed.requirement.marker
        bare = Requirement(str(listed.requirement))
        bare.marker = None
        if not (marker and listed.is_from_file and _framework_of(replace(listed, requirement=bare))):
            yield listed
            continue
        allowed = [each for each in _PYTHONS if _declared(stack, "python").allows(each)] or _PYTHONS
        assumed = max((each for each in allowed if numbers(each) <= PREFERRED_PYTHON), key=numbers, default=allowed[0])
        applies = _holds(marker, assumed, platform)
        if applies is None:
            yield listed
        elif any(_holds(marker, each, platform) != applies for each in allowed):
            narrow(stack, "python", VersionSpec.parse(assumed), listed.requirement, listed.where)
        others = [replace(platform, arch=arch) for arch in ARCHITECTURES if not platform.is_windows]
        if "arch" not in stack and any(_holds(marker, assumed, other) != applies for other in others):
            stack.put("arch", platform.arch, listed.where)
        if applies:
            yield replace(listed, requirement=bare)


def applies_with_any_python(marker: Marker | None, pythons: VersionSpec, platform: Platform) -> bool:
    return not marker or all(_holds(marker, each, platform) for each in _PYTHONS if pythons.allows(each))


def _holds(marker: Marker, python: str, platform: Platform) -> bool | None:
    values = {"python_version": series(python), "python_full_version": f"{python}.9", "implementation_name": "cpython"}
    return holds(marker, {**values, **platform.markers, "platform_python_implementation": "CPython"})
