"""Interprets and checks a stack's keys for each operating system."""

from collections.abc import Iterator, Mapping
from typing import Any

from provisioner.compat.frameworks.registry import FRAMEWORKS
from provisioner.compat.model import COMPONENTS, TITLES
from provisioner.documents.nodes import Map
from provisioner.errors import bad_input
from provisioner.facts.paths import is_windows_path

FILE_KEYS = ("url", "file", "sha256")
_IN_AN_ENVIRONMENT = {*COMPONENTS, "env", "packages", "requirements", "wheels", "projects"} - {
    "driver",
    "cuda",
    "cudnn",
}
_OF_A_SYSTEM_TOOLKIT = {
    "cuda": ("installer", "path", "components", "visual_studio_integration", *FILE_KEYS),
    "cudnn": ("installer", "path", *FILE_KEYS),
}
_OF_ONE_SYSTEM = {
    "windows": {
        "cuda": ("components", "visual_studio_integration"),
        "devtools": ("build_tools", "git", "vscode"),
    },
    "linux": {
        "driver": ("source", "modules", "hold", "persistence", "display"),
        "cudnn": ("installer",),
        "installers": ("repository", "repository_key"),
    },
}


def option(stack: Map, key: str, name: str) -> Any:
    settings = stack.get(key)
    return settings.get(name) if isinstance(settings, Map) else None


def default_env(stack: Mapping[str, Any]) -> str:
    return str(stack.get("env") or next((name for name in FRAMEWORKS if name in stack), "python"))


def has_system_cuda(stack: Map, os: str) -> bool:
    source = option(stack, "cuda", "source") or option(stack, "cudnn", "source")
    return source == "system" if source else os == "windows"


def removes(stack: Map, key: str) -> bool:
    return bool(option(stack, key, "state") == "absent")


def installs_packages(stack: Map, key: str) -> bool:
    """Return whether the key asks for an install from repositories: `packages` on Linux, `network` on Windows.

    Either word works on both systems, so that one play can serve both.
    """
    return option(stack, key, "installer") in ("packages", "network")


def is_retired(stack: Map) -> bool:
    return bool(stack.get("state") == "absent")


def has_environment(stack: Map, os: str) -> bool:
    if is_retired(stack):
        return False
    has_libraries = any(key in stack and not removes(stack, key) for key in ("cuda", "cudnn"))
    is_named = bool(stack.keys() & _IN_AN_ENVIRONMENT or option(stack, "conda", "packages"))
    return is_named or (has_libraries and not has_system_cuda(stack, os))


def check_platform(stack: Map, os: str) -> None:
    """Refuse the keys and combinations that cannot be honoured on this system."""
    if {option(stack, key, "source") for key in ("cuda", "cudnn")} >= {"env", "system"}:
        raise bad_input("cuDNN goes where CUDA does", "Remove cudnn.source", stack["cudnn"].place("source"))
    for system, key, name, value, fix in (
        ("linux", "python", "source", "python.org", "Use 'source: conda'"),
        ("windows", "driver", "state", "absent", "Limit the play to Linux hosts"),
        ("windows", "cudnn", "state", "absent", "Limit the play to Linux hosts"),
    ):
        if os == system and option(stack, key, name) == value:
            raise bad_input(f"'{name}: {value}' is not supported on {os.title()}", fix, stack[key].place(name))
    if stack.get("variables") and not has_environment(stack, os):
        message = "'variables' are set when an environment is activated, and this stack has none"
        raise bad_input(message, "Declare 'python' or a framework, or remove them", stack.place("variables"))
    for key in ("jupyter", "modulefile"):
        if stack.get(key) and not has_environment(stack, os) and not is_retired(stack):
            message = f"'{key}' leads users to an environment, and this stack has none"
            raise bad_input(message, "Declare 'python' or a framework, or remove it", stack.place(key))
    if "prefix" in stack:
        check_path(stack, "prefix", os)
    for key, name in (("verify", "mnist_file"), ("cuda", "path"), ("cudnn", "path")):
        if option(stack, key, name) and (key == "verify" or has_system_cuda(stack, os) or removes(stack, key)):
            check_path(stack[key], name, os)
    _check_removals(stack)
    for key in ("cuda", "cudnn") if os == "linux" else ("cuda",):
        other = next((name for name in ("path", *FILE_KEYS * (os == "linux")) if option(stack, key, name)), None)
        if installs_packages(stack, key) and other:
            message = f"'installer: {option(stack, key, 'installer')}' leaves no choice of {other}"
            raise bad_input(message, "Remove one of the two", stack[key].place("installer"))
    if option(stack, "driver", "source") not in (None, "runfile") and os == "linux":
        for name in (name for name in FILE_KEYS if option(stack, "driver", name)):
            raise bad_input(
                f"driver.{name} is for a runfile", "Remove it, or driver.source", stack["driver"].place(name)
            )
    if option(stack, "cuda", "visual_studio_integration") and option(stack, "cuda", "path"):
        message = "a toolkit in a directory of your choice is unpacked, which gives no Visual Studio integration"
        raise bad_input(message, "Remove one of the two", stack["cuda"].place("visual_studio_integration"))
    if option(stack, "python", "source") == "python.org" and option(stack, "conda", "packages"):
        message = "python.org's Python has no conda to install these"
        raise bad_input(message, "List them under 'packages'", stack["conda"].place("packages"))


