"""Delivers the stack's packages and installers to a host, by the route that its `delivery` setting chooses."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.integrity.expected_hash import ExpectedHash
from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.integrity.inspection import WEB_PAGE, hash_mismatch, is_a_web_page
from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.artifacts.sources import Sources
from provisioner.facts.paths import join_path
from provisioner.hostops.transfer import SCRIPT, OutgoingFile, put_files
from provisioner.hostops.workspace import Prefix
from provisioner.resources.base import Host
from provisioner.transport.scripts import values_of

STATE_DIRECTORY = "/var/lib/provision"
"""Where a Linux host keeps what belongs to no conda prefix."""


@contextlib.contextmanager
def deliver_packages(
    host: Host, prefix: Prefix, artifacts: Sequence[Artifact], also_remove: Sequence[str] = ()
) -> Iterator[str]:
    """Yield a directory on the host that has the files. `also_remove` names any that the caller will add to it."""
    downloads, sources = host.downloads, prefix.sources
    host.hide(sources.passwords)
    urls: Sequence[str | None] = [None] * len(artifacts)
    if _host_downloads(host, sources):
        urls = downloads.for_each(partial(downloads.url_of, sources), artifacts)
    files = [
        OutgoingFile(
            each.file,
            partial(downloads.file, sources, each),
            url if each.sha256 else None,
            each.sha256,
            each.size,
            label=each.name,
            is_package=each.kind in ("conda", "wheel"),
        )
        for each, url in zip(artifacts, urls, strict=True)
    ]
    with put_files(host, files, _incoming(host, prefix.path), sources, also_remove=also_remove) as delivery:
        yield delivery.directory


def download_ahead(host: Host, sources: Sources, artifacts: Sequence[Artifact]) -> None:
    """Start to fetch the files that a later step will send from the controller."""
    if not _host_downloads(host, sources):
        host.downloads.start(sources, artifacts)


@contextlib.contextmanager
def deliver_wheel(host: Host, prefix: Prefix, wheel: Path) -> Iterator[str]:
    """Upload a wheel from the controller, and yield its path. The path includes its hash, so that pip records that."""
    directory = f"{_incoming(host, prefix.path)}-{sha256_of(wheel)}"
    with put_files(host, [OutgoingFile(wheel.name, lambda: wheel)], directory) as delivery:
        yield delivery.files[wheel.name].path


@contextlib.contextmanager
def deliver_linked_files(host: Host, prefix: Prefix) -> Iterator[str]:
    """Upload the packages of the controller's --find-links directories, and yield the directory that has them."""
    files = [OutgoingFile(path.name, partial(Path, path)) for path in prefix.sources.linked_files]
    with put_files(host, files, f"{_incoming(host, prefix.path)}-links") as delivery:
        yield delivery.directory


@contextlib.contextmanager
def deliver_vendor_file(
    host: Host, sources: Sources, file: VendorFile | None, prefix: str = STATE_DIRECTORY
) -> Iterator[str]:
    """Yield the path on the host of an installer or an archive, once its hash or its signature has been checked.

    On Linux it goes under `prefix`. On Windows it goes in provision's own directory, and one with a hash or a signer
    stays there after a failure, for the next try.
    """
    assert file, "with_needed_file() blocks a repair that has no file"
    expected, is_windows = ExpectedHash(file), host.facts.system.os == "windows"
    signer = file.signer if is_windows and not expected.value else None

    def load() -> Path:
        path = host.downloads.vendor_file(sources, file)
        if fault := hash_mismatch(path, expected.value) or (is_a_web_page(path) and WEB_PAGE):
            raise expected.rejection(fault)
        return path

    # For Linux, the controller has to see a file whose hash is not declared, in case it is a login page.
    has_url = (
        _host_downloads(host, sources) and not (file.local or host.downloads.bundle) and (is_windows or file.sha256)
    )
    outgoing = OutgoingFile(
        file.name, load, file.url if has_url else None, expected.value or "", is_signed=bool(signer)
    )
    directory, is_kept = (
        "downloads" if is_windows else _incoming(host, prefix),
        is_windows and bool(expected.value or signer),
    )
    with put_files(host, [outgoing], directory, sources, keep_on_failure=is_kept) as delivery:
        arrived = delivery.files[file.name]
        if signer:
            call = SCRIPT.call("check_signature", arrived.path, signer)
            verdict = host.run(f"checking the signature of {file.name}", call).text
            if not values_of("signed", verdict):
                raise expected.rejection(" ".join(values_of("rejected", verdict)) or "its signature was not checked")
        yield arrived.path
        expected.confirm(arrived.sha256, host.warn)


def _host_downloads(host: Host, sources: Sources) -> bool:
    """Return whether the host downloads for itself. That is the default on Windows, because WinRM is slow."""
    return sources.delivery == "host" if sources.delivery else host.facts.system.os == "windows"


def _incoming(host: Host, prefix: str) -> str:
    """Return the host's own staging directory in a prefix, which several hosts can share."""
    return join_path(prefix, ".provision/incoming", re.sub(r"[^\w-]", "_", host.facts.system.hostname))
