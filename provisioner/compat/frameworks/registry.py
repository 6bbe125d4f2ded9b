"""The list of frameworks. Every other list of frameworks or of their packages is derived from this one."""

from collections.abc import Container, Mapping

from provisioner.compat.frameworks import jax, pytorch, tensorflow
from provisioner.compat.frameworks.base import Framework
from provisioner.compat.versions import VersionSpec

FRAMEWORKS: Mapping[str, Framework] = {
    framework.key: framework
    for framework in (
        tensorflow.TensorFlow(),
        pytorch.PyTorch(),
        jax.Jax(),
    )
}
"""By key, in the order in which they are shown and preferred."""
INSTALL_ORDER = tuple(sorted(FRAMEWORKS, key=lambda key: FRAMEWORKS[key].brings_cuda))[::-1]
"""The keys in the order in which their roles run. In any stack, the framework that `cuda_owner` returns is last."""
KEY_OF_DISTRIBUTION = {name: key for key, framework in FRAMEWORKS.items() for name in framework.all_distributions}


def frameworks_in(keys: Container[str]) -> list[Framework]:
    """Return the frameworks that are among the keys of a stack."""
    return [framework for key, framework in FRAMEWORKS.items() if key in keys]


def incidental_frameworks(keys: Container[str], wheels: Mapping[str, str]) -> list[str]:
    """Return the keys of the installed frameworks that seem to be there only as another package's dependency."""
    frameworks = frameworks_in(keys)
    return [each.key for each in frameworks if len(frameworks) > 1 and each.may_be_a_dependency(wheels)]


def has_bundled_cuda(keys: Container[str]) -> bool:
    """Return whether a stack has a framework, and needs no CUDA libraries but those that its wheels bring."""
    frameworks = frameworks_in(keys)
    return bool(frameworks) and all(framework.brings_cuda for framework in frameworks)


def cuda_owner(keys: Container[str]) -> Framework | None:
    """Return the framework that a stack's CUDA and cuDNN are chosen for.

    That is the first one which loads them from the environment, or else the first one which brings its own.
    """
    return min(frameworks_in(keys), key=lambda framework: framework.brings_cuda, default=None)


def asks_for_cpu_build(versions: Mapping[str, VersionSpec]) -> bool:
    """Return whether a framework is declared with the tag +cpu, which says that no GPU is expected."""
    return any(versions[framework.key].without_build()[1] == "cpu" for framework in frameworks_in(versions))
