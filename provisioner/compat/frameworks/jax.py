"""JAX. It runs on the CPU by itself, and on a GPU through a plugin that loads CUDA and cuDNN from the environment."""

from collections.abc import Iterator, Mapping

from provisioner.compat import columns
from provisioner.compat.frameworks.base import Build, Framework
from provisioner.compat.frameworks.pip_recipe import PipRecipe, PipTarget
from provisioner.compat.issues import Issue, warning
from provisioner.compat.request import Request
from provisioner.compat.tables import Row, Tables
from provisioner.compat.versions import ANY, VersionSpec, major_of, numbers, package_of

_CUDA_MAJORS = (12, 13)
_OLDEST_SUPPORTED_GPU = (5, 2)
# From this release, the plugin refuses to start on a host with several GPUs if it finds the pair below.
_FIRST_TO_CHECK_CUBLAS = (0, 6, 2)
_CUBLAS_THAT_NEEDS_NEWER_CUDNN, _CUDNN_FOR_THAT_CUBLAS = (12, 9), ">=9.10.1"


class Jax(Framework):
    """JAX has one GPU plugin for each major version of CUDA.

    A plugin also works with other minor versions, from CUDA 12.1 and from 13.0. None exists for native Windows.
    """

    key = "jax"
    title = "JAX"
    module = "jax"

    distributions = ("jax",)
    core_packages = ("jaxlib",)
    plugins = tuple(f"jax-cuda{major}-{part}" for major in _CUDA_MAJORS for part in ("plugin", "pjrt"))
    conda_packages = ("jax",)
    conda_internals = "jaxlib"

    options = {
        "preallocate": {"type": ["boolean", "null"]},
        "memory_fraction": {
            "type": ["number", "null"],
            "exclusiveMinimum": 0,
            "maximum": 1,
            "description": "Write the share of a GPU's memory, such as 0.5",
        },
    }
    variables = {"preallocate": "XLA_PYTHON_CLIENT_PREALLOCATE", "memory_fraction": "XLA_PYTHON_CLIENT_MEM_FRACTION"}

    columns = {
        "version": columns.text(r"\d+\.\d+\.\d+", "Write three numbers, such as 0.7.2"),
        "os": {"enum": ["linux", ""]},
        # Empty for a release that has no plugin.
        "cuda": columns.optional(columns.SERIES),
        "cuda_min": columns.optional(columns.SERIES),
        "cudnn": columns.optional(columns.RANGE),
        "avx": columns.YES_OR_NO,
        "gpu_wheels": columns.REQUIREMENTS,
    }
    required_columns = ("cudnn",)

    verify_variables = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    log_patterns = {"jax": "jax<is><version>"}

    def release_of(self, version: str) -> str:
        """Return the first three numbers, since the Pythons, the CUDA and the plugins change between patches."""
        return ".".join(map(str, (*numbers(version), 0, 0, 0)[:3]))

    def row_key(self, row: Row) -> tuple[str, ...]:
        return row["version"], row["cuda"].partition(".")[0]

    def select(self, builds: list[Build], request: Request) -> tuple[list[Build], Issue | None]:
        """Keep only the releases that have a plugin, unless the stack is for the CPU alone."""
        if not (request.uses_gpu or request.constraint("cuda") or request.constraint("cudnn")):
            return builds, None
        if with_plugin := [build for build in builds if build.cuda]:
            return with_plugin, None
        between = (builds[0].name, "the GPU" if request.uses_gpu else "CUDA")
        reason = "this release has no CUDA plugin on PyPI, so it would run on the CPU"
        return [], Issue("cpu-build", between, reason, (self.key,))

    def may_be_a_dependency(self, wheels: Mapping[str, str]) -> bool:
        # TensorFlow 2.12, for one, depends on JAX.
        return not _installed_plugins(wheels)

    def installed_build(self, version: str, wheels: Mapping[str, str], os: str, tables: Tables) -> Build | None:
        majors = _installed_plugins(wheels)
        builds = (build for build in reversed(self.builds_of(version, tables)) if os in build.systems)
        return next((build for build in builds if numbers(build.cuda)[0] in majors), None)

    def why_cpu_only(self, version: str, wheels: Mapping[str, str], os: str, tables: Tables) -> str | None:
        # An older release can have CUDA in jaxlib itself, and Windows has a fault of its own.
        if os == "windows" or numbers(version) < numbers(self.releases(tables)[0]):
            return None
        plugins, jaxlib = _installed_plugins(wheels), wheels.get("jaxlib")
        if not plugins:
            return f"jax {version} has no CUDA plugin"
        if jaxlib and jaxlib not in plugins.values():
            return f"the CUDA plugin is {plugins[max(plugins)]} and jaxlib is {jaxlib}, so JAX does not use the plugin"
        return None

    def pip_recipe(self, build: Build | None, target: PipTarget) -> PipRecipe:
        if not target.request.uses_gpu:
            return PipRecipe("jax")
        if target.cuda is None:
            # The release is newer than the tables, but its own default knows which libraries it needs.
            return PipRecipe("jax", f"jax[cuda]{target.version.specifier}", requirements=("jax[cuda]",))
        major = major_of(target.cuda)
        with_plugin = f"jax[cuda{major}-local]" if target.has_system_cuda else f"jax[cuda{major}]"
        requirements = [with_plugin]
        if build and target.has_system_cuda:
            # A toolkit has no NCCL, which JAX needs in order to use several GPUs together.
            requirements += [line for line in self.cuda_wheels(build, major) if "-nccl-" in package_of(line)]
        # With the plugins of two CUDAs installed, JAX mixes the parts of both.
        others = (name for name in self.plugins if not name.startswith(f"jax-cuda{major}-"))
        install = with_plugin + target.version.specifier
        return PipRecipe("jax", install, rivals=tuple(others), requirements=tuple(requirements))

    def check_platform(self, build: Build, request: Request) -> Iterator[Issue]:
        if request.uses_gpu and request.os == "windows":
            reason = "it has no CUDA plugin there. It can use the GPU in WSL2: resolve with --os wsl2"
            yield Issue("windows-gpu", (build.name, "native Windows"), reason, (self.key,))
            return
        yield from super().check_platform(build, request)
        if request.uses_gpu and request.platform.is_wsl2:
            yield warning("untested", (build.name, "WSL2"), "its makers call GPU support there experimental")
        for gpu in request.gpus:
            if (5,) <= numbers(gpu.capability or "") < _OLDEST_SUPPORTED_GPU:
                yield warning("untested", (build.name, gpu.label), "its makers support nothing below 5.2")

    def check_toolkit(self, build: Build, cuda: str, request: Request) -> Iterator[Issue]:
        oldest, major = build.row["cuda_min"] or build.cuda, numbers(build.cuda)[0]
        if numbers(cuda)[0] != major or numbers(cuda) < numbers(oldest):
            plugins = self.builds_of(build.release, request.tables, build.arch)
            oldest_of_each = [each.row["cuda_min"] or each.cuda for each in plugins if each.cuda]
            reason = "it loads only " + ", or ".join(f"CUDA {v} or a later {numbers(v)[0]}.x" for v in oldest_of_each)
            yield Issue("cuda-libraries", (build.name, f"CUDA {cuda}"), reason, ("cuda", self.key))

    def check_cudnn(self, build: Build, cudnn: str, cuda: str, request: Request) -> Iterator[Issue]:
        declared = request.constraint("cudnn") or ANY
        version = declared.narrowed(cudnn) if declared.allows(cudnn) else VersionSpec.parse(cudnn)
        between, loadable = (build.name, f"cuDNN {version}"), build.row["cudnn"]
        checks_cublas = numbers(build.release) >= _FIRST_TO_CHECK_CUBLAS
        if not version.overlaps(VersionSpec.parse(loadable or "any")):
            yield Issue("cudnn-version", between, f"its plugin loads only cuDNN {loadable}", ("cudnn", self.key))
        elif (
            checks_cublas
            and numbers(cuda) >= _CUBLAS_THAT_NEEDS_NEWER_CUDNN
            and not version.allows(_CUDNN_FOR_THAT_CUBLAS)
        ):
            reason = f"with CUDA {cuda} and more than one GPU, it falls back to the CPU unless cuDNN is 9.10.1 or later"
            yield Issue("cudnn-version", between, reason, ("cudnn", "cuda"))


def _installed_plugins(wheels: Mapping[str, str]) -> dict[int, str]:
    """Return the version of each installed plugin, by the major version of its CUDA."""
    names = {major: f"jax-cuda{major}-plugin" for major in _CUDA_MAJORS}
    return {major: wheels[name] for major, name in names.items() if name in wheels}
