"""Works out one SSH hop from the inventory's settings and OpenSSH's configuration."""

import getpass
import glob
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import paramiko

from provisioner.documents.text import user_path
from provisioner.errors import Unreachable
from provisioner.transport.base import DEFAULT_TIMEOUT, Endpoint
from provisioner.transport.known_hosts import host_key_name

_DEFAULT_KEYS = tuple(f"~/.ssh/id_{kind}" for kind in ("ed25519", "ecdsa", "rsa", "ed25519_sk", "ecdsa_sk"))
_MAX_DEPTH = 8
_DIRECTIVE = re.compile(r"\s*(\w+)[\s=]+(.*)")
_COMMENT = re.compile(r'("[^"]*")|\s#.*')
_CRITERIA, _CRITERIA_ALONE = ("host", "originalhost", "user", "localuser", "exec"), ("all", "canonical", "final")
_UNFILLED = "\x01"
_CERTIFICATE = "\x02"
_TOKENS = paramiko.SSHConfig.TOKENS_BY_CONFIG_KEY


class _Config(paramiko.SSHConfig):
    TOKENS_BY_CONFIG_KEY = {**_TOKENS, "identityagent": _TOKENS["identityfile"]}


@dataclass(frozen=True)
class Hop:
    """The resolved settings of one SSH connection. `through` is the jump host to go by, if there is one."""

    host: str
    port: int
    user: str
    timeout: float
    key_files: tuple[Path, ...]
    keys_are_named: bool
    identities_only: bool
    certificate_files: tuple[Path, ...]
    agent: str | None
    """The agent's socket, or "none". None means the usual agent."""
    unsupported: tuple[str, ...]
    """The settings for this host that only OpenSSH's own client can follow."""
    host_key_name: str
    known_hosts: tuple[Path, ...]
    accept_new_keys: bool
    proxy_command: str | None
    through: "Hop | None"
    password: str | None = field(repr=False)
    key_passphrase: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.user}@{self.host}:{self.port}"


def load_config(file: str | None) -> paramiko.SSHConfig:
    path = user_path(str(file or "~/.ssh/config"))
    try:
        lines = _lines(path, 0) if file or path.is_file() else ()
        # paramiko fails on CanonicalizeHostname without a list of domains.
        return _Config.from_text("\n".join([*lines, "host *", 'canonicaldomains ""']))
    except (OSError, ValueError, paramiko.SSHException) as error:
        raise Unreachable(f"cannot use the SSH configuration {path}: {error}") from None


def _lines(path: Path, depth: int) -> Iterator[str]:
    """Yield a configuration file's lines with its Include lines expanded, which paramiko does not do."""
    if depth > _MAX_DEPTH:
        raise ValueError("its Include lines form a loop")
    section = "Host *"
    for line in path.read_text("utf-8-sig", errors="replace").splitlines():
        directive = _DIRECTIVE.fullmatch(line)
        keyword = directive[1].lower() if directive else ""
        if directive and keyword == "include":
            for pattern in shlex.split(directive[2], comments=True):
                for name in sorted(glob.glob(str(Path.home() / ".ssh" / user_path(pattern)))):  # noqa: PTH207
                    yield from _lines(Path(name), depth + 1)
                    yield section
        elif directive:
            line = _for_paramiko(keyword, directive[2])
            section = line if keyword in ("host", "match") else section
            yield line


def _for_paramiko(keyword: str, value: str) -> str:
    """Rewrite a directive for paramiko, which keeps comments in values and treats unknown Match criteria as met."""
    if keyword == "proxycommand":
        # paramiko would expand these tokens before the inventory's settings are applied.
        return f"{keyword} {value.replace('%', _UNFILLED)}"
    value = _COMMENT.sub(lambda found: found[1] or "", value).strip()
    if keyword == "certificatefile":
        # Only for a key's file does paramiko both keep every value and expand its tokens.
        return "identityfile " + _CERTIFICATE + value.strip('"')
    if keyword == "match":
        words = iter(shlex.split(value))
        for criterion in (word.lower().removeprefix("!") for word in words):
            if criterion not in _CRITERIA_ALONE and (criterion not in _CRITERIA or next(words, None) is None):
                return "host !*"
    return f"{keyword} {value}"


