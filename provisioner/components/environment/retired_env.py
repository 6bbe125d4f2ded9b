"""Retires an environment, by moving it to the backups."""

from collections.abc import Iterator, Sequence

from provisioner.components.environment import rebuilt_env
from provisioner.components.environment.env_resource import EnvironmentReader, InEnvironment
from provisioner.components.shared.search_path import remove_from_path
from provisioner.resources.base import Host, Reading
from provisioner.transport.scripts import values_of


class RetiredEnv(EnvironmentReader[InEnvironment]):
    kind = "retired_env"
    category = "python"

    def read(self, host: Host) -> Iterator[Reading]:
        contents = host.observe(self._environment.contents)
        if contents.exists or "set-aside" in contents.marks:
            message = f"the environment {self.name} is retired, but is still there"
            yield Reading("state", "absent", "present", message=message, fix="apply moves it to the backups")
        elif contents.has_other_files:
            host.note(f"{self._environment.path} is no environment, so it is left as it is")

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        path = self._environment.path
        output = host.run("retiring the environment", rebuilt_env.SCRIPT.call("retire_environment", path))
        for backup in values_of("backup", output.text):
            host.note(f"the retired environment is kept in {backup}: 'provision backups --prune' deletes it")
        if self._environment.is_on_windows and host.facts.system.privileged:
            remove_from_path(host, path)
