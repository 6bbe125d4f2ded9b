"""Diagnoses a log."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import Any

import ahocorasick

from provisioner.compat.frameworks.registry import has_bundled_cuda, incidental_frameworks
from provisioner.compat.model import listing
from provisioner.compat.platform import X86_64, Platform
from provisioner.compat.tables import GpuModel
from provisioner.doctor.logs.mentions import MENTION_PATTERNS, Mentions, cudnn_version
from provisioner.doctor.patterns import Pattern, letters_and_digits
from provisioner.doctor.results import LogResult
from provisioner.doctor.rules import CONFIDENCES, Rule, known_rules
from provisioner.doctor.version_conflicts import conflict_diagnoses, describe_library, request_for
from provisioner.engine.diagnosis import Diagnosis
from provisioner.redaction import printable, redact
from provisioner.resources.readings import some_of

_ERROR = re.compile(
    r"(?:Error|Exception|ERROR|error(?<!\werror)): +(?![\d.e-]+$)\S|Error(?<=\wError)$|Check failed|Segmentation fault",
    re.MULTILINE,
)
_ERROR_WORDS = ("Error", "Exception", "ERROR", "error:", "Check failed", "Segmentation fault")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_LONGEST_EVIDENCE = 300
_MOST_MATCHES = 12
# So that a line that a long log repeats does not slow its reading.
_BLOCKS_FOR_A_PATTERN = 200
_DISPROVED_BY_A_GPU = ("cuda-library-missing", "cudnn-version", "driver-too-old", "tensorflow-on-windows", "cpu-build")
_FEW_WORDS = 5
_MOST_LINES_REMEMBERED = 5000
_TIMESTAMP_CHARACTERS = "0123456789-:.,/[] tz"


@dataclass(frozen=True)
class _Match:
    place: tuple[int, int]
    line: str
    values: Mapping[str, str]


@cache
def _patterns_by_anchor() -> Mapping[str, list[Pattern]]:
    found = defaultdict(list)
    for pattern in dict.fromkeys(each for rule in known_rules().values() for each in rule.patterns):
        found[pattern.anchor].append(pattern)
    return found


@cache
def _automaton() -> Any:
    automaton = ahocorasick.Automaton()
    for word in (*_patterns_by_anchor(), *MENTION_PATTERNS):
        automaton.add_word(word, word)
    automaton.make_automaton()
    return automaton


@dataclass
class _Scan:
    """One pass over a log, which keeps the first few matches of every pattern."""

    mentions: Mentions = field(default_factory=Mentions)
    matches: dict[Pattern, dict[object, _Match]] = field(default_factory=lambda: defaultdict(dict))
    last_block_with_an_error: str = ""
    _tries: dict[Pattern, int] = field(default_factory=lambda: defaultdict(int))
    _seen: set[int] = field(default_factory=set)

    def read(self, blocks: Iterable[str]) -> None:
        for number, text in enumerate(blocks):
            lowered = text.lower()
            lowered = lowered if len(lowered) == len(text) else text.translate(_ASCII_LOWER)
            if any(sign in text for sign in _ERROR_WORDS) and _ERROR.search(text):
                self.last_block_with_an_error = text
            words = sorted({word for _, word in _automaton().iter(letters_and_digits(lowered))})
            if len(words) > _FEW_WORDS and self._only_repeats(lowered):
                continue
            self.mentions.collect(lowered, (word for word in words if word in MENTION_PATTERNS))
            for pattern in (each for word in words for each in _patterns_by_anchor().get(word, ())):
                self._try(pattern, number, text, lowered)

    def _only_repeats(self, lowered: str) -> bool:
        """Return whether every line has been read before, apart from its timestamp."""
        lines = {hash(line.lstrip(_TIMESTAMP_CHARACTERS)) for line in lowered.split("\n")}
        if lines <= self._seen:
            return True
        self._seen = lines | self._seen if len(self._seen) < _MOST_LINES_REMEMBERED else lines
        return False

    def _try(self, pattern: Pattern, number: int, text: str, lowered: str) -> None:
        self._tries[pattern] += 1
        tries, matches = self._tries[pattern], self.matches[pattern]
        if tries > _BLOCKS_FOR_A_PATTERN and matches:
            return
        for found in islice(pattern.expression.finditer(lowered), 4 * _MOST_MATCHES):
            values = {name: text[slice(*found.span(name))] for name in found.groupdict()}
            if len(matches) < _MOST_MATCHES:
                matches.setdefault(
                    tuple(values.values()), _Match((number, found.start()), shown(_around(text, found)), values)
                )

    def of(self, patterns: Iterable[Pattern]) -> list[_Match]:
        return sorted(
            (each for pattern in patterns for each in self.matches[pattern].values()), key=lambda each: each.place
        )


def _last_error(text: str) -> str | None:
    found = list(_ERROR.finditer(text))
    return _around(text, found[-1]) if found else None


def _around(text: str, found: re.Match[str]) -> str:
    start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - _LONGEST_EVIDENCE // 3)
    return text[start : found.end()] + text[found.end() : found.end() + _LONGEST_EVIDENCE].partition("\n")[0]


def shown(line: str) -> str:
    """Return a line of a log as it may be printed: short, and with secrets masked."""
    text = " ".join(printable(redact(line)).split())
    return text if len(text) <= _LONGEST_EVIDENCE else text[: _LONGEST_EVIDENCE - 1] + "…"


def diagnose_log(
    blocks: Iterable[str], os: str | None = None, gpus: Sequence[GpuModel] = (), excluded: Collection[str] = ()
) -> LogResult:
    """Diagnose a log.

    The other arguments are what is known of the machine. `excluded` has the faults that it is known not to have.
    """
    scan = _Scan()
    scan.read(blocks)
    os, gpus, versions = os or scan.mentions.os, gpus or scan.mentions.gpus, scan.mentions.versions
    applicable = (
        rule for rule in known_rules().values() if rule.os in (None, os or rule.os) and rule.id not in excluded
    )
    matched = sorted(
        filter(None, (_matched(rule, scan) for rule in applicable)), key=lambda each: each[0], reverse=True
    )
    found = {diagnosis.id: diagnosis for _, diagnosis in matched}
    _add_version_conflicts(found, versions, os, gpus)
    diagnoses = _ranked([each for each in found.values() if each.id not in excluded])
    # After a certain cause, the last error is usually only its consequence.
    is_settled = any(each.confidence == "certain" and not each.harmless for each in diagnoses)
    return LogResult(diagnoses, os, versions, list(map(_named, gpus)), None if is_settled else _unexplained(scan))


def _matched(rule: Rule, scan: _Scan) -> tuple[tuple[int, int], Diagnosis] | None:
    """Return where in the log a rule matches, and its diagnosis.

    The position orders rules that are equally likely, since the later message is the one that ended the program.
    """
    if scan.of(rule.unless) or (rule.needs and not scan.of(rule.needs)):
        return None
    for confidence in CONFIDENCES:
        if matches := scan.of(rule.symptoms[confidence]):
            every = scan.of(each for symptoms in rule.symptoms.values() for each in symptoms)
            return matches[0].place, rule.diagnosis(confidence, matches[0].line, *_details(rule, every))
    return None


def _details(rule: Rule, matches: Sequence[_Match]) -> list[str]:
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for name, value in (pair for match in matches for pair in match.values.items()):
        values[name][cudnn_version(value) if rule.id == "cudnn-version" else shown(value)] = None
    libraries = [value.lower() for name in values if name.endswith("library") for value in values[name]]
    with contextlib.suppress(KeyError):
        detail = rule.detail.format_map({name: some_of(list(each)) for name, each in values.items()})
        if detail:
            return [detail, next(filter(None, map(describe_library, libraries)), "")]
    return []


def _add_version_conflicts(
    found: dict[str, Diagnosis], versions: Mapping[str, str], os: str | None, gpus: Sequence[GpuModel]
) -> None:
    """Add a diagnosis for each conflict between the log's versions. One that an error line supports is certain."""
    ignored = incidental_frameworks(versions, {})
    if has_bundled_cuda(versions.keys() - set(ignored)):
        # The framework brings its own CUDA, so a toolkit in the log need not be the one that it uses.
        ignored += ["cuda", "cudnn", "keras"]
    used = {name: text for name, text in versions.items() if name not in ignored}
    if len(used) + bool(gpus) + (os == "windows") < 2:
        return
    evidence = ", ".join(filter(None, [listing(used), *map(_named, gpus), os and os.title()]))
    for refusal in conflict_diagnoses(request_for(used, _platform_of(os, gpus), gpus), "likely", evidence):
        if suggested := found.get(refusal.id):
            refusal = replace(refusal, confidence="certain", evidence=suggested.evidence)
        elif "gpu-found" in found and refusal.id in _DISPROVED_BY_A_GPU:
            continue
        found[refusal.id] = refusal


