"""Reads a dependency file of any format, and those that it includes. Every bad line is collected."""

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from packaging.specifiers import SpecifierSet

from provisioner.documents.dependencies import toml_files
from provisioner.documents.dependencies.lines import logical_lines, parse_line
from provisioner.documents.dependencies.model import Dependencies
from provisioner.documents.dependencies.toml_files import TomlFile
from provisioner.errors import InputError, Location, bad_input

MAX_DEPTH = 10
_ONE_VERSION = re.compile(r"===?[^,*]+")
_FLAGS = {"pre": "--pre", "no_index": "--no-index"}
_LISTS = {"no_binary": "--no-binary", "only_binary": "--only-binary", "trusted_hosts": "--trusted-host"}


def split_extras(name: str) -> tuple[str, list[str]]:
    """Split a name such as pyproject.toml[train,gpu] into the file and its extras."""
    parts = re.fullmatch(r"(.+\.(?:toml|lock))\[([\w., -]*)\]", name)
    return (parts[1], re.findall(r"[\w.-]+", parts[2])) if parts else (name, [])


def _beside(file: str, name: str) -> str:
    name = name.replace("\\", "/")
    return (
        name if re.match(r"/|[A-Za-z]:/", name) else posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
    )


class DependencyReader:
    def __init__(
        self, read: Callable[[str, Location], str | None], system: Mapping[str, str], skip: Sequence[str] = ()
    ) -> None:
        """`read` returns the text at a path, or None. `system` has the markers' values for the hosts' operating system.

        Lines that have a word of `skip` are left out.
        """
        self._system, self._requires_hashes = system, False
        self._read, self._seen, self._chain = read, set[tuple[str, bool]](), list[str]()
        self._skipped = [re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])", re.IGNORECASE) for word in skip]
        self.found = Dependencies()

    def add_file(self, path: str, named_at: Location, extras: Sequence[str] = (), *, constrains: bool = False) -> None:
        with self._collecting_problems():
            if path in self._chain or len(self._chain) > MAX_DEPTH:
                raise bad_input("requirements files include each other without end", "Remove one -r or -c", named_at)
            if extras or (path, constrains) not in self._seen:
                self._seen.add((path, constrains))
                if path.endswith("pyproject.toml") and self._read(_beside(path, "uv.lock"), named_at) is not None:
                    path = _beside(path, "uv.lock")
                self.add_lines(path, self._lines_of(path, named_at, extras), constrains=constrains)

    def add_lines(self, path: str, lines: Iterable[tuple[int, str]], *, constrains: bool = False) -> None:
        """Read numbered lines that come from the file at `path`."""
        self._chain.append(path)
        required_hashes = self._requires_hashes
        for number, line in lines:
            with self._collecting_problems():
                if not any(word.search(line) for word in self._skipped):
                    self._add_line(line, Location(path, number), constrains)
        self._chain.pop()
        self._requires_hashes = required_hashes

    @contextlib.contextmanager
    def _collecting_problems(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found.problems += error.problems

    def _text(self, path: str, named_at: Location) -> str:
        if (text := self._read(path, named_at)) is None:
            raise bad_input(f"cannot read {path}: there is no such file", "Check the path", named_at)
        return text

    def _lines_of(self, path: str, named_at: Location, extras: Sequence[str]) -> list[tuple[int, str]]:
        name, text = posixpath.basename(path).lower(), self._text(path, named_at)
        if name in ("poetry.lock", "pipfile", "pipfile.lock", "setup.py") or name.endswith((".yml", ".yaml")):
            fix = "Name it under conda.environment_file" if ".y" in name else "Export a requirements.txt from it"
            raise bad_input(f"{name} is not a requirements file", fix, named_at)
        if not name.endswith(".toml") and name != "uv.lock":
            return list(logical_lines(text))
        file = TomlFile(text, Location(path), self._system)
        try:
            if file.pythons:
                self.found.pythons.append((SpecifierSet(file.pythons), Location(path, file.line_of(file.pythons))))
            if name == "uv.lock":
                lines = toml_files.uv_lock_lines(file, self._text(_beside(path, "pyproject.toml"), named_at), extras)
            elif name.startswith("pylock"):
                lines = toml_files.pylock_lines(file, extras)
            elif re.search("index|find-links", self._read(_beside(path, "uv.toml"), named_at) or ""):
                raise toml_files.needs_its_lock(file, "")
            else:
                lines = toml_files.pyproject_lines(file, extras)
            return [(number, line.strip()) for number, line in lines]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise file.error(
                f"this does not have the form of a {name}", "Check it with the tool that wrote it"
            ) from None

    def _add_line(self, line: str, where: Location, constrains: bool) -> None:
        parsed = parse_line(line.removeprefix(toml_files.CONSTRAINT), where)
        if isinstance(parsed, dict):
            self._add_options(parsed, where)
            return
        place = self._local_path(parsed.place, where) if parsed.is_local else parsed.place
        is_constraint = constrains or line.startswith(toml_files.CONSTRAINT)
        if is_constraint and not parsed.requirement:
            raise bad_input("a constraint has to name its package", "Write such as 'pillow<10'", where)
        requirement = parsed.requirement
        if (
            parsed.hashes
            and requirement
            and not requirement.url
            and not _ONE_VERSION.fullmatch(str(requirement.specifier))
        ):
            raise bad_input("a requirement that has a hash needs one version", "Write it with '=='", where)
        if self._requires_hashes and not (parsed.hashes or is_constraint):
            raise bad_input("this has no hash, and the file has --require-hashes", "Add one", where)
        self.found.entries.append(replace(parsed, place=place, is_constraint=is_constraint))

    def _local_path(self, written: str, where: Location) -> str:
        """Find a path beside its file, or else a directory one level up, where pip is run for requirements/dev.txt."""
        places = [_beside(where.file, written), _beside(where.file, posixpath.join("..", written))]
        is_project = (
            any(self._read(f"{place}/{name}", where) is not None for name in ("setup.py", "pyproject.toml"))
            for place in places
        )
        return next(compress(places, is_project), places[0])

    def _add_options(self, options: Mapping[str, Any], where: Location) -> None:
        found = self.found
        self._requires_hashes |= "require_hashes" in options
        for key in ("requirements", "constraints"):
            for name in options.get(key, ()):
                if "://" in name:
                    raise bad_input(
                        "provision does not download a requirements file", "Keep a copy beside this one", where
                    )
                path = _beside(where.file, name.removeprefix("file:"))
                self.add_file(path, where, constrains=key == "constraints")
        if "index_url" in options:
            found.index_url = options["index_url"], where
        found.extra_index_urls += [(url, where) for url in options.get("extra_index_urls", ())]
        for place in options.get("find_links", ()):
            found.find_links.append((place if "://" in place else _beside(where.file, place), where))
        found.options += [flag for key, flag in _FLAGS.items() if key in options]
        for key, flag in _LISTS.items():
            found.options += [
                f"{flag} {each}" for value in options.get(key, ()) for each in re.findall(r"[^\s,]+", value)
            ]
