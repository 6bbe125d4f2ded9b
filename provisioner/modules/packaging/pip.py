"""The `pip` module."""

import json
import posixpath
import re
import shlex
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from provisioner.artifacts.sources import without_credentials
from provisioner.documents.dependencies.lines import OPTION, URL, logical_lines
from provisioner.documents.raw_text import decode_text
from provisioner.errors import Location
from provisioner.facts.jobs import Use
from provisioner.modules.base import SiteResource, blocked, choice, each_time, flag, optional, words
from provisioner.modules.files.state import read_value, state_and_text_of
from provisioner.modules.packaging.pip_arguments import (
    auditable_requirement,
    index_urls,
    rejoin_requirements,
    split_options,
)
from provisioner.modules.packaging.pip_queries import SCRIPT, PipQueries
from provisioner.redaction import mask_url_path, split_words
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.resources.readings import some_of, unchecked
from provisioner.transport.scripts import Probe, shell_bool

_ADDS_PACKAGES = ("-r", "--requirement", "-e", "--editable", "-c", "--constraint")
_UPGRADING = {"-U", "--upgrade"}
_REINSTALLING = {"--force-reinstall", "-I", "--ignore-installed"}
_OTHER_TARGET = {"-t", "--target", "--prefix"}
_ONLY_FOR_INSTALL = {*_UPGRADING, *_REINSTALLING, "--user", "--no-deps", "--break-system-packages", "--prefer-binary"}
_COMMANDS = {
    "present": ("install",),
    "latest": ("install", "--upgrade"),
    "forcereinstall": ("install", "--upgrade", "--force-reinstall"),
    "absent": ("uninstall", "--yes"),
}


@dataclass(frozen=True)
class _PipListing:
    """A virtualenv's path and its packages' versions. `versions` is None if pip does not run."""

    directory: str | None
    versions: Mapping[str, str] | None


def _parse(text: str) -> _PipListing:
    listed = json.loads(read_value("packages", text) or "null")
    versions: Any = listed and {canonicalize_name(each["name"]): each["version"] for each in listed}
    return _PipListing(read_value("directory", text), None if listed is None else versions or {})


def _accepts(requirement: Requirement, version: str | None) -> bool:
    if version is None:
        return False
    try:
        return requirement.specifier.contains(Version(version), prereleases=True)
    except InvalidVersion:
        return not requirement.specifier