def plan_hop(endpoint: Endpoint, config: paramiko.SSHConfig) -> Hop:
    """Combine an endpoint with the SSH configuration. The inventory's settings win."""
    try:
        return _plan(endpoint, config, None, 0)
    except (ValueError, paramiko.SSHException) as error:
        raise Unreachable(f"the SSH settings for {endpoint.address} are not valid: {error}") from None


def _plan(endpoint: Endpoint, config: paramiko.SSHConfig, through: Hop | None, depth: int) -> Hop:
    if depth > _MAX_DEPTH:
        raise ValueError("its ProxyJump hosts form a loop")
    options: dict[str, Any] = dict(config.lookup(endpoint.address))
    given = dict(endpoint.ssh_options)
    if given.keys() & {"proxyjump", "proxycommand"}:
        options |= {"proxyjump": None, "proxycommand": None}
    key_files = [name for name in (endpoint.key_file, given.pop("identityfile", None)) if name]
    certificates = [given["certificatefile"]] if "certificatefile" in given else []
    for name in options.get("identityfile", []):
        (certificates if name.startswith(_CERTIFICATE) else key_files).append(name.removeprefix(_CERTIFICATE))
    options |= given
    host = options["hostname"]
    port = endpoint.port or int(options.get("port", 22))
    user = endpoint.user or options.get("user") or getpass.getuser()
    if through is None and (options.get("proxyjump") or "none").lower() != "none":
        for jump in options["proxyjump"].split(","):
            through = _plan(_jump_endpoint(jump, endpoint), config, through, depth + 1)
    proxy_command = None if through else options.get("proxycommand")
    if proxy_command:
        tokens = {"h": shlex.quote(host), "n": shlex.quote(endpoint.address), "p": str(port), "r": shlex.quote(user)}
        written = proxy_command.replace(_UNFILLED, "%")
        proxy_command = re.sub("%([hnpr%])", lambda token: tokens.get(token[1], "%"), written)
    # With nowhere to record keys, a changed one would pass as new.
    named = (name for name in shlex.split(options.get("userknownhostsfile", "")) if name not in ("/dev/null", "none"))
    known_hosts = list(named) or ["~/.ssh/known_hosts", "~/.ssh/known_hosts2"]
    known_hosts += shlex.split(options.get("globalknownhostsfile", "/etc/ssh/ssh_known_hosts"))
    return Hop(
        host=host,
        port=port,
        user=user,
        timeout=endpoint.timeout or float(options.get("connecttimeout", 0)) or DEFAULT_TIMEOUT,
        key_files=tuple(user_path(name) for name in key_files or _DEFAULT_KEYS),
        keys_are_named=bool(key_files),
        identities_only=options.get("identitiesonly", "no").lower() == "yes",
        certificate_files=tuple(map(user_path, certificates)),
        agent=_agent_socket(options.get("identityagent", "SSH_AUTH_SOCK")),
        unsupported=tuple(
            name
            for name in ("PKCS11Provider", "KnownHostsCommand", "HostbasedAuthentication")
            if options.get(name.lower(), "no").lower() not in ("no", "none")
        ),
        host_key_name=options.get("hostkeyalias", "").lower() or host_key_name(host, port),
        known_hosts=tuple(user_path(name) for name in known_hosts),
        accept_new_keys=options.get("stricthostkeychecking", "").lower() in ("accept-new", "no", "off"),
        proxy_command=proxy_command,
        through=through,
        password=endpoint.password,
        key_passphrase=endpoint.key_passphrase,
    )


def _agent_socket(setting: str) -> str | None:
    if setting in ("SSH_AUTH_SOCK", "none"):
        return None if setting == "SSH_AUTH_SOCK" else setting
    return str(user_path(os.path.expandvars(setting)))


def _jump_endpoint(jump: str, target: Endpoint) -> Endpoint:
    """Parse one ProxyJump host. As with ssh, it has its own configuration, and never gets the target's password."""
    address = urlsplit("//" + jump.strip().removeprefix("ssh://"))
    if not address.hostname:
        raise ValueError(f"ProxyJump '{jump}' names no host")
    # urlsplit folds case, which the aliases in a configuration do not.
    alias = address.netloc.rpartition("@")[2].strip("[")[: len(address.hostname)]
    return Endpoint(alias, port=address.port, user=address.username, timeout=target.timeout)
