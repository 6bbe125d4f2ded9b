"""Evaluates a task for one host: its loop, its conditions, its resource, and the options with which it runs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from provisioner.components.resource import AnyStep
from provisioner.documents.nodes import Map
from provisioner.errors import InputError, Location, bad_input
from provisioner.inventory.connection import become_of
from provisioner.playbook.options import Options
from provisioner.playbook.per_host.host_play import HostPlay
from provisioner.playbook.per_host.play_variables import Variables
from provisioner.playbook.tasks.arguments import checked_arguments, defaults_of, errors_at
from provisioner.playbook.tasks.context import TaskContext
from provisioner.playbook.tasks.registry import resource_named
from provisioner.playbook.tasks.task import Task
from provisioner.playbook.tasks.tree import Include, Nodes, Step
from provisioner.resources.base import Resource
from provisioner.templating.scope import NotKnownYet, Scope, UndefinedVariable, has_unknown
from provisioner.templating.tracing import Labels
from provisioner.transport.base import Become, Endpoint
from provisioner.transport.scripts import EnvironmentVariables

_PLANNED_INDEX = "provision_planned_index"


@dataclass(frozen=True)
class TaskOptions:
    """The rendered values of a task's become, environment, delegate_to, check_mode, diff and timeout."""

    become: Become | None = None
    environment: EnvironmentVariables = ()
    delegate: tuple[str, Endpoint] | None = None
    check_mode: bool | None = None
    diff: bool | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class BoundTask:
    """One iteration of a task with its templates rendered, ready to run on one host."""

    resource: Resource
    task_options: TaskOptions


@dataclass(frozen=True)
class _Controller:
    """Gives a module's `prepare` the task's variables and the controller's files."""

    scope: Scope
    where: Location

    def find(self, folder: str, name: str) -> Path:
        return self.scope.search_path.find(folder, name, self.where)

    def render(self, template: Path, **syntax: Any) -> str:
        return self.scope.render_file(template, **syntax)


def applies(step: Step, scope: Scope) -> bool:
    """Return True if all of the task's conditions hold."""
    return all(map(scope.holds, step.context.conditions))


def iterations_of(step: Step, scope: Scope, host_play: HostPlay) -> list[Variables] | None:
    """Return the variables of each iteration. A task without a loop has one.

    Return None if the loop has no value, but a condition that does not use the item skips the task anyway.
    """
    if step.task.planned_step:
        return [{_PLANNED_INDEX: index} for index in range(len(_planned_work(step, host_play)))]
    if step.task.loop is None:
        return [{}]
    try:
        return list(step.task.loop.iterations(scope))
    except (UndefinedVariable, NotKnownYet) as error:
        try:
            if not applies(step, scope):
                return None
        except (InputError, NotKnownYet):
            pass
        raise error from None


def included(step: Include, scope: Scope) -> Nodes:
    """Return the tasks that an include stands for."""
    if step.known is not None:
        return step.known
    return step.load(_rendered(step.task, scope, ("apply",)))


def bind(step: Step, scope: Scope, host_play: HostPlay) -> BoundTask:
    """Build the resource for one iteration of a task. Raises NotKnownYet."""
    task, task_options = step.task, task_options_of(step.context, scope, host_play)
    if task.planned_step:
        if task_options.delegate:
            raise bad_input("a built-in role cannot be delegated", "Give that host a play of its own", task.where)
        planned = _planned_work(step, host_play)[scope[_PLANNED_INDEX]].build()
        planned.lookup_labels = host_play.stack_labels
        return BoundTask(planned, task_options)
    module, system = task.module, task_options.delegate[1].os if task_options.delegate else host_play.endpoint.os
    if system not in module.systems:
        other = module.kind.removeprefix("win_") if system == "linux" else f"win_{module.kind}"
        fix = f"Use {other}" if resource_named(other, task.where) else "Give the task a 'when'"
        raise bad_input(f"{module.kind} is not for a {system.title()} host", fix, task.where)
    arguments = defaults_of(module) | _rendered(task, scope, module.unrendered)
    labels = Labels.of(arguments)
    with errors_at(module, task.where):
        resource = module(module.prepare(arguments, _Controller(scope, task.where)))
    resource.lookup_labels = labels
    return BoundTask(resource, task_options)


