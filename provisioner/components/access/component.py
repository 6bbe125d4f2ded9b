"""Plans how an environment is used without activation: by its Python's path, from PATH, from Jupyter and from Lmod."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from provisioner.compat.model import listing
from provisioner.compat.versions import first_series
from provisioner.components.access.entry_files import command_text, kernel_name, kernel_text, modulefile_text
from provisioner.components.access.entry_point import EntryPoint, EntryPointSpec
from provisioner.components.access.startup import Startup, StartupSpec
from provisioner.components.base import Component, StackKey, StackPlan
from provisioner.components.environment.activation import ActivationSpec
from provisioner.components.environment.component import PythonEnvironment
from provisioner.components.packages.frameworks import role_of_listed_packages
from provisioner.components.resource import AnyStep, PlannedStep
from provisioner.declaration.model import Declaration
from provisioner.facts.paths import join_path
from provisioner.hostops.workspace import Environment

_COMMAND = "/usr/local/bin/python"
_WINDOWS_KERNELS = (
    "Jupyter 5.8 and later look for all users' kernels on Windows only if JUPYTER_USE_PROGRAMDATA=1 is set"
)


@dataclass(frozen=True)
class Access(Component):
    keys = (StackKey("jupyter"), StackKey("modulefile"))
    step_types = {"startup": Startup, "entry_points": EntryPoint}

    startup: StartupSpec | None = None
    entry_points: tuple[EntryPointSpec, ...] = ()
    planning_warnings: tuple[str, ...] = ()

    @classmethod
    def plan(cls, stacks: Sequence[StackPlan]) -> Sequence[Self]:
        return [cls._for_stack(stack) for stack in stacks]

    @classmethod
    def _for_stack(cls, stack: StackPlan) -> Self:
        if stack.retired:
            return cls(None, tuple(_entry_points(stack, stack.retired, None)))
        if not stack.environment:
            return cls()
        declaration, startup = stack.declaration, _startup(stack, stack.environment)
        is_hidden = stack.is_windows and stack.host.is_shared and declaration.written.get("jupyter")
        # A virtual environment ignores users' packages, and its activation is a .pth file already.
        return cls(
            startup if declaration.has_activation and not declaration.has_virtual_env else None,
            tuple(_entry_points(stack, stack.environment, startup)),
            (_WINDOWS_KERNELS,) if is_hidden else (),
        )

    def steps(self, stack: StackPlan) -> Iterator[AnyStep]:
        if self.startup:
            yield PlannedStep("conda", "startup", Startup, self.startup)
        role = "conda" if stack.retired else role_of_listed_packages(stack.declaration)
        yield from (PlannedStep(role, "entry_points", EntryPoint, spec) for spec in self.entry_points)

    @classmethod
    def role_for(cls, key: StackKey, declaration: Declaration) -> str | None:
        return role_of_listed_packages(declaration) if declaration.env else None

    def warnings(self) -> Iterable[str]:
        return self.planning_warnings


def _startup(stack: StackPlan, environment: Environment) -> StartupSpec:
    """Join what the other components have activation set, in the order in which conda runs their scripts."""
    specs = (step.spec for part in stack.parts for step in part.steps(stack))
    values: dict[str, str] = {}
    prepended = [("PATH", join_path(environment.path, "Library/bin"), ";")] if stack.is_windows else []
    for spec in sorted((each for each in specs if isinstance(each, ActivationSpec)), key=lambda each: each.name):
        values |= spec.values
        for name, text in sorted(spec.prepend.items()):
            prepended.append((name, text, ";" if stack.is_windows else ":" if name.endswith("PATH") else " "))
    return StartupSpec(environment, first_series(stack.versions["python"]), values, tuple(prepended))


def _entry_points(stack: StackPlan, environment: Environment, startup: StartupSpec | None) -> Iterator[EntryPointSpec]:
    """Plan each file whose key is declared. `startup` is None for a retired environment, which keeps none of them."""
    written, host, name, path = stack.declaration.written, stack.host, environment.name, environment.path
    if "jupyter" in written or not startup:
        programs = join_path(path, "Scripts" if stack.is_windows else "bin")
        text = kernel_text(name, str(stack.python), programs) if startup and written["jupyter"] else None
        file = join_path(host.jupyter_data, "kernels", kernel_name(name), "kernel.json")
        yield EntryPointSpec(f"{name}/jupyter", path, file, text, needs_root=host.is_shared)
    if stack.is_windows:
        return
    if "modulefile" in written or not startup:
        declared, text = written.get("modulefile"), None
        if startup and declared:
            versions = listing({key: each for key, each in stack.version_texts.items() if key != "driver"})
            text = modulefile_text(path, versions, startup.values, startup.prepended)
        is_usual = not isinstance(declared, str)
        file = join_path(host.modulefiles if is_usual else str(declared).rstrip("/"), f"{name}.lua")
        yield EntryPointSpec(f"{name}/modulefile", path, file, text, needs_root=is_usual and host.is_shared)
    is_first = stack.part(PythonEnvironment).is_first_on_path
    if is_first or not startup or stack.declaration.option("python", "on_path") is False:
        text = command_text(str(stack.python)) if is_first else None
        yield EntryPointSpec(f"{name}/python", path, _COMMAND, text, is_program=True)
