"""Makes a bundle, and checks one before an apply."""

import contextlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from provisioner.artifacts.artifact import Artifact, format_size
from provisioner.artifacts.locks.lock import Lock, LockedStack, lock_beside
from provisioner.artifacts.sources import Sources
from provisioner.artifacts.storage.bundle import Bundle
from provisioner.atomic_write import write_atomically
from provisioner.compat.tables import GpuModel
from provisioner.components.base import StackPlan
from provisioner.components.driver.component import Driver
from provisioner.components.host_profile import gpu_models
from provisioner.engine.host.session import RunContext
from provisioner.engine.host.survey import SurveyedStack, declared_without_the_host
from provisioner.engine.results import Event
from provisioner.errors import HostError, ImpossibleOnHost
from provisioner.facts.host import Facts
from provisioner.locking.fleet_lock import surveys
from provisioner.locking.results import Bundled
from provisioner.locking.system.bundling import collect_on
from provisioner.locking.system.collecting import system_needs
from provisioner.planning.assignments import Assignment, assign_pattern, assign_playbook
from provisioner.planning.inputs import stack_input
from provisioner.planning.lock_terms import required_stacks
from provisioner.planning.locked_stacks import under_lock
from provisioner.planning.planner import plan_host
from provisioner.playbook.options import Options


def check_bundle(bundle: Bundle, lock: Lock, assignments: Sequence[Assignment]) -> None:
    declared = [declared_without_the_host(assignment) for assignment in assignments]
    stacks = (
        lock.stacks
        if None in declared
        else [stack for stack, _ in _stacks_of(lock, (each for host in declared for each in host or ()))]
    )
    supplied = (artifact for offline_repo in bundle.offline_repos.values() for artifact in offline_repo.artifacts)
    bundle.check([*(artifact for stack in stacks for artifact in stack.artifacts()), *supplied])


def make_bundle(
    playbook: Path,
    lock: Lock,
    directory: Path,
    options: Options,
    on_event: Callable[[Event], None],
    resolve_on: str | None,
) -> Bundled:
    assignments, warnings = assign_playbook(playbook, options, lock), list[str]()
    as_root = replace(options, limit=None, become=True, become_user="root")
    helpers = assign_pattern(resolve_on, as_root, beside=playbook.parent) if resolve_on else []
    try:
        bundle = Bundle.create(directory)
        with contextlib.closing(RunContext.begin(options, on_event)) as run:
            hosts = surveys(assignments, run, is_enough=lambda _: True)
            declared = list(_stacks_of(lock, chain.from_iterable(hosts)))
            stacks = [(stack, _plan(stack, each)) for stack, each in declared]
            for _, plan in stacks:
                _collect(bundle, run, plan.sources, plan.locked_files())
            planners = [(stack, partial(_plan, stack, each)) for stack, each in declared]
            for helper in helpers:
                warnings += collect_on(helper, run, bundle, planners)
        _keep_copy(lock.path, directory / (lock.path if options.lock else lock_beside(playbook)).name)
    except OSError as error:
        raise HostError(f"cannot write the bundle in {directory}: {error.strerror}. Run it again to finish") from None
    warnings += [f"{stack.title}: {each}" for stack, plan in stacks for each in _left_out(bundle, stack, plan)]
    groups = [*(plan.locked_files() for _, plan in stacks), *(each.artifacts for each in bundle.offline_repos.values())]
    paths = set(map(bundle.path_of, chain.from_iterable(groups)))
    size, systems = sum(path.stat().st_size for path in paths), sorted({system for system, _ in bundle.offline_repos})
    return Bundled(directory, len(paths), size, tuple(dict.fromkeys(warnings)), tuple(systems))


def _plan(stack: LockedStack, surveyed: SurveyedStack, stand_in: Facts | None = None) -> StackPlan:
    """Plan a locked stack for the declared GPU, or else for the GPUs of `stand_in`, a host like the targets."""
    bare = under_lock(stack_input(surveyed.declaration, None), stack)

    def for_gpus(gpus: tuple[GpuModel, ...]) -> StackPlan:
        return plan_host((replace(bare, request=replace(bare.request, gpus=gpus)),))[0]

    # One declaration can have a stack for each of several kinds of GPU.
    with contextlib.suppress(ImpossibleOnHost):
        return for_gpus(bare.request.gpus or (gpu_models(stand_in, surveyed.declaration.tables) if stand_in else ()))
    return for_gpus(())


def _keep_copy(lock: Path, copy: Path) -> None:
    """Copy the lock into the bundle. A different lock that was there is kept beside it, to roll back to."""
    text = lock.read_bytes()
    if copy.exists() and copy.read_bytes() != text:
        copy.replace(copy.with_suffix(".previous.lock"))
    write_atomically(copy, text)


def _stacks_of(lock: Lock, declared: Iterable[SurveyedStack]) -> Iterable[tuple[LockedStack, SurveyedStack]]:
    locked = (each for each in declared if each.declaration.needs_lock)
    return {stack: each for each in locked for stack in required_stacks(lock, each.declaration)}.items()


def _collect(bundle: Bundle, run: RunContext, sources: Sources, artifacts: Sequence[Artifact]) -> None:
    lacking = [each for each in dict.fromkeys(artifacts) if bundle.fault(each)]
    if (needed := sum(each.size or 0 for each in lacking)) > (free := shutil.disk_usage(bundle.directory).free):
        raise HostError(
            f"there is no room for the bundle: it takes {format_size(needed)} more, and {format_size(free)} is free"
        )
    for artifact, file in zip(lacking, run.downloads.files(sources, lacking), strict=True):
        bundle.add(artifact, file)
    bundle.save()


def _left_out(bundle: Bundle, stack: LockedStack, plan: StackPlan) -> Iterator[str]:
    had = {purpose for system, purpose in bundle.offline_repos if stack.takes_packages_of(system)}
    if lacking := [purpose for purpose in system_needs(plan) if purpose not in had]:
        fix = "To add them, name a host of the same release that has a network, with --resolve-on"
        yield f"a host takes the packages for its {' and '.join(lacking)} from its own repositories. {fix}"
    needs_a_driver = (driver := plan.part(Driver).spec) and driver.install != "never"
    if stack.platform.is_windows and needs_a_driver and not stack.named("installers", "driver"):
        yield "the bundle has no driver, so hosts must have one already"
    if stack.named("installers", "build_tools"):
        yield "the Build Tools' installer downloads the rest for itself"
    for project in (each for each in plan.declaration.projects if not each.git):
        yield f"the bundle has nothing for the project {project.name}, which is only on the hosts"
