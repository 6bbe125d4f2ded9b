"""Merges a conda environment.yml into the stack that names it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name

from provisioner.compat.model import declared_version
from provisioner.compat.versions import VersionSpec
from provisioner.declaration.conda_packages import component_of_conda_package, managed_frameworks, parse_conda_line
from provisioner.declaration.keys import option
from provisioner.declaration.listed_frameworks import narrow
from provisioner.declaration.model import EnvironmentFile
from provisioner.declaration.named_files import find_file, items_of
from provisioner.declaration.other_systems import is_of_another_system
from provisioner.declaration.requirements import PackageReader
from provisioner.documents.dependencies.lines import logical_lines
from provisioner.documents.nodes import Map, Seq
from provisioner.documents.text import read_text
from provisioner.documents.yaml_loader import parse_yaml
from provisioner.errors import InputError, Location, Problem, bad_input
from provisioner.playbook.schemas import schema

_INSTALLED_ANYWAY = ("pip", "keras-base", "keras-estimator")
_OTHER_NAMES = {"pytorch-cuda": "cuda", "cuda-version": "cuda", "pytorch-gpu": "pytorch"}
# conda's packages of these would bring a second PyTorch, so their wheels are installed.
_DEPEND_ON_PYTORCH = (
    *("torchvision", "torchaudio", "torchtext", "torchdata", "xformers", "flash-attn", "vllm", "torchmetrics"),
    *("pytorch-lightning", "lightning", "timm", "kornia", "accelerate", "captum", "gpytorch", "botorch", "fastai"),
    *("pyg", "pytorch_geometric", "sentence-transformers", "peft", "skorch", "monai"),
)
# Anaconda's own come under terms that only a person can accept.
_NOT_TAKEN = ("defaults", "nodefaults")


def merge_environment_file(stack: Map, os: str, playbook_directory: Path) -> EnvironmentFile:
    """Merge the stack's environment.yml into it. The stack's own values win, and the file can narrow its versions."""
    name = option(stack, "conda", "environment_file")
    if not name:
        return EnvironmentFile()
    named_at = stack["conda"].place("environment_file")
    path = find_file(name, named_at, playbook_directory)
    document = parse_yaml(read_text(path, named_at), Location(str(path)))
    schema("environment", "an environment file").check(document, Location(str(path), 1))
    if document.get("name") not in (None, "base", "root"):
        _fill(stack, "env", str(document["name"]), document.place("name"))
    if channels := [str(channel) for channel in document.get("channels") or () if channel not in _NOT_TAKEN]:
        _fill(stack["conda"], "channels", list(dict.fromkeys([*channels, "conda-forge"])), document.place("channels"))
    for variable, value in (document.get("variables") or {}).items():
        variables = _fill(stack, "variables", Map(named_at), named_at)
        _fill(variables, variable, _plain(value), document["variables"].place(variable))
    _fill(stack, "python", Map(named_at), named_at)
    file, problems, foreign = EnvironmentFile(), list[Problem](), []
    entries = list(items_of(document, "dependencies"))
    if any("pytorch-cuda" in each for each, _ in entries):
        # That one chooses the build, and this may be any later minor release.
        entries = [(each, where) for each, where in entries if not re.match(r"(.*::)?cuda-version\b", str(each))]
    conda_lines = Seq(stack["conda"].place("packages"))
    for item in items_of(stack["conda"], "packages"):
        conda_lines.add(*item)
    for entry, where in entries:
        try:
            if isinstance(entry, Map):
                _take_pip_lines(stack, entry, file)
            elif is_of_another_system(package := parse_conda_line(str(entry), where).name, os, "conda"):
                foreign.append(package)
            else:
                _take_conda_line(stack, str(entry), where, file, conda_lines)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems, *_problems_of_pip_lines(file, os))
    if conda_lines:
        stack["conda"].put("packages", conda_lines, conda_lines.where)
    if foreign:
        file.warnings.append(f"{path}: these packages are for another system, and are left out: {', '.join(foreign)}")
    if file.pip_lines:
        # The key says which role has to run.
        _fill(stack, "packages", Seq(named_at), file.pip_lines[0][1])
    schema("stack", "the stack").check(stack, named_at)
    return file


def _problems_of_pip_lines(file: EnvironmentFile, os: str) -> Sequence[Problem]:
    reader = PackageReader(os)
    reader.add_lines(file.pip_lines)
    try:
        reader.finished()
    except InputError as error:
        return error.problems
    return ()


def _plain(value: Any) -> Any:
    """Return a value of the file as plain text, never as a template. As in conda, a missing value is empty."""
    if value is None:
        return ""
    return str(value) if isinstance(value, str) else value


def _fill(settings: Map, key: str, value: Any, where: Location) -> Any:
    if key not in settings:
        settings.put(key, value, where)
    return settings[key]


def _take_pip_lines(stack: Map, entry: Map, file: EnvironmentFile) -> None:
    for line, where in items_of(entry, "pip"):
        package = canonicalize_name(re.split(r"[^\w.-]", line)[0])
        for framework in managed_frameworks(stack):
            if package in framework.all_distributions and "://" not in line:
                _fill(stack, framework.key, Map(where), where)
        file.pip_lines += [(text, where) for _, text in logical_lines(str(line))]


def _take_conda_line(stack: Map, line: str, where: Location, file: EnvironmentFile, conda_lines: Seq) -> None:
    parsed = parse_conda_line(line, where)
    component = _OTHER_NAMES.get(parsed.name) or component_of_conda_package(parsed.name, stack)
    # A framework comes from its wheels here, so the parts of conda's own build of it are not needed.
    internals = (framework.conda_internals for framework in managed_frameworks(stack) if framework.conda_internals)
    if component:
        narrow(stack, component, declared_version(component, parsed.versions, where), line, where)
    elif parsed.name in _DEPEND_ON_PYTORCH:
        name = "torch-geometric" if parsed.name in ("pyg", "pytorch_geometric") else parsed.name
        file.pip_lines.append((name + _for_pip(parsed.versions, line, where), where))
        file.pip_lines.append(("torch", where))
    elif parsed.name == "cpuonly":
        file.warnings.append(
            f"{where}: cpuonly is left out. For a build without CUDA, declare such as 'pytorch: 2.5.1+cpu'"
        )
    elif parsed.name not in _INSTALLED_ANYWAY and not any(re.fullmatch(each, parsed.name) for each in internals):
        conda_lines.add(line, where)


def _for_pip(versions: str, line: str, where: Location) -> str:
    try:
        return VersionSpec.parse(versions).specifier if not versions.startswith("==") else versions
    except ValueError:
        raise bad_input(f"'{line}' has no equal in pip's terms", "Write one version, or one range", where) from None
