"""Does the work of `pip install` with uv, under the host's own pip settings.

Usage: install_with_uv.py UV CACHE MODE PIP_ARGUMENT...

install   Installs. pip takes over if it has a setting that uv lacks, or if uv gives up before it has changed anything.
download  Fills the cache for an environment that does not exist yet. It never fails.
try       Changes nothing, and prints a record if the install would replace no installed file.
"""

import ast
import contextlib
import csv
import filecmp
import glob
import os
import pathlib
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from typing import Dict, Iterator, List, Sequence, Set, Tuple

AS_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "retries": "UV_HTTP_RETRIES",
}
# These do not change what is installed, or else provision overrides them.
WITHOUT_EFFECT = re.compile(
    r"(no-)?(cache-dir|color|compile|input|warn-.*)|disable-pip-version-check|progress-bar|root-user-action|user|quiet"
    r"|verbose|log|require-v(irtual)?env|prefer-binary|break-system-packages|exists-action|no-python-version-warning"
)
UNITS = {"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
MOST_SOURCES = 50


class LeaveToPip(Exception):
    """uv cannot do this install as pip would."""


def pip_settings() -> Dict[str, str]:
    """Return the settings that `pip install` would use, from its files and its environment."""
    listing = subprocess.run([sys.executable, "-m", "pip", "config", "list"], stdout=subprocess.PIPE)
    if listing.returncode:
        raise LeaveToPip("pip's settings cannot be read")
    rows = re.findall(r"^(global|install|:env:)\.([\w-]+)=(.*?)\r?$", listing.stdout.decode("utf-8", "replace"), re.M)
    rows.sort(key=lambda row: ("global", "install", ":env:").index(row[0]))
    return {name: value for name, value in ((name, ast.literal_eval(text)) for _, name, text in rows) if value}


def is_on(value: str) -> bool:
    return value.lower() in ("1", "y", "yes", "t", "true", "on")


class Progress:
    """Adds up the downloads that uv announces, which are those of more than a megabyte."""

    def __init__(self) -> None:
        self.sizes = {}  # type: Dict[str, float]
        self.done = []  # type: List[str]

    def reworded(self, line: str) -> str:
        began = re.match(r"Downloading (\S+) \(([\d.]+)(\w+)\)$", line)
        ended = re.match(r" Download(?:ed|ing) (\S+)$", line)
        if began:
            self.sizes[began.group(1)] = float(began.group(2)) * UNITS.get(began.group(3), 1) / 1e6
        elif ended and ended.group(1) in self.sizes:
            self.done.append(ended.group(1))
        else:
            return line
        megabytes = sum(self.sizes[name] for name in self.done), sum(self.sizes.values())
        return "downloaded {} of {} large packages, {:.0f} MB of {:.0f} MB".format(
            len(self.done), len(self.sizes), *megabytes
        )


class Uv:
    """`uv pip install` for this Python, set up as pip is."""

    def __init__(self, program: str, cache: str, arguments: Sequence[str]) -> None:
        self.cache, self.arguments = cache, list(arguments)
        self.requirements = self.arguments.pop(self.arguments.index("--requirement") + 1)
        self.arguments.remove("--requirement")
        with open(self.requirements, encoding="utf-8-sig") as file:
            self.lines = file.read().splitlines()
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
        self.variables["UV_NO_WRAP"] = "1"
        self.command = [program, "pip", "install", "--python", sys.executable, "--cache-dir", cache, "--no-config"]
        # As pip does, take the best version of any index. The cache is deleted afterwards, so no link to it is left.
        self.command += ["--index-strategy", "unsafe-best-match", "--link-mode", "hardlink", "--color", "never"]
        for name, value in sorted(pip_settings().items()):
            self.take_setting(name, value)
        # uv ignores these two in a file.
        for line in self.lines[:]:
            if re.match(r"--(pre$|trusted-host )", line):
                self.lines.remove(line)
                self.take_setting(line[2:].partition(" ")[0], line.partition(" ")[2] or "yes")

    def take_setting(self, name: str, value: str) -> None:
        # Those that can hold a password stay off the command line.
        if name in AS_VARIABLES:
            earlier = self.variables.get(AS_VARIABLES[name], "") if name == "trusted-host" else ""
            self.variables[AS_VARIABLES[name]] = (earlier + " " + value.replace("\n", " ")).strip()
        elif name == "proxy":
            self.variables.update(dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), value))
        elif name in ("timeout", "default-timeout"):
            self.variables["UV_HTTP_TIMEOUT"] = str(int(float(value)) or 1)
        elif name == "constraint":
            self.lines += ["-c " + (place if "://" in place else os.path.abspath(place)) for place in value.split()]
        elif name == "find-links":
            self.lines += ["--find-links " + place for place in value.split()]
        elif name in ("no-binary", "only-binary"):
            self.lines += ["--{} {}".format(name, package) for package in re.split(r"[,\s]+", value.strip())]
        elif name in ("pre", "no-index"):
            self.command += ["--" + name] if is_on(value) and "--" + name not in self.command else []
        elif name == "no-build-isolation":
            # pip reads this one the other way round.
            self.command += [] if is_on(value) else ["--no-build-isolation"]
        elif not WITHOUT_EFFECT.fullmatch(name):
            raise LeaveToPip("uv has nothing like pip's setting " + name)

    def run(self, lines: Sequence[str], options: Sequence[str], is_shown: bool = False) -> Tuple[bool, str]:
        """Run uv on these lines of requirements. Return whether it succeeded, and what it printed."""
        path, progress, said = self.requirements + ".uv.txt", Progress(), []
        with open(path, "w", encoding="utf-8") as file:
            file.write("\n".join(lines))
        command = self.command + list(options) + ["--requirement", path]
        with subprocess.Popen(command, env=self.variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as uv:
            for data in uv.stdout or ():
                said.append(data.decode("utf-8", "replace").rstrip())
                if is_shown and not said[-1].endswith("does not contain any dependencies"):
                    print(progress.reworded(said[-1]), flush=True)
        return uv.returncode == 0, "\n".join(said)

    def plan(self, lines: Sequence[str]) -> Tuple[bool, str]:
        return self.run(lines, [*self.arguments, "--dry-run"])


def added_in(plan: str) -> Dict[str, str]:
    """Return the requirement for each package that a plan installs, by its name."""
    return {name: line for line, name in re.findall(r"^ \+ (([\w.-]+).*)$", plan, re.M)}


def preferring_wheels(uv: Uv, lines: List[str]) -> List[str]:
    """Add the options that make uv take an older wheel over a newer source release, as pip's --prefer-binary does.

    Demanding wheels for everything would give old releases of the packages whose dependencies have none.
    """
    sources = [line.split()[1] for line in lines if line.startswith("--no-binary ")]
    sources += re.findall(r"^([\w.-]+)(?:\[.*\])? ?@ (?!\S+\.whl)", "\n".join(lines), re.M)
    while ":all:" not in sources and len(sources) < MOST_SOURCES:
        is_solved, plan = uv.plan([*lines, "--only-binary :all:", *("--no-binary " + name for name in sources)])
        if is_solved:
            return lines + ["--only-binary " + name for name in added_in(plan) if name not in sources]
        more = [name for name in re.findall(r"Wheels are required for `([\w.-]+)`", plan) if name not in sources]
        if not more:
            break
        sources += more
    return lines


def provided_as_wheels(directory: str) -> List[str]:
    """Write an empty wheel for each package that pip is told to regard as installed, and return their names."""
    names = []
    for record in glob.glob(os.path.join(glob.escape(os.environ.get("PYTHONPATH", directory)), "*.dist-info")):
        stem = os.path.basename(record)[: -len(".dist-info")]
        with zipfile.ZipFile(os.path.join(directory, stem + "-9-py3-none-any.whl"), "w") as wheel:
            wheel.write(os.path.join(record, "METADATA"), stem + ".dist-info/METADATA")
        names.append(stem.partition("-")[0].replace("_", "-"))
    return names


def lines_to_install(uv: Uv) -> List[str]:
    if "--no-deps" in uv.arguments and all(re.match(r"-|.*(==|/)", line) for line in uv.lines if line):
        return uv.lines
    directory = tempfile.mkdtemp(dir=os.path.dirname(uv.requirements))
    provided = provided_as_wheels(directory)
    if not provided:
        return preferring_wheels(uv, uv.lines)
    uv.arguments += ["--find-links", directory]
    lines = preferring_wheels(uv, uv.lines)
    is_solved, plan = uv.plan(lines)
    del uv.arguments[-2:]
    if not is_solved:
        print(plan)
    if not is_solved or set(provided) & set(added_in(plan)):
        raise LeaveToPip("uv cannot count the framework as {}".format(" or ".join(provided)))
    return lines


@contextlib.contextmanager
def keeping_records(site: str) -> Iterator[None]:
    """Keep uv from marking an installed package as requested, for which it edits a RECORD that conda may own."""
    records = glob.glob(os.path.join(glob.escape(site), "*.dist-info", "RECORD"))
    marks = {os.path.join(os.path.dirname(record), "REQUESTED"): record for record in records}
    marks = {mark: record for mark, record in marks.items() if not os.path.exists(mark)}
    for mark in marks:
        open(mark, "w").close()
    try:
        yield
    finally:
        for mark, record in marks.items():
            with contextlib.suppress(OSError):
                if not os.path.exists(record) or b".dist-info/REQUESTED," not in pathlib.Path(record).read_bytes():
                    os.remove(mark)
                    # It is empty only if uv has replaced the package.
                    os.rmdir(os.path.dirname(mark))


@contextlib.contextmanager
def separating_files(site: str) -> Iterator[None]:
    """Give each newly installed file its own copy. uv links equal files together, so an edit to one would reach all."""

    def records() -> Set[Tuple[str, int]]:
        paths = glob.glob(os.path.join(glob.escape(site), "*.dist-info", "RECORD"))
        return {(path, os.stat(path).st_ino) for path in paths}

    before = records()
    try:
        yield
    finally:
        after, seen = records(), set()
        for record in [*(after & before), *(after - before)] if after - before else []:
            with open(record[0], encoding="utf-8", errors="replace", newline="") as file:
                paths = [os.path.join(site, row[0]) for row in csv.reader(file) if row]
            for path in filter(os.path.isfile, paths):
                status = os.lstat(path)
                if status.st_nlink > 1 and status.st_ino in seen and record not in before:
                    shutil.copy2(path, path + ".partial")
                    os.replace(path + ".partial", path)
                seen.add(status.st_ino)


def install(uv: Uv, site: str) -> int:
    lines, options = lines_to_install(uv), [*uv.arguments, "--compile-bytecode"]
    before = set(os.listdir(site))
    is_done, said = uv.run(lines, options, is_shown=True)
    if not is_done and "No module named 'torch'" in said and "--no-build-isolation" not in uv.command:
        print("Building again inside the environment, because a package imports torch in order to build")
        # flash-attn's setup.py imports the last three.
        tools = ["setuptools", "wheel"] + (["packaging", "psutil", "ninja"] if "flash-attn" in said else [])
        uv.run([line for line in lines if line.startswith("-")] + tools, ["--compile-bytecode"], is_shown=True)
        before = set(os.listdir(site))
        is_done, said = uv.run(lines, [*options, "--no-build-isolation"], is_shown=True)
    if not is_done and before == set(os.listdir(site)):
        raise LeaveToPip("uv gave up")
    return 0 if is_done else 1


def download(uv: Uv) -> None:
    target = os.path.join(uv.cache, "target")
    uv.run([*uv.lines, "--only-binary :all:"], [*uv.arguments, "--target", target], is_shown=True)
    shutil.rmtree(target, ignore_errors=True)


def only_adds(uv: Uv) -> bool:
    """Return whether the install would leave every installed file as it is."""
    lines = lines_to_install(uv)
    is_solved, plan = uv.plan(lines)
    if not is_solved:
        sys.exit(plan)
    if re.search(r"^ [-~] ", plan, re.M):
        return False
    target, site = os.path.join(uv.cache, "target"), sysconfig.get_path("purelib")
    lines = [line for line in lines if line.startswith("-")] + list(added_in(plan).values())
    if not uv.run(lines, ["--no-deps", "--target", target])[0]:
        return False
    for directory, _, names in os.walk(target):
        for path in (os.path.join(directory, name) for name in names if name != ".lock"):
            first, _, rest = os.path.relpath(path, target).partition(os.sep)
            places = [os.path.join(root, os.path.relpath(path, target)) for root in (site, sys.prefix)]
            places += [os.path.join(sysconfig.get_path("scripts"), rest)] if first == "bin" else []
            if any(os.path.isfile(place) and not filecmp.cmp(path, place, shallow=False) for place in places):
                return False
    return True


def main(program: str, cache: str, mode: str, *arguments: str) -> int:
    try:
        uv = Uv(program, cache, arguments)
        if mode == "install":
            site = sysconfig.get_path("purelib")
            with separating_files(site), keeping_records(site):
                return install(uv, site)
        if mode == "download":
            download(uv)
        elif only_adds(uv):
            print("only_adds\tyes")
        return 0
    except (LeaveToPip, OSError, ValueError) as reason:
        if mode != "install":
            return 0
        print("Installing with pip, because {}".format(reason), flush=True)
    shutil.rmtree(cache, ignore_errors=True)
    return subprocess.call([sys.executable, "-m", "pip", "install", *arguments])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
