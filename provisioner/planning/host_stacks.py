"""Declares and plans the stacks of all of one host's plays together, because they share the host."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from provisioner.artifacts.locks.lock import Lock
from provisioner.components.base import StackInput, StackPlan
from provisioner.declaration.keys import is_retired
from provisioner.declaration.model import Declaration, declare
from provisioner.documents.nodes import leaves
from provisioner.errors import bad_input
from provisioner.facts.host import Facts
from provisioner.planning.environment_file import merge_environment_file
from provisioner.planning.environment_names import EnvironmentNames
from provisioner.planning.host_wide_keys import share_host_wide_keys
from provisioner.planning.inputs import stack_input
from provisioner.planning.locked_stacks import locked_input
from provisioner.planning.planner import plan_host
from provisioner.planning.retired_stacks import drop_environment_keys, settle_retired
from provisioner.planning.role_coverage import check_coverage
from provisioner.planning.stack_layers import merge_stack, overrides_in
from provisioner.playbook.per_host.host_play import HostPlay, omits_environment_work
from provisioner.templating.scope import UNKNOWN, is_template
from provisioner.templating.tracing import collecting


class HostStacks:
    def __init__(
        self,
        host_plays: Sequence[HostPlay],
        os: str,
        playbook_directory: Path,
        names: EnvironmentNames,
        shared: dict[Any, Any],
        lock: Lock | None,
    ) -> None:
        """Prepare one host's stacks. `shared` caches declarations for hosts with the same untemplated variables."""
        self._host_plays, self.lock = host_plays, lock
        self._os = os
        self._directory, self._names = playbook_directory, names
        self._shared = shared
        self._layers = list(
            overrides_in([*host_plays[0].variables.inventory_variables, *host_plays[0].variables.overrides])
        )
        written = [host_play.play.stack for host_play in host_plays] + [layer.value for layer in self._layers]
        is_fixed = not any(map(is_template, leaves(written)))
        self._key = (
            (os, *(host_play.play for host_play in host_plays), *(id(layer.value) for layer in self._layers))
            if is_fixed
            else None
        )

    def declare(self, facts: Sequence[Facts | None]) -> list[Declaration | None]:
        """Return each play's declaration, given its facts. Raises NotKnownYet if it needs facts that are None."""
        if self._key is None:
            with collecting() as labels:
                for host_play in self._host_plays:
                    host_play.stack_labels = labels
                return self._declare(facts)
        if self._key not in self._shared:
            self._shared[self._key] = self._declare(facts)
        return list(self._shared[self._key])

    def plan(self, facts: Sequence[Facts | None]) -> list[StackPlan | None]:
        """Return the plan of each play, or None for a play that has no stack."""
        declarations = self.declare(facts)
        stacks = zip(self._host_plays, declarations, facts, strict=True)
        plans = iter(plan_host(tuple(self._input(play, each, found) for play, each, found in stacks if each)))
        return [next(plans) if declaration else None for declaration in declarations]

    def _input(self, host_play: HostPlay, declaration: Declaration, facts: Facts | None) -> StackInput:
        lock = self.lock if declaration.needs_lock else None
        stack = locked_input(lock, declaration, facts) if lock else stack_input(declaration, facts)
        return replace(stack, is_partial_run=omits_environment_work(host_play.play, host_play.tags))

    def _declare(self, facts: Sequence[Facts | None]) -> list[Declaration | None]:
        bases = [host_play.play.stack for host_play in self._host_plays if host_play.play.stack is not None]
        several = any(base != bases[0] for base in bases)
        stacks = {
            host_play: merge_stack(
                host_play.play.stack,
                self._layers,
                host_play.variables.play_scope(found.as_dict() if found else UNKNOWN),
                is_one_of_several=several,
            )
            for host_play, found in zip(self._host_plays, facts, strict=True)
            if host_play.play.stack is not None
        }
        files = {}
        for host_play, stack in stacks.items():
            if not stack:
                fix = "Add 'stack:' to the play, with at least a version such as 'tensorflow: \"2.18\"'"
                raise bad_input("neither the play nor the inventory declares a stack", fix, stack.where)
            # Of a retired environment's file only the name matters, and the file may be gone.
            if not (is_retired(stack) and "env" in stack):
                files[host_play] = merge_environment_file(stack, self._os, self._directory)
            drop_environment_keys(stack, self._os)
        share_host_wide_keys(list(stacks.values()), self._os)
        settle_retired(list(stacks.values()), self._os)
        declared = [
            declare(stacks[host_play], self._os, self._directory, files.get(host_play)) if host_play in stacks else None
            for host_play in self._host_plays
        ]
        if envs := [name for each in declared if each and (name := each.env or each.retired_env)]:
            self._names.check(self._layers, envs)
        check_coverage(declared, [host_play.play.roles for host_play in self._host_plays])
        return declared
