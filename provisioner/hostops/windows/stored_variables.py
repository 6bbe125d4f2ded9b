"""Reads and writes the environment variables that Windows stores in the registry, for the machine and the user."""

import base64
from collections.abc import Mapping

from provisioner.hostops import workspace
from provisioner.resources.base import Host
from provisioner.transport.scripts import Script, fields_of, values_of

SCRIPT = Script.beside(__file__, workspace.SCRIPT)
Stored = Mapping[tuple[str, str], str]
"""Unexpanded values, by scope and name."""


def parse_stored(text: str) -> Stored:
    found = fields_of("variable", text)
    return {(scope, name): base64.b64decode(value).decode(errors="replace") for scope, name, value in found}


def store(host: Host, seen: Stored, values: Stored) -> None:
    """Back up and write the variables that changed. An empty value removes one.

    It fails if a variable no longer has its value in `seen`.
    """
    changed = {key: value for key, value in values.items() if value != seen.get(key, "")}
    if changed:
        arguments = [part for key, value in changed.items() for part in (*key, seen.get(key, ""), value)]
        names = ", ".join(dict.fromkeys(name for _, name in changed))
        output = host.run(f"setting {names} in the registry", SCRIPT.call("store_variables", *arguments))
        # Windows passes no message from a remote login's session to a desktop's.
        host.note("whoever is signed in has to sign out and in again to get the changed variables")
        for backup in values_of("backup", output.text):
            host.note("the replaced values of variables are kept in " + backup.rpartition("\\")[0])