def _planned_work(step: Step, host_play: HostPlay) -> list[AnyStep]:
    """Return what the host's plan has for a step of a built-in role. Raises NotKnownYet before there is a plan."""
    if host_play.plan is None:
        raise NotKnownYet
    *outer, role = step.context.roles
    is_a_dependency = any(each.is_built_in for each in outer)
    work = host_play.plan.steps_for(role.name, str(step.task.planned_step))
    return [each for each in work if not (each.only_if_listed and is_a_dependency)]


def _rendered(task: Task, scope: Scope, unrendered: tuple[str, ...]) -> dict[str, Any]:
    """Render and check a task's arguments, apart from those in `unrendered`. Raises NotKnownYet."""
    written, as_written = task.arguments, {}
    if isinstance(written, Map) and (as_written := {name: written[name] for name in unrendered if name in written}):
        rest = Map(written.where)
        for name in written.keys() - as_written.keys():
            rest.put(name, written[name], written.place(name))
        written = rest
    # What is known already is checked even if the rest has to wait for the host.
    arguments = scope.render(written, keep_unknown=True)
    is_known = not has_unknown(arguments)
    if as_written:
        arguments.update(as_written)
    if not task.is_constant:
        arguments = checked_arguments(task.module, arguments, task.where)
    if not is_known:
        raise NotKnownYet
    return dict(arguments)


def become_in(context: TaskContext, scope: Scope, variables: Scope, options: Options) -> Become | None:
    """Return the account to become, if any. The ansible_become variables in `variables` override the keywords."""
    wanted = context.flag("become", scope)
    user = context.setting("become_user", scope) or options.become_user or "root"
    default = Become(str(user), options.become_password)
    return become_of(variables, bool(options.become if wanted is None else wanted), default)


def task_options_of(context: TaskContext, scope: Scope, host_play: HostPlay) -> TaskOptions:
    """Render and check the keywords that say how a task runs."""
    delegate, variables = None, scope
    name = context.setting("delegate_to", scope)
    if name and name != scope["inventory_hostname"]:
        endpoint, variables = host_play.fleet.connection_to(str(name), scope)
        delegate = (str(name), endpoint)
    become = become_in(context, scope, variables, host_play.fleet.options)
    is_windows = (delegate[1].os if delegate else host_play.endpoint.os) == "windows"
    if is_windows and become and become.user != "root" and "become_user" in context.settings:
        fix = "Log in as that user, with ansible_user"
        raise bad_input("become_user is not supported on Windows", fix, context.settings["become_user"][1])
    flags = (context.flag(key, scope) for key in ("check_mode", "diff"))
    seconds = context.setting("timeout", scope)
    if seconds is not None and not str(seconds).isdecimal():
        raise bad_input("'timeout' must be a whole number of seconds", "Correct it", context.settings["timeout"][1])
    environment = _environment(context, scope, is_windows)
    return TaskOptions(become, environment, delegate, next(flags), next(flags), int(seconds or 0) or None)


def _environment(context: TaskContext, scope: Scope, is_windows: bool) -> EnvironmentVariables:
    """Merge the `environment` keywords that a task inherits."""
    merged: dict[str, str] = {}
    for written in context.environment:
        values, where = scope.render(written), getattr(written, "where", None)
        if not isinstance(values, Mapping):
            raise bad_input("'environment' must give a mapping", "Write 'NAME: value' under it", where)
        for name, value in values.items():
            if not re.fullmatch(r"[^=\0]+" if is_windows else r"[A-Za-z_][A-Za-z0-9_]*", str(name)):
                raise bad_input(f"'{name}' cannot be the name of a variable", "Use letters, digits and '_'", where)
            merged[str(name)] = "" if value is None else str(value)
    return tuple(merged.items())
