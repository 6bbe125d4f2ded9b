"""A conda prefix and an environment in it, and the settings with which packages are installed there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.sources import Sources, as_netrc, without_credentials
from provisioner.errors import HostError
from provisioner.facts.paths import is_windows_path, join_path
from provisioner.facts.python.contents import Contents, contents_of
from provisioner.resources.base import Host
from provisioner.transport.scripts import Call, Output, Probe, Script

SCRIPT = Script.beside(__file__)


@dataclass(frozen=True)
class Prefix:
    """A conda installation's path on a host, and the sources that its packages come from."""

    path: str
    sources: Sources
    locked_uv: Artifact | None = None

    def install(
        self, host: Host, doing: str, call: Call, on_line: Callable[[str], None] | None = None, /, **variables: str
    ) -> Output:
        """Run a call that downloads packages, with the channel, index, proxy and certificate settings as variables."""
        sources = self.sources
        settings = {
            "channels": " ".join(sources.channels),
            "conda_mirror": sources.conda_mirror and without_credentials(sources.conda_mirror),
            "conda_netrc": sources.conda_mirror and as_netrc(sources.conda_mirror),
            "index_url": sources.index_url,
            "extra_index_urls": " ".join(sources.extra_index_urls),
            "proxy": sources.proxy,
            "proxy_exceptions": sources.no_proxy,
            "certificates": sources.certificates,
        }
        host.hide(sources.passwords)
        variables = {name: value or "" for name, value in settings.items()} | variables
        return host.run(doing, call, variables=variables, on_line=on_line)

    def refuse_if_locked(self, names: Sequence[str]) -> None:
        """Raise HostError if there is a lock, since these packages would have to come from outside it."""
        if self.sources.is_locked:
            fix = "Do not skip the conda role, which installs what is locked. Otherwise run 'provision lock --upgrade'"
            raise HostError(f"the lock has not provided {', '.join(names)}. {fix}")


@dataclass(frozen=True)
class Environment:
    """A named environment in a prefix."""

    prefix: Prefix
    name: str
    owner: str = ""
    """The file that declares it, with the name of its directory."""

    @property
    def path(self) -> str:
        return join_path(self.prefix.path, "envs", self.name)

    @property
    def is_on_windows(self) -> bool:
        return is_windows_path(self.prefix.path)

    @property
    def contents(self) -> Probe[Contents]:
        return contents_of(self.path)


def host_program(name: str) -> str:
    """Return the source of one of the programs in on_host/."""
    return (Path(__file__).with_name("on_host") / f"{name}.py").read_text()
