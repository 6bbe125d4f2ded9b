"""Evaluates one task's loop, conditions and arguments, and traces what each of them depends on."""

from collections.abc import Callable, Sequence
from functools import partial

from provisioner.engine.tasks.convergence import Attempt
from provisioner.engine.tasks.unchecked import (
    Unchecked,
    change_not_applied,
    command_not_run,
    command_not_safe,
    depends_on,
    no_result_in_dry_run,
)
from provisioner.playbook.per_host.binding import BoundTask, bind, iterations_of
from provisioner.playbook.per_host.host_play import HostPlay
from provisioner.playbook.per_host.host_vars import PartialResult
from provisioner.playbook.per_host.lookahead import affects_later_tasks
from provisioner.playbook.per_host.origins import FROM_INPUT, HOST_STATE, Origin, Trace
from provisioner.playbook.per_host.play_variables import Variables
from provisioner.playbook.tasks.context import Condition
from provisioner.playbook.tasks.tree import Step
from provisioner.resources.base import Remedy
from provisioner.templating.scope import Scope


def needs_tracing(step: Step) -> bool:
    """Return True if the task must be evaluated when it is reached, since a cached binding has no trace."""
    kind = step.task.resource
    is_conditional = bool(step.context.conditions) and kind.is_module
    return is_conditional or bool(step.task.register) or kind.runs_on_controller or kind.runs_command


def loop_as_condition(step: Step, loop_origin: Origin) -> Origin:
    """Return what a loop's items depend on, as far as that decides whether its task counts as drift.

    A loop over something that the host has, such as its interfaces, does not mean that work is needed. A loop that
    filters a list acts as a condition, and does.
    """
    return loop_origin if step.task.loop and step.task.loop.is_filtered else loop_origin.without_state()


class TaskTrace:
    """The origins of everything that one run of a task has evaluated."""

    def __init__(self, step: Step, host_play: HostPlay, scope: Callable[..., Scope], outer: Trace) -> None:
        """Start a trace. `outer` has the origins of what led to the task, such as an include's condition."""
        self._step, self._task, self._host_play, self._scope, self._outer = step, step.task, host_play, scope, outer
        self._trace = outer.branch()
        self._loop_origin = FROM_INPUT
        self._conditions_origin: Origin | None = None
        """The origin of the current iteration's conditions, once they have all held."""
        self.origin = FROM_INPUT
        """The origin of the task's result, and of the variables that it sets."""

    def iterations(self) -> list[Variables] | None:
        """Return the variables of each iteration of the task's loop."""
        iterations = self._trace.track(lambda: iterations_of(self._step, self._scope(), self._host_play))
        self._loop_origin = self._trace.latest
        self._add_deciding_origin(loop_as_condition(self._step, self._loop_origin))
        return iterations

    def begin_iteration(self, variables: Variables, *, is_known_to_apply: bool) -> None:
        self._trace = self._outer.branch(loop_as_condition(self._step, self._loop_origin), variables, self._loop_origin)
        self._conditions_origin = self._trace.origin if is_known_to_apply else None

    def bind(self, variables: Variables) -> BoundTask | None:
        """Return the task bound for one iteration, or None if its conditions do not hold."""
        trace = self._trace
        if not trace.all_hold(self._step.context.conditions, partial(self._scope, variables)):
            self.origin |= self._outer.origin
            self._add_deciding_origin(trace.latest)
            return None
        self._conditions_origin = trace.origin
        bound = trace.track(lambda: bind(self._step, self._scope(variables), self._host_play))
        self._add_deciding_origin(trace.latest)
        return bound

    def all_hold(self, conditions: Sequence[Condition], result: Variables, variables: Variables) -> bool:
        """Evaluate conditions on the task's own result, such as failed_when."""
        registered = {self._task.register: result} if self._task.register else {}
        self._trace = self._trace.branch(names=registered)
        holds = self._trace.all_hold(conditions, partial(self._scope, variables, registered))
        if conditions is self._task.failed_when and self._trace.latest.differs_in_check_mode:
            self._host_play.host_vars.origins.check_mode_may_have_diverged = True
        return holds

    @property
    def is_conditional(self) -> bool:
        """True if the task runs because of the host's state, and is not just a query whose answer is registered."""
        is_query = self._task.only_reads and (self._task.register or "check_mode" in self._step.context.settings)
        return bool(self._conditions_origin and self._conditions_origin.is_host_state and not is_query)

    def may_run_in_dry_run(self, bound: BoundTask) -> bool:
        """Return True for a command that is marked as read-only, and that --check would run with these arguments."""
        return self._is_declared_safe(bound) and self._trace.agrees_with_check_mode

    def unchecked(self) -> Unchecked:
        """Return the reason why the iteration could not be evaluated."""
        return depends_on(self._trace.origin.unknown_reason)

    def end_iteration(self, attempt: Attempt, bound: BoundTask, title: str) -> None:
        """Add the origin of a finished iteration's result."""
        self.origin |= self._trace.origin
        if attempt.applied and attempt.applied.open_findings(Remedy.BLOCKS) and bound.resource.is_module:
            # Ansible's module would have failed, and stopped the host.
            self._host_play.host_vars.origins.check_mode_may_have_diverged = True
        if not isinstance(attempt.result, PartialResult):
            self.origin |= HOST_STATE if attempt.reads_state else FROM_INPUT
            return
        if attempt.reads_state:
            unknown_reason = change_not_applied(title)
        elif self._is_declared_safe(bound):
            unknown_reason = command_not_safe(title)
        else:
            unknown_reason = (command_not_run if bound.resource.runs_command else no_result_in_dry_run)(title)
        self.origin |= Origin(attempt.reads_state, differs_in_check_mode=True, unknown_reason=unknown_reason)

    def abort_iteration(self, *, is_unknown: bool) -> None:
        """End an iteration that could not be evaluated, because a value is unknown or a template is invalid."""
        self.origin |= self._trace.origin
        if is_unknown:
            self._add_deciding_origin(Origin(differs_in_check_mode=True))

    @property
    def has_no_state(self) -> bool:
        """True for a command that is not drift, whatever its unknown values turn out to be."""
        is_sure_to_apply = self._conditions_origin is not None or not self._step.context.conditions
        is_query = self._task.only_reads and self._task.register is not None
        return self._task.is_unguarded_command and (is_query or (is_sure_to_apply and not self.is_conditional))

    def _is_declared_safe(self, bound: BoundTask) -> bool:
        return self._task.only_reads and bound.task_options.check_mode is False and bound.resource.runs_command

    def _add_deciding_origin(self, origin: Origin) -> None:
        """Add the origin of something that decides whether the task runs, or with which arguments."""
        self.origin |= origin
        if origin.differs_in_check_mode and affects_later_tasks(self._step):
            self._host_play.host_vars.origins.check_mode_may_have_diverged = True
