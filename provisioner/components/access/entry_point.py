"""Writes or removes a file outside an environment that leads users to it. Another's file is never replaced."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from provisioner.components.access.entry_files import NOTICE
from provisioner.components.resource import StackResource
from provisioner.hostops import workspace
from provisioner.hostops.files import text_of, write_text
from provisioner.hostops.privilege import require_administrator
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import compare_generated_file
from provisioner.transport.scripts import Probe, Script

_SCRIPT = Script.beside(__file__, workspace.SCRIPT)


@dataclass(frozen=True)
class EntryPointSpec:
    name: str
    environment: str
    path: str
    text: str | None
    """None if the file is not wanted."""
    is_program: bool = False
    needs_root: bool = True


class EntryPoint(StackResource[EntryPointSpec]):
    kind = "entry_point"
    category = "python"
    severity = "differs"

    def __init__(self, spec: EntryPointSpec) -> None:
        super().__init__(spec)
        self._is_usable = Probe(_SCRIPT.call("entry_mode", spec.path, "x" if spec.is_program else "r"), str.strip)

    @property
    def name(self) -> str:
        return self.spec.name

    def probes(self) -> Sequence[Probe[object]]:
        return [text_of(self.spec.path), self._is_usable]

    def read(self, host: Host) -> Iterator[Reading]:
        for reading in self._readings(host):
            yield require_administrator(host, reading, Remedy.BY_HAND) if self.spec.needs_root else reading

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        path = self.spec.path
        if self.spec.text is None:
            host.run(f"removing {path}", _SCRIPT.call("remove_entry", path))
            return
        host.run(f"making the directory of {path}", _SCRIPT.call("prepare_entry", path))
        write_text(host, path, self.spec.text)
        if self.spec.is_program:
            host.run(f"making {path} executable", _SCRIPT.call("make_executable", path))

    def _readings(self, host: Host) -> Iterator[Reading]:
        path, wanted, found = self.spec.path, self.spec.text, host.observe(text_of(self.spec.path))
        if wanted is None:
            if found and NOTICE in found and self._leads_here(found):
                yield Reading("file", None, path, message=f"{path} still leads to the environment")
        elif found is not None and NOTICE not in found:
            message, fix = f"{path} was not written by provision", "Move it away, and apply again"
            yield Reading("file", "as written", "another file", message=message, fix=fix, remedy=Remedy.BY_HAND)
        else:
            reading = compare_generated_file("file", path, wanted, found)
            if found == wanted and host.observe(self._is_usable) != "open":
                reading = replace(reading, found="closed", message=f"other users cannot use {path}")
            yield reading

    def _leads_here(self, text: str) -> bool:
        return bool(re.search(re.escape(self.spec.environment) + r"[\\/]", text.replace("\\\\", "\\")))
