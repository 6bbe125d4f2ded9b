"""Reads a task: one resource with its arguments, and the keywords that are not inherited."""

from dataclasses import dataclass, field
from typing import Any

from provisioner.components.registry import STEP_TYPES
from provisioner.documents.nodes import Encrypted, Map, Text, leaves
from provisioner.documents.suggest import suggestion
from provisioner.errors import Location, Problems, bad_input
from provisioner.modules.base import SiteResource
from provisioner.playbook.schemas import definition, schema
from provisioner.playbook.tasks.arguments import check_constant, checked_arguments, written_arguments
from provisioner.playbook.tasks.context import Condition, conditions_in, refuse_connection_variables
from provisioner.playbook.tasks.loops import Loop, loop_in
from provisioner.playbook.tasks.registry import resource_named, resource_names, short_name
from provisioner.resources.base import Resource
from provisioner.templating.scope import check_syntax, is_template


@dataclass(frozen=True, eq=False)
class Task:
    """A task as it is written, with its templates not yet rendered."""

    name: str
    where: Location
    resource: type[Resource]
    arguments: Map | Text
    is_constant: bool
    """True if its arguments have no templates, and so were fully checked when the task was read."""
    keywords: Map
    loop: Loop | None
    changed_when: tuple[Condition, ...]
    failed_when: tuple[Condition, ...]
    until: tuple[Condition, ...]
    planned_step: str | None = field(default=None, kw_only=True)
    """Set for a step of a built-in role, which takes its values from the host's plan and has no arguments."""

    @property
    def module(self) -> type[SiteResource]:
        """The task's resource class. It must not be a step of a built-in role."""
        assert issubclass(self.resource, SiteResource)
        return self.resource

    @property
    def register(self) -> str | None:
        return self.keywords.get("register")

    @property
    def assigns(self) -> list[str]:
        """The names of the variables that the task is sure to set."""
        return [*self.resource.variable_names(self.arguments), *filter(None, [self.register])]

    @property
    def is_unguarded_command(self) -> bool:
        """True for a command that has neither `creates` nor `removes`, and so runs in every apply."""
        if not self.resource.runs_command or not isinstance(self.arguments, Map):
            return False
        return self.arguments.keys().isdisjoint(("creates", "removes"))

    @property
    def only_reads(self) -> bool:
        """True if the task has `changed_when: false`, by which a play says that a command changes nothing."""
        return self.changed_when == (False,)


def read_planned_step(entry: Map) -> Task:
    """Read a step of a built-in role, which has a name and one key with no value."""
    (key,) = entry.keys() - {"name"}
    keywords = Map(entry.where)
    keywords.put("name", entry["name"], entry.where)
    return Task(
        entry["name"],
        entry.where,
        STEP_TYPES[key],
        Map(entry.where),
        True,
        keywords,
        None,
        (),
        (),
        (),
        planned_step=key,
    )


def read_task(entry: Map) -> Task:
    """Read and check one task, and raise InputError with all of its problems."""
    problems, keywords, named = Problems(), Map(entry.where), {}
    known, hints = definition("task")["properties"], definition("task")["hints"]
    for key, value in entry.items():
        with problems.gathering():
            if key in known or key in hints:
                keywords.put(key, value, entry.place(key))
            elif resource := resource_named(key, entry.place(key)):
                named[key] = resource
            else:
                fix = suggestion(short_name(key), [*known, *resource_names()])
                raise bad_input(f"'{key}' is not a supported resource or keyword", fix, entry.place(key))
    with problems.gathering():
        schema("task", "a task").check(keywords, entry.where)
    arguments: Any = None
    for key, resource in named.items():
        with problems.gathering():
            where = entry.place(key)
            arguments = written_arguments(resource, entry[key], keywords.get("args"), where)
            arguments = checked_arguments(resource, arguments, where)
            check_syntax(arguments)
            if _is_constant(arguments):
                check_constant(resource, arguments, entry.where)
    problems.raise_any()
    if len(named) != 1:
        fix = f"It has {' and '.join(named)}: give each its own dash" if named else "Add one, such as 'file' or 'shell'"
        raise bad_input("a task must name exactly one resource", fix, entry.where)
    (resource,) = named.values()
    if isinstance(arguments, Map):
        if resource.variable_names(arguments):
            refuse_connection_variables(arguments)
        for key in resource.condition_arguments:
            conditions_in(arguments, key)
    return Task(
        keywords.get("name") or f"{resource.kind} at {entry.where}",
        entry.where,
        resource,
        arguments,
        _is_constant(arguments),
        keywords,
        loop_in(keywords),
        *(conditions_in(keywords, key) for key in ("changed_when", "failed_when", "until")),
    )


def _is_constant(arguments: Map | Text) -> bool:
    return not any(is_template(leaf) or isinstance(leaf, Encrypted) for leaf in leaves(arguments))
