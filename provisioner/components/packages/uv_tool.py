"""Puts uv on a host, where it is kept for the prefix's later installs."""

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.remote import uv_program
from provisioner.compat.versions import numbers
from provisioner.errors import HostError, Unreachable
from provisioner.facts.paths import join_path
from provisioner.hostops import workspace
from provisioner.hostops.delivery import deliver_packages
from provisioner.hostops.workspace import Prefix
from provisioner.resources.base import Host
from provisioner.transport.scripts import Probe, Script

SCRIPT = Script.beside(__file__, workspace.SCRIPT)


def uv_for(host: Host, prefix: Prefix, python: str) -> str:
    """Return the path of uv on the host, after sending it if necessary. It is "" if pip has to do the work."""
    if numbers(python) < uv_program.FIRST_PYTHON:
        return ""
    platform = host.facts.platform
    release = prefix.locked_uv.version if prefix.locked_uv else uv_program.own_version()
    name = "uv.exe" if platform.is_windows else "uv"
    path = join_path(prefix.path, ".provision/uv", f"{release}-{platform.arch}", name)
    if host.observe(Probe(SCRIPT.call("find_uv", path), str.strip), fresh=True):
        return path
    try:
        if not (file := _file_to_send(host, prefix)):
            return ""
        with deliver_packages(host, prefix, [file]) as directory:
            host.run("unpacking uv", SCRIPT.call("keep_uv", prefix.path, join_path(directory, file.file), path))
    except HostError as error:
        if isinstance(error, Unreachable):
            raise
        host.note(f"pip installs the packages, which is slower, because the host could not be given uv: {error}")
        return ""
    return path


def _file_to_send(host: Host, prefix: Prefix) -> Artifact | None:
    if prefix.locked_uv:
        return prefix.locked_uv
    if own := uv_program.own_program(host.facts.platform):
        return Artifact("installer", uv_program.NAME, own.name, sha256=sha256_of(own), path_or_url=str(own))
    if host.downloads.bundle:
        return None
    return uv_program.wheel_among(host.downloads.index_files(prefix.sources, uv_program.NAME), host.facts.platform)
