"""Plans all of one host's stacks together. It is a pure function of the declarations, the facts and the lock."""

from dataclasses import replace
from functools import lru_cache

from provisioner.compat.model import Resolution, listing
from provisioner.compat.platform import Platform
from provisioner.compat.request import Request
from provisioner.compat.resolver.alternatives import nearest_stacks, why_none_is_near
from provisioner.compat.resolver.search import is_possible, resolve
from provisioner.components.base import StackInput, StackPlan
from provisioner.components.packages.frameworks import package_sources, pip_recipes
from provisioner.components.registry import COMPONENT_TYPES
from provisioner.declaration.model import Declaration
from provisioner.errors import ImpossibleOnHost, InputError, Problem


@lru_cache(maxsize=4096)
def plan_host(inputs: tuple[StackInput, ...]) -> tuple[StackPlan, ...]:
    """Return a plan for each of a host's stacks.

    Raises InputError for a stack that no host could have, and ImpossibleOnHost for one that this host cannot have.
    """
    plans = tuple(map(_resolved, inputs))
    if not plans:
        return ()
    for component in COMPONENT_TYPES:
        parts = component.plan(plans)
        plans = tuple(replace(plan, parts=(*plan.parts, part)) for plan, part in zip(plans, parts, strict=True))
    return plans


def _resolved(stack: StackInput) -> StackPlan:
    """Return a plan that has its versions, and no parts yet."""
    declaration, resolution = stack.declaration, resolve(stack.request)
    if resolution.problems:
        raise _refusal(declaration, stack.request, resolution)
    recipes = pip_recipes(stack, resolution)
    sources = replace(package_sources(declaration, recipes), is_locked=bool(stack.lock and declaration.env))
    return StackPlan(
        declaration=declaration,
        host=stack.host,
        request=stack.request,
        lock=stack.lock,
        is_partial_run=stack.is_partial_run,
        resolution=resolution,
        recipes=recipes,
        sources=sources,
    )


def _refusal(declaration: Declaration, request: Request, resolution: Resolution) -> Exception:
    on_any_host = replace(request, platform=Platform(), gpus=(), other_gpus=(), avx=True, glibc=None, installed=())
    is_gpu_optional = declaration.written.get("gpu") == "optional"
    if is_possible(on_any_host) or (is_gpu_optional and is_possible(replace(on_any_host, uses_gpu=False))):
        return ImpossibleOnHost("\n".join([*map(str, resolution.problems), _alternatives(request)]))
    *others, last = resolve(on_any_host).problems
    return InputError(
        *(Problem(str(problem), "", declaration.place(*problem.components)) for problem in others),
        Problem(str(last), _alternatives(request), declaration.place(*last.components)),
    )


@lru_cache(maxsize=1024)
def _alternatives(request: Request) -> str:
    stacks = [listing(each.stack) for each in nearest_stacks(request, resolve(request))]
    return "These work:\n" + "\n".join(f"  {stack}" for stack in stacks) if stacks else why_none_is_near(request)
