"""Puts a host's planned and installed versions in its report."""

from collections.abc import Sequence
from dataclasses import replace

from provisioner.components.base import StackPlan
from provisioner.engine.results import EnvironmentReport, HostReport
from provisioner.facts.host import Facts
from provisioner.facts.paths import normalize_path
from provisioner.planning.installed import incompatible_versions


def describe_stacks(report: HostReport, plans: Sequence[StackPlan | None]) -> None:
    """Put the planned versions, environments, warnings and notes in the report."""
    stacks = [plan for plan in plans if plan]
    report.stack = stacks[0].version_texts if stacks else {}
    by_name = {
        plan.env: EnvironmentReport(
            plan.env, plan.prefix, plan.version_texts, plan.resolution.verdict, plan.activate, python=plan.python
        )
        for plan in stacks
        if plan.env
    }
    report.environments = list(by_name.values())
    report.warnings = list(dict.fromkeys(warning for plan in stacks for warning in plan.warnings))
    report.notes = list(dict.fromkeys(note for plan in stacks for note in plan.notes))


def describe_found(report: HostReport, planned: Sequence[tuple[StackPlan, Facts]]) -> None:
    """Put the versions that the host has in the report."""
    found = [(plan, plan.found_versions(facts)) for plan, facts in planned]
    by_name = {plan.env: versions for plan, versions in found}
    report.found = found[0][1] if found else report.found
    report.environments = [replace(each, found=by_name.get(each.name, {})) for each in report.environments]


def mark_incompatible_versions(report: HostReport, plans: Sequence[StackPlan]) -> None:
    """Raise a finding to "broken" if the version that it found cannot work with the rest of its environment."""
    differing = [each for each in report.findings if each.severity == "differs" and each.found and not each.repaired]
    if not differing:
        return
    by_name = {plan.env: plan for plan in plans}
    for environment in report.environments:
        incompatible = incompatible_versions(by_name[environment.name], environment.found)
        for finding in differing:
            is_here = finding.resource.endswith(f":{environment.name}") or finding.field == "version"
            if is_here and (finding.found or "").partition(" ")[0] in incompatible:
                finding.severity = "broken"


def note_undeclared_environments(report: HostReport, planned: Sequence[tuple[StackPlan, Facts]]) -> None:
    """Note the environments that provision has built and that no play declares, since nothing audits those."""
    declared = {normalize_path(each.path) for plan, _ in planned for each in (plan.environment, plan.retired) if each}
    managed = {path for _, facts in planned for path, found in facts.environments.items() if found.is_managed}
    for path in sorted(path for path in managed if normalize_path(path) not in declared):
        report.notes.append(
            f"provision built {path}, which this playbook does not declare. To retire it, declare 'state: absent'"
        )
