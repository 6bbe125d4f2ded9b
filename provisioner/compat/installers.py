"""Finds the installers and archives in the tables that provide a resolved version. Each list is newest first."""

import re
from collections import defaultdict
from collections.abc import Sequence

from provisioner.compat.platform import Platform
from provisioner.compat.tables import GpuModel, Row, Tables, arch_of
from provisioner.compat.versions import ANY, VersionSpec, first_series, numbers

_FIRST_CUDNN_FOR_A_WHOLE_MAJOR = (8, 1)
_FIRST_DRIVER_WITH_TODAYS_NAMES = 522
_DATACENTER = re.compile(r"Tesla|GRID|^(NVIDIA )?(G?[BH]\d{2,3}|[AL]\d{1,3}[A-Z]?|T4G?|[KMPV]\d{1,3}S?)\b")
_WORKSTATION = re.compile(r"Quadro|RTX (A\d|PRO|\d+ (SFF )?Ada)|^(NVIDIA )?T\d{3,4}\b")
_LAPTOP = re.compile(r"Laptop|Mobile|Max-Q|\b\d{3}MX?\b|\bMX ?\d{3}")


def _rows_for(tables: Tables, component: str, platform: Platform) -> list[Row]:
    wanted = (component, platform.os, platform.arch)
    return [row for row in tables.rows("downloads") if (row["component"], row["os"], arch_of(row)) == wanted]


def downloads(
    tables: Tables, component: str, platform: Platform, version: VersionSpec = ANY, variant: str | None = None
) -> list[Row]:
    rows = reversed(_rows_for(tables, component, platform))
    listed = (row for row in rows if row["version"] != "any" and variant in (None, row["variant"]))
    return [row for row in listed if version.allows(".".join(map(str, numbers(row["version"]))))]


def cudnn_archives(tables: Tables, platform: Platform, version: VersionSpec, cuda: str) -> list[Row]:
    rows = downloads(tables, "cudnn", platform, version)
    of_the_major = [row for row in rows if numbers(row["variant"])[:1] == numbers(cuda)[:1]]
    own = [row for row in of_the_major if row["variant"] == cuda]
    return own or [row for row in of_the_major if numbers(row["version"]) >= _FIRST_CUDNN_FOR_A_WHOLE_MAJOR]


def toolkit_components(tables: Tables, cuda: str) -> list[str]:
    rows = [row for row in tables.rows("cuda_components") if numbers(row["version"]) <= numbers(cuda)]
    return rows[-1]["components"].split() if rows else []


def runtime_library(tables: Tables, version: VersionSpec) -> str | None:
    row = tables.toolkit(VersionSpec.parse(first_series(version)))
    return f"cudart64_{row['cudart'].replace('.', '')}.dll" if row and row["cudart"] else None


def driver_kind(gpus: Sequence[GpuModel], *, is_laptop: bool, is_server: bool) -> str:
    if any(_DATACENTER.search(gpu.name) for gpu in gpus):
        return "datacenter-server" if is_server else "datacenter"
    if any(_WORKSTATION.search(gpu.name) for gpu in gpus):
        return "workstation-server" if is_server else "workstation"
    return "laptop" if is_laptop or any(_LAPTOP.search(gpu.name) for gpu in gpus) else "desktop"


def driver_packages(tables: Tables, kind: str, declared: VersionSpec) -> list[Row]:
    """Return the Windows installers of a driver. The URL of an unlisted version follows the pattern of recent ones."""
    variants = ("workstation", kind) if kind == "workstation-server" else (f"{kind}-dch", kind)
    rows = [row for each in variants for row in downloads(tables, "driver", Platform("windows"), declared, each)]
    # Of one version the DCH package comes first, so that a lock takes it: it installs over either kind of driver.
    rows.sort(key=lambda row: numbers(row["version"]), reverse=True)
    if (
        rows
        or not re.fullmatch(r"\d+\.\d\d", declared.text)
        or numbers(declared.text)[0] < _FIRST_DRIVER_WITH_TODAYS_NAMES
    ):
        return rows
    patterns = (
        row
        for row in tables.rows("downloads")
        if (row["component"], row["version"], row["variant"], row["os"]) == ("driver", "any", kind, "windows")
    )
    return [
        defaultdict(str, row, version=declared.text, url=row["url"].replace("{version}", declared.text))
        for row in patterns
    ]


def driver_runfiles(tables: Tables, platform: Platform, is_for_datacenter: bool) -> list[Row]:
    """Return the Linux runfiles, each of which serves any GPU. URL patterns come last, with VERSION in them."""
    rows = _rows_for(tables, "driver", platform)
    rows.sort(key=lambda row: (numbers(row["version"]), (row["variant"] == "datacenter") == is_for_datacenter))
    return [defaultdict(str, row, url=row["url"].replace("{version}", "VERSION")) for row in reversed(rows)]
