"""Tiny wheels, for tests of what pip is told and of what an audit sees."""

import base64
import hashlib
import re
import shutil
import sys
import zipfile
from functools import partial
from pathlib import Path

from tests.hosts.image import cached, run_quietly


def _digest(text):
    data = text if isinstance(text, bytes) else text.encode()
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def build_wheel(folder: Path, name, version, requires=(), module=None, more_files=None, programs=()):
    stem = f"{name.replace('-', '_')}-{version}"
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {line}" for line in requires)]
    headers += [f"Provides-Extra: {extra}" for extra in re.findall(r"extra == '(\w+)'", " ".join(requires))]
    files = {
        f"{module or name.replace('-', '_')}/__init__.py": f"__version__ = {version!r}\norigin = {name!r}\n",
        f"{stem}.dist-info/METADATA": "\n".join(["Metadata-Version: 2.1", *headers, ""]),
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files |= more_files or {}
    record = f"{stem}.dist-info/RECORD"
    files[record] = (
        "".join(f"{path},sha256={_digest(text)},{len(text)}\n" for path, text in files.items()) + f"{record},,\n"
    )
    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path in programs else 0o100644) << 16
            archive.writestr(entry, text)
    return wheel


def build_source(folder: Path, name, version, first_line=""):
    """A source distribution, of which only setup.py tells what it is."""
    folder.mkdir(parents=True, exist_ok=True)
    call = f"setup(name={name!r}, version={version!r}, py_modules=[{name!r}])"
    setup = f"{first_line}\nfrom setuptools import setup\n{call}\n"
    with zipfile.ZipFile(folder / f"{name}-{version}.zip", "w") as archive:
        archive.writestr(f"{name}-{version}/setup.py", setup)
        archive.writestr(f"{name}-{version}/{name}.py", "")


def add_build_tools(index: Path, python="3.8"):
    """Put the real setuptools, and what it needs, in an index."""

    def download(name, folder):
        options = ["--no-deps", "--only-binary", ":all:", "--python-version", python, "--dest", folder]
        run_quietly(sys.executable, "-m", "pip", "download", *options, name)

    for name in ("setuptools", "wheel", "packaging"):
        shutil.copytree(cached(f"{name}-for-{python}", partial(download, name)), index / name)
