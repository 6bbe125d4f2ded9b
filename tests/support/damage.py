"""Damages an environment at files that conda or pip recorded. They are listed without the product's code."""

import csv
import json
import os
import random
import re
from pathlib import Path

from tests.support.wheels import build_wheel

_MADE_BY_INSTALLER = re.compile(r"/(RECORD|uv_cache\.json)$|^Scripts/(pip3?|wheel)(\.exe|-script\.py)$")


def publish_app(mirror):
    """A package with each kind of file, and one that it needs."""
    build_wheel(mirror.folder / "helper", "helper", "1.0")
    files = {
        "app/cli.py": "def main():\n    print('ran')\n",
        "app/data, more/é.txt": "some data\n",
        "app/tools/run": "#!/bin/sh\necho tool\n",
        "app-1.0.data/data/share/app/page.html": "<p>a page</p>\n",
        "app-1.0.data/scripts/app-script": "#!python\nprint('script')\n",
        "app-1.0.dist-info/entry_points.txt": "[console_scripts]\napp = app.cli:main\n",
    }
    files = {path: text.encode() for path, text in files.items()}
    programs = ("app/tools/run", "app-1.0.data/scripts/app-script")
    build_wheel(mirror.folder / "app", "app", "1.0", ["helper"], more_files=files, programs=programs)


def recorded_files(env: Path):
    """Regular files, apart from bytecode, as paths from the environment."""
    paths = {path for record in env.glob("conda-meta/*.json") for path in json.loads(record.read_text())["files"]}
    for record in (*env.glob("lib/python3.*/site-packages/*/RECORD"), *env.glob("Lib/site-packages/*/RECORD")):
        site = record.parents[1].relative_to(env)
        if not (env / site.parent).is_symlink():
            paths |= {os.path.normpath(site / row[0]) for row in csv.reader(record.read_text().splitlines())}
    files = (path for path in paths if not path.endswith(".pyc") and not (env / path).is_symlink())
    return sorted(path for path in files if (env / path).is_file())


def damage(file: Path, fault):
    if fault == "missing":
        file.unlink()
    elif fault == "truncated":
        os.truncate(file, file.stat().st_size // 2)
    else:
        file.chmod(file.stat().st_mode & ~0o111)


def damage_at_random(env: Path, count, seed, faults=("missing", "truncated", "not executable")):
    """Returns the fault of each file. No two are links to the same one."""
    chance, done, inodes = random.Random(seed), {}, set()
    files = recorded_files(env)
    while len(done) < count:
        fault = faults[len(done) % len(faults)]
        path = chance.choice(files)
        status = None if path in done else (env / path).stat()
        if not status or status.st_ino in inodes or not status.st_size:
            continue
        if fault != "not executable" or status.st_mode & 0o100:
            damage(env / path, fault)
            done[path] = fault
            inodes.add(status.st_ino)
    return done


def reported_files(result):
    """Each fault and path that an audit with --diff names, as often as it names it."""
    lines = (line for finding in result.host["findings"] for line in finding["diff"].splitlines())
    return sorted((path, fault) for fault, path in (line.split(": ", 1) for line in lines))


def state_of(env: Path, paths):
    """Sizes and execute bits. Records and launchers that an installer generates are left out, since they vary."""
    statuses = {path: (env / path).stat() for path in paths if not _MADE_BY_INSTALLER.search(path)}
    return {path: (status.st_size, status.st_mode & 0o100) for path, status in statuses.items()}
