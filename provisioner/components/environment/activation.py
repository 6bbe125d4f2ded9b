"""Writes the scripts that set variables when an environment is activated, and restore them afterwards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from provisioner.components.environment.activation_files import (
    ActivationValues,
    posix_files,
    settings_in,
    virtual_files,
    windows_files,
)
from provisioner.components.environment.env_resource import EnvResource, InEnvironment
from provisioner.facts.jobs import Use
from provisioner.hostops.files import text_of, write_text
from provisioner.redaction import MASK, is_secret_name
from provisioner.resources.base import Host, Reading
from provisioner.resources.readings import compare_generated_file
from provisioner.transport.scripts import Probe


@dataclass(frozen=True)
class ActivationSpec(InEnvironment):
    name: str
    values: Mapping[str, str]
    prepend: Mapping[str, str]
    """What goes in front of the value that each of these variables has already."""
    is_virtual: bool = False


class Activation(EnvResource[ActivationSpec]):
    kind = "activation"

    def __init__(self, spec: ActivationSpec) -> None:
        super().__init__(spec)
        self._settings = {**spec.values, **spec.prepend}
        form = virtual_files if spec.is_virtual else windows_files if spec.environment.is_on_windows else posix_files
        self._files = form(spec.environment.path, ActivationValues(spec.name, spec.values, spec.prepend))

    @property
    def name(self) -> str:
        return f"{self._environment.name}/{self.spec.name}"

    def probes(self) -> Sequence[Probe[object]]:
        return [text_of(file.path) for file in self._files]

    def read(self, host: Host) -> Iterator[Reading]:
        scripts = [compare_generated_file(f.label, f.path, f.text, host.observe(text_of(f.path))) for f in self._files]
        settings = settings_in(host.observe(text_of(self._files[0].path)) or "")
        names = sorted(self._settings.keys() | settings.keys())
        if any(map(is_secret_name, names)):
            scripts = [replace(script, diff="") for script in scripts]
        for name in filter(is_secret_name, self._settings):
            host.note(f"{name} looks like a secret, and anyone who can activate the environment can read it")
        if settings == self._settings:
            yield from scripts
        for name in names:
            declared, present = self._settings.get(name), settings.get(name)
            if declared != present and is_secret_name(name):
                declared, present = declared and MASK, present and "another value"
            yield Reading(name, declared, present, diff=scripts[0].diff)

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        """Return nothing, since a running job has read its variables already."""
        return Use()

    def _repair(self, host: Host) -> None:
        for file in reversed(self._files):
            write_text(host, file.path, file.text)
