"""Puts files on a Linux or Windows host, for the length of one repair.

The host downloads each file that has a URL, and the controller uploads the rest, including any that the host could not
download. Every file has arrived, and has had its hash checked on the host, before any is used.
"""

import contextlib
import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, urlsplit

from provisioner.artifacts.artifact import format_size
from provisioner.artifacts.integrity.hashes import chunks_of, sha256_of
from provisioner.artifacts.sources import Sources
from provisioner.errors import HostError, Unreachable
from provisioner.facts.paths import join_path
from provisioner.hostops import workspace
from provisioner.hostops.cleanup import cleaned_up_by
from provisioner.hostops.workspace import host_program
from provisioner.resources.base import Host
from provisioner.resources.readings import some_of
from provisioner.transport.scripts import Script, fields_of, shell_bool, values_of

SCRIPT = Script.beside(__file__, workspace.SCRIPT)
_UNPACKED_RATIO = 3
"""About how much larger a package is once it is installed."""
_UNLIMITED = 2**62


@dataclass(frozen=True, repr=False)
class HttpRequest:
    """A task's own download. The host makes it with its own proxy and certificates, and never resumes it."""

    url: str
    headers: tuple[tuple[str, str], ...] = ()
    checks_tls: bool = True
    uses_proxy: bool = True
    seconds: int = 60

    @property
    def script_arguments(self) -> list[str]:
        headers = "\n".join(f"{name}: {value}" for name, value in self.headers)
        return [
            _escaped(self.url),
            headers,
            shell_bool(self.checks_tls),
            shell_bool(self.uses_proxy),
            str(self.seconds),
        ]


