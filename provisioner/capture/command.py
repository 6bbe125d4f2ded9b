"""The command `provision capture`, which writes a playbook or a list of packages from a hand-built host."""

import contextlib
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from provisioner.capture import stacks
from provisioner.capture.results import Captured, Form
from provisioner.capture.yaml_text import yaml_text
from provisioner.compat.frameworks.registry import frameworks_in
from provisioner.components.environment.activation_files import settings_in
from provisioner.declaration.model import DEFAULT_VARIABLES
from provisioner.documents.suggest import suggestion
from provisioner.engine.fleet import run_fleet
from provisioner.engine.host.context import HostContext
from provisioner.engine.host.session import RunContext
from provisioner.engine.host.survey import host_context_for, using_session
from provisioner.engine.results import Event
from provisioner.errors import HostError, InputError, Location, bad_input
from provisioner.facts.paths import is_inside
from provisioner.facts.python.discovery import (
    ActivationHooks,
    Python,
    activation_hooks_of,
    find_environments,
    python_environment_at,
)
from provisioner.planning.assignments import assign_pattern, assign_playbook
from provisioner.playbook.options import Options
from provisioner.redaction import is_secret_name, printable, redact

_IN_A_PREFIX = re.compile(r"(?P<prefix>.+)[\\/]envs[\\/](?P<name>[^\\/]+)")
# This matches more than masking does. A playbook gets shared, and leaving a script out only costs a warning.
_SECRET = re.compile(r"(PASS|_PWD|TOKEN(?!IZER)|SECRET)\w*=|--(token|password|api-key)\b", re.IGNORECASE)
_OWN_VARIABLES = re.compile(r"[\\/]activate\.d[\\/]zz-provision-environment\.(sh|bat)$")
_ENV = Location("--env")


def capture_host(
    pattern: str, options: Options, on_event: Callable[[Event], None], env: str | None, form: Form
) -> Captured:
    """Describe the one host that matches `pattern`, or only its environment `env`."""
    assignment, *others = assign_pattern(pattern, options)
    if others:
        raise bad_input(f"'{pattern}' is {len(others) + 1} hosts", "Name one", Location("HOST"))
    with contextlib.closing(RunContext.begin(options, on_event)) as run:
        host_context = host_context_for(assignment, run)
        with using_session(host_context.session):
            host_context.session.begin("reading the environments")
            capture = _Capture(host_context, env)
            text = capture.playbook() if form == "playbook" else capture.packages(form)
    differences = _differences(text, options, on_event) if form == "playbook" else ()
    return Captured(
        text, tuple(printable(redact(each)) for each in dict.fromkeys(capture.warnings)), tuple(differences)
    )


