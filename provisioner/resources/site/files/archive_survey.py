"""How a folder on a host stands against an archive."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from provisioner.resources.site.files import state
from provisioner.resources.site.files.archive_members import Member
from provisioner.resources.site.files.state import block
from provisioner.transport.scripts import Probe, Script, values_of

SCRIPT = Script(Path(__file__).with_name("archives"), (state.SCRIPT,))
_KINDS = {"f": "file", "d": "directory", "l": "link"}


@dataclass(frozen=True)
class Found:
    kind: str
    uid: int
    gid: int
    mode: int
    content: str
    is_folder: bool
    """Or a link to one."""


@dataclass(frozen=True)
class Survey:
    names: list[str]
    found: Mapping[str, Found]
    stale: list[str]
    """Those that are missing, or have other content."""

    @classmethod
    def against(cls, members: Mapping[str, Member], found: Mapping[str, Found]) -> "Survey":
        def is_fresh(member: Member, there: Found | None) -> bool:
            if there is None:
                return False
            return there.is_folder if member.kind == "directory" else Member(there.kind, there.content) == member

        return cls(list(members), found, [name for name in members if not is_fresh(members[name], found.get(name))])

    def users_links(self) -> list[str]:
        """Those that members are reached through, and that are not root's."""
        folders = {str(folder) for name in self.names for folder in PurePosixPath(name).parents}
        return [name for name, it in self.found.items() if it.kind == "link" and it.uid != 0 and name in folders]


def state_of_members(folder: str, members: Mapping[str, Member]) -> Probe[dict[str, Found]]:
    """And of the folders that they are in, which an archive need not list."""
    names = dict.fromkeys(str(each) for name in members for each in (name, *PurePosixPath(name).parents[:-1]))
    return Probe(SCRIPT.call("members_state", folder, *(f"./{name}" for name in names)), _parse_members)


def comparison(folder: str, archive: str, options: tuple[str, str]) -> Probe[Survey]:
    """With an archive that is on the host."""
    return Probe(SCRIPT.call("compare_archive", folder, archive, *options), _parse_comparison)


def _text(name: str, text: str) -> str:
    return (block(name, text) or b"").decode(errors="surrogateescape")


def _parse_members(text: str) -> dict[str, Found]:
    digests = {}
    for is_escaped, digest, name in re.findall(r"^(\\?)(\w{64})  (.*)$", _text("digests", text), re.MULTILINE):
        plain = re.sub(r"\\(.)", lambda found: {"n": "\n", "r": "\r"}.get(found[1], found[1]), name)
        digests[plain if is_escaped else name] = digest
    words, found = _text("members", text).split("\0"), {}
    for kind, uid, gid, mode, name, target, leads_to in (words[at : at + 7] for at in range(0, len(words) - 1, 7)):
        attributes = _KINDS.get(kind, "special"), int(uid), int(gid), int(mode, 8)
        found[posixpath.normpath(name)] = Found(*attributes, digests.get(name, target), leads_to == "d")
    return found


def _parse_comparison(text: str) -> Survey:
    listed = {posixpath.normpath(f"./{name}"): name for name in _text("names", text).split("\n") if name}
    found = _parse_members(text)
    # tar objects to a link in a folder's place.
    fresh = {
        name for name, written in listed.items() if written.endswith("/") and name in found and found[name].is_folder
    }
    differing = (name for name in map(posixpath.normpath, values_of("differs", text)) if name not in fresh)
    return Survey(
        list(listed), found, list(dict.fromkeys([*(name for name in listed if name not in found), *differing]))
    )
