"""Writes the files with which an environment's Python sets itself up, however it is started."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from provisioner.compat.versions import series
from provisioner.components.environment.env_resource import EnvResource, InEnvironment
from provisioner.facts.jobs import Use
from provisioner.facts.paths import join_path
from provisioner.hostops.files import text_of, write_text
from provisioner.hostops.workspace import host_program
from provisioner.resources.base import Host, Reading
from provisioner.resources.readings import compare_generated_file
from provisioner.transport.scripts import Probe

_MODULE = "_provision_startup"


@dataclass(frozen=True)
class StartupSpec(InEnvironment):
    python: str
    """The planned series of Python."""
    values: Mapping[str, str]
    prepended: tuple[tuple[str, str, str], ...]
    """A variable, what goes in front of its value, and the separator."""


class Startup(EnvResource[StartupSpec]):
    kind = "startup"
    category = "python"
    severity = "differs"

    def probes(self) -> Sequence[Probe[object]]:
        return [*super().probes(), *(text_of(path) for path, _ in self._files(self.spec.python).values())]

    def read(self, host: Host) -> Iterator[Reading]:
        for field, (path, text) in self._files(self._python(host)).items():
            reading = compare_generated_file(field, path, text, host.observe(text_of(path)))
            if reading.found != reading.declared:
                message = f"{reading.message}, so Python may lack the stack's variables unless it is activated"
                # The variables can be secrets.
                yield replace(reading, field="files", message=message, diff="")
                return

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        """Return nothing, since a running job has started already."""
        return Use()

    def _repair(self, host: Host) -> None:
        for path, text in self._files(self._python(host)).values():
            write_text(host, path, text)

    def _python(self, host: Host) -> str:
        """Return the installed series, which differs from the planned one if that is waived."""
        return series(host.observe(self._environment.contents).python or self.spec.python)

    def _files(self, python: str) -> dict[str, tuple[str, str]]:
        """Return the module, and then the .pth file that runs it. That sorts first, since it may restart Python."""
        library = "Lib" if self._environment.is_on_windows else f"lib/python{python}"
        site = join_path(self._environment.path, library, "site-packages")
        values, prepended = dict(sorted(self.spec.values.items())), list(self.spec.prepended)
        line = f"import {_MODULE}; {_MODULE}.start({values!a}, {prepended!a})\n"
        return {
            "module": (join_path(site, f"{_MODULE}.py"), host_program("startup")),
            "settings": (join_path(site, "00-provision.pth"), line),
        }
