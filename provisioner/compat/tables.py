"""The compatibility tables: those under data/, and a site's additions, as typed rows."""

import csv
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from provisioner.compat.platform import X86_64
from provisioner.compat.versions import VersionSpec, numbers, series

Row = Mapping[str, str]
DATA = Path(__file__).with_name("data")
# A site's row replaces the shipped one that has the same architecture, and the same values in these columns.
_KEYS = {
    "built_against": ("version", "package"),
    "keras": ("tensorflow",),
    "cuda": ("version",),
    "cuda_wheels": ("version",),
    "cudnn": ("version", "cuda"),
    "architectures": ("capability",),
    "drivers": ("branch", "os"),
    "gpus": ("name", "capability"),
    "cuda_components": ("version",),
    "first_releases": ("component",),
    "downloads": ("version", "component", "variant", "os"),
}
_BY_SERIES = ("cuda_wheels",)


@dataclass(frozen=True)
class GpuModel:
    name: str
    capability: str | None
    listed_by_driver: str | None = None
    is_model: bool = True
    """False if only a capability was given."""
    only_on: str | None = None
    """The CPU architecture, for a GPU that is built into one package with its CPU."""
    needs_open_modules: bool = False
    """True if it needs the open kernel modules, although other GPUs of its capability do not."""

    @property
    def label(self) -> str:
        return f"{self.name} (compute capability {self.capability})"


def arch_of(row: Row) -> str:
    """Return the CPU architecture that a row is for."""
    return row.get("arch") or X86_64


def shipped_rows(table: str) -> list[dict[str, str]]:
    with (DATA / f"{table}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


class Tables:
    """The shipped tables with a site's additions. Each is read when it is first used. An empty cell means unknown."""

    def __init__(self, additions: Mapping[str, Sequence[Row]] | None = None) -> None:
        self._additions = additions or {}
        self._rows: dict[str, list[Row]] = {}

    def rows(self, table: str) -> list[Row]:
        """Return the rows of a table that is not a framework's, oldest first."""
        if table not in self._rows:
            first, *others = _KEYS[table]

            def key(row: Row) -> tuple[str, ...]:
                return (series(row[first]) if table in _BY_SERIES else row[first], *(row[column] for column in others))

            self._rows[table] = self.merged_rows(table, key, first)
        return self._rows[table]

    def merged_rows(self, table: str, key: Callable[[Row], tuple[str, ...]], sorted_by: str) -> list[Row]:
        """Return the shipped rows and the site's. A site's row replaces the shipped one that has the same key."""
        added = self._additions.get(table, ())
        # Two GPUs can share a name, but a site that lists the name means the one that it has.
        renamed = {row["name"] for row in added} if table == "gpus" else set()
        kept = (row for row in shipped_rows(table) if row.get("name") not in renamed)
        merged = {(arch_of(row), *key(row)): defaultdict(str, row) for row in (*kept, *added)}
        return sorted(merged.values(), key=lambda row: numbers(row[sorted_by]))

    @cached_property
    def keras(self) -> dict[str, Row]:
        return {row["tensorflow"]: row for row in self.rows("keras")}

    @cached_property
    def toolkits(self) -> dict[str, list[Row]]:
        return self._by_series("cuda")

    @cached_property
    def cudnns(self) -> dict[str, list[Row]]:
        return self._by_series("cudnn")

    @cached_property
    def cuda_wheels(self) -> dict[str, Row]:
        return {series(row["version"]): row for row in self.rows("cuda_wheels")}

    @cached_property
    def architectures(self) -> dict[str, Row]:
        return {row["capability"]: row for row in self.rows("architectures")}

    @cached_property
    def driver_branches(self) -> list[Row]:
        return self.rows("drivers")

    @cached_property
    def gpus(self) -> list[GpuModel]:
        return [_gpu(row) for row in self.rows("gpus")]

    @cached_property
    def gpus_by_device_id(self) -> dict[str, GpuModel]:
        return {device_id: _gpu(row) for row in self.rows("gpus") for device_id in row["device_ids"].split()}

    def first_release(self, component: str, arch: str) -> str | None:
        """Return the first version of a component that exists for an architecture other than x86-64."""
        rows = (row for row in self.rows("first_releases") if (row["component"], row["arch"]) == (component, arch))
        return next((row["version"] for row in rows), None)

    def toolkit(self, version: VersionSpec) -> Row | None:
        """Return the oldest release of CUDA that fits, because it asks least of the driver."""
        releases = self.toolkits.get(series(version.text), [])
        return next((row for row in releases if version.accepts(row["version"])), releases[0] if releases else None)

    def _by_series(self, table: str) -> dict[str, list[Row]]:
        grouped: dict[str, list[Row]] = {}
        for row in self.rows(table):
            grouped.setdefault(series(row["version"]), []).append(row)
        return grouped


def _gpu(row: Row) -> GpuModel:
    return GpuModel(
        row["name"],
        row["capability"],
        row["listed_by_driver"] or None,
        only_on=row["only_on"] or None,
        needs_open_modules=row["open_modules"] == "required",
    )


@cache
def shipped_tables() -> Tables:
    return Tables()
