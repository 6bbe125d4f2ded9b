"""Turns pyproject.toml, pylock.toml and uv.lock into the lines of a requirements file."""

import os
import posixpath
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from provisioner.documents.dependencies.lines import holds, logical_lines
from provisioner.documents.suggest import suggestion
from provisioner.errors import Location, bad_input
from provisioner.processes import run_program

Lines = Iterator[tuple[int, str]]
"""Each line, with the number of the line of the file that it comes from."""
_OF_PYTORCH = re.compile(r"/(cu\d+|cpu|xpu|rocm[\d.]+)/?$")
_FROM_PYTORCH = ("torch", "torchvision", "torchaudio", "xformers", "triton")
_ONLY_FOR_UV = ("index-url", "extra-index-url", "find-links", "override-dependencies")
_NAME = re.compile(r"\s*([\w.-]*)\s*(\[.*?\])?[^;]*(;.*)?", re.DOTALL)
_EXPORT_SECONDS = 120
CONSTRAINT = "constraint: "
"""Marks a line as a constraint. No requirement can start with it."""


class TomlFile:
    def __init__(self, text: str, origin: Location, system: Mapping[str, str]) -> None:
        """`system` has the values of the markers that describe the hosts' operating system."""
        self.text, self.origin, self._system = text, origin, system
        try:
            self.data = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            at = re.search(r"at line (\d+)", str(error))
            where = Location(origin.file, int(at[1]) if at else 1)
            raise bad_input(f"this is not TOML: {str(error).partition(' (at')[0]}", "Correct it", where) from None
        self._lines: dict[str, int] = {}
        for number, line in enumerate(text.split("\n"), 1):
            for _, quoted in re.findall(r"""(["'])(.{1,300}?)\1""", line):
                self._lines.setdefault(f"name {quoted}" if line.startswith("name =") else quoted, number)

    def line_of(self, quoted: str) -> int:
        return self._lines.get(quoted, 1)

    def is_for_system(self, marker: str) -> bool:
        return (
            not marker.strip() or bool(re.search("python|machine", marker)) or holds(marker, self._system) is not False
        )

    def error(self, message: str, fix: str, quoted: str = "") -> Exception:
        return bad_input(message, fix, Location(self.origin.file, self.line_of(quoted)))

    @property
    def pythons(self) -> str:
        return str(self.data.get("project", self.data).get("requires-python", ""))


def pyproject_lines(file: TomlFile, extras: Collection[str]) -> Lines:
    project, settings = file.data.get("project", {}), file.data.get("tool", {}).get("uv", {})
    if "dependencies" in project.get("dynamic", ()) or not project:
        fix = "Name its requirements file or its lock. For Poetry, write one with 'poetry export'"
        raise file.error("this file does not list its dependencies under [project]", fix)
    if any("source" in file.data["tool"].get(tool, {}) for tool in ("poetry", "pdm") if "tool" in file.data):
        raise file.error("this project has an index of its own", "Export a requirements file or a pylock.toml from it")
    if any(key in settings for key in _ONLY_FOR_UV):
        raise needs_its_lock(file, "")
    for url in (index["url"] for index in settings.get("index", ()) if not index.get("explicit")):
        if not _OF_PYTORCH.search(url):
            raise needs_its_lock(file, url)
        yield file.line_of(url), f"--extra-index-url {url}"
    for line in _with_extras(file, project, extras):
        yield from ((file.line_of(line), each) for each in _from_its_source(file, line, settings, extras))
    for line in settings.get("constraint-dependencies", ()):
        yield file.line_of(line), CONSTRAINT + line


def _with_extras(file: TomlFile, project: Mapping[str, Any], extras: Collection[str]) -> list[str]:
    """Return the dependencies and those of the extras. An extra can name the project itself, for other extras."""
    optional = {canonicalize_name(name): lines for name, lines in project.get("optional-dependencies", {}).items()}
    lines, pending, seen = list(project.get("dependencies", ())), list(map(canonicalize_name, extras)), set[str]()
    while pending:
        if (extra := pending.pop()) not in optional:
            raise file.error(f"this project has no extra '{extra}'", suggestion(extra, optional))
        for line in () if extra in seen else optional[extra]:
            name, more, _ = _parts(line)
            if name == canonicalize_name(project.get("name", "")):
                pending += map(canonicalize_name, re.findall(r"[\w.-]+", more))
            else:
                lines.append(line)
        seen.add(extra)
    return lines


