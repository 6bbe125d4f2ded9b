"""Names host-side functions without saying which shell runs them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from provisioner.errors import HostError

T_co = TypeVar("T_co", covariant=True)
Environment = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Script:
    """A file of host-side functions. `stem` is its path without the suffix, which the host's shell supplies."""

    stem: Path
    needs: tuple["Script", ...] = ()

    @classmethod
    def beside(cls, module_file: str, *needs: "Script") -> "Script":
        return cls(Path(module_file).with_suffix(""), needs)

    def call(self, function: str, *arguments: str, is_light: bool = False, prefetch: str = "") -> "Call":
        return Call(self, function, arguments, (), is_light, prefetch)

    def __hash__(self) -> int:
        # Every call is hashed many times, and a script's needs follow from its stem.
        return hash(self.stem)

    def with_needs(self) -> Iterator["Script"]:
        for script in self.needs:
            yield from script.with_needs()
        yield self


@dataclass(frozen=True)
class Call:
    """Arguments reach the function as data, and never appear on a command line."""

    script: Script
    function: str
    arguments: tuple[str, ...]
    environment: Environment = ()
    is_light: bool = False
    """It runs no one else's program, and changes nothing that a login reads, so it can share a shell with others.

    A light probe shares its very process, so it must leave the folder, the shell's options and IFS as they were.
    """
    prefetch: str = ""
    """For a probe in sh: a function that runs first, once, with the `call_number` and arguments of each such probe."""


@dataclass(frozen=True)
class Probe(Generic[T_co]):
    """A call that changes nothing, and the pure function that parses what it prints."""

    call: Call
    parse: Callable[[str], T_co]
    seconds: float = 0
    """For one that needs longer than the rest."""

    def read(self, text: str) -> T_co:
        try:
            return self.parse(text)
        except (ValueError, LookupError, OverflowError) as error:
            raise HostError(f"the host's answer to {self.call.function} cannot be understood", text) from error


@dataclass(frozen=True)
class Output:
    status: int
    text: str
    has_gaps: bool = False
    """Lines were lost with a connection."""


class Shell(Protocol):
    def probe(self, calls: Sequence[Call], timeout: float) -> list[Output]: ...

    def run(
        self,
        call: Call,
        timeout: float,
        on_line: Callable[[str], None],
        variables: Mapping[str, str],
        upload: Iterable[bytes] = (),
    ) -> Output: ...


def scripts_of(calls: Iterable[Call]) -> list[Script]:
    """Each one once, after those that it needs."""
    return list(
        dict.fromkeys(script for own in dict.fromkeys(call.script for call in calls) for script in own.with_needs())
    )


def records(text: str) -> Iterator[list[str]]:
    """Probes print one record a line, in fields separated by tabs, the first of which says what it is."""
    return (line.split("\t") for line in text.split("\n") if "\t" in line)


def fields_of(kind: str, text: str) -> list[list[str]]:
    """What follows the first field, in each record of a kind."""
    return [rest.partition("\n")[0].split("\t") for rest in f"\n{text}".split(f"\n{kind}\t")[1:]]


def values_of(kind: str, text: str) -> list[str]:
    """The second field of each record of a kind."""
    return [fields[0] for fields in fields_of(kind, text)]
