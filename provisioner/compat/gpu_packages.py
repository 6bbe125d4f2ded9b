"""Says which PyTorch and which CUDA a package is built against."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from provisioner.compat.frameworks.registry import FRAMEWORKS
from provisioner.compat.tables import Row, Tables
from provisioner.compat.versions import VersionSpec, numbers, series

PIN_PYTORCH = ("torchvision", "torchaudio", "xformers", "vllm")
"""Their wheels name the PyTorch that they need, so they are installed together with it."""
FLASH_ATTENTION = "flash-attn"
FLASH_ATTENTION_WHEELS = VersionSpec.parse(">=2.6,<=2.10")
"""The releases of PyTorch for which Dao-AILab/flash-attention's workflow publishes wheels."""
FLASH_ATTENTION_OLDEST_GPU = (8, 0)
_MODULES = {
    "torchvision": "torchvision",
    "torchaudio": "torchaudio",
    "xformers": "xformers.ops",
}
_MODULES_FOR_A_GPU = {
    FLASH_ATTENTION: "flash_attn",
    "vllm": "vllm",
    r"cupy(-cuda\w+)?": "cupy",
    "onnxruntime-gpu": "onnxruntime",
    r"tensorrt(-cu\d+)?": "tensorrt",
}
# Every release of these has a wheel on PyPI, so the table lacks none.
_COMPLETE = ("torchvision", "torchaudio")


class NoSuchRelease(Exception):
    """A requirement matches no release of a package whose releases are all known."""


@dataclass(frozen=True)
class Match:
    """The versions of a component that a requirement's releases are built against."""

    component: str
    versions: VersionSpec
    unknown: tuple[VersionSpec, ...] = ()
    """The versions that a release outside the table may be built against."""
    is_preference: bool = False
    """True if other versions can work too."""
    otherwise: str = ""
    """What happens with those."""


def module_of(name: str, *, uses_gpu: bool) -> str | None:
    """Return the module whose import shows that such a package fits the stack, or None for any other package."""
    modules = _MODULES | (_MODULES_FOR_A_GPU if uses_gpu else {})
    return next((module for pattern, module in modules.items() if re.fullmatch(pattern, name)), None)


def cuda_of_tag(text: str) -> VersionSpec | None:
    """Return the CUDA that the end of a version or of an index's URL names, as in cu118."""
    tag = re.search(r"[+/]cu(\d\d?)(\d)(/|/torch_stable\.html)?$", text)
    return VersionSpec.parse(f"{tag[1]}.{tag[2]}") if tag else None


def matches_of(requirement: Requirement, tables: Tables) -> Iterator[Match]:
    """Yield what a requirement asks of PyTorch and CUDA. May raise NoSuchRelease."""
    name = canonicalize_name(requirement.name)
    if name in PIN_PYTORCH and (file := re.search(r"/\w+-(\d[\w.+]*)-[^/]+\.whl", unquote(requirement.url or ""))):
        with contextlib.suppress(InvalidRequirement):
            requirement = Requirement(f"{name}=={file[1]}")
    if in_name := re.fullmatch(r"cupy-cuda(\d\d?)([\dx])|tensorrt-cu(\d\d)", name):
        yield Match("cuda", VersionSpec.parse(in_name[3] or f"{in_name[1]}.{in_name[2]}"))
    elif name == FLASH_ATTENTION and (
        wheel := re.search(r"\+cu(\d\d)\d?torch(\d+\.\d+)", unquote(requirement.url or ""))
    ):
        yield Match("pytorch", VersionSpec.parse(wheel[2]))
        yield Match("cuda", VersionSpec.parse(wheel[1]))
    elif name == FLASH_ATTENTION and not requirement.url and requirement.specifier.contains("2.999"):
        yield Match(
            "pytorch",
            FLASH_ATTENTION_WHEELS,
            is_preference=True,
            otherwise=". It may have to be compiled, which takes nvcc",
        )
    elif not requirement.url and (rows := _rows(name, tables)):
        public = SpecifierSet(re.sub(r"\+[\w.]+", "", str(requirement.specifier)))
        yield from _pytorch_matches(name, public, [row for row in rows if row["pytorch"]], tables)
        if tagged := cuda_of_tag(str(requirement.specifier)):
            yield Match("cuda", tagged)
        elif public == requirement.specifier:
            yield from _cuda_matches(public, rows)


def constraint_for(name: str, cuda: int, tables: Tables) -> str | None:
    """Return the constraint that keeps a package to its releases for a major version of CUDA, if it needs one."""
    rows = [row for row in _rows(name, tables) if row["cuda"]]
    first = [f">={row['version']}" for row in rows if int(row["cuda"]) == cuda]
    later = [f"<{row['version']}" for row in rows if int(row["cuda"]) > cuda]
    return name + ",".join([*first[:1], *later[:1]]) if first or later else None


def _rows(name: str, tables: Tables) -> list[Row]:
    rows = (row for row in tables.rows("built_against") if row["package"] == name)
    return sorted(rows, key=lambda row: Version(row["version"]))


def _allows(specifier: SpecifierSet, other: str) -> bool:
    return "===" in str(specifier) or not (specifier & other).is_unsatisfiable()


def _pytorch_matches(name: str, specifier: SpecifierSet, rows: list[Row], tables: Tables) -> Iterator[Match]:
    if not rows:
        return
    oldest, newest = rows[0], rows[-1]
    unknown = [f"<{oldest['pytorch']}"] if _allows(specifier, f"<{oldest['version']}") else []
    unknown += [f">{newest['pytorch'].lstrip('>=')}"] if _allows(specifier, f">{newest['version']}") else []
    pins = [row["pytorch"] for row in rows if specifier.contains(row["version"])]
    if not pins:
        if name in _COMPLETE and not unknown and not specifier.prereleases:
            raise NoSuchRelease
        return
    exact = sorted({pin.lstrip(">=") for pin in pins}, key=numbers)
    open_from = min((pin[2:] for pin in pins if pin.startswith(">=")), key=numbers, default=None)
    clauses = exact if len(exact) == 1 and not open_from else [f">={exact[0]}"]
    if len(exact) > 1 and not open_from:
        is_last_patch = any(build.row["version"] == exact[-1] for build in FRAMEWORKS["pytorch"].builds(tables))
        clauses.append(f"<={series(exact[-1]) if is_last_patch else exact[-1]}")
    # Such as PyTorch 2.12, which vLLM passed over.
    major, last = numbers(open_from or exact[-1])[:2]
    start = numbers(exact[0])[1] if numbers(exact[0])[0] == major else 0
    clauses += [f"!={major}.{minor}" for minor in range(start, last) if f"{major}.{minor}" not in map(series, exact)]
    yield Match("pytorch", VersionSpec.parse(",".join(clauses)), tuple(map(VersionSpec.parse, unknown)))


def _cuda_matches(specifier: SpecifierSet, rows: list[Row]) -> Iterator[Match]:
    steps = [row for row in rows if row["cuda"]]
    if not steps:
        return
    ends = [f",<{row['version']}" for row in steps[1:]]
    majors = [
        row["cuda"]
        for row, end in zip(steps, [*ends, ""], strict=True)
        if _allows(specifier, f">={row['version']}{end}")
    ]
    if majors and not _allows(specifier, f"<{steps[0]['version']}"):
        yield Match("cuda", VersionSpec.parse(majors[0] if len(majors) == 1 else f">={majors[0]}"))
    elif not majors:
        yield Match("cuda", VersionSpec.parse(f"<{steps[0]['cuda']}"), is_preference=True)
