"""Recognises the packages that an export from another operating system lists, and that this one does not have."""

import re
from typing import Literal

_ONLY_ON = {
    (
        "conda",
        "windows",
    ): r"vc|vc\d+_runtime|vcomp\d+|vs\d{4}_(runtime|win-64)|ucrt|m2w64-.*|m2-.*|msys2-.*|libwinpthread"
    r"|pywin32(-ctypes)?|pywinpty|winpty|wincertstore|win_inet_pton|pyreadline3?|icc_rt|(console|powershell)_shortcut",
    ("conda", "linux"): r"_libgcc_mutex|_openmp_mutex|lib(gcc|stdcxx|gfortran)-ng|libstdcxx|libgomp|ld_impl_linux-.*"
    r"|.*_linux-64|ncurses|readline|libedit|libuuid|libnsl|libxcrypt|keyutils|alsa-lib|dbus",
    ("conda", "macos"): r"appnope|libcxx(abi)?|python\.app|pyobjc-.*|.*_osx-(arm)?64",
    ("pip", "windows"): r"pywin32|pypiwin32|pywinpty|windows-curses",
    ("pip", "macos"): r"pyobjc(-.*)?|tensorflow-metal",
}


def is_of_another_system(name: str, os: str, installer: Literal["conda", "pip"]) -> bool:
    patterns = (pattern for (tool, system), pattern in _ONLY_ON.items() if tool == installer and system != os)
    return any(re.fullmatch(pattern, name.lower()) for pattern in patterns)
