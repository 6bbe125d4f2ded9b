"""Installs and removes the Python packages of one environment, with uv where it can and otherwise with pip."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence

from provisioner.components.packages.uv_tool import uv_for
from provisioner.errors import HostError
from provisioner.facts.paths import file_url
from provisioner.facts.python import contents
from provisioner.facts.python.contents import Package
from provisioner.hostops import workspace
from provisioner.hostops.delivery import deliver_linked_files
from provisioner.hostops.workspace import Environment, host_program
from provisioner.resources.base import Host
from provisioner.resources.readings import some_of
from provisioner.transport.scripts import Call, Output, Script, values_of

SCRIPT = Script.beside(__file__, workspace.SCRIPT, contents.SCRIPT)
_RECORDS = re.compile(r"-packages/[^/]+\.dist-info/[^/]+$")
_DONE_BY_UV = ("pip_install", "pip_install_alone", "pip_reinstall", "pip_install_locked", "pip_try")
_NO_SUCH_VERSION = {
    r"there is no version of ([\w.-]+)(?:\[.*?\])?==(\S+)": "{} {} does not exist on the package indexes",
    r"requirement ([\w.-]+)==(\S+) \(from versions: \d": "the package indexes have no {} {} for this Python",
}


def _record_directory(package: Package) -> str:
    return package.record.split("/")[-2]


class PipTool:
    def __init__(self, host: Host, environment: Environment, wheelhouse: str = "") -> None:
        """If `wheelhouse` names a directory on the host, pip installs from there and uses no index."""
        # pip splits this setting at spaces.
        self._wheelhouse = wheelhouse and file_url(wheelhouse)
        self._host = host
        self._environment = environment

    def install(
        self,
        names: Sequence[str],
        requirements: Sequence[str],
        constraints: Sequence[str] = (),
        provided: Mapping[str, str] | None = None,
    ) -> None:
        """Install requirements. `names` are shown as progress, and the versions in `provided` count as installed."""
        pairs = [word for pair in (provided or {}).items() for word in pair]
        self._run("installing", names, "pip_install", pairs, requirements, constraints)

    def only_adds(
        self,
        requirements: Sequence[str],
        constraints: Sequence[str] = (),
        provided: Mapping[str, str] | None = None,
        *,
        is_alone: bool = False,
    ) -> bool:
        """Return whether installing these would leave every installed file as it is. Only uv can tell."""
        pairs = [word for pair in (provided or {}).items() for word in pair]
        call = SCRIPT.call("pip_try", self._environment.path, "--no-deps" if is_alone else "", *pairs)
        output = self.run("checking whether the install would disturb running jobs", call, requirements, constraints)
        return bool(values_of("only_adds", output.text))

    def install_alone(self, names: Sequence[str], requirements: Sequence[str], constraints: Sequence[str]) -> None:
        """Install these without what they depend on, so that no other package can change."""
        self._run("installing", names, "pip_install_alone", (), requirements, constraints)

    def reinstall(self, names: Sequence[str], requirements: Sequence[str]) -> None:
        if names:
            self._environment.prefix.refuse_if_locked(names)
            call = SCRIPT.call("pip_reinstall", self._environment.path)
            options = [line for line in requirements if line.startswith("-")]
            # pip takes hashes for all of its requirements or for none.
            for has_hashes in (True, False):
                lines = [line for line in requirements if line not in options and ("--hash=" in line) == has_hashes]
                if lines:
                    self.run(f"reinstalling {some_of(names)}", call, [*options, *lines], over=names)

    def reinstall_if_same(self, package: Package) -> None:
        """Reinstall a package whose source is not known, if an index has the very same files."""
        call = SCRIPT.call("pip_reinstall_if_same", self._environment.path, _record_directory(package))
        requirement = f"{package.name}=={package.version}"
        self.run(f"reinstalling {package.name}", call, [requirement], over=[package.name])

    def replace(self, names: Sequence[str], requirements: Sequence[str]) -> None:
        self._run("replacing", names, "pip_replace", names, requirements)

    def remove(self, names: Sequence[str]) -> None:
        self._run("removing", names, "pip_remove", names)

    def run(
        self,
        doing: str,
        call: Call,
        requirements: Sequence[str] = (),
        constraints: Sequence[str] = (),
        over: Sequence[str] = (),
    ) -> Output:
        """Run a script function with pip's settings. `over` names the packages, perhaps damaged, that it replaces."""
        prefix, found = self._environment.prefix, self._host.observe(self._environment.contents)
        wheels = found.wheels
        needs_spare_pip = "pip" in over and self._may_be_damaged(wheels.get("pip"))
        uses_uv = call.function in _DONE_BY_UV and not needs_spare_pip
        replaced = [wheels[name] for name in over if name in wheels]
        unreadable = (each for each in replaced if any(_RECORDS.search(fault.path) for fault in each.damage))
        files = {
            # pip would call a missing release a conflict with the constraint that repeats it.
            "constraints": "\n".join(line for line in constraints if line not in requirements),
            "wheelhouse": self._wheelhouse,
            "unreadable": "\n".join(map(_record_directory, unreadable)),
            "spare_pip": host_program("spare_pip") if needs_spare_pip else "",
            "wheel_comparer": host_program("compare_wheel"),
            "uv": uv_for(self._host, prefix, found.python or "") if uses_uv else "",
            "uv_installer": host_program("install_with_uv") if uses_uv else "",
        }
        try:
            with self._options(is_needed=bool(requirements)) as options:
                return prefix.install(
                    self._host, doing, call, requirements="\n".join([*options, *requirements]), **files
                )
        except HostError as error:
            for pattern, message in _NO_SUCH_VERSION.items():
                if missing := re.search(pattern, error.output):
                    reason = message.format(missing[1], missing[2].rstrip(".,"))
                    raise HostError(f"{doing} failed: {reason}", error.output) from None
            raise

    @contextlib.contextmanager
    def _options(self, *, is_needed: bool) -> Iterator[list[str]]:
        """Yield the options of the stack's own files, while the packages that they link to are on the host."""
        prefix = self._environment.prefix
        options = prefix.sources.requirement_options if is_needed and not self._wheelhouse else []
        if not is_needed or self._wheelhouse or not prefix.sources.linked_files:
            yield options
            return
        with deliver_linked_files(self._host, prefix) as directory:
            yield [*options, f"--find-links {file_url(directory)}"]

    def _may_be_damaged(self, pip: Package | None) -> bool:
        return pip is not None and (bool(pip.damage or pip.edits) or self._host.is_deep)

    def _run(
        self,
        verb: str,
        names: Sequence[str],
        function: str,
        arguments: Sequence[str],
        requirements: Sequence[str] = (),
        constraints: Sequence[str] = (),
    ) -> None:
        if names:
            if function != "pip_remove":
                self._environment.prefix.refuse_if_locked(names)
            call = SCRIPT.call(function, self._environment.path, *arguments)
            self.run(f"{verb} {some_of(names)}", call, requirements, constraints)
