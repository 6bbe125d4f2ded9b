"""Gives this environment's Python its variables and libraries when it is started without activation.

Written by provision, which undoes edits. A variable that the caller has set is kept.
PROVISION_NO_STARTUP=1 turns it off.
"""

import binascii
import os
import site
import sys

# Importing typing would slow down every start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Dict, Iterable, List, Tuple

_ADDED = "_PROVISION_ADDED"
_RESTARTED = "_PROVISION_RESTARTED"
_READ_ONLY_AT_START = ("LD_", "GLIBC_", "MALLOC_", "PYTHON", "LC_", "LANG")


def start(values: "Dict[str, str]", prepended: "List[Tuple[str, str, str]]") -> None:
    """Set the variables. Each item of `prepended` is a name, what goes in front of its value, and the separator."""
    if os.environ.get("PROVISION_NO_STARTUP"):
        return
    before, is_restarted = dict(os.environ), os.environ.pop(_RESTARTED, None) == str(os.getpid())
    _undo_another_environment()
    _add(values, prepended)
    changed = {name for name in set(before) | set(os.environ) if before.get(name) != os.environ.get(name)}
    if not (site.ENABLE_USER_SITE and os.path.isdir(site.USER_SITE or "")):
        changed.discard("PYTHONNOUSERSITE")
    if not is_restarted and any(name.startswith(_READ_ONLY_AT_START) for name in changed):
        _restart()
    if os.environ.get("PYTHONNOUSERSITE") and site.ENABLE_USER_SITE:
        _forget_user_site()


def _native(text: str) -> str:
    """Return text that reaches the environment as UTF-8, whatever the locale."""
    return text if os.name == "nt" else os.fsdecode(text.encode("utf-8"))


def _fingerprint(text: str) -> str:
    # Not the text itself, which can be a secret.
    return "{}:{}".format(len(text), binascii.crc32(text.encode("utf-8", "surrogateescape")))


def _add(values: "Dict[str, str]", prepended: "Iterable[Tuple[str, str, str]]") -> None:
    added = {name: _native(value) for name, value in values.items() if name not in os.environ}
    os.environ.update(added)
    whole = set(added)
    for name, text, separator in prepended:
        present = os.environ.get(name, "")
        if separator + _native(text) + separator not in separator + present + separator:
            front = _native(text) + (separator if present else "")
            os.environ[name], added[name] = front + present, front + added.get(name, "")
            whole.update([] if present else [name])
    if added:
        marks = " ".join(
            ":".join([name, "all" if name in whole else "start", _fingerprint(added[name])]) for name in added
        )
        os.environ[_ADDED] = marks + "|" + os.path.dirname(__file__)


def _undo_another_environment() -> None:
    """Take out what another environment's Python added, as when one's Jupyter starts another's kernel."""
    marks, _, directory = os.environ.get(_ADDED, "").partition("|")
    if directory == os.path.dirname(__file__):
        return
    os.environ.pop(_ADDED, None)
    for name, part, length, checksum in (mark.split(":") for mark in marks.split()):
        present = os.environ.get(name, "")
        if _fingerprint(present if part == "all" else present[: int(length)]) == length + ":" + checksum:
            os.environ.pop(name, None)
            if present[int(length) :]:
                os.environ[name] = present[int(length) :]


def _restart() -> None:
    """Start this Python again with the same arguments, since the loader reads its variables only once."""
    try:
        # A program that embeds Python is left alone.
        if sys.platform == "linux" and os.path.samefile("/proc/self/exe", sys.executable):
            with open("/proc/self/cmdline", "rb") as file:
                arguments = file.read().split(b"\0")[:-1]
            os.execve(sys.executable, arguments, dict(os.environ, **{_RESTARTED: str(os.getpid())}))
    except OSError:
        pass


def _forget_user_site() -> None:
    """Remove the user's site-packages, and what its .pth files have added."""
    site.ENABLE_USER_SITE = False
    places = [os.path.normcase(place) for place in sys.path]
    theirs, ours = (
        os.path.normcase(os.path.abspath(each)) for each in (site.USER_SITE or "", os.path.dirname(__file__))
    )
    if theirs in places and ours in places:
        del sys.path[places.index(theirs) : places.index(ours)]
        for name, module in list(sys.modules.items()):
            # A namespace package, such as google, that would hide the environment's part of it.
            if any(os.path.normcase(each).startswith(theirs) for each in vars(module).get("__path__", ())):
                del sys.modules[name]