@dataclass(frozen=True, repr=False)
class OutgoingFile:
    """A file to put on a host. A URL can hold a password, so this has no repr."""

    name: str
    load: Callable[[], Path | bytes]
    """Gets the file on the controller. It is called only if the host does not download the file."""
    url: str | HttpRequest | None = None
    """Where the host downloads it. A plain URL is fetched with the stack's proxy and certificates, and is resumed."""
    sha256: str = ""
    size: int | None = None
    label: str = ""
    """Its name in a message that lists several files."""
    is_package: bool = False
    """Whether the host also needs room to unpack it."""
    is_signed: bool = False
    """Whether the caller checks its signature, which makes it safe to resume an earlier run's part without a hash."""

    @property
    def key(self) -> str:
        """The file's expected hash, which is also the stem of its name on the host until it is complete."""
        return self.sha256 or "unchecked-" + hashlib.sha256(self.name.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class HostFile:
    """A file that is on the host."""

    path: str
    sha256: str


@dataclass(frozen=True)
class Delivery:
    """The files that have arrived, by name, and the directory that they are in."""

    directory: str
    files: Mapping[str, HostFile]


@contextlib.contextmanager
def put_files(
    host: Host,
    files: Sequence[OutgoingFile],
    directory: str = "",
    sources: Sources = Sources(),  # noqa: B008 (It is frozen.)
    *,
    keep_on_failure: bool = False,
    also_remove: Sequence[str] = (),
) -> Iterator[Delivery]:
    """Put files in a directory on the host, and remove them afterwards, along with those named in `also_remove`.

    If the transfer fails, what has arrived stays in `directory`, and the next run resumes from there. With
    `keep_on_failure`, it also stays if the caller fails. With no `directory`, the files go into a new private one, and
    nothing is kept. On Windows, a relative `directory` is inside provision's own.
    """
    transfer = _Transfer(host, files, directory, sources)
    try:
        transfer.run()
    except HostError as error:
        if not directory and transfer.directory and not isinstance(error, Unreachable):
            with contextlib.suppress(HostError):
                transfer.remove(also_remove)
        raise
    delivery = Delivery(transfer.directory, transfer.arrived)
    if keep_on_failure:
        yield delivery
        transfer.remove(also_remove)
    else:
        with cleaned_up_by(lambda: transfer.remove(also_remove)):
            yield delivery


@dataclass(frozen=True)
class _Part:
    """A range of one file's bytes, which is uploaded in one call."""

    file: OutgoingFile
    content: Path | bytes
    start: int
    length: int

    def chunks(self) -> Iterable[bytes]:
        if isinstance(self.content, bytes):
            return [self.content[self.start : self.start + self.length]]
        return chunks_of(self.content, self.start, self.length)


class _Transfer:
    """The state of one call of `put_files`."""

    def __init__(self, host: Host, files: Sequence[OutgoingFile], directory: str, sources: Sources) -> None:
        self._host, self._sources, self._is_private = host, sources, not directory
        self._requested = files
        self._files = {file.name: file for file in files}
        self._contents: dict[str, Path | bytes] = {}
        self._wrong_hashes: dict[str, str] = {}
        self._batch_bytes = _UNLIMITED
        self.directory = directory
        self.arrived: dict[str, HostFile] = {}

    def run(self) -> None:
        self._host.hide(self._sources.passwords)
        self._load([file for file in self._missing if not file.url])
        if self._sources.delivery == "serve":
            self._serve()
        starts = self._survey()
        if wanted := [file for file in self._missing if file.url]:
            self._download(wanted)
            if failed := [file for file in wanted if file.name not in self.arrived]:
                self._fall_back(failed)
                # A new private directory has nothing to resume.
                starts = {} if self._is_private else self._survey()
        self._upload(starts)
        if starts:
            # The part from an earlier run may be what was damaged, so start again from the first byte.
            self._upload({})
        if self._missing:
            raise HostError(f"{_listed(self._missing)} arrived damaged: its SHA-256 is not as it was on the controller")

    def remove(self, extra_names: Sequence[str]) -> None:
        names = [*self._files, *(f"{file.key}.partial" for file in self._requested if not file.sha256), *extra_names]
        self._call("removing the transferred files", "remove_files", *names)

    @property
    def _missing(self) -> list[OutgoingFile]:
        return [file for name, file in self._files.items() if name not in self.arrived]

    def _load(self, files: Sequence[OutgoingFile]) -> None:
        """Get files on the controller, which makes their hashes and sizes known."""
        if len(files) == 1:
            contents = [files[0].load()]
        else:
            contents = self._host.downloads.for_each(lambda file: file.load(), files)
        for file, content in zip(files, contents, strict=True):
            if isinstance(content, bytes):
                sha256, size = hashlib.sha256(content).hexdigest(), len(content)
            else:
                sha256, size = sha256_of(content), content.stat().st_size
            self._contents[file.name] = content
            self._files[file.name] = replace(file, sha256=sha256, size=size)

    def _serve(self) -> None:
        """Offer the controller's files over HTTP, for the host to download without a proxy."""
        for name, content in self._contents.items():
            if isinstance(content, Path):
                url, token = self._host.downloads.serve(self._sources, content)
                self._host.hide([token])
                self._files[name] = replace(self._files[name], url=url)
        self._sources = replace(self._sources, proxy=None, no_proxy="*")

    def _survey(self) -> dict[str, int]:
        """Create the directory and check its free space. Return the size of each part that an earlier run left."""
        files = self._missing
        unpacked = sum(_UNPACKED_RATIO * (file.size or 0) for file in files if file.is_package)
        parts = {file.name: "keep" if file.sha256 or file.is_signed else "drop" for file in files}
        text = self._call("checking for free space", "survey_files", variables={"manifest": _manifest(files, parts)})
        self.directory = values_of("directory", text)[0]
        self._batch_bytes = next(map(int, values_of("batch", text)), _UNLIMITED)
        self._record_arrivals(text)
        starts = {name: int(size) for name, size in fields_of("part", text)}
        needed = unpacked + sum((file.size or 0) - starts.get(file.name, 0) for file in self._missing)
        if self._batch_bytes != _UNLIMITED:
            # Such a host holds each batch in a temporary file.
            needed += min(
                self._batch_bytes, sum(file.size or 0 for file in self._missing if file.name in self._contents)
            )
        if needed > (free := int(values_of("free", text)[0])):
            sizes = f"that takes {format_size(needed)} in {self.directory}, which has {format_size(free)} free"
            raise HostError(f"there is no room for {_listed(self._requested)}: {sizes}")
        return starts

    def _download(self, files: Sequence[OutgoingFile]) -> None:
        doing, sources = f"downloading {_listed(files)}", self._sources
        for file in files:
            if isinstance(file.url, HttpRequest):
                self._record_arrivals(
                    self._call(doing, "request_file", file.key, file.name, *file.url.script_arguments)
                )
        if urls := {file.name: file.url for file in files if isinstance(file.url, str)}:
            variables = {
                "manifest": _manifest(files, {name: _escaped(url) for name, url in urls.items()}),
                "direct": "\n".join(name for name, url in urls.items() if sources.bypasses_proxy(url)),
                "proxy": sources.proxy or "",
                "proxy_exceptions": sources.no_proxy or "",
                "certificates": sources.certificates or "",
                "downloader": host_program("download"),
            }
            self._record_arrivals(self._call(doing, "download_files", variables=variables))

    def _fall_back(self, files: Sequence[OutgoingFile]) -> None:
        """Have the controller get the files that the host could not download."""
        if not self._is_private:
            self._host.note(f"the host could not download {_listed(files)}, so the controller was asked for it")
        try:
            self._load(files)
        except HostError as error:
            if not (file := next((file for file in files if file.name in self._wrong_hashes), None)):
                raise
            hashes = f"its SHA-256 is {self._wrong_hashes[file.name]}, not {file.sha256}"
            raise HostError(
                f"{error}. The host's own download of {file.name} was rejected: {hashes}", error.output
            ) from None

    def _upload(self, starts: Mapping[str, int]) -> None:
        for batch in self._batches(starts):
            files, first = [part.file for part in batch], batch[0]
            doing = f"uploading {_listed(files)} ({format_size(sum(part.length for part in batch))})"
            if len(batch) == 1 and first.start:
                progress = f"{format_size(first.start)} of {format_size(first.file.size or 0)}"
                doing = f"uploading {first.file.name}, from {progress}"
            manifest = _manifest(files, {part.file.name: str(part.length) for part in batch})
            upload = (chunk for part in batch for chunk in part.chunks())
            self._record_arrivals(self._call(doing, "receive_files", variables={"manifest": manifest}, upload=upload))

    def _batches(self, starts: Mapping[str, int]) -> Iterator[list[_Part]]:
        """Cut what is missing into batches that the host can take in one call."""
        batch, room = list[_Part](), self._batch_bytes
        for file in self._missing:
            size = file.size or 0
            start = min(starts.get(file.name, 0), size)
            while True:
                batch.append(part := _Part(file, self._contents[file.name], start, min(room, size - start)))
                start, room = start + part.length, room - part.length
                if not room:
                    yield batch
                    batch, room = [], self._batch_bytes
                if start == size:
                    break
        if batch:
            yield batch

    def _call(
        self,
        doing: str,
        function: str,
        *arguments: str,
        variables: Mapping[str, str] | None = None,
        upload: Iterable[bytes] = (),
    ) -> str:
        """Run a function of the script, and return all that it printed. A call's result has only the last lines."""
        lines: list[str] = []
        done = set(self.arrived)

        def collect(line: str) -> None:
            lines.append(line)
            if len(self._files) > 1 and (arrived := values_of("have", line)):
                done.update(arrived)
                self._show_progress(done)

        call = SCRIPT.call(function, self.directory, *arguments)
        variables = {**(variables or {}), "is_private": shell_bool(self._is_private)}
        self._host.run(doing, call, variables=variables, upload=upload, on_line=collect)
        return "\n".join(lines)

    def _show_progress(self, done: Collection[str]) -> None:
        sizes = {name: file.size or 0 for name, file in self._files.items()}
        amount = f"{format_size(sum(sizes.get(name, 0) for name in done))} of {format_size(sum(sizes.values()))}"
        self._host.show_progress(f"{len(done)} of {len(sizes)} files, {amount}")

    def _record_arrivals(self, text: str) -> None:
        for name, sha256 in fields_of("have", text):
            self.arrived[name] = HostFile(join_path(self.directory, name), sha256)
        for name, sha256 in fields_of("damaged", text):
            self._wrong_hashes[name] = sha256


def _manifest(files: Sequence[OutgoingFile], values: Mapping[str, str]) -> str:
    """Describe to the script each file that has a value: one line of its key, size, value and name."""
    listed = (file for file in files if file.name in values)
    return "\n".join(f"{file.key} {file.size or -1} {values[file.name]} {file.name}" for file in listed)


def _escaped(url: str) -> str:
    """Percent-encode what cannot stand in a manifest or in curl's settings, but leave an international host name."""
    host = urlsplit(url).netloc.rpartition("@")[2]
    return quote(url, safe="%/:=&?~#+!$,;'@()*[]{}|^").replace(quote(host, safe="%:[]"), host, 1)


def _listed(files: Sequence[OutgoingFile]) -> str:
    return files[0].name if len(files) == 1 else some_of([file.label or file.name for file in files])
