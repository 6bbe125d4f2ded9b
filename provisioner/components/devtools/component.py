"""Plans the compiler, git and VS Code on a Windows host."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.compat.versions import VersionSpec
from provisioner.components.base import Component, StackKey, StackPlan
from provisioner.components.devtools.programs import BuildTools, BuildToolsSpec, Git, VsCode
from provisioner.components.devtools.vscode_settings import VsCodeInterpreter, VsCodeInterpreterSpec
from provisioner.components.resource import AnyStep, PlannedStep
from provisioner.components.shared.windows_program import ProgramSpec
from provisioner.declaration.model import Declaration
from provisioner.facts.paths import join_path

_ROLE = "devtools"
_TOOLS = ("build_tools", "git", "vscode")


@dataclass(frozen=True)
class DevTools(Component):
    """The development tools of a Windows host.

    Without a `devtools` key, a play that lists the role gets all three tools, and any other play gets none.
    """

    keys = (StackKey("devtools", _ROLE, "settings", _TOOLS),)
    is_host_wide = True
    step_types = {"build_tools": BuildTools, "git": Git, "vscode": VsCode, "vscode_interpreter": VsCodeInterpreter}

    is_declared: bool = False
    build_tools: BuildToolsSpec | None = None
    git: ProgramSpec | None = None
    vscode: ProgramSpec | None = None
    interpreter: VsCodeInterpreterSpec | None = None

    @classmethod
    def plan(cls, stacks: Sequence[StackPlan]) -> Sequence[Self]:
        parts: list[Self] = []
        for stack in stacks:
            # VS Code has one default interpreter, which is that of the first play to want it.
            is_first = not any(part.interpreter for part in parts)
            parts.append(cls._for_windows(stack, sets_interpreter=is_first) if stack.is_windows else cls())
        return parts

    @classmethod
    def _for_windows(cls, stack: StackPlan, *, sets_interpreter: bool) -> Self:
        declared = stack.declaration.written.get("devtools")
        wanted = dict.fromkeys(_TOOLS, True) if declared is None else declared
        files, settings = stack.installer_files, stack.installer_settings
        build_tools = interpreter = None
        if year := wanted.get("build_tools"):
            year = "any" if year is True else str(year)
            installer = files.download("build-tools", VersionSpec.parse(year), name="build_tools")
            build_tools = BuildToolsSpec(settings, installer, year)
        git, vscode = (ProgramSpec(settings, files.download(name)) if wanted.get(name) else None for name in _TOOLS[1:])
        if vscode and stack.python and sets_interpreter:
            interpreter = VsCodeInterpreterSpec(
                join_path(stack.host.roaming_data, "Code/User/settings.json"), stack.python
            )
        return cls(declared is not None, build_tools, git, vscode, interpreter)

    def steps(self, stack: StackPlan) -> Iterator[AnyStep]:
        only_if_listed = not self.is_declared
        if self.build_tools:
            yield PlannedStep(_ROLE, "build_tools", BuildTools, self.build_tools, only_if_listed)
        if self.git:
            yield PlannedStep(_ROLE, "git", Git, self.git, only_if_listed)
        if self.vscode:
            yield PlannedStep(_ROLE, "vscode", VsCode, self.vscode, only_if_listed)
        if self.interpreter:
            yield PlannedStep(_ROLE, "vscode_interpreter", VsCodeInterpreter, self.interpreter, only_if_listed)

    @classmethod
    def role_for(cls, key: StackKey, declaration: Declaration) -> str | None:
        return key.role if declaration.os == "windows" else None

    def installers(self) -> Iterator[tuple[str, VendorFile]]:
        for name, spec in zip(_TOOLS, (self.build_tools, self.git, self.vscode), strict=True):
            if self.is_declared and spec and spec.installer:
                yield name, spec.installer
