"""Checks the environment's Python as cron, Slurm and editors start it: by its path, with no variables set."""

import importlib
import json
import os
import site
import subprocess
import sys
from typing import Any, Dict

from . import libraries

# Windows needs the first three. The others keep the check from writing outside its own directory.
_KEPT = ("SYSTEMROOT", "USERPROFILE", "APPDATA", "TEMP", "TMP", "TMPDIR", "KERAS_HOME")


def check_variables(settings: Dict[str, Any], cause: str) -> None:
    for name, value in sorted(settings["variables"].items()):
        # Windows has no empty variables.
        found = os.environ.get(name, "" if os.name == "nt" else "\0")
        wanted = value if os.name == "nt" else os.fsdecode(value.encode("utf-8"))
        if wanted not in found or (name not in libraries.EXTENDED and found != wanted):
            raise AssertionError("{} does not give {} the stack's value".format(cause, name))
    if settings["variables"].get("PYTHONNOUSERSITE") and site.ENABLE_USER_SITE:
        raise AssertionError("the user's own site-packages are in use")


def check() -> str:
    """Run this module in a new Python that has an empty environment."""
    variables = {name: os.environ[name] for name in _KEPT if name in os.environ}
    command = [sys.executable, "-m", __name__]
    done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        said = done.stdout.decode("ascii", "ignore").strip()
        print(said)
        reason = said.splitlines()[-1].replace("AssertionError: ", "") if said else "it crashed"
        raise AssertionError(reason)
    return "Python works by its path, with an empty environment"


def main() -> None:
    with open("settings.json") as file:
        settings = json.load(file)
    check_variables(settings, "starting Python by its path")
    # No GPU is needed for this, and one may be in use.
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    framework = settings["framework"]
    if framework:
        importlib.import_module(framework["module"])
    if not framework or not framework["brings_cuda"]:
        for name, version_of in (("cuda", libraries.cuda_version), ("cudnn", libraries.cudnn_version)):
            if name in settings["components"]:
                version_of(settings["libraries"])


if __name__ == "__main__":
    main()
