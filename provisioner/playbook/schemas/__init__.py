"""The JSON Schemas of what users write."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from provisioner.components.registry import stack_schema
from provisioner.documents.schema import Schema


@cache
def definition(name: str) -> dict[str, Any]:
    """Return a named schema. One that `extends` another also gets that one's keys and hints."""
    if name == "stack":
        return stack_schema()
    loaded: dict[str, Any] = json.loads(Path(__file__).with_name(f"{name}.json").read_text())
    if base := loaded.pop("extends", None):
        for part in ("properties", "hints"):
            loaded[part] = definition(base)[part] | loaded.get(part, {})
    if name == "play":
        misplaced = [key for key in stack_schema()["properties"] if key not in loaded["properties"]]
        loaded["hints"] = dict.fromkeys(misplaced, "It belongs under 'stack': indent it more") | loaded["hints"]
    return loaded


@cache
def schema(name: str, subject: str) -> Schema:
    return Schema(subject, definition(name))