def _differences(text: str, options: Options, on_event: Callable[[Event], None]) -> list[str]:
    """Audit the host against the captured playbook, and return what does not match."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "captured.yml")).write_text(text, "utf-8")
        try:
            (host,) = run_fleet("audit", assign_playbook(path, options), options, on_event).hosts.values()
        except InputError as error:
            return [f"line {each.where and each.where.line}: {each.message}. {each.fix}" for each in error.problems]
    return [
        *([host.failure.message] if host.failure else []),
        *(f"{each.resource}: {each.message}" for each in host.findings),
    ]


class _Capture:
    """The Python environments of one host, and the texts that describe them."""

    def __init__(self, host_context: HostContext, env: str | None) -> None:
        self._host_context, self._os = host_context, host_context.facts.system.os
        self.warnings: list[str] = []
        self._paths = paths = host_context.observe(find_environments([env] if env and re.search(r"[\\/]", env) else []))
        if env:
            names = {path: re.split(r"[\\/]", path)[-1] for path in paths}
            paths = [path for path, name in names.items() if env.rstrip("/\\") in (path, name)]
            if not paths:
                raise bad_input(
                    f"the host has no environment '{env}'", suggestion(env, [*names.values(), *names]), _ENV
                )
        self._pythons: dict[str, Python] = {}
        for path in paths:
            if (python := host_context.observe(python_environment_at(path))).contents.python:
                self._pythons[path] = python
        # A base environment with no framework is only conda's own installation.
        if not env:
            self._pythons = {
                path: each
                for path, each in self._pythons.items()
                if _IN_A_PREFIX.fullmatch(path) or frameworks_in(each.versions)
            }

    def packages(self, form: Form) -> str:
        if len(self._pythons) != 1:
            fix = f"Name one of {', '.join(self._pythons)}" if self._pythons else "Name its folder"
            raise bad_input(f"the host has {len(self._pythons)} environments", fix, _ENV)
        ((path, python),) = self._pythons.items()
        lines = list(stacks.requirement_lines(python, self.warnings.append))
        if form == "requirements.txt":
            others = (each for name, each in python.contents.wheels.items() if name not in python.from_pip)
            lines += [
                f"{each.name}=={each.version}" for each in others if each.name not in ("pip", "setuptools", "wheel")
            ]
            return "".join(f"{printable(line)}\n" for line in sorted(lines))
        conda = [
            f"{name}={each.version}"
            for name, each in sorted(python.contents.conda.items())
            if name in python.requested_from_conda | {"python", "pip"}
        ]
        dependencies = [*(conda or [f"python={python.contents.python}", "pip"]), *([{"pip": lines}] if lines else [])]
        name, channels = re.split(r"[\\/]", path)[-1], stacks.channels_of(python) or ["conda-forge"]
        return yaml_text({"name": name, "channels": channels, "dependencies": dependencies})

    def playbook(self) -> str:
        facts, places = self._host_context.facts, self._environments_in_one_prefix()
        machine, unused = stacks.machine_stack(self._host_context), list(facts.toolkits)
        plays = []
        for path, place in places.items():
            plays.append(self._play(path, place, machine))
            if toolkit := stacks.toolkit_for(self._pythons[path], facts.toolkits):
                plays[-1]["stack"] |= stacks.toolkit_stack(toolkit, self._os)
                unused = [each for each in unused if each is not toolkit]
        plays += [
            self._empty_play(each.directory) | {"stack": machine | stacks.toolkit_stack(each, self._os)}
            for each in unused
        ]
        if not plays and "driver" not in machine:
            raise HostError(
                ". ".join(["it has no driver, toolkit or environment that a playbook could declare", *self.warnings])
            )
        plays = plays or [self._empty_play("The driver") | {"stack": machine}]
        return "# Written by 'provision capture'.\n" + "\n".join(yaml_text([play]) for play in plays)

    def _environments_in_one_prefix(self) -> dict[str, re.Match[str]]:
        """Return the environments in the commonest prefix, and warn of the rest: a playbook has one prefix per host."""
        # Only on Windows can a stack have a virtual environment.
        paths = (path for path, each in self._pythons.items() if self._os == "windows" or each.contents.conda)
        places = {path: found for path in paths if (found := _IN_A_PREFIX.fullmatch(path))}
        # micromamba's root prefix has no conda, but can be given one.
        prefixes = Counter(
            each["prefix"]
            for path, each in places.items()
            if each["prefix"] in self._paths
            or each["prefix"].endswith("mamba")
            or self._pythons[path].contents.virtual_python
        )
        prefix = next((name for name, _ in prefixes.most_common()), None)
        chosen = {path: each for path, each in places.items() if each["prefix"] == prefix}
        for path in self._pythons:
            if path in chosen:
                continue
            is_elsewhere = path in places and places[path]["prefix"] in prefixes
            fix = "Capture it by itself with --env" if is_elsewhere else "--export lists its packages"
            self.warnings.append(
                f"{path} is left out, because a playbook's environments are in the envs folder of one conda. {fix}"
            )
        return chosen

    def _empty_play(self, name: str) -> dict[str, Any]:
        host_context = self._host_context
        return {"name": name, "hosts": host_context.session.report.name} | (
            {"become": True} if host_context.become else {}
        )

    def _play(self, path: str, place: re.Match[str], machine: stacks.Stack) -> dict[str, Any]:
        host_context, system = self._host_context, self._host_context.facts.system
        additions = host_context.observe(activation_hooks_of(path))
        stack: stacks.Stack = machine | {"prefix": place["prefix"].replace("\\", "/"), "env": place["name"]}
        stack |= stacks.environment_stack(
            self._pythons[path], self._os, lambda text: self.warnings.append(f"{place['name']}: {text}")
        )
        if not additions.is_from_provision:
            stack["activation"] = False
            if system.privileged and not is_inside(path, system.home):
                stack["conda"] = {"shell_hook": False, **stack.get("conda", {})}
        if variables := self._declared_variables(additions, place["name"]):
            stack["variables"] = variables
        if additions.variables:
            self.warnings.append(
                f"{place['name']}: conda sets {', '.join(additions.variables)} in it. Declare those under 'variables'"
            )
        tasks = list(self._script_tasks(additions))
        return self._empty_play(place["name"]) | {"stack": stack} | ({"tasks": tasks} if tasks else {})

    def _declared_variables(self, additions: ActivationHooks, env: str) -> dict[str, str]:
        """Return the variables that an earlier playbook had activation set, without secrets."""
        script = next((text for path, text in additions.scripts.items() if _OWN_VARIABLES.search(path)), "")
        variables = {}
        for name, value in settings_in(script).items():
            if is_secret_name(name) or _SECRET.search(f"{name}={value}") or redact(value) != value:
                self.warnings.append(f"{env}: {name} is left out of 'variables', because it seems to be a secret")
            elif DEFAULT_VARIABLES.get(name) != value:
                variables[name] = value
        return variables

    def _script_tasks(self, additions: ActivationHooks) -> Iterator[Mapping[str, Any]]:
        folders = set()
        for path, text in additions.scripts.items():
            if "zz-provision-" in path:
                continue
            if _SECRET.search(text) or any(map(is_secret_name, re.findall(r"(\w+)=", text))) or redact(text) != text:
                self.warnings.append(f"{path} is left out, because it seems to hold a secret")
                continue
            if (folder := path.rpartition("/")[0]) not in folders:
                folders.add(folder)
                yield {"file": {"path": folder, "state": "directory"}}
            yield {"copy": {"dest": path, "content": text}}
