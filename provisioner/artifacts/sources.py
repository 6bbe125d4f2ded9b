"""The settings that say where packages come from: channels, indexes, proxy and certificates."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit


@dataclass(frozen=True, repr=False)
class Sources:
    """A stack's package sources and network settings. It has no repr, because URLs can hold passwords."""

    channels: tuple[str, ...] = ("conda-forge",)
    conda_mirror: str | None = None
    index_url: str | None = None
    extra_index_urls: tuple[str, ...] = field(default=())
    find_links: tuple[str, ...] = ()
    """Pages of links to packages."""
    linked_files: tuple[Path, ...] = ()
    """Packages on the controller that are offered beside the indexes'."""
    pip_options: tuple[str, ...] = ()
    """Other options of the stack's requirements files, each as a line of such a file."""
    proxy: str | None = None
    no_proxy: str | None = None
    certificates: str | None = None
    """PEM text, trusted as well as the system's own."""
    delivery: str | None = None
    """host, push or serve."""
    serve_address: str | None = None
    is_locked: bool = False
    """No package may come from anywhere but the lock."""

    def bypasses_proxy(self, url: str) -> bool:
        """Return whether `no_proxy` covers the URL's host."""
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        return bool(self.no_proxy and proxy_bypass_environment(urlsplit(url).hostname, {"no": self.no_proxy}))

    @property
    def requirement_options(self) -> list[str]:
        """The lines that go before the requirements in every file for pip or uv."""
        return [*self.pip_options, *(f"--find-links {url}" for url in self.find_links)]

    @property
    def passwords(self) -> list[str]:
        """The passwords in the URLs, both percent-encoded and decoded, for masking."""
        urls = filter(None, (self.conda_mirror, self.index_url, self.proxy, *self.extra_index_urls, *self.find_links))
        written = [password for url in urls if (password := urlsplit(url).password)]
        return [*written, *map(unquote, written)]


def without_credentials(url: str) -> str:
    """Return a URL without its user name and password."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if "@" in parts.netloc else url


def as_netrc(url: str) -> str | None:
    """Return a URL's login as a line for .netrc, or None if it has none."""
    parts = urlsplit(url)
    if parts.username is None:
        return None
    login, password = (_netrc_word(unquote(text or "")) for text in (parts.username, parts.password))
    return f"machine {parts.hostname} login {login} password {password}"


def _netrc_word(text: str) -> str:
    """Quote a word for .netrc only if it needs it, because old readers do not understand quotes."""
    return text if re.fullmatch(r'[^\s"\\#]+', text) else '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def write_ca_bundle(sources: Sources, directory: Path) -> Path:
    """Write a PEM file of the controller's trusted certificates and the declared ones, and return its path."""
    import ssl

    from requests.certs import where  # type: ignore[attr-defined,unused-ignore]

    files = (os.environ.get("REQUESTS_CA_BUNDLE"), ssl.get_default_verify_paths().cafile, where())
    trusted = next(Path(file).read_bytes() for file in files if file and Path(file).is_file())
    bundle = directory / "certificates.pem"
    bundle.write_bytes(trusted + f"\n{sources.certificates or ''}".encode())
    return bundle


def network_environment(sources: Sources, directory: Path) -> dict[str, str]:
    """Return the environment that gives a program the proxy and certificates. `directory` gets the PEM file."""
    bundle = str(write_ca_bundle(sources, directory))
    environment = os.environ | dict.fromkeys(("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"), bundle)
    for name, value in (("http_proxy", sources.proxy), ("https_proxy", sources.proxy), ("no_proxy", sources.no_proxy)):
        if value:
            environment[name] = environment[name.upper()] = value
    return environment


def url_basename(url: str) -> str:
    """Return the last segment of a URL or path, which is a lock's name for a channel, an index or a file."""
    return unquote(urlsplit(url).path if "://" in url else url).rstrip("/").rpartition("/")[2]