def _parts(line: str) -> tuple[str, str, str]:
    """Return a requirement's name, its extras in brackets, and its marker."""
    parts = _NAME.fullmatch(line)
    return (canonicalize_name(parts[1]), parts[2] or "", (parts[3] or "")[1:]) if parts else ("", "", "")


def _from_its_source(file: TomlFile, line: str, settings: Mapping[str, Any], extras: Collection[str]) -> Iterator[str]:
    """Yield a dependency as [tool.uv.sources] has it."""
    name, in_brackets, marker = _parts(line)
    listed = {str(canonicalize_name(key)): value for key, value in settings.get("sources", {}).items()}.get(name, [])
    sources = listed if isinstance(listed, list) else [listed]
    elsewhere = [source for source in sources if source.get("extra") in (None, *extras) and "group" not in source]
    for source in elsewhere:
        markers = " and ".join(f"({each})" for each in (marker, source.get("marker")) if each)
        ending = f" ; {markers}" if markers else ""
        if "git" in source:
            revision = next((f"@{source[key]}" for key in ("rev", "tag", "branch") if key in source), "")
            url = f"git+{source['git'].removeprefix('git+')}{revision}{_subdirectory(source)}"
            yield f"{name}{in_brackets} @ {url}{ending}"
        elif "url" in source:
            yield f"{name}{in_brackets} @ {source['url']}{_subdirectory(source)}{ending}"
        elif "path" in source:
            yield f"{_as_path(source['path'])}{in_brackets}{ending}"
        else:
            url = next(
                (each["url"] for each in settings.get("index", ()) if each.get("name") == source.get("index")), ""
            )
            if not _OF_PYTORCH.search(url) or name not in _FROM_PYTORCH:
                raise needs_its_lock(file, line)
            if file.is_for_system(source.get("marker", "")):
                yield f"--extra-index-url {url}"
    if all("index" in source or "marker" in source for source in elsewhere):
        yield line


def needs_its_lock(file: TomlFile, quoted: str) -> Exception:
    message = "only uv can follow these settings, and another index could offer a package of the same name"
    return file.error(message, "Run 'uv lock', and keep uv.lock beside this file", quoted)


def _subdirectory(source: Mapping[str, Any]) -> str:
    return f"#subdirectory={source['subdirectory']}" if source.get("subdirectory") else ""


def _as_path(path: str) -> str:
    return path if path.startswith((".", "/")) else f"./{path}"


def pylock_lines(file: TomlFile, extras: Collection[str]) -> Lines:
    if not str(file.data.get("lock-version", "")).startswith("1."):
        raise file.error("this is not a pylock.toml of version 1", "Check the file, or upgrade provision")
    chosen = {"extras": extras, "dependency_groups": file.data.get("default-groups", ())}

    def decided(test: re.Match[str]) -> str:
        is_among = canonicalize_name(test[1]) in map(canonicalize_name, chosen[test[3]])
        return "os_name != ''" if is_among != bool(test[2]) else "os_name == ''"

    for package in file.data.get("packages", ()):
        name, number = package["name"], file.line_of(f"name {package['name']}")
        marker = re.sub(
            r"""["']([\w.-]+)["'] (not )?in (extras|dependency_groups)""", decided, package.get("marker", "")
        )
        files = [*package.get("wheels", ()), *filter(None, map(package.get, ("sdist", "archive")))]
        digests = ((kind, each["hashes"].get(kind)) for each in files for kind in ("sha256", "sha384", "sha512"))
        hashes = "".join(f" --hash={kind}:{digest}" for kind, digest in digests if digest)
        if vcs := package.get("vcs"):
            line = f"{name} @ {vcs['type']}+{vcs['url']}@{vcs['commit-id']}{_subdirectory(vcs)}"
        elif directory := package.get("directory"):
            line = _as_path(posixpath.join(directory["path"], directory.get("subdirectory", "")).rstrip("/"))
        elif archive := package.get("archive"):
            line = (
                f"{name} @ {archive['url']}{_subdirectory(archive)}" if "url" in archive else _as_path(archive["path"])
            )
        elif not hashes:
            raise _lacks_hash(file, name)
        else:
            line = f"{name}=={package['version']}"
            places = (posixpath.dirname(each["path"]) or "." for each in files if "url" not in each)
            yield from ((number, f"--find-links {shlex.quote(place)}") for place in dict.fromkeys(places))
        if file.is_for_system(marker):
            yield from _index_lines(number, package.get("index"))
        yield number, line + (f" ; {marker}" if marker else "") + hashes


