"""What the stand-in programs share. They run under Wine, in Python 3.7, each from an archive with its own files."""

import ctypes
import json
import sys
import time
import winreg
import zipfile
from pathlib import Path

HOME = Path("C:/stand-ins")
UNINSTALL = r"SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall"
NVIDIA_PRODUCT = UNINSTALL + r"\{B2FE1952-0186-46C3-BAEC-A80AA35AC5B8}_"
VARIABLES = r"SYSTEM\CurrentControlSet\Control\Session Manager\Environment"
ARCHIVE = zipfile.ZipFile(Path(__file__).parent)
SETTINGS = json.loads(ARCHIVE.read("settings.json"))
ARGUMENTS = sys.argv[1:]


def begin(name, *silent):
    """Logs the run, and returns the planned misbehaviour. Without its flags for silence it waits for a click."""
    with (HOME / "installers.log").open("a", encoding="utf-8") as log:
        print(name, *ARGUMENTS, file=log)
    planned = HOME / f"{name}.plan"
    while _plan_in(planned) == "hang" or not set(silent) <= set(ARGUMENTS):
        time.sleep(0.2)
    plan = _plan_in(planned)
    if plan == "do nothing":
        sys.exit(0)
    if plan.lstrip("-").isdigit():
        sys.exit(int(plan))
    return plan


def _plan_in(file):
    return file.read_text() if file.exists() else ""


def unpack(folder, target):
    for name in ARCHIVE.namelist():
        if name.startswith(f"{folder}/"):
            path = Path(target, name[len(folder) + 1 :])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(ARCHIVE.read(name))


def register(key, name, value):
    winreg.SetValueEx(winreg.CreateKey(winreg.HKEY_LOCAL_MACHINE, key), name, 0, winreg.REG_SZ, str(value))


def add_to_path(*folders):
    """As careless installers do it: expanded, cut short, and no longer expandable."""
    value = winreg.QueryValueEx(winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, VARIABLES), "Path")[0]
    register(VARIABLES, "Path", ";".join([*map(str, folders), winreg.ExpandEnvironmentStrings(value)])[:2047])


def unix_path(path):
    return "/wine/drive_" + str(path)[0].lower() + str(path)[2:].replace("\\", "/")


def run_on_linux(*command):
    words = (ctypes.c_char_p * (len(command) + 1))(*(word.encode() for word in command))
    return getattr(ctypes.windll.ntdll, "__wine_unix_spawnvp")(words, 1)
