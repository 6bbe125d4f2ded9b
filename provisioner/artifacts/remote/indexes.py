"""Queries Python package indexes from the controller, directly and through uv."""

import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from provisioner.artifacts.artifact import MAIN_INDEX
from provisioner.artifacts.integrity.hashes import sha256_of
from provisioner.artifacts.remote.programs import Programs
from provisioner.artifacts.remote.vendor_files import web_client, without_queries
from provisioner.artifacts.sources import Sources, url_basename
from provisioner.artifacts.storage import cache
from provisioner.errors import HostError
from provisioner.redaction import MASK, redact

_FRAGMENT_WITH_NO_HASH = re.compile(r"""(href=["'][^"'#]*)#[^"'=]*(?=["'])""")
_TRIES = 3
_LINKS = "links"


@dataclass(frozen=True)
class IndexFile:
    """A wheel or sdist that an index lists."""

    file: str
    index: str
    sha256: str
    size: int | None
    url: str = field(repr=False)


def run_uv(
    programs: Programs,
    sources: Sources,
    failure: str,
    *arguments: str | Path,
    stdin: str = "",
    more: Mapping[str, str] | None = None,
) -> str:
    """Run `uv pip compile` against the stack's indexes, and return its output. `more` adds to its environment."""
    from uv import find_uv_bin

    # In the environment, not on the command line: an index's URL can hold a password.
    settings = {"UV_DEFAULT_INDEX": _declared_index(sources), "UV_INDEX": " ".join(sources.extra_index_urls)}
    command = [find_uv_bin(), "pip", "compile", "--no-config", "--no-header", "--no-progress", "--color", "never"]
    command += ["--cache-dir", str(cache.cache_directory() / "uv"), "--python", sys.executable, "--no-python-downloads"]
    # As pip does, it takes the best version of any index.
    command += ["--index-strategy", "unsafe-best-match"]
    command += ["--pre"] if "--pre" in sources.pip_options else []
    command += ["--no-index"] if "--no-index" in sources.pip_options else []
    directories = dict.fromkeys(file.parent.as_uri() for file in sources.linked_files)
    settings["UV_FIND_LINKS"] = ",".join([*sources.find_links, *directories])
    given = {name: value for name, value in settings.items() if value}
    return programs.run(failure, [*command, *arguments], sources, stdin=stdin, settings=given | dict(more or {}))


def _declared_index(sources: Sources) -> str:
    return sources.index_url or os.environ.get("PIP_INDEX_URL", "")


def main_index(programs: Programs, sources: Sources) -> str:
    """Return the URL of the main index: the declared one, or else uv's default."""
    if declared := _declared_index(sources):
        return declared
    return run_uv(programs, Sources(), "uv does not run", "--emit-index-url", "-").split()[1]


def index_files(sources: Sources, main: str, package: str) -> Sequence[IndexFile]:
    """Return a package's files on every index, those of the main index first."""
    indexes = [(MAIN_INDEX, main), *((_name_of(each), each) for each in sources.extra_index_urls)]
    pages = (
        []
        if "--no-index" in sources.pip_options
        else [(name, f"{url.rstrip('/')}/{package}/") for name, url in indexes]
    )
    files = [file for name, url in pages for file in _page(sources, name, url, package)]
    linked = [file for url in sources.find_links for file in _page(sources, _LINKS, url, package)]
    own = re.compile(re.sub(r"[-_.]+", "[-_.]+", package) + r"-\d", re.IGNORECASE).match
    local = (
        IndexFile(path.name, _LINKS, sha256_of(path), path.stat().st_size, str(path))
        for path in sources.linked_files
        if own(path.name)
    )
    return [*files, *(file for file in linked if own(file.file)), *local]


def _name_of(index: str) -> str:
    """Return what a lock calls an extra index: the last part of its path, unless that could be a token."""
    name = url_basename(re.sub(r"/\+?simple/?$", "", redact(index)))
    return name if name and MASK not in name else "extra"


def _page(sources: Sources, name: str, url: str, package: str) -> list[IndexFile]:
    from mousebender import simple
    from requests.adapters import HTTPAdapter, Retry

    # PyPI's pages declare a later minor version than mousebender knows. Those only add keys.
    warnings.filterwarnings("ignore", category=simple.APIVersionWarning)
    try:
        with web_client(sources, url) as (session, options):
            session.mount(url, HTTPAdapter(max_retries=Retry(_TRIES, backoff_factor=0.5, status_forcelist=(502, 503))))
            page = session.get(url, headers={"Accept": simple.ACCEPT_SUPPORTED}, **options)
        # PyTorch's index answers 403 for a package that it does not have.
        if page.status_code == 404 or (page.status_code == 403 and name != MAIN_INDEX):
            return []
        page.raise_for_status()
        content_type = page.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        # mousebender takes every fragment for a hash, and fails on a link within the page.
        text = _FRAGMENT_WITH_NO_HASH.sub(r"\1", page.content.decode(errors="replace"))
        files: Any = simple.parse_project_details(text, content_type, package)["files"]
        rows = [(file["url"], file["hashes"].get("sha256"), file.get("size")) for file in files]
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        simple.UnsupportedMIMEType,
        simple.UnsupportedAPIVersion,
    ) as error:
        fix = "Check pip.index_url, proxy and ca_bundle, which the controller uses too"
        raise HostError(f"the index could not be read for {package}. {fix}", without_queries(error)) from None
    rows = [(_with_login(urljoin(page.url, link), url), sha256, size) for link, sha256, size in rows]
    return [IndexFile(url_basename(link), name, (sha256 or "").lower(), size, link) for link, sha256, size in rows]


def _with_login(url: str, index: str) -> str:
    """Return a file's URL with the index's credentials, if it is on the same server."""
    file, own = urlsplit(url), urlsplit(index)
    is_the_same_server = (file.scheme, file.hostname, file.port) == (own.scheme, own.hostname, own.port)
    return file._replace(netloc=own.netloc).geturl() if is_the_same_server else url


def size_at(sources: Sources, url: str) -> int | None:
    """Return a file's size from a HEAD request, or None. Some indexes do not list sizes."""
    try:
        with web_client(sources, url) as (session, options):
            answer = session.head(url, allow_redirects=True, headers={"Accept-Encoding": "identity"}, **options)
    except OSError:
        return None
    length = answer.headers.get("Content-Length", "")
    return int(length) or None if answer.ok and length.isdecimal() else None