def uv_lock_lines(file: TomlFile, pyproject: str, extras: Collection[str]) -> Lines:
    """Yield what `uv sync` would install, without the project itself and its development tools."""
    try:
        exported = _export(file.text, pyproject, tuple(extras))
    except (ValueError, OSError, subprocess.TimeoutExpired) as error:
        raise file.error(f"uv cannot read this lock: {error}", "Run 'uv lock' again") from None
    registries: dict[tuple[str, str], str] = {
        (each["name"], each.get("version", "")): each["source"].get("registry") for each in file.data.get("package", ())
    }
    _refuse_if_stale(file, tomllib.loads(pyproject).get("project", {}), extras)
    for _, line in logical_lines(exported):
        name, _, version = line.split()[0].partition("==")
        number, registry = file.line_of(f"name {name}"), registries.get((name, version))
        if registry and "://" in registry and "--hash=" not in line and not _OF_PYTORCH.search(registry):
            raise _lacks_hash(file, name)
        if file.is_for_system(line.partition(";")[2].partition("--hash")[0]):
            yield from _index_lines(number, registry)
        yield number, line


def _refuse_if_stale(lock: TomlFile, project: Mapping[str, Any], extras: Collection[str]) -> None:
    """Refuse a uv.lock that does not meet the dependencies that its project has now."""
    overridden = {each.get("name") for each in lock.data.get("manifest", {}).get("overrides", ())}
    packages: dict[str, list[Mapping[str, Any]]] = {}
    for package in lock.data.get("package", ()):
        packages.setdefault(package["name"], []).append(package)
    for wanted in map(Requirement, _with_extras(lock, project, extras)):
        locked = packages.get(name := canonicalize_name(wanted.name), [])
        is_met = any(
            "registry" not in each["source"] or wanted.specifier.contains(each["version"], prereleases=True)
            for each in locked
        )
        # A marker can rule out every platform that the lock is for.
        if not is_met and name not in overridden and not wanted.marker:
            raise lock.error(f"the lock lacks {wanted}, which pyproject.toml has", "Run 'uv lock' again")


def _lacks_hash(file: TomlFile, name: str) -> Exception:
    message = f"{name} has no SHA-2 hash here, so another index could supply a package of that name"
    return file.error(message, "Lock it from an index that lists hashes, or by its URL", f"name {name}")


def _index_lines(number: int, url: str | None) -> Lines:
    """Yield a locked package's index. The site's main index stands in for the public one, and hashes tie the rest."""
    if url and url.rstrip("/") != _public_index():
        yield number, f"--extra-index-url {url}" if "://" in url else f"--find-links {url}"


@cache
def _public_index() -> str:
    """Return the index that uv uses unless it is told otherwise."""
    from uv import find_uv_bin

    command = [find_uv_bin(), "pip", "compile", "--no-config", "--no-cache", "--no-header", "--emit-index-url", "-"]
    variables = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    result = run_program([*command, "--python", sys.executable], env=variables, timeout=_EXPORT_SECONDS)
    return result.stdout.decode().rpartition(" ")[2].strip().rstrip("/")


@lru_cache(maxsize=16)
def _export(lock: str, pyproject: str, extras: tuple[str, ...]) -> str:
    from uv import find_uv_bin

    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "uv.lock").write_text(lock, "utf-8")
        Path(directory, "pyproject.toml").write_text(re.sub(r"(?m)^required-version *=.*", "", pyproject), "utf-8")
        command = [find_uv_bin(), "export", "--frozen", "--offline", "--no-cache", "--no-config", "--color", "never"]
        command += ["--no-emit-project", "--no-default-groups", "--no-editable", "--format", "requirements.txt"]
        result = run_program(
            [*command, *(f"--extra={each}" for each in extras)], cwd=directory, timeout=_EXPORT_SECONDS
        )
    if result.status:
        raise ValueError(" ".join(result.stderr.removeprefix("error: ").split()))
    return result.stdout.decode()
