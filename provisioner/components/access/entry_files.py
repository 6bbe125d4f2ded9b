"""Generates a Jupyter kernel, an Lmod modulefile and the `python` command for an environment."""

import json
import re
from collections.abc import Mapping, Sequence

from provisioner.facts.paths import is_windows_path, join_path
from provisioner.redaction import is_secret_name
from provisioner.transport.posix import quote

NOTICE = "Written by provision, which undoes edits."
_COMMAND = """\
#!/bin/sh
# {notice}
# The system's accounts and the system's scripts keep the system's Python.
is_for_system=false
for script; do
    case $script in
    -c* | -m*) ;;
    -*) continue ;;
    # Slurm runs its copy of a user's batch script.
    */slurm_script) ;;
    /usr/* | /bin/* | /sbin/* | /lib*/* | /etc/* | /var/lib/*) is_for_system=true ;;
    esac
    break
done
account=$(id -u)
if $is_for_system || [ "$account" -lt 1000 ] || [ "$account" = 65534 ]; then
    for python in /usr/bin/python /usr/bin/python3; do
        [ ! -x "$python" ] || exec "$python" "$@"
    done
fi
exec {python} "$@"
"""


def kernel_name(env: str) -> str:
    """Return the name of an environment's kernel. Jupyter takes only ASCII, and ignores case."""
    return re.sub(r"[^a-z0-9._-]", lambda other: f"_{ord(other[0]):x}", env.lower())


def kernel_text(env: str, python: str, programs: str) -> str:
    """Return kernel.json. `programs` goes on PATH, for a notebook's shell commands."""
    separator = ";" if is_windows_path(python) else ":"
    kernel = {
        "argv": [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": f"Python ({env})",
        "language": "python",
        "env": {"PATH": programs + separator + "${PATH}"},
        "metadata": {"provision": NOTICE},
    }
    return json.dumps(kernel, indent=2, ensure_ascii=False) + "\n"


def modulefile_text(
    path: str, versions: str, values: Mapping[str, str], prepended: Sequence[tuple[str, str, str]]
) -> str:
    """Return a modulefile for Lmod. Secrets are left out, since `module show` prints it. Python sets them itself."""
    lines = [f"-- {NOTICE}", f"whatis({_lua(versions)})", 'family("provision_environment")']
    lines += [f"pushenv({_lua(name)}, {_lua(value)})" for name, value in values.items() if not is_secret_name(name)]
    for name, text, separator in (("PATH", join_path(path, "bin"), ":"), *prepended):
        lines.append(f"prepend_path({_lua(name)}, {_lua(text)}, {_lua(separator)})")
    return "\n".join([*lines, ""])


def command_text(python: str) -> str:
    return _COMMAND.format(notice=NOTICE, python=quote(python))


def _lua(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
