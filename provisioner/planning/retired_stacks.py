"""Reduces a stack that has `state: absent` to what still applies."""

from collections.abc import Sequence

from provisioner.components.registry import KEYS
from provisioner.declaration.keys import default_env, has_environment, has_system_cuda, is_retired, removes
from provisioner.documents.nodes import Map
from provisioner.errors import bad_input

_KEPT = ("state", "env", "modulefile")


def drop_environment_keys(stack: Map, os: str) -> None:
    """Remove the keys that describe a retired environment, so that a user need only add `state: absent`."""
    if not is_retired(stack):
        return
    living = Map(stack.where)
    living.update({key: value for key, value in stack.items() if key != "state"})
    if not has_environment(living, os):
        raise bad_input("this does not say which environment to retire", "Add 'env: NAME'", stack.place("state"))
    stack.put("env", default_env(stack), stack.place("env" if "env" in stack else "state"))
    of_the_machine = [key for key in ("cuda", "cudnn") if has_system_cuda(stack, os) or removes(stack, key)]
    for key in [key for key in stack if KEYS[key][1].scope == "environment" or key == "conda"]:
        if key not in (*_KEPT, *of_the_machine):
            del stack[key]


def settle_retired(stacks: Sequence[Map], os: str) -> None:
    """Refuse to retire what another play declares. A play that only retires needs no GPU."""
    living = {default_env(stack): stack for stack in stacks if has_environment(stack, os)}
    for stack in filter(is_retired, stacks):
        if other := living.get(default_env(stack)):
            message = f"the environment '{default_env(stack)}' is retired here, and declared at {other.where}"
            raise bad_input(message, "Remove one of the two", stack.place("state"))
        if stack.keys().isdisjoint(("cuda", "cudnn", "driver", "gpu")):
            stack.put("gpu", "optional", stack.where)
