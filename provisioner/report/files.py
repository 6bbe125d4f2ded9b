"""--report: writes a report to a file in the format that its suffix names."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from provisioner.engine.results import Report
from provisioner.errors import Location, bad_input
from provisioner.report.as_html import html
from provisioner.report.as_json import dumps, report_document
from provisioner.report.as_junit import junit
from provisioner.report.as_prometheus import prometheus

_FLAG = Location("--report")
_NOT_CONTENT = rb"[\s\0\x80-\xff]"
"""Spacing, and what is left of a byte-order mark and of UTF-16."""
_START_OF_A_REPORT = rb'\{("format":\d+,"command"|"command":"\w+","deep"):'
"""As it is written, or with its keys sorted."""
_FORMATS: dict[str, Callable[[Report], str]] = {
    ".json": lambda report: dumps(report_document(report)),
    ".html": html,
    ".xml": junit,
    ".prom": prometheus,
}


def check_destination(path: Path) -> None:
    """Before the run, so that its report is not lost."""
    if path.suffix.lower() not in _FORMATS:
        fix = f"End the name with one of {', '.join(_FORMATS)}"
        raise bad_input(f"reports cannot be written as '{path.suffix or path.name}'", fix, _FLAG)
    if path.is_dir() or not os.access(_target(path).parent, os.W_OK):
        raise bad_input(f"cannot write {path}", "Name a file in a folder that exists and is writable", _FLAG)
    if path.suffix.lower() == ".json" and path.is_file():
        with contextlib.suppress(OSError), path.open("rb") as file:
            # It could be an inventory, or a file of variables.
            if (start := re.sub(_NOT_CONTENT, b"", file.read(4096))) and not re.match(_START_OF_A_REPORT, start):
                raise bad_input(f"{path} exists, and is no report", "Name another file, or remove it", _FLAG)


def _target(path: Path) -> Path:
    """A link stays, since it may lead to where the report is served from."""
    return Path(os.path.realpath(path))


def write_report(report: Report, path: str | Path) -> None:
    """Write it in the format of the suffix: .json, .html, .xml or .prom. No reader ever sees half of it."""
    check_destination(path := Path(path))
    render, path = _FORMATS[path.suffix.lower()], _target(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            file.write(render(report))
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
