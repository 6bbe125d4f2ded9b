"""Works out what pip installs for each framework, and for the packages that the stack lists."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.artifacts.locks.lock import LockedStack
from provisioner.artifacts.sources import Sources, url_basename
from provisioner.compat import gpu_packages
from provisioner.compat.frameworks.pip_recipe import PipRecipe, PipTarget
from provisioner.compat.frameworks.registry import FRAMEWORKS, INSTALL_ORDER, cuda_owner, frameworks_in
from provisioner.compat.model import Resolution, listing
from provisioner.compat.versions import VersionSpec, first_series, major_of, numbers, package_of
from provisioner.components.base import StackInput, StackPlan
from provisioner.components.cuda.component import Cuda
from provisioner.components.cudnn.component import Cudnn
from provisioner.components.packages.hashes import Hashed
from provisioner.components.packages.pip_check import Target, applies
from provisioner.components.packages.python_packages import PackageSet
from provisioner.components.packages.unnamed import Unnamed
from provisioner.declaration.model import Declaration
from provisioner.declaration.requirements import ListedPackage
from provisioner.errors import ImpossibleOnHost, bad_input


def pip_recipes(stack: StackInput, resolution: Resolution) -> dict[str, PipRecipe]:
    """Return what pip installs for each of a stack's frameworks, by its key."""
    declaration, recipes = stack.declaration, {}
    for framework in frameworks_in(resolution.versions):
        key = framework.key
        target = PipTarget(
            resolution.versions[key],
            stack.request,
            declaration.written[key],
            resolution.versions.get("cuda"),
            declaration.has_system_cuda,
            declaration.distributions.get(key),
            next((name for name in framework.all_distributions if name in stack.host.distributions), None),
        )
        with declaration.locating_recipe_errors():
            recipes[key] = framework.pip_recipe(resolution.build_of(key), target)
    return recipes


def package_sources(declaration: Declaration, recipes: Mapping[str, PipRecipe]) -> Sources:
    """Return the declared sources, and a framework's own index if the chosen build is only there."""
    own_wheels = {entry.name for entry in declaration.packages.wanted if entry.wheel}
    indexes = (each.index_url for each in recipes.values() if each.index_url and each.distribution not in own_wheels)
    sources = declaration.sources
    # An index that the stack names for the same build may be the only one that the hosts can reach.
    named = set(map(url_basename, filter(None, [sources.index_url, *sources.extra_index_urls])))
    needed = (url for url in indexes if url_basename(url) not in named)
    return replace(sources, extra_index_urls=(*sources.extra_index_urls, *needed))


def role_of_listed_packages(declaration: Declaration) -> str:
    """Return the role that installs the listed packages and the projects, and sets the variables.

    It is the last of the stack's frameworks to be installed. Without a framework, it is the last role of all.
    """
    owner = cuda_owner(declaration.written)
    return owner.key if owner else INSTALL_ORDER[-1]


