"""Plans a stack's Python environment, and the conda or python.org installation that it is made from."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Self

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.remote import helpers
from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.artifacts.sources import url_basename
from provisioner.compat.installers import downloads
from provisioner.compat.versions import first_series
from provisioner.components.base import Component, StackKey, StackPlan
from provisioner.components.environment.conda import Conda, CondaSpec
from provisioner.components.environment.conda_env import CondaEnv
from provisioner.components.environment.env_resource import InEnvironment
from provisioner.components.environment.micromamba import EarlyDownloads, Micromamba
from provisioner.components.environment.python_org import PythonOrg, PythonOrgSpec
from provisioner.components.environment.rebuilt_env import EnvSpec
from provisioner.components.environment.retired_env import RetiredEnv
from provisioner.components.environment.shell_hook import ShellHook, ShellHookSpec
from provisioner.components.environment.virtual_env import PIP, VirtualEnv
from provisioner.components.packages.locked_set import locked_set
from provisioner.components.resource import AnyStep, PlannedStep
from provisioner.components.shared.search_path import MachinePath, MachinePathSpec
from provisioner.components.shared.versions import narrower_of
from provisioner.declaration.keys import FILE_KEYS
from provisioner.declaration.model import Declaration
from provisioner.errors import bad_input
from provisioner.facts.host import Facts
from provisioner.facts.paths import join_path, normalize_path
from provisioner.hostops.workspace import Environment

_ROLE = "conda"


@dataclass(frozen=True)
class PythonEnvironment(Component):
    keys = (
        StackKey("python", _ROLE, lock_options=("source", *FILE_KEYS)),
        StackKey("env", _ROLE),
        StackKey("conda", _ROLE, "settings", ("installer", "version", *FILE_KEYS)),
        StackKey("prefix", scope="host"),
        StackKey("activation"),
        StackKey("state", _ROLE),
    )
    default_roles = (_ROLE,)
    step_types = {
        "conda": Conda,
        "conda_shell_hook": ShellHook,
        "conda_path": MachinePath,
        "conda_env": CondaEnv,
        "python_org": PythonOrg,
        "virtual_env": VirtualEnv,
        "python_path": MachinePath,
        "retired_env": RetiredEnv,
    }

    spec: EnvSpec | None = None
    """None if the stack has no environment."""
    conda: CondaSpec | None = None
    python_org: PythonOrgSpec | None = None
    """Set for a virtual environment, which then takes the place of conda's."""
    is_first_on_path: bool = False

    @classmethod
    def plan(cls, stacks: Sequence[StackPlan]) -> Sequence[Self]:
        # Only one Python can be first on a machine's PATH.
        first = next((s for s in stacks if s.env and s.declaration.option("python", "on_path")), None)
        parts = []
        for stack, python_org in zip(stacks, _one_python_per_series(stacks), strict=True):
            if environment := stack.environment:
                parts.append(cls(_env_spec(stack, environment), _conda_spec(stack), python_org, stack is first))
            else:
                parts.append(cls())
        return parts

    def steps(self, stack: StackPlan) -> Iterator[AnyStep]:
        if stack.retired:
            yield PlannedStep(_ROLE, "retired_env", RetiredEnv, InEnvironment(stack.retired))
        if not self.spec or not self.conda:
            return
        environment = self.spec.environment
        if self.python_org:
            yield PlannedStep(_ROLE, "python_org", PythonOrg, self.python_org)
            yield PlannedStep(_ROLE, "virtual_env", VirtualEnv, self.spec)
        else:
            yield PlannedStep(_ROLE, "conda", Conda, self.conda)
            yield PlannedStep(_ROLE, "conda_env", CondaEnv, replace(self.spec, early=_early_downloads(stack)))
            yield from _conda_command(stack, environment)
        if self.is_first_on_path and stack.is_windows:
            beside = () if self.python_org else ("Library/bin", "Scripts")
            entries = (str(stack.python_directory), *(join_path(environment.path, part) for part in beside))
            yield PlannedStep(
                _ROLE, "python_path", MachinePath, MachinePathSpec("python", entries, files=("python.exe",))
            )

    @classmethod
    def role_for(cls, key: StackKey, declaration: Declaration) -> str | None:
        return key.role if declaration.env or (declaration.retired_env and key.name == "state") else None

    @classmethod
    def lock_terms(cls, declaration: Declaration) -> Iterator[str]:
        if declaration.env and not declaration.has_virtual_env:
            yield "channels " + ", ".join(map(url_basename, declaration.sources.channels))
        yield from (f"conda package {name} {versions}" for name, versions in declaration.conda_packages.items())

    def found_versions(self, stack: StackPlan, facts: Facts) -> Mapping[str, str | None]:
        path = normalize_path(self.spec.environment.path) if self.spec else None
        return next(
            (found.versions for place, found in facts.environments.items() if normalize_path(place) == path), {}
        )

    @property
    def uses_micromamba(self) -> bool:
        """Whether conda is installed from conda-forge's packages, and not by an installer."""
        return bool(self.conda and not self.conda.installer and not self.python_org)

    def installers(self) -> Iterator[tuple[str, VendorFile]]:
        if self.conda and self.conda.installer:
            yield "conda", self.conda.installer
        if self.python_org and self.python_org.installer:
            yield "python", self.python_org.installer

    def helpers(self) -> Iterator[helpers.Helper]:
        if self.spec and self.uses_micromamba:
            yield helpers.MICROMAMBA
            if self.spec.environment.is_on_windows:
                yield helpers.RUNTIME

    def conda_requirements(self) -> Iterable[str]:
        if not self.spec:
            return ()
        return [f"python {self.spec.python.conda}", "pip", *(f"{n} {each}" for n, each in self.spec.packages.items())]

    def pip_requirements(self) -> Iterable[str]:
        return [f"pip{PIP.specifier}", "wheel", "setuptools"] if self.python_org else []

    def locked_files(self) -> Iterator[Artifact]:
        if self.conda:
            yield from filter(None, (self.conda.micromamba.locked, self.conda.micromamba.locked_runtime))
            yield from self.conda.locked
        if self.spec and (uv := self.spec.environment.prefix.locked_uv):
            yield uv
        if self.spec and (locked := self.spec.locked):
            yield from (*locked.conda, *locked.wheels, *locked.build_tools)