def _check_removals(stack: Map) -> None:
    for key in (key for key in ("cuda", "cudnn") if removes(stack, key) and "version" not in stack[key]):
        message = f"this does not say which {TITLES[key]} to remove"
        raise bad_input(message, "Add a version, or 'version: any'", stack.place(key))
    if removes(stack, "cuda") and option(stack, "cuda", "exclusive"):
        fix = "Remove 'exclusive', or write 'version: any'"
        raise bad_input("this would remove every toolkit", fix, stack["cuda"].place("exclusive"))
    if removes(stack, "driver") and "version" in stack["driver"]:
        raise bad_input(
            "a host has one driver, which this removes", "Remove the version", stack["driver"].place("version")
        )
    for key in (key for key in FRAMEWORKS if key in stack and removes(stack, "driver")):
        raise bad_input(
            f"{TITLES[key]} needs the driver that this removes", "Remove one of the two", stack.place("driver")
        )


def check_path(settings: Map, key: str, os: str) -> None:
    path = settings[key]
    if not path.startswith("~") and is_windows_path(path) != (os == "windows"):
        fix = f"Write such as {'D:/ml' if os == 'windows' else '/opt/ml'}. In a mixed fleet, set it for each group"
        raise bad_input(f"'{key}' is {path}, which is no path on {os.title()}", fix, settings.place(key))


def unused_key_warnings(stack: Map, os: str) -> Iterator[str]:
    """Yield a warning for each key that has no effect. They are no errors, because one play can serve both systems."""
    groups: list[tuple[Any, str]] = [(_OF_ONE_SYSTEM["linux" if os == "windows" else "windows"], f"on {os.title()}")]
    if not has_system_cuda(stack, os) and not removes(stack, "cudnn"):
        groups.append((_OF_A_SYSTEM_TOOLKIT, "while CUDA is inside the environment"))
    if option(stack, "python", "source") != "python.org":
        groups.append(({"python": FILE_KEYS}, "without 'source: python.org'"))
    if option(stack, "conda", "installer") in (None, "conda-forge"):
        groups.append(({"conda": ("version", *FILE_KEYS)}, "without conda.installer"))
    if os == "windows" and stack.get("modulefile"):
        yield f"{stack.place('modulefile')}: modulefile has no effect on Windows"
    for names, circumstance in groups:
        for key in names:
            for name in names[key]:
                if option(stack, key, name):
                    yield f"{stack[key].place(name)}: {key}.{name} has no effect {circumstance}"


def host_path(path: str, os: str) -> str:
    """Return a path in the host's form. Windows paths may be written with slashes, which need no escapes in YAML."""
    return path.replace("/", "\\").rstrip("\\") if os == "windows" else path.rstrip("/")
