"""Plans an environment's frameworks, other Python packages, projects and variables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, Self

from provisioner.artifacts.artifact import Artifact
from provisioner.compat.frameworks.registry import FRAMEWORKS, INSTALL_ORDER
from provisioner.compat.platform import WSL_LIBRARIES
from provisioner.components.base import Component, StackKey, StackPlan
from provisioner.components.environment.activation import Activation, ActivationSpec
from provisioner.components.environment.component import PythonEnvironment
from provisioner.components.environment.env_resource import InEnvironment
from provisioner.components.packages.deep import FileHashes, UserPackages
from provisioner.components.packages.framework_schemas import framework_schemas
from provisioner.components.packages.frameworks import FrameworkPlanner, role_of_listed_packages
from provisioner.components.packages.leftovers import LeftoverPackages, LeftoversSpec
from provisioner.components.packages.lock_terms import package_terms
from provisioner.components.packages.project import Project, ProjectFiles, ProjectSpec
from provisioner.components.packages.python_packages import PackageSet, PackagesSpec, PythonPackages
from provisioner.components.packages.reinstall import OtherPackages, ReinstallSpec
from provisioner.components.resource import DEEP_AUDIT, AnyStep, PlannedStep
from provisioner.declaration.model import Declaration
from provisioner.declaration.projects import DeclaredProject
from provisioner.errors import bad_input
from provisioner.facts.paths import join_path, normalize_path
from provisioner.hostops.workspace import Environment

# Under sshd or sudo the Windows driver is not on PATH, and /etc/wsl.conf can keep it out of the loader's cache.
_WSL2_PATHS = dict.fromkeys(("PATH", "LD_LIBRARY_PATH"), WSL_LIBRARIES)


@dataclass(frozen=True)
class Packages(Component):
    keys = (
        *(StackKey(key, role=key) for key in FRAMEWORKS),
        *map(StackKey, ("keras", "packages", "requirements", "wheels", "projects", "variables")),
    )
    default_roles = INSTALL_ORDER
    step_types = {
        "packages": PythonPackages,
        "variables": Activation,
        "projects": Project,
        "project_files": ProjectFiles,
        "leftover_packages": LeftoverPackages,
        "changed_files": FileHashes,
        "other_packages": OtherPackages,
    }

    by_role: Mapping[str, PackageSet] = field(default_factory=dict)
    projects: tuple[ProjectSpec, ...] = ()
    planning_warnings: tuple[str, ...] = ()

    @classmethod
    def plan(cls, stacks: Sequence[StackPlan]) -> Sequence[Self]:
        parts = [cls._for_environment(stack, stack.environment) if stack.environment else cls() for stack in stacks]
        _refuse_clashing_checkouts([project for part in parts for project in part.projects])
        return parts

    @classmethod
    def _for_environment(cls, stack: StackPlan, environment: Environment) -> Self:
        planner = FrameworkPlanner(stack)
        by_role = planner.package_sets()
        listed = (entry.requirement for entry in stack.declaration.packages.wanted)
        constraints = (
            *planner.constraints,
            *(f"{r.name}{r.specifier}" for r in listed if r.specifier and not r.marker),
        )
        projects = tuple(
            _project_spec(stack, environment, project, list(by_role.values()), constraints)
            for project in stack.declaration.projects
        )
        return cls(by_role, projects, tuple(planner.warnings))

    def steps(self, stack: StackPlan) -> Iterator[AnyStep]:
        if not (env_spec := stack.part(PythonEnvironment).spec):
            return
        declaration, environment = stack.declaration, env_spec.environment
        specs = {role: PackagesSpec(environment, env_spec.python, each) for role, each in self.by_role.items()}
        yield from (PlannedStep(role, "packages", PythonPackages, spec) for role, spec in specs.items())
        role = role_of_listed_packages(declaration)
        if declaration.has_activation:
            variables = ActivationSpec(
                environment, "environment", declaration.variables, {}, declaration.has_virtual_env
            )
            yield PlannedStep(role, "variables", Activation, variables)
            if stack.platform.is_wsl2 and stack.request.uses_gpu:
                yield PlannedStep(role, "variables", Activation, ActivationSpec(environment, "wsl2", {}, _WSL2_PATHS))
        yield from (PlannedStep(role, "projects", Project, project) for project in self.projects)
        for first_role in ("driver", "conda"):
            yield from (PlannedStep(first_role, "project_files", ProjectFiles, project) for project in self.projects)
        if not stack.lock:
            others = tuple(line for part in stack.parts for line in part.pip_requirements())
            leftovers = LeftoversSpec(
                environment, tuple(specs.values()), self.projects, others, tuple(env_spec.packages)
            )
            yield PlannedStep(role, "leftover_packages", LeftoverPackages, leftovers)
        reinstall = ReinstallSpec(environment, env_spec.locked, tuple(self.by_role.values()))
        yield PlannedStep("conda", "changed_files", FileHashes, reinstall)
        # In a partial run it would take over the packages of the roles that were left out.
        if not stack.is_partial_run:
            yield PlannedStep("verify", "other_packages", OtherPackages, reinstall)
        yield PlannedStep(*DEEP_AUDIT, UserPackages, InEnvironment(environment))

    @classmethod
    def generated_schema(cls) -> Mapping[str, Any]:
        return framework_schemas()

    @classmethod
    def role_for(cls, key: StackKey, declaration: Declaration) -> str | None:
        return key.role or role_of_listed_packages(declaration)

    @classmethod
    def lock_terms(cls, declaration: Declaration) -> Iterable[str]:
        return package_terms(declaration)

    def warnings(self) -> Iterable[str]:
        return self.planning_warnings

    def early_downloads(self) -> tuple[Iterable[str], Iterable[str]]:
        requirements, constraints = list[str](), list[str]()
        for each in self.by_role.values():
            # Those would be fetched twice, or fetched although they are on the controller.
            if each.hashed or each.wheels:
                return (), ()
            if each.framework:
                requirements.append(each.install or each.framework + each.version.specifier)
            requirements += [line for line in each.requirements if "://" not in line]
            # No release meets this, so a second distribution of the framework is never downloaded.
            constraints += [*each.constraints, *(f"{name}<0" for name in each.rivals if name != each.framework)]
        return requirements, constraints

    def locked_files(self) -> Iterable[Artifact]:
        return [project.locked[0] for project in self.projects if project.locked]


def _project_spec(
    stack: StackPlan,
    environment: Environment,
    project: DeclaredProject,
    sets: Sequence[PackageSet],
    constraints: tuple[str, ...],
) -> ProjectSpec:
    declared = [name for each in sets for name in (each.framework, *each.held) if name]
    declared += [name for key in stack.recipes for name in FRAMEWORKS[key].core_packages]
    if "keras" in stack.resolution.versions:
        declared.append("keras")
    spec = ProjectSpec(
        environment,
        project,
        project.path or join_path(stack.prefix, "projects", environment.name, project.name),
        stack.versions["python"],
        constraints,
        tuple(declared),
        tuple(name for each in sets for name in each.rivals),
    )
    if not (lock := stack.lock):
        return spec
    if project.git and (repository := lock.named("projects", project.name)):
        locked = (replace(repository, path_or_url=project.git), *lock.section("build_tools"))
        return replace(spec, project=replace(project, version=repository.commit), locked=locked)
    # The lock could not see this project's requirements. They come from the index, around the locked versions.
    prefix = replace(environment.prefix, sources=replace(stack.sources, is_locked=False))
    pins = tuple(f"{wheel.name}=={wheel.version}" for wheel in lock.section("wheels"))
    return replace(spec, environment=replace(environment, prefix=prefix), constraints=pins)


def _refuse_clashing_checkouts(specs: Sequence[ProjectSpec]) -> None:
    for first, second in combinations([spec for spec in specs if spec.project.git], 2):
        is_same = (first.project.git, first.project.version) == (second.project.git, second.project.version)
        if normalize_path(first.path) == normalize_path(second.path) and not is_same:
            raise bad_input(f"a host's plays want two checkouts in {first.path}", "Give each a path of its own")