def _env_spec(stack: StackPlan, environment: Environment) -> EnvSpec:
    packages, micromamba = stack.declaration.conda_packages, None
    if stack.declaration.option("conda", "installer") in (None, "conda-forge"):
        micromamba = None if stack.declaration.has_virtual_env else _micromamba(stack)
    return EnvSpec(environment, stack.versions["python"], packages, stack.is_partial_run, locked_set(stack), micromamba)


def _early_downloads(stack: StackPlan) -> EarlyDownloads:
    if stack.lock or stack.is_windows:
        return EarlyDownloads()
    wanted = [part.early_downloads() for part in stack.parts]
    requirements, constraints = (tuple(dict.fromkeys(chain.from_iterable(each))) for each in zip(*wanted, strict=True))
    return EarlyDownloads(first_series(stack.versions["python"]), requirements, constraints)


def _micromamba(stack: StackPlan) -> Micromamba:
    if not (lock := stack.lock):
        return Micromamba()
    # A lock that names no runtime for micromamba has one among conda's own packages.
    runtime = lock.named("installers", helpers.RUNTIME.name) or lock.named("base", helpers.RUNTIME.name)
    return Micromamba(lock.named("installers", helpers.MICROMAMBA.name), runtime)


def _conda_spec(stack: StackPlan) -> CondaSpec:
    spec = CondaSpec(stack.prefix, stack.installer_settings, _conda_installer(stack), _micromamba(stack))
    if not stack.lock or not spec.micromamba.locked or not (locked := locked_set(stack)):
        return spec
    return replace(spec, locked=tuple(stack.lock.section("base")), needed_later=(*locked.conda, *locked.wheels))


def _conda_installer(stack: StackPlan) -> VendorFile | None:
    """Return the installer of Miniforge, Miniconda or Anaconda, or None to use conda-forge's packages."""
    declaration = stack.declaration
    name, version = declaration.option("conda", "installer"), str(declaration.option("conda", "version") or "")
    if name in (None, "conda-forge"):
        return None
    rows = downloads(declaration.tables, name, stack.platform)
    # Installers' versions, such as 2025.12-2, follow no common rules.
    suitable = [row for row in rows if not version or re.match(rf"{re.escape(version)}\b", row["version"])]
    if file := stack.installer_files.best(suitable, "conda", "conda"):
        return file
    fix = f"Choose from {', '.join(row['version'] for row in rows)}, or declare conda.url or conda.file"
    raise bad_input(f"the tables have no {name} {version}", fix, declaration.written["conda"].place("version"))


def _conda_command(stack: StackPlan, environment: Environment) -> Iterator[AnyStep]:
    """Plan the step that gives all users the `conda` command, if the prefix is shared or the stack asks for it."""
    declared = stack.declaration.option("conda", "shell_hook")
    if not (stack.host.is_shared if declared is None else declared):
        return
    if stack.is_windows:
        spec = MachinePathSpec("conda", (join_path(stack.prefix, "condabin"),), position="last")
        yield PlannedStep(_ROLE, "conda_path", MachinePath, spec)
    else:
        yield PlannedStep(_ROLE, "conda_shell_hook", ShellHook, ShellHookSpec(stack.prefix, environment.name))


def _one_python_per_series(stacks: Sequence[StackPlan]) -> list[PythonOrgSpec | None]:
    """Return python.org's Python for each stack that uses it. A machine can hold only one of each series."""
    specs = {index: _python_org(s) for index, s in enumerate(stacks) if s.env and s.declaration.has_virtual_env}
    for pair in combinations(specs, 2):
        first, second = (specs[index] for index in pair)
        if first_series(first.version) != first_series(second.version):
            continue
        if not (narrower := narrower_of(first, second)):
            message = f"a host's plays want python.org's Python {first.version} and {second.version}"
            raise bad_input(message, "A machine has one of each series: make them agree")
        for index in pair:
            specs[index] = replace(specs[index], version=narrower.version, installer=narrower.installer)
    return [specs.get(index) for index in range(len(stacks))]


def _python_org(stack: StackPlan) -> PythonOrgSpec:
    version = stack.versions["python"]
    installer = stack.installer_files.download("python", version, key="python")
    return PythonOrgSpec(stack.installer_settings, installer, version, stack.is_exclusive)
