"""The `sysctl` module."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from provisioner.modules.base import SiteResource, choice, flag, optional, required
from provisioner.modules.files import state
from provisioner.modules.files.state import checked_path, read_value, state_and_text_of
from provisioner.modules.system.settings_files import rewrite, run_as_root, split_lines
from provisioner.resources.base import Host, Reading, Remedy
from provisioner.transport.scripts import Probe, Script, fields_of, values_of

_SCRIPT = Script.beside(__file__, state.SCRIPT)
_BOOLEANS = {**dict.fromkeys(("true", "yes", "on"), "1"), **dict.fromkeys(("false", "no", "off"), "0")}
_USUAL_FILE, _OWN_FILE = "/etc/sysctl.conf", "/etc/sysctl.d/99-provision.conf"


def _normalised(value: str) -> str:
    return " ".join(value.split())


def _parse(text: str) -> str | None:
    return None if (value := read_value("value", text)) is None else _normalised(value)


def _parse_boot_files(text: str) -> list[tuple[str, list[str]]] | None:
    """Return the real path and the lines of each file that systemd reads at boot, in order. None without systemd."""
    if not values_of("systemd", text):
        return None
    by_name: dict[bytes, tuple[str, list[str]]] = {}
    for name, path, data in ([base64.b64decode(field) for field in fields] for fields in fields_of("file", text)):
        by_name.setdefault(name, (path.decode(errors="surrogateescape"), split_lines(data)))
    return [by_name[name] for name in sorted(by_name)]


_BOOT_FILES = Probe(_SCRIPT.call("files_read_at_boot"), _parse_boot_files)


class Sysctl(SiteResource):
    """Sets a kernel parameter, in a file and in the running kernel. A value that the kernel refuses is not saved."""

    kind = "sysctl"
    aliases = {"key": "name", "val": "value"}
    arguments = {
        "name": required("The parameter's name."),
        "value": optional("Its value."),
        "state": choice("Whether the file should set it.", "present", "absent", default="present"),
        "sysctl_file": optional(
            f"The file to save it in: `{_USUAL_FILE}`, or `{_OWN_FILE}` if that is not read at boot."
        ),
        "reload": flag("Set it in the running kernel, and reload the file after a change.", True),
        "sysctl_set": flag("Set it in the running kernel even without `reload`."),
        "ignoreerrors": flag("Allow a setting that this kernel does not have."),
    }

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self._arguments, self._name = arguments, arguments["name"].strip()
        if not re.fullmatch(r"\w[^\s=]*", self._name):
            raise ValueError(f"'{self._name}' is not the name of a setting")
        self._value = None
        if arguments["state"] == "present":
            if not (value := (arguments["value"] or "").strip()) or "\n" in value:
                raise ValueError("value must be one line, and not empty")
            self._value = _BOOLEANS.get(value.lower(), value)
        self._named_file = arguments["sysctl_file"] and checked_path("sysctl_file", arguments["sysctl_file"])
        self._live = Probe(_SCRIPT.call("live_setting", self._name), _parse)
        self._manages_live_value = self._value is not None and (arguments["reload"] or arguments["sysctl_set"])
        self._has_set = False

    @property
    def name(self) -> str:
        return str(self._name)

    def probes(self) -> Sequence[Probe[object]]:
        probes: list[Probe[object]] = [state_and_text_of(self._named_file or _USUAL_FILE), _BOOT_FILES]
        return [*probes, self._live] if self._manages_live_value else probes

    def read(self, host: Host) -> Iterator[Reading]:
        path, wanted = self._path(host), self._value and _normalised(self._value)
        stored = self._value_in(split_lines(host.observe(state_and_text_of(path)).data))
        message = f"{path} " + (f"does not set {self._name}" if stored is None else f"sets it to {stored}")
        yield Reading("stored", wanted, stored, message=message)
        if wanted and stored == wanted:
            yield from self._boot_readings(host, path, wanted)
        if not self._manages_live_value or (
            (live := host.observe(self._live)) is None and self._arguments["ignoreerrors"]
        ):
            return
        message = f"the kernel has no {self._name}" if live is None else f"{self._name} is {live} in the running kernel"
        if self._has_set and live is not None:
            yield Reading("value", wanted, live, None, message, "Declare it as the kernel shows it", Remedy.BY_HAND)
        else:
            yield Reading("value", wanted, live, message=message)

    def repair(self, host: Host, differences: Sequence[Reading]) -> None:
        fields = {reading.field for reading in differences}
        if "value" in fields:
            run_as_root(host, f"setting {self._name}", "sysctl", "-w", f"{self._name}={self._value}")
            self._has_set = True
        if "stored" in fields:
            rewrite(host, self._path(host), self._edited)
            if self._arguments["reload"]:
                path = host.observe(state_and_text_of(self._path(host))).path
                options = ["-e"] if self._arguments["ignoreerrors"] else []
                run_as_root(host, f"loading {path}", "sysctl", *options, "-p", path)

    def _path(self, host: Host) -> str:
        files = host.observe(_BOOT_FILES)
        is_usual_read = files is None or any(path == _USUAL_FILE for path, _ in files)
        return str(self._named_file or (_USUAL_FILE if is_usual_read else _OWN_FILE))

    def _boot_readings(self, host: Host, path: str, wanted: str) -> Iterator[Reading]:
        """Yield a reading if the next boot will not leave the stored value."""
        if (files := host.observe(_BOOT_FILES)) is None:
            return
        values = [(file, value) for file, lines in files if (value := self._value_in(lines)) is not None]
        file, value = values[-1] if values else ("", None)
        if any(each == wanted for _, each in values):
            message, fix = f"{file} is read later at boot, and sets it to {value}", "Remove it there"
        else:
            message, fix = f"{path} is not read at boot", "Remove sysctl_file, or name a .conf file in /etc/sysctl.d"
        yield Reading("at boot", wanted, value, None, message, fix, Remedy.BY_HAND, severity="reboot")

    def _value_in(self, lines: list[str]) -> str | None:
        """Return the value that a file's lines give the parameter. The last one wins."""
        values = (line.partition("=")[2] for line in reversed(lines) if self._sets_parameter(line))
        return next(map(_normalised, values), None)

    def _sets_parameter(self, line: str) -> bool:
        name = line.partition("=")[0].strip().removeprefix("-")
        return "=" in line and name.replace("/", ".") == self._name.replace("/", ".")

    def _edited(self, lines: list[str]) -> list[str]:
        first = next((index for index, line in enumerate(lines) if self._sets_parameter(line)), len(lines))
        mine = [] if self._value is None else [f"{self._name}={self._value}"]
        return [*lines[:first], *mine, *(line for line in lines[first:] if not self._sets_parameter(line))]
