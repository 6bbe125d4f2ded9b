"""Declarations and facts in; steps, ids and their values out. UPDATE_GOLDEN=1 rewrites the files."""

import hashlib
import json
import os
from dataclasses import is_dataclass
from pathlib import Path

import pytest
import yaml

from provisioner.artifacts.artifact import Artifact
from provisioner.artifacts.locks.lock import SECTIONS, Lock, LockedStack
from provisioner.artifacts.remote.vendor_files import VendorFile
from provisioner.artifacts.sources import Sources
from provisioner.compat.versions import VersionSpec
from provisioner.components.access.startup import StartupSpec
from provisioner.components.environment.activation import ActivationSpec
from provisioner.components.packages.leftovers import LeftoversSpec
from provisioner.components.verify.verify import VerifySpec
from provisioner.declaration.projects import DeclaredProject
from provisioner.hostops.installer_settings import InstallerSettings
from provisioner.hostops.workspace import Environment
from provisioner.locking.discovery import find_lock
from provisioner.planning.assignments import assign_playbook
from provisioner.planning.lock_terms import terms_of
from provisioner.playbook.options import Options
from provisioner.playbook.per_host.lookahead import Lookahead
from tests.planning.hosts import facts_of
from tests.support.project import REPOSITORY

HERE = Path(__file__).parent
DATA = yaml.safe_load((HERE / "cases.yml").read_text())
KINDS = {"installers": "installer", "projects": "project", "conda": "conda", "base": "conda"}


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]


def plain(value):
    """Return a value as YAML data, with nothing empty in it. A file is one line, and a long list is a digest."""
    if isinstance(value, VendorFile):
        return f"{value.name} {digest([value.url, value.local, value.sha256, value.signer, value.version])}"
    if isinstance(value, Artifact):
        return f"{value.file} {digest([value.kind, value.name, value.version, value.identity, value.path_or_url])}"
    if isinstance(value, Sources):
        return plain({name: each for name, each in vars(value).items() if each != getattr(Sources(), name)})
    if isinstance(value, VersionSpec | Path):
        return str(value)
    if is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, dict):
        items = ((str(name), plain(each)) for name, each in value.items())
        return {name: each for name, each in items if each or (name, each) == ("requirements", False)}
    if isinstance(value, list | tuple):
        items = list(map(plain, value))
        has_many_files = len(items) > 8 and isinstance(value[0], VendorFile | Artifact)
        return f"{items[0]}, and {len(items) - 1} more {digest(items)}" if has_many_files else items
    return str(value) if isinstance(value, str) else value


def values_of(spec):
    """Return a spec's fields, with those of its environment, settings and project among them."""
    values = {}
    for name, each in vars(spec).items() if spec else ():
        if isinstance(each, Environment):
            values |= {"prefix": each.prefix.path, "env": each.name}
            if not isinstance(spec, ActivationSpec | LeftoversSpec | StartupSpec | VerifySpec):
                values["sources"] = each.prefix.sources
        elif isinstance(spec, LeftoversSpec) and name in ("sets", "projects"):
            values[name] = len(each)  # Other steps have them.
        elif isinstance(each, InstallerSettings | DeclaredProject):
            values |= vars(each)
        else:
            values[name] = each
    return values


def lock_of(stacks, declarations, uses_gpu):
    def artifact(section, name, file, versions):
        identity = (
            {"commit": "c" * 40} if section == "projects" else {"sha256": hashlib.sha256(file.encode()).hexdigest()}
        )
        return Artifact(KINDS.get(section, "wheel"), name, file, versions.get(name, "1"), **identity)

    locked = []
    for stack, declaration in zip(stacks, declarations, strict=True):
        versions = stack["versions"]
        files = {
            section: [artifact(section, *each, versions) for each in stack.get(section, {}).items()]
            for section in SECTIONS
        }
        locked.append(
            LockedStack(declaration.env, declaration.platform, terms_of(declaration), uses_gpu, versions, files=files)
        )
    return Lock(Path("lab.lock"), locked)


def planned(case, directory):
    host = DATA["hosts"][case["host"]]
    facts, playbook = facts_of(**host), REPOSITORY / case["playbook"] if "playbook" in case else directory / "lab.yml"
    if "plays" in case:
        playbook.write_text(json.dumps([{"hosts": "lab", **play} for play in case["plays"]]))
    connection = "winrm" if host["os"] == "windows" else "ssh"
    (directory / "hosts.ini").write_text(f"[lab]\ngpu01 ansible_connection={connection}")
    options = Options(inventory=[str(directory / "hosts.ini")])
    (assignment,) = assign_playbook(playbook, options, find_lock(playbook, options))
    all_facts = [facts] * len(assignment.host_plays)
    declarations = assignment.stacks.declare(all_facts)
    if "lock" in case:
        (assignment,) = assign_playbook(playbook, options, lock_of(case["lock"], declarations, bool(host.get("gpus"))))
    plays = []
    for host_play, plan, declaration in zip(
        assignment.host_plays, assignment.stacks.plan(all_facts), declarations, strict=True
    ):
        host_play.plan = plan
        lookahead, steps = Lookahead(host_play, bindings := {}), {}
        list(lookahead.walk(host_play.play.nodes, ()))
        for step, iterations in bindings.items():
            for _, bound in iterations:
                if bound:
                    values = values_of(bound.resource.spec)
                    steps[f"{step.titled(step.task.name)} [{bound.resource.id}]"] = plain(values)
        about = {
            "versions": plan.version_texts,
            "verdict": plan.resolution.verdict,
            "warnings": len(plan.warnings),
            "activate": plan.env and plan.activate,
            "lock terms": terms_of(declaration),
            "locked files": sorted(plain(each) for each in plan.locked_files())[:20],
        }
        plays.append(plain(about) | {"steps": [{title: values} for title, values in steps.items()]})
    return plays


@pytest.mark.parametrize("name", DATA["cases"])
def test_the_plan_is_as_recorded(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plays, golden = planned(DATA["cases"][name], tmp_path), HERE / f"golden/{name}.yml"
    if os.environ.get("UPDATE_GOLDEN"):
        golden.write_text(yaml.safe_dump(plays, default_flow_style=None, width=160))
    assert plays == yaml.safe_load(golden.read_text())


def test_every_shipped_playbook_has_a_case():
    shipped = {f"playbooks/{path.name}" for path in REPOSITORY.glob("playbooks/*.yml")}
    assert shipped <= {case.get("playbook") for case in DATA["cases"].values()}