def _named(gpu: GpuModel) -> str:
    return gpu.name if gpu.is_model else f"compute capability {gpu.capability}"


def _ranked(diagnoses: Sequence[Diagnosis]) -> list[Diagnosis]:
    """Return the diagnoses that no better one explains, the likeliest first."""
    firm = {each.id for each in diagnoses if each.confidence != "possible"}
    kept = [each for each in diagnoses if firm.isdisjoint(known_rules()[each.id].yields_to)]
    has_a_certainty = any(each.confidence == "certain" and not each.harmless for each in kept)
    return sorted(
        (each for each in kept if each.confidence != "possible" or not has_a_certainty), key=lambda each: each.rank
    )


def _unexplained(scan: _Scan) -> str | None:
    """Return the last error in the log, unless some rule matches it."""
    if not (error := _last_error(scan.last_block_with_an_error)):
        return None
    line, rules = shown(error), known_rules().values()
    symptoms = (match.line for rule in rules for patterns in rule.symptoms.values() for match in scan.of(patterns))
    alone = _Scan()
    alone.read([error])
    is_known = any(alone.of(patterns) for rule in rules for patterns in rule.symptoms.values())
    return None if is_known or any(line[:60] in each for each in symptoms) else line


def _platform_of(os: str | None, gpus: Sequence[GpuModel]) -> Platform:
    """Return the platform that a log is from. Only a GPU that exists on one architecture tells which that is."""
    return Platform(os or "linux", next((gpu.only_on for gpu in gpus if gpu.only_on), X86_64))
