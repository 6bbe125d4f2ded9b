"""Splits a requirements file into lines, and reads each with pip's own parser."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from packaging.markers import InvalidMarker, Marker
from packaging.requirements import InvalidRequirement, Requirement

from provisioner.documents.dependencies.model import Dependency
from provisioner.errors import Location, bad_input

MAX_LINE_LENGTH = 100_000
OPTION = re.compile(r"(--[a-z-]+|-[a-z])[\s=]*(.*)")
URL = re.compile(r"[a-z+]+://\S+")
_PLAIN = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w, .-]*\])?\s*([<>=!~][^/\\@]*|;.*)?")
_HASH = re.compile(r"\s+--hash[= ]\s*(\S+)")
_FILE = re.compile(r"[^;]*\.(whl|zip|tar|tar\.gz|tgz|tar\.bz2)(\[.*\])?\s*(;.*)?")


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield each requirement or option without its comment, with the number of the line on which it starts."""
    parts, first = list[str](), 0
    for number, line in enumerate([*text.split("\n"), ""], 1):
        first = first if parts else number
        part = re.sub(r"(^|\s)#.*", "", line).replace("\u00a0", " ").rstrip()
        parts.append(part.removesuffix("\\"))
        if not part.endswith("\\"):
            if joined := "".join(parts).strip():
                yield first, joined
            parts.clear()


def parse_line(line: str, where: Location) -> Dependency | dict[str, Any]:
    """Return a line's requirement, or else its options under pip's names for them. Raises InputError."""
    _refuse_mistyped(line, where)
    hashes, line = tuple(_HASH.findall(line)), _HASH.sub("", line)
    if not all(re.fullmatch(r"sha(256|384|512):[0-9a-fA-F]{64,128}", each) for each in hashes):
        raise bad_input("this is not a hash", "Write --hash=sha256: and 64 digits and letters", where)
    # pip's parser takes milliseconds for a line, and most lines do not need it.
    if _PLAIN.fullmatch(line) and " -" not in line and not _FILE.fullmatch(line):
        requirement = _requirement(line, where)
        return Dependency(where, requirement, marker=requirement.marker, hashes=hashes)
    try:
        found = _parse_with_pip(line)
    except ValueError as error:
        if unknown := re.search(r"no such option: (\S+)", str(error)):
            raise bad_input(f"the option {unknown[1]} is not supported", "Remove it", where) from None
        raise _not_a_requirement(line, where) from None
    return found if isinstance(found, dict) else _dependency(found, hashes, where)


@lru_cache(maxsize=1024)
def _parse_with_pip(line: str) -> Any:
    import pip_requirements_parser as pip

    try:
        text, options, stray = pip.get_line_parser()(line)
        given = {name: value for name, value in vars(options).items() if value}
        if stray or not given.keys().isdisjoint(("install_options", "global_options")):
            raise ValueError("" if stray else "no such option: " + re.findall(r"--\w+-option", line)[0])
        if "editables" in given:
            return pip.build_install_req(_without_flag(line))
        # As pip does, this ignores the options after a requirement.
        return pip.build_install_req(text) if text else given
    except (pip.PipError, pip.OptionParsingError, InvalidMarker) as error:
        raise ValueError(str(error)) from None


def _without_flag(line: str) -> str:
    """Take -e off a line. Hosts get a copy, since the directory is not theirs to edit."""
    return re.sub(r"^(-e|--editable)[\s=]*", "", line).strip("\"'")


def _dependency(parsed: Any, hashes: tuple[str, ...], where: Location) -> Dependency:
    place, extras, marker = parsed.link.url if parsed.link else "", frozenset(parsed.extras), parsed.marker
    if re.match(r"git\+[\w.-]+@[^/]+:", place):
        raise bad_input("pip no longer takes this form of address", "Write git+ssh://git@HOST/PATH", where)
    # Only file:/// and file://HOST are URLs. pip takes the rest for a relative path.
    place = re.sub(r"^file:(?!//)", "", place)
    if not parsed.req or (place and "://" not in place):
        return Dependency(where, None, place.partition("#")[0] if "://" not in place else place, extras, marker, hashes)
    name = parsed.req.name + (f"[{','.join(sorted(extras))}]" if extras else "")
    text = f"{name} @ {place} " if place else f"{name}{parsed.req.specifier}"
    return Dependency(
        where, _requirement(text + (f"; {marker}" if marker else ""), where), marker=marker, hashes=hashes
    )


def _refuse_mistyped(line: str, where: Location) -> None:
    if len(line) > MAX_LINE_LENGTH:
        raise bad_input(f"this line has more than {MAX_LINE_LENGTH:,} characters", "Check the file", where)
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        raise bad_input("this line has curly quotes", "Remove them, or in a marker type straight ones", where)
    if re.search("[\uff01-\uff5e]", line):
        raise bad_input("this line has a full-width character", "Type it again, with an English keyboard", where)
    if not line.replace("\t", " ").isprintable() or not line:
        raise _not_a_requirement(line, where)


def _requirement(line: str, where: Location) -> Requirement:
    try:
        return Requirement(line)
    except InvalidRequirement:
        raise _not_a_requirement(line, where) from None


def _not_a_requirement(line: str, where: Location) -> Exception:
    fix = "Write '==', not '='" if re.search(r"\w\s*=\s*\d", line) else "Write a name, or such as 'pillow>=8'"
    if line.endswith(".whl"):
        fix = "A wheel has to keep the file name that it came with"
    return bad_input(f"'{line}' is not a requirement", fix, where)


def holds(marker: str | Marker, values: Mapping[str, str]) -> bool | None:
    """Evaluate a marker. Return None if it depends on what is known only on the host, or cannot be evaluated."""
    if re.search("platform_(release|version)", str(marker)):
        return None
    try:
        return Marker(str(marker)).evaluate({**values, "extra": ""})
    except (ValueError, LookupError):
        return None
