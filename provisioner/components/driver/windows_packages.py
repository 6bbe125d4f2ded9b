"""Chooses the driver's installer that a Windows host can take, by what NVIDIA writes in its file name."""

import re
from collections.abc import Sequence

from provisioner.artifacts.remote.vendor_files import VendorFile

_STANDARD = re.compile(r"-64bit-international-whql\.exe")
_FOR_SERVERS = re.compile(r"winserv(?:er)?((?:-20\d\d)+)")
_FIRST_SERVER_LIKE_A_CLIENT = "2022"


def choose_package(files: Sequence[VendorFile], edition: str, has_dch: bool) -> VendorFile | None:
    """Return the first of the files that suits the host. A Standard package stays the choice where it can be."""
    suitable = [file for file in files if not why_unsuitable(file, edition, has_dch)]
    if not suitable or suitable[0].local:
        return next(iter(suitable), None)
    same_version = (file for file in suitable if file.version == suitable[0].version)
    return next((file for file in same_version if _STANDARD.search(file.name)), suitable[0])


def why_unsuitable(file: VendorFile, edition: str, has_dch: bool) -> str | None:
    """Return why an installer would refuse a host. A file that the stack names is the user's to judge by edition."""
    if has_dch and _STANDARD.search(file.name):
        return f"{file.name} is a Standard package, which does not install over this host's DCH driver"
    server = re.search(r"Server (20\d\d)", edition)
    if not server or not file.version:
        return None
    if listed := _FOR_SERVERS.search(file.name):
        return None if server[1] in listed[1] else f"{file.name} is not for Windows Server {server[1]}"
    if "quadro" in file.name and server[1] < _FIRST_SERVER_LIKE_A_CLIENT:
        return f"{file.name} is not for Windows Server {server[1]}"
    return None


def has_audio_driver(file: VendorFile) -> bool:
    """Return whether a package is known to include the driver for HDMI sound."""
    return bool(re.search(r"-(desktop|notebook)-win1", file.name)) and "tesla" not in file.name