class Pip(SiteResource):
    """Installs and removes Python packages outside the stack's environments. For those, use the stack's `packages`.

    Names, versions, markers and extras are audited. For `latest`, the host asks its indexes. A URL or a directory is
    passed to pip in every apply, and is not checked by an audit.
    """

    kind = "pip"
    arguments = {
        "name": words("Requirements, as pip takes them.", []),
        "version": optional("The version, if there is one name."),
        "requirements": optional("A requirements file on the host."),
        "state": choice(
            "The state that the packages should be in.",
            "present",
            "absent",
            "latest",
            "forcereinstall",
            default="present",
        ),
        "virtualenv": optional("The directory of a virtual environment. It is created if it is missing."),
        "virtualenv_command": optional(
            "The command that creates it. If virtualenv is missing, `venv` is used.", default="virtualenv"
        ),
        "virtualenv_python": optional("The Python for a new virtual environment."),
        "virtualenv_site_packages": flag("Let a new environment see the system's packages."),
        "executable": optional("The pip to run, in place of `python3 -m pip`."),
        "extra_args": optional("More options for pip.", default=""),
        "editable": flag("Install a directory or a repository in editable mode."),
        "chdir": optional("The directory to run it in."),
        "umask": optional("The umask, in octal.", default="", pattern="^[0-7]{0,4}$"),
        "break_system_packages": flag("Allow changes to a Python that the system's packages own."),
    }
    returns = "name, state, virtualenv, stdout, stdout_lines"

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self._arguments, self._names, self._state = (
            arguments,
            rejoin_requirements(arguments["name"]),
            arguments["state"],
        )
        if self._names and arguments["requirements"]:
            raise ValueError("give either name or requirements, not both")
        if arguments["executable"] and arguments["virtualenv"]:
            raise ValueError("give either executable or virtualenv, not both")
        if any(re.search(r"^-(?!e )|[\n\r]", name) for name in self._names):
            raise ValueError("a name starts with a dash, or has a line break. Options go in extra_args")
        if version := arguments["version"]:
            if len(self._names) != 1 or self._state == "latest":
                raise ValueError("version goes with one name, and not with state: latest")
            self._names[0] += version if re.match("[<>=!~]", version) else f"=={version}"
        self._indexes, self._options = split_options(arguments["extra_args"])
        self._place = [arguments[name] or "" for name in ("chdir", "virtualenv", "executable")]
        self._listing = Probe(SCRIPT.call("list_with_pip", *self._place), _parse)
        path = arguments["requirements"]
        self._file = path and state_and_text_of(path if path[0] in "~$" else posixpath.join(self._place[0], path))
        self._queries = PipQueries(self._place, self._indexes)
        self._output, self._has_changed, self._has_run = "", False, False
        # A requirements file goes to pip whole.
        self.repairs_fields_separately = not self._file  # type: ignore[misc]

    @property
    def name(self) -> str:
        shown = [URL.sub(lambda found: without_credentials(found[0]), name) for name in self._names]
        return str(some_of(shown) or self._arguments["requirements"] or self._arguments["virtualenv"] or "nothing")

    def probes(self) -> Sequence[Probe[object]]:
        return [self._listing, *([self._file] if self._file else [])]

    def read(self, host: Host) -> Iterator[Reading]:
        urls = URL.findall(" ".join([*self._names, *self._indexes.values()]))
        host.hide(urlsplit(url).password or "" for url in urls)
        found, environment = host.observe(self._listing), self._arguments["virtualenv"]
        if self._file and host.observe(self._file).data is None:
            path = self._arguments["requirements"]
            yield blocked("requirements", path, None, f"{path} is missing", "Put it there in an earlier task")
        elif environment and not found.directory:
            if self._state != "absent":
                yield Reading("virtualenv", environment, None, message=f"{environment} is missing")
        elif found.versions is None:
            yield blocked("pip", "installed", None, "pip does not run there", "Install it in an earlier task")
        else:
            yield from self._differences(host, self._lines(host), found.versions)

    def disrupts(self, host: Host, differences: Sequence[Reading]) -> Use:
        """Return the environment if the repair replaces or removes a package, which a running job may be using."""
        directory = host.observe(self._listing).directory
        replaces = self._state != "present" or any(each.found and each.field != "pip" for each in differences)
        return Use(folders=frozenset([directory] if directory and replaces else []))

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        given, before = self._arguments, host.observe(self._listing)
        waived = {reading.field for reading in host.waived(self)}
        names = [
            name for name in self._names if not (wanted := auditable_requirement(name)) or wanted.name not in waived
        ]
        lines = [f"-e {name.removeprefix('-e ')}" if given["editable"] else name for name in names]
        if self._file:
            lines.append(f"-r {shlex.quote(host.observe(self._file).path)}")
        variables = {
            **self._indexes,
            "requirements": "\n".join(lines),
            "mask": given["umask"],
            "python": given["virtualenv_python"] or "",
            "breaks_system": shell_bool(given["break_system_packages"]),
        }
        if given["virtualenv"] and not before.directory:
            command = split_words(given["virtualenv_command"])
            if given["virtualenv_site_packages"]:
                command.append("--system-site-packages")
            call = SCRIPT.call("make_environment", *self._place[:2], *command)
            host.run(f"making {given['virtualenv']}", call, variables=variables)
        if lines:
            call = SCRIPT.call("change_with_pip", *self._place, *_COMMANDS[self._state], *self._options)
            doing = f"{'removing' if self._state == 'absent' else 'installing'} {self.name}"
            self._output = host.run(doing, call, variables=variables).text
        self._has_run = True
        self._has_changed = host.observe(self._listing) != before or "Successfully installed" in self._output

    def result(self, host: Host) -> Mapping[str, Any]:
        given = {name: self._arguments[name] for name in ("name", "state", "virtualenv")}
        return {
            **given,
            "changed": self._has_changed,
            "stdout": self._output,
            "stdout_lines": self._output.splitlines(),
        }

    def _lines(self, host: Host) -> list[str]:
        """Return the requirements: the task's names, or the lines of its file that name packages."""
        if not self._file:
            return self._names
        file = host.observe(self._file)
        lines = [line for _, line in logical_lines(decode_text(file.data or b"", Location(file.named)))]
        for url in index_urls(" ".join(lines).split()):
            mask_url_path(url)
        return [line for line in lines if not (option := OPTION.fullmatch(line)) or option[1] in _ADDS_PACKAGES]

    def _differences(self, host: Host, lines: Sequence[str], versions: Mapping[str, str]) -> Iterator[Reading]:
        options = {word.partition("=")[0] for word in self._options}
        is_opaque = self._arguments["editable"] or options & _OTHER_TARGET
        requirements = [] if is_opaque else list(filter(None, map(auditable_requirement, lines)))
        if self._state == "absent":
            requirements = [each for each in requirements if not each.marker]
        is_checked = len(requirements) == len(lines)
        found = {each: versions.get(canonicalize_name(each.name)) for each in requirements}
        for each in requirements:
            if self._state == "absent":
                yield Reading(each.name, None, found[each], message=f"{each.name} {found[each]} is installed")
            elif not each.marker:
                yield Reading(each.name, str(each.specifier) or "present", found[each], partial(_accepts, each))
        if self._state != "absent":
            met = {each: version for each, version in found.items() if version and _accepts(each, version)}
            is_checked &= yield from self._check_by_dry_run(
                host, [each for each in found if each.marker or each in met]
            )
            if self._state == "latest" or options & _UPGRADING:
                is_checked &= yield from self._check_for_newer(host, met)
        if not is_checked:
            message = f"only an install can tell whether {self.name} is {self._state}"
            fix = "Name packages and versions, or let a pip of 22.2 or later reach its indexes"
            yield unchecked("pip", message, fix, Remedy.EACH_TIME)
        elif lines and (self._state == "forcereinstall" or options & _REINSTALLING):
            yield each_time("pip")

    def _check_by_dry_run(self, host: Host, requirements: Sequence[Requirement]) -> Generator[Reading, None, bool]:
        """Yield a reading if markers or extras need more packages. Return whether pip could tell."""
        asked = [each for each in requirements if each.marker or each.extras]
        options = [word for word in self._options if word == "--no-deps"]
        are_met = not asked or self._has_run or host.observe(self._queries.are_met(asked, options))
        if are_met is False:
            message = f"pip would install more for {some_of(list(map(str, asked)))}"
            yield Reading("pip", "met", "not met", message=message)
        return are_met is not None

    def _check_for_newer(self, host: Host, found: Mapping[Requirement, str]) -> Generator[Reading, None, bool]:
        """Yield a reading for each package that has a newer version. Return whether every index answered."""
        if self._has_run:
            return True
        options = [word for word in self._options if word not in _ONLY_FOR_INSTALL]
        probes = {each: self._queries.offered(each.name, options) for each in found}
        host.fetch(probes.values())
        offers = {each: host.observe(probe) for each, probe in probes.items()}
        for each, offered in offers.items():
            best = max(each.specifier.filter(offered or (), prereleases=True), default=None)
            if best and not _accepts(Requirement(f"{each.name}>={best.public}"), found[each]):
                yield Reading(each.name, str(best), found[each])
        return None not in offers.values()
