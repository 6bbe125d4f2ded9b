"""Fetches the files that hosts need onto the controller, from the network or from a bundle."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from provisioner.artifacts.artifact import FROM_THE_PLAYBOOK, Artifact
from provisioner.artifacts.integrity.inspection import archive_fault, hash_mismatch
from provisioner.artifacts.progress import Listener, Progress
from provisioner.artifacts.remote import channels, indexes
from provisioner.artifacts.remote.git import GitUrl, Repository
from provisioner.artifacts.remote.helpers import Helper
from provisioner.artifacts.remote.programs import Programs
from provisioner.artifacts.remote.vendor_files import VendorFile, fetch_vendor_file, verify_local_file
from provisioner.artifacts.sources import Sources
from provisioner.artifacts.storage import cache
from provisioner.artifacts.storage.bundle import Bundle
from provisioner.errors import HostError
from provisioner.threads import map_in_pool

if TYPE_CHECKING:
    from provisioner.artifacts.file_server import FileServer

T = TypeVar("T")
U = TypeVar("U")
PARALLEL_DOWNLOADS = 6


def _verified_local(artifact: Artifact) -> Path:
    if fault := hash_mismatch(Path(artifact.path_or_url), artifact.sha256, artifact.size):
        raise HostError(f"{artifact.path_or_url} is not the file that was locked: {fault}")
    return Path(artifact.path_or_url)


class Downloads:
    """The downloads of one run. Each file is fetched, or fails, once, however many hosts need it."""

    def __init__(self, bundle: Bundle | None = None, listener: Listener = lambda kind, text: None) -> None:
        """Start with nothing fetched. With a bundle, the stack's files never come from the network."""
        self._lock, self._cancelled = threading.Lock(), threading.Event()
        self.bundle, self.programs, self._progress = bundle, Programs(self._cancelled), Progress(listener)
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)
        self._pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS, "download")
        self._background = ThreadPoolExecutor(PARALLEL_DOWNLOADS // 2, "download-ahead")
        self._servers: list[FileServer] = []

    def helper_files(
        self, sources: Sources, platform: str, helper: Helper, locked: Artifact | None = None
    ) -> list[Path]:
        """Return the helper's files, from the locked package or else from the newest."""

        def fetch() -> list[Path]:
            package = locked or channels.newest_helper(self.programs, sources, platform, helper)
            return channels.extract_members(self.programs, self.file(sources, package), helper.members[platform])

        return self._once((sources, platform, helper.name, locked), fetch)

    def vendor_file(self, sources: Sources, file: VendorFile) -> Path:
        """Return the path of an installer, taken from the bundle, a local file or the network, in that order."""
        if self.bundle and file.sha256:
            in_bundle = Artifact("installer", file.name, file.name, sha256=file.sha256)
            if self.bundle.path_of(in_bundle).exists():
                return self.file(sources, in_bundle)
        if file.local:
            return verify_local_file(Path(file.local), file.sha256)
        if self.bundle:
            raise HostError(f"the bundle has no {file.name}. Put it in files/ beside the playbook")
        return self.download(sources, file)

    def download(self, sources: Sources, file: VendorFile) -> Path:
        """Download a file into the cache, even if there is a bundle, and return its path."""
        return self._once((file.url, file.sha256, file.headers, file.checks_tls), lambda: self._download(sources, file))

    def files(self, sources: Sources, artifacts: Iterable[Artifact]) -> list[Path]:
        """Fetch several artifacts in parallel, and return their paths in order."""
        return self.for_each(partial(self.file, sources), artifacts)

    def start(self, sources: Sources, artifacts: Iterable[Artifact]) -> None:
        """Fetch artifacts in the background, the largest first. An error is raised when the file is asked for."""
        for artifact in sorted(artifacts, key=lambda each: -(each.size or 0)):
            self._background.submit(self.file, sources, artifact)

    def for_each(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        """Run `work` on each item in the download threads. It must not call this method, which would deadlock."""
        return map_in_pool(self._pool, work, items)

    def file(self, sources: Sources, artifact: Artifact) -> Path:
        """Fetch an artifact, check its hash, and return its path on the controller."""
        return self._once(
            (artifact.identity, artifact.file)
            if artifact.sha256 or artifact.commit
            else (artifact.path_or_url, artifact.file),
            lambda: self._fetch(sources, artifact),
        )

    def url_of(self, sources: Sources, artifact: Artifact) -> str | None:
        """Return the URL from which a host can download an artifact, or None if only the controller has it."""
        if self.bundle or artifact.commit:
            return None
        if artifact.origin == FROM_THE_PLAYBOOK:
            return artifact.path_or_url if "://" in artifact.path_or_url else None
        if artifact.kind == "conda":
            return channels.url_in_channel(sources, artifact)
        candidates = (each for each in self.index_files(sources, artifact.name) if each.file == artifact.file)
        if not (candidate := min(candidates, key=lambda each: each.sha256 != artifact.sha256, default=None)):
            raise HostError(
                f"no index has {artifact.file}. Name one that does, or run 'provision lock --upgrade {artifact.name}'"
            )
        return candidate.url if "://" in candidate.url else None

    def index_files(self, sources: Sources, package: str) -> Sequence[indexes.IndexFile]:
        """Return the files that the indexes list for a Python package."""
        main = self._once(("index", sources.index_url), lambda: indexes.main_index(self.programs, sources))
        return self._once((main, sources, package), lambda: indexes.index_files(sources, main, package))

    def repository_at(self, sources: Sources, url: str, version: str) -> tuple[Repository, str]:
        """Fetch a repository, and return it with the commit of a branch or a tag."""
        repository = Repository(self.programs, sources, url)
        return repository, self._once(("git", url, version), lambda: repository.commit_of(version))

    def serve(self, sources: Sources, file: Path) -> tuple[str, str]:
        """Serve a file over HTTP for the rest of the run. Return its URL, and the secret token in that URL."""

        def start() -> "FileServer":
            from provisioner.artifacts.file_server import FileServer

            self._servers.append(server := FileServer(sources.serve_address or ""))
            return server

        server = self._once(("server", sources.serve_address), start)
        return server.url_of(file), server.token

    def cancel(self) -> None:
        """Interrupt the downloads and programs in progress."""
        self._cancelled.set()

    def close(self) -> None:
        """Cancel whatever is left, and stop the threads and file servers."""
        self.cancel()
        self._pool.shutdown(cancel_futures=True)
        self._background.shutdown(cancel_futures=True)
        for server in self._servers:
            server.close()

    def _fetch(self, sources: Sources, artifact: Artifact) -> Path:
        is_local = not artifact.commit and artifact.path_or_url and "://" not in artifact.path_or_url
        if self.bundle and (not is_local or self.bundle.path_of(artifact).exists()):
            if fault := self.bundle.fault(artifact):
                raise HostError(fault)
            return self.bundle.path_of(artifact)
        if artifact.commit:
            git = (
                GitUrl.of_requirement(artifact.path_or_url)
                if artifact.kind == "wheel"
                else GitUrl(artifact.path_or_url)
            )
            return Repository(self.programs, sources, git.url).pack(artifact, git.directory)
        path = _verified_local(artifact) if is_local else self._fetch_through_cache(sources, artifact)
        if artifact.kind == "wheel" and (fault := archive_fault(path, artifact.file)):
            raise HostError(f"{artifact.file} was rejected: {fault}")
        return path

    def _fetch_through_cache(self, sources: Sources, artifact: Artifact) -> Path:
        if artifact.sha256 and (path := cache.find(artifact.sha256, artifact.file)):
            return path
        if linked := next((path for path in sources.linked_files if path.name == artifact.file), None):
            return _verified_local(replace(artifact, path_or_url=str(linked)))
        if not (url := self.url_of(sources, artifact)):
            raise HostError(f"no URL is known for {artifact.file}. Put it in files/ beside the playbook")
        advice = "Check the mirror, proxy and ca_bundle, which the controller uses too"
        file = VendorFile(artifact.file, url, sha256=artifact.sha256 or None, size=artifact.size, advice=advice)
        return self._download(sources, file)

    def _download(self, sources: Sources, file: VendorFile) -> Path:
        if self._cancelled.is_set():
            raise HostError("interrupted")
        with self._progress.of(file.name) as advance:
            return fetch_vendor_file(sources, file, self._cancelled, advance)

    def _once(self, key: Hashable, fetch: Callable[[], T]) -> T:
        """Return the result of `fetch`, or raise its error, running it only the first time for each key."""
        with self._lock:
            lock = self._locks[key]
        with lock:
            if key not in self._results:
                try:
                    self._results[key] = fetch()
                except HostError as error:
                    self._results[key] = error
            result: T | HostError = self._results[key]
        if isinstance(result, HostError):
            raise HostError(str(result), result.output)
        return result
