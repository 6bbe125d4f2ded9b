"""Sends micromamba to a host, where it installs conda and the packages of new environments."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.remote import helpers
from provisioner.components.environment import conda_tool, explicit_list
from provisioner.components.packages import pip_tool
from provisioner.components.packages.uv_tool import uv_for
from provisioner.errors import HostError, Unreachable
from provisioner.facts.paths import join_path
from provisioner.hostops.delivery import deliver_packages
from provisioner.hostops.workspace import Environment, Prefix, host_program
from provisioner.resources.base import Host
from provisioner.transport.scripts import Script

SCRIPT = Script.beside(__file__, conda_tool.SCRIPT, pip_tool.SCRIPT)


@dataclass(frozen=True)
class EarlyDownloads:
    """The wheels that a new environment will probably need, which can be downloaded while it is being made."""

    python: str = ""
    requirements: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Micromamba:
    """The locked micromamba and its Visual C++ runtime, or the newest of each if there is no lock."""

    locked: Artifact | None = None
    locked_runtime: Artifact | None = None

    @contextlib.contextmanager
    def deliver(self, host: Host, prefix: Prefix, packages: Sequence[Artifact] = ()) -> Iterator[tuple[str, str]]:
        """Send micromamba and any locked packages to the host, and yield its path and that of their list."""
        files = self._files(host, prefix)
        sent = [
            Artifact("installer", file.stem, file.name, sha256=sha256_of(file), path_or_url=str(file)) for file in files
        ]
        with deliver_packages(host, prefix, [*sent, *packages], [explicit_list.LIST] if packages else []) as directory:
            listing = explicit_list.write_list(host, prefix.sources, directory, packages) if packages else ""
            yield join_path(directory, files[0].name), listing

    def fill(
        self,
        host: Host,
        environment: Environment,
        specifications: Sequence[str] = (),
        listing: str = "",
        early: EarlyDownloads = EarlyDownloads(),
    ) -> bool:
        """Install packages in an empty environment. Return False if conda has to, as for a login of its own."""
        prefix, variables = environment.prefix, explicit_list.relabelling()
        if early.requirements and not environment.is_on_windows:
            variables |= {
                "uv": uv_for(host, prefix, early.python),
                "uv_installer": host_program("install_with_uv"),
                "requirements": "\n".join([*prefix.sources.requirement_options, *early.requirements]),
                "constraints": "\n".join(early.constraints),
                "wheelhouse": "",
            }
        try:
            with self.deliver(host, prefix) as (program, _):
                call = SCRIPT.call(
                    "fill_environment", environment.path, program, listing, early.python, *specifications
                )
                prefix.install(host, "installing Python and the conda packages", call, None, **variables)
        except HostError as error:
            if isinstance(error, Unreachable) or host.observe(environment.contents).conda:
                raise
            return False
        return True

    def _files(self, host: Host, prefix: Prefix) -> list[Path]:
        """Return the program, and then the runtime's DLLs. If a lock has no runtime, it must use the machine's."""
        subdir = host.facts.platform.conda_subdir
        files = host.downloads.helper_files(prefix.sources, subdir, helpers.MICROMAMBA, self.locked)
        if subdir not in helpers.RUNTIME.members or (self.locked and not self.locked_runtime):
            return files
        return files + host.downloads.helper_files(prefix.sources, subdir, helpers.RUNTIME, self.locked_runtime)
