"""Narrows PyTorch and CUDA to the versions that a stack's packages and indexes are built for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from provisioner.compat.frameworks.registry import KEY_OF_DISTRIBUTION, frameworks_in
from provisioner.compat.gpu_packages import Match, NoSuchRelease, cuda_of_tag, matches_of
from provisioner.compat.model import TITLES
from provisioner.compat.request import Request
from provisioner.compat.resolver.search import is_possible
from provisioner.compat.versions import ANY, VersionSpec
from provisioner.declaration.listed_frameworks import applies_with_any_python
from provisioner.declaration.requirements import PackageList
from provisioner.errors import InputError, Location, Problem
from provisioner.redaction import redact


@dataclass
class PackageLimits:
    versions: dict[str, VersionSpec] = field(default_factory=dict)
    """The declared version of each limited component, narrowed."""
    warnings: list[str] = field(default_factory=list)


def package_limits(request: Request, packages: PackageList, places: Mapping[str, Location]) -> PackageLimits:
    """Return the limits on a request that has the declared versions. Raises InputError for packages that cannot fit."""
    limits, problems, declared = PackageLimits(), list[Problem](), dict(request.declared)
    has_cuda = "cuda" in declared or bool(frameworks_in(declared))
    reasons = {name: f"{version} ({places[name]})" for name, version in declared.items() if name in places}
    matches = sorted(_matches(request, packages, problems), key=lambda each: each[0].is_preference)
    for match, subject, where in matches:
        if not (has_cuda if match.component == "cuda" else match.component in declared):
            continue
        title, before = TITLES[match.component], request.constraint(match.component) or ANY
        if before.overlaps(match.versions):
            narrowed = request.declaring({match.component: before.narrowed(match.versions)})
            # If the request fails anyway, the resolver says why.
            if is_possible(narrowed) or not (is_possible(request) or match.is_preference):
                request, limits.versions[match.component] = narrowed, before.narrowed(match.versions)
                reasons[match.component] = f"{limits.versions[match.component]}, for {subject} ({where})"
                continue
            message = f"{subject} is for {title} {match.versions}, which the rest of the stack cannot use"
        else:
            message = f"{subject} is for {title} {match.versions}, and the stack has {reasons[match.component]}"
        if match.is_preference or any(before.overlaps(each) for each in match.unknown):
            limits.warnings.append(f"{where}: {message}{match.otherwise}")
        else:
            problems.append(Problem(message, "Choose versions that agree, or leave one of them open", where))
    if problems:
        raise InputError(*problems)
    return limits


def _matches(request: Request, packages: PackageList, problems: list[Problem]) -> Iterator[tuple[Match, str, Location]]:
    """Yield each match, with what asks for it and where."""
    pythons = request.constraint("python") or ANY
    unconditional = [
        each
        for each in packages.wanted
        if not each.wheel and applies_with_any_python(each.requirement.marker, pythons, request.platform)
    ]
    names = {each.name for each in unconditional}
    constraints = [each for each in packages.constraints if not each.requirement.marker]
    for listed in (each for each in constraints if each.name in KEY_OF_DISTRIBUTION):
        yield Match(KEY_OF_DISTRIBUTION[listed.name], listed.versions), str(listed.requirement), listed.where
    for listed in (*unconditional, *(each for each in constraints if each.name in names)):
        subject = listed.name if listed.requirement.url else str(listed.requirement)
        try:
            yield from ((match, subject, listed.where) for match in matches_of(listed.requirement, request.tables))
        except NoSuchRelease:
            problems.append(Problem(f"{subject} does not exist", "Check the version", listed.where))
    cupys = {each.name: each for each in unconditional if each.name.startswith("cupy-cuda")}
    if len(cupys) > 1:
        problems.append(Problem(f"{' and '.join(cupys)} share their files", "Keep one", list(cupys.values())[1].where))
    for major, listed in packages.cuda_lines:
        yield Match("cuda", VersionSpec.parse(major)), str(listed.requirement), listed.where
    # A frozen list has NVIDIA's wheels at the versions that the framework had.
    for listed in packages.wanted:
        pin = re.fullmatch(
            r"nvidia-cuda-runtime(-cu\d+)?==(\d+\.\d+)[\d.]*", f"{listed.name}{listed.requirement.specifier}"
        )
        if pin and listed.is_from_file and request.os == "linux":
            yield Match("cuda", VersionSpec.parse(pin[2]), is_preference=True), pin[0], listed.where
    if request.constraint("pytorch"):
        for url, where in packages.index_places:
            if cuda := cuda_of_tag(url):
                yield Match("cuda", cuda, is_preference=True), f"the index {redact(url)}", where
