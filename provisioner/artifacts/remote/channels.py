"""Solves, locates and unpacks conda packages on the controller."""

import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.remote.helpers import Helper
from provisioner.artifacts.remote.programs import Programs
from provisioner.artifacts.sources import Sources, url_basename
from provisioner.artifacts.storage import cache
from provisioner.compat.platform import Platform
from provisioner.errors import HostError

_CHECK = "Check the channels, mirror, proxy and ca_bundle, which the controller uses too"
_OLDEST_KERNEL = "4.18"


def url_in_channel(sources: Sources, package: Artifact) -> str:
    """Return the URL of a locked conda package in the stack's channels or mirror."""
    from rattler import Channel

    wanted, _, platform = package.origin.rpartition("/")
    if not (name := next((each for each in sources.channels if url_basename(each) == wanted), None)):
        raise HostError(f"{package.file} is from the channel {wanted}, which the stack does not have")
    if "://" not in name:
        name = f"{sources.conda_mirror.rstrip('/')}/{name}" if sources.conda_mirror else Channel(name).base_url
    return f"{name.rstrip('/')}/{platform}/{package.file}"


def newest_helper(programs: Programs, sources: Sources, platform: str, helper: Helper) -> Artifact:
    """Return the newest release of a helper package in the channels."""
    failure = f"the controller could not download {helper.name}. {_CHECK}"
    wanted = [helper.specification]
    return _packages(programs, sources, failure, work="newest", platform=platform, specifications=wanted)[0]


def solve(
    programs: Programs,
    sources: Sources,
    platform: Platform,
    glibc: str,
    specifications: Sequence[str],
    kept: Mapping[str, str],
) -> list[Artifact]:
    """Return the packages that satisfy the specifications, changing as few of `kept` as possible.

    `kept` has a file for each name, with or without its ending.
    """
    system = {"__win": "10"} if platform.is_windows else {"__unix": "0", "__linux": _OLDEST_KERNEL, "__glibc": glibc}
    return _packages(
        programs,
        sources,
        f"conda's packages could not be solved for {', '.join(specifications)}",
        work="solve",
        platform=platform.conda_subdir,
        specifications=list(specifications),
        system=system,
        kept=dict(kept),
    )


def extract_members(programs: Programs, archive: Path, pattern: str) -> list[Path]:
    """Put the package's files that match the glob in the cache, and return their paths."""
    cache.cache_directory().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.cache_directory()) as directory:
        _call_worker(
            programs,
            Sources(),
            f"{archive.name} cannot be unpacked",
            work="unpack",
            archive=str(archive),
            directory=directory,
        )
        if not (members := sorted(Path(directory).glob(pattern))):
            raise HostError(f"{archive.name} has no {pattern}")
        return [cache.move_in(member, member.name) for member in members]


def _packages(programs: Programs, sources: Sources, failure: str, **request: Any) -> list[Artifact]:
    request |= {"channels": sources.channels, "mirror": sources.conda_mirror}
    found = _call_worker(programs, sources, failure, cache=str(cache.cache_directory() / "repodata"), **request)
    return sorted((Artifact("conda", **fields) for fields in found), key=lambda package: package.name)


def _call_worker(programs: Programs, sources: Sources, failure: str, **request: Any) -> Any:
    """Run rattler_worker.py on a request, and return its answer."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("rattler_worker.py"))]
    return json.loads(programs.run(failure, command, sources, stdin=json.dumps(request)))
