"""The lines that a failure's stack, a checker's findings and a compiler's error name."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from xrepro.diagnosis.lines.clue import Clue, CompilerSays, Sign
from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.model.crash import Crash, Frame
from xrepro.model.result import Refusal, Result
from xrepro.readers.compiler_errors import first_error
from xrepro.readers.signatures.crash_signature import function_name, own_frames

CHECKERS = {"ubsan": "UBSan", "asan": "AddressSanitizer", "tsan": "ThreadSanitizer", "msan": "MemorySanitizer"}
# A function that only reports an error is never where it arose.
_REPORTS_ERRORS = re.compile(r"(?i)(^|_)(err(or)?|fatal|panic|die|abort|fail(ed)?|assert|exit)[\dfv]?($|_)")
_SYNTAX_ERROR = re.compile(r"\b(Syntax|Indentation|Tab)Error: ")
_CHECKS = re.compile(r"(?i)(?<![a-z])(assert|(testing|testify|gomega|quicktest|gotest|hamcrest|expects?)(?![a-z]))")
# These blame the caller. Python's `assert`, `unreachable!` and the like blame the code that they stand in.
_REJECTS = re.compile(
    r"\s*(raise (?!(NotImplemented|Import|OS|Runtime|System|Assertion)Error)\w|(.*=> )?(panic!?|assert(_eq|_ne)?!)\()"
)
_ENTRANCE = 3  # frames
_LITERAL = re.compile(r"""\b[bfr]?(?=["'])|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|(#|//).*|\b(?i:true|false|none|nil)\b""")
_VARIABLE = re.compile(r"\b[A-Za-z_]\w*\b(?![(!=.:])|\w\(\)[,)]")


class _Call(NamedTuple):
    line: Line
    function: str | None


def stack_clues(result: Result, sources: Sources) -> Iterator[Clue]:
    """The line where the program stops, and then the line of its own that leads there."""
    crash = result.crashes[0] if result.crashes else None
    if crash and crash.reader in CHECKERS:
        yield from finding_clues([crash], sources)
        return
    frames = result.failure.frames if result.failure else ()
    if not panics(result) and (not crash or crash.signal == "SIGABRT"):  # the program chose to stop
        reporters = takewhile(lambda frame: _REPORTS_ERRORS.search(frame.function or ""), frames[:-1])
        frames = frames[len(list(reporters)) :]
    inner, own = _split(frames, sources)
    # Python compiles as it runs, and so may a case's command.
    if (is_unparsed(result) or not (crash or frames)) and (errors := list(error_clues(result, sources))):
        yield from errors
        yield from _with_evidence(own if errors[-1].line.package else [], ["calls-dependency"])
    elif crash and len(crash.deadlock) > 1:
        waits = ([*inner, *own][:1], *(_split([each.frame], sources)[1] for each in crash.deadlock[1:] if each.frame))
        calls = [call for each in waits for call in each]
        yield from _with_evidence(calls, ["innermost-frame", "in-deadlock", "in-deadlock"])
    elif not inner or _only_checks(inner, own):
        yield from _with_evidence(own, ["innermost-frame", "calling-frame"])
    elif own and _rejects_a_value(inner, own[0], sources):
        yield from _with_evidence([own[0], inner[0]], ["is-rejected", "innermost-frame"])
    else:
        yield from _with_evidence([inner[0], *own], ["innermost-frame", "calls-dependency"])


def is_unparsed(result: Result) -> bool:
    """Whether Python has met a source that it cannot compile."""
    return bool(result.failure and result.outcome != "build-failed" and _SYNTAX_ERROR.search(result.failure.message))


def panics(result: Result) -> bool:
    return bool(result.failure and result.failure.signature.startswith("panic"))


def finding_clues(findings: Sequence[Crash], sources: Sources) -> Iterator[Clue]:
    for finding in findings:
        yield from _innermost(finding.frames, sources, finding)


def refusal_clues(result: Result, rule: str, sources: Sources) -> Iterator[Clue]:
    for refusal in (each for each in result.refusals if each.rule == rule):
        yield from _innermost(refusal.frames, sources, refusal)


def error_clues(result: Result, sources: Sources, log: str = "") -> Iterator[Clue]:
    """The line of a compiler's first error. If that is a dependency's, then also the program's own that leads to it."""
    error = first_error(log or result.output, result.failure.message if result.failure else "")
    if not error or not (lines := [line for place in error.places if (line := sources.line(*place))]):
        return
    for line in dict.fromkeys([lines[0], *[line for line in lines if not line.package][:1]]):
        yield Clue(line, None, CompilerSays(error.text, "error") if line == lines[0] else "calls-dependency")


def _innermost(frames: Sequence[Frame], sources: Sources, evidence: Crash | Refusal) -> Iterator[Clue]:
    inner, own = _split(own_frames(frames), sources)
    return _with_evidence([*inner, *own], [evidence])


def _split(frames: Sequence[Frame], sources: Sources) -> tuple[list[_Call], list[_Call]]:
    """The dependencies' frames that the stack starts with, and the program's own."""
    calls = [
        _Call(line, function_name(frame) if frame.function else None)
        for frame in frames
        if (line := sources.line(frame.path or frame.file, frame.line))
    ]
    return list(takewhile(lambda call: call.line.package, calls)), [call for call in calls if not call.line.package]


def _only_checks(inner: Sequence[_Call], own: Sequence[_Call]) -> bool:
    """Whether the program has called an assertion library."""
    entry = inner[-1]
    return bool(own and _CHECKS.search(f"{entry.line.package}/{entry.line.file} {entry.function}"))


def _rejects_a_value(inner: Sequence[_Call], caller: _Call, sources: Sources) -> bool:
    """Whether a dependency chooses to stop near its entrance, given something that may differ between platforms."""
    stops = _REJECTS.match(sources.text(inner[0].line)) and all(call.function != "<module>" for call in inner)
    arguments = _LITERAL.sub("", sources.text(caller.line)).partition("(")[2]
    return bool(stops and len(inner) <= _ENTRANCE and (")" not in arguments or _VARIABLE.search(arguments)))


def _with_evidence(calls: Sequence[_Call], evidence: Sequence[Sign | Crash | Refusal]) -> Iterator[Clue]:
    return (Clue(call.line, call.function, each) for call, each in zip(calls, evidence, strict=False))
