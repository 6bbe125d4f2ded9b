"""A program that queries, solves or unpacks conda packages. It reads a JSON request and prints a JSON answer.

rattler takes its proxy and certificates only from the environment, so it gets a process of its own.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from rattler import (
    BuildString,
    Channel,
    ChannelConfig,
    Gateway,
    GenericVirtualPackage,
    PackageName,
    RepoDataRecord,
    Version,
    solve,
)
from rattler.package_streaming import extract

Request = dict[str, Any]


def _channels(request: Request) -> list[Channel]:
    config = ChannelConfig(request["mirror"].rstrip("/") + "/") if request["mirror"] else ChannelConfig()
    return [Channel(name, config) for name in request["channels"]]


def _as_fields(record: RepoDataRecord) -> dict[str, Any]:
    channel, platform = record.url.rstrip("/").split("/")[-3:-1]
    return {
        "name": record.name.normalized,
        "version": str(record.version),
        "file": record.file_name,
        "origin": f"{channel}/{platform}",
        "sha256": record.sha256.hex() if record.sha256 else "",
        "size": record.size,
    }


async def _newest(request: Request) -> list[RepoDataRecord]:
    gateway, platform, (package,) = Gateway(Path(request["cache"])), request["platform"], request["specifications"]
    for channel in sorted(_channels(request), key=lambda channel: "conda-forge" not in channel.base_url):
        found = await gateway.query([channel], [platform], [package], recursive=False)
        records = (record for group in found for record in group)
        if releases := [each for each in records if each.sha256 and str(each.version).replace(".", "").isdigit()]:
            return [max(releases, key=lambda record: (record.version, record.build_number))]
    raise LookupError(f"no {package} for {platform} in the channels")


async def _solve(request: Request) -> list[RepoDataRecord]:
    gateway, channels = Gateway(Path(request["cache"])), _channels(request)
    platforms: list[Any] = [request["platform"], "noarch"]
    kept: dict[str, str] = request["kept"]
    found = await gateway.query(channels, platforms, list(kept), recursive=False) if kept else []
    preferred = {
        each.name.normalized: each
        for group in found
        for each in group
        if kept.get(each.name.normalized) in (each.file_name, f"{each.name.normalized}-{each.version}-{each.build}")
    }
    system = [
        GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
        for name, version in request["system"].items()
    ]
    return await solve(
        channels,
        request["specifications"],
        gateway,
        platforms,
        locked_packages=list(preferred.values()),
        virtual_packages=system,
    )


def _answer(request: Request) -> object:
    if request["work"] == "unpack":
        extract(Path(request["archive"]), Path(request["directory"]))
        return None
    return list(map(_as_fields, asyncio.run(_solve(request) if request["work"] == "solve" else _newest(request))))


def main() -> int:
    """Answer the request on standard input, and return the exit status."""
    try:
        print(json.dumps(_answer(json.load(sys.stdin))), flush=True)
    except Exception as error:  # rattler's errors share no base class.
        print(error, file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads can outlive the interpreter's shutdown and crash it.
    os._exit(main())