class FrameworkPlanner:
    """Plans the package sets of one stack that has an environment."""

    def __init__(self, stack: StackPlan) -> None:
        self._stack, self._listed = stack, stack.declaration.packages
        self._main_role = role_of_listed_packages(stack.declaration)
        self.warnings = [recipe.warning for recipe in stack.recipes.values() if recipe.warning]
        self.constraints = (
            *stack.resolution.pins,
            *(str(entry.requirement) for entry in self._listed.constraints),
            *(line for recipe in stack.recipes.values() for line in recipe.constraints),
            *self._cuda_constraints(),
        )
        libraries = filter(None, (stack.part(Cuda).libraries, stack.part(Cudnn).libraries))
        self._nvidia_wheels = [wheel.accept for each in libraries for wheel in each.wheels]

    def package_sets(self) -> dict[str, PackageSet]:
        """Return what each role installs, by the role's name."""
        self._refuse_conflicts_with([*self._stack.resolution.pins, *self._nvidia_wheels])
        self._refuse_flash_attention_on_old_gpus()
        sets = {role: self._package_set(role) for role in self._stack.recipes or [self._main_role]}
        lock = self._stack.lock
        return {role: _under_lock(each, lock) for role, each in sets.items()} if lock else sets

    def _package_set(self, role: str) -> PackageSet:
        packages = self._listed_packages() if role == self._main_role else PackageSet(constraints=self.constraints)
        hashed = tuple(Hashed(str(entry.requirement), entry.hashes) for entry in self._hashed())
        packages = replace(packages, held=self._held_by(role), hashed=hashed)
        if not (recipe := self._stack.recipes.get(role)):
            return packages
        other_distributions = set(FRAMEWORKS[role].all_distributions) - {recipe.distribution}
        unused = [wheel for name in other_distributions for wheel in self._wheels(name)]
        wheels = packages.wheels or self._wheels(recipe.distribution)
        return replace(
            packages,
            framework=recipe.distribution,
            version=self._stack.versions[role].without_build()[0],
            builds=recipe.build_tags,
            install=recipe.install,
            rivals=recipe.rivals,
            requirements=(*packages.requirements, *recipe.requirements),
            wheels=tuple(wheel for wheel in wheels if wheel not in unused),
            alongside=self._pinning_pytorch() if role == "pytorch" else (),
        )

    def _hashed(self) -> list[ListedPackage]:
        """Return the requirements that have hashes, without a distribution or a plugin that the stack replaces."""
        recipes = self._stack.recipes
        replaced = {
            name for key, each in recipes.items() for name in (*each.rivals, *FRAMEWORKS[key].all_distributions)
        }
        replaced -= {each.distribution for each in recipes.values()}
        return [entry for entry in self._listed.hashed if entry.name not in replaced]

    def _pinning_pytorch(self) -> tuple[str, ...]:
        listed = (each for each in self._listed.wanted if not each.wheel and not each.requirement.url)
        return tuple(str(each.requirement) for each in listed if each.name in gpu_packages.PIN_PYTORCH)

    def _cuda_constraints(self) -> list[str]:
        """Return the constraints that keep the listed packages to their releases for the stack's CUDA."""
        stack = self._stack
        if not stack.request.uses_gpu or not (cuda := stack.versions.get("cuda")):
            return []
        open_ones = (each for each in self._listed.wanted if "==" not in str(each.requirement.specifier))
        names = dict.fromkeys(each.name for each in open_ones if not each.requirement.url)
        return [
            line
            for name in names
            if (line := gpu_packages.constraint_for(name, major_of(cuda), stack.declaration.tables))
        ]

    def _refuse_flash_attention_on_old_gpus(self) -> None:
        for entry in (each for each in self._listed.wanted if each.name == gpu_packages.FLASH_ATTENTION):
            for gpu in self._stack.request.gpus:
                is_too_old = gpu.capability and numbers(gpu.capability) < gpu_packages.FLASH_ATTENTION_OLDEST_GPU
                if is_too_old and entry.versions.allows(">=2") and not entry.requirement.marker:
                    raise ImpossibleOnHost(
                        f"{entry.where}: flash-attn 2 needs an Ampere GPU or later, not the {gpu.label}"
                    )

    def _held_by(self, role: str) -> tuple[str, ...]:
        """Return the packages of earlier roles, which this role must leave at their versions."""
        recipes = self._stack.recipes
        earlier = [recipes[key].distribution for key in INSTALL_ORDER[: INSTALL_ORDER.index(role)] if key in recipes]
        # A framework that brings its own CUDA has to be free to install the exact versions that it pins.
        libraries = [] if FRAMEWORKS[role].brings_cuda else map(package_of, self._nvidia_wheels)
        return (*libraries, *earlier)

    def _listed_packages(self) -> PackageSet:
        requirements = [str(entry.requirement) for entry in self._listed.wanted if not entry.wheel]
        if keras := self._stack.versions.get("keras"):
            requirements.insert(0, f"keras{keras.specifier}")
        unnamed = (
            Unnamed(each.source, _in_brackets(each.extras), str(each.marker or "")) for each in self._listed.unnamed
        )
        with_extras = (each for each in self._listed.wanted if each.wheel and each.requirement.extras)
        return PackageSet(
            requirements=tuple(requirements),
            constraints=self.constraints,
            wheels=self._wheels(),
            unnamed=tuple(unnamed),
            wheel_extras={each.name: _in_brackets(each.requirement.extras) for each in with_extras},
        )

    def _wheels(self, only: str | None = None) -> tuple[Path, ...]:
        target = Target(first_series(self._stack.versions["python"]), self._stack.platform)
        entries = (entry for entry in self._listed.wanted if entry.wheel and applies(entry.requirement, target))
        return tuple(entry.wheel for entry in entries if entry.wheel and only in (None, entry.name))

    def _refuse_conflicts_with(self, pins: Iterable[str]) -> None:
        """Refuse a listed package whose version is outside what the stack itself needs."""
        frameworks = listing({name: text for name, text in self._stack.version_texts.items() if name in FRAMEWORKS})
        for pin in map(Requirement, pins):
            for entry in (*self._listed.wanted, *self._listed.constraints):
                if entry.name == pin.name and not entry.versions.overlaps(VersionSpec.of_requirement(pin.specifier)):
                    message = f"{entry.requirement} breaks {frameworks or 'the stack'}, which needs {pin}"
                    raise bad_input(message, "Remove it, or choose a version in that range", entry.where)


def _in_brackets(extras: Collection[str]) -> str:
    return f"[{','.join(sorted(extras))}]" if extras else ""


def _under_lock(packages: PackageSet, lock: LockedStack) -> PackageSet:
    """Remove the constraints, wheels and URLs, so that the lock alone decides, whatever later tables pin."""
    by_name = [line for line in packages.requirements if "://" not in line]
    by_url = (line.partition("@")[0].strip() for line in packages.requirements if "://" in line)
    locked = [line for line in by_url if lock.named("wheels", canonicalize_name(package_of(line)))]
    return replace(packages, requirements=(*by_name, *locked), constraints=(), wheels=(), unnamed=(), hashed=())
