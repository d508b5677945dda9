"""What each way of locating works from, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.diagnosis.lines.trace_file import Site
from xrepro.engine.builder import Builder
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash
from xrepro.model.result import Refusal

Sign = Literal[
    "innermost-frame",
    "calling-frame",
    "calls-dependency",
    "in-deadlock",
    "is-rejected",
    "run-ends",
    "instructions-differ",
    "wrong-prototype",
    "leaves-own-code",
    "feeds-own-code",
    "own-code",
    "is-fused",
]


class CompilerSays(NamedTuple):
    text: str
    level: Literal["error", "warning", "warning-only-here"]


class ValuesDiffer(NamedTuple):
    site: Site
    twin: Site | None  # the same site in the run that passes


class PythonValue(NamedTuple):
    does: Literal["gives", "changes", "raises", "only-here", "branches", "declares", "follows", "differs-later"]
    value: str  # in the run that fails, or the line that uses a declaration
    twin: str = ""  # in the run that passes
    in_extension: bool = False  # it may come from compiled code that is not the standard library's


class PartialWrite(NamedTuple):
    read_at: Line


class FunctionCure(NamedTuple):
    flags: str
    others: int  # how many more functions need them


class LineCure(NamedTuple):
    how: Literal["unfused", "transplanted", "kept-wide"]
    others: int  # how many more lines need it


class Declares(NamedTuple):
    used_at: Line
    what: Literal["narrow", "misplaced"]


@dataclass(frozen=True)
class Clue:
    line: Line
    function: str | None
    evidence: (
        Sign | Crash | CompilerSays | ValuesDiffer | PythonValue | PartialWrite | Declares | Refusal
    )  # a Crash is a checker's finding
    cure: FunctionCure | LineCure | None = None  # what makes the case pass when the line or its function gets it
    fits: bool = False  # its value differs in the way that the factor would cause
    decides: bool = False  # that value is also printed, or fails the last check


@dataclass(frozen=True, kw_only=True, eq=False)
class Contrast:
    """A case, with a cell where it fails and the most similar one where it passes."""

    builder: Builder
    case: Case
    sources: Sources
    failing: Cell
    passing: Cell
    runs: int  # in which the failure is sure to show
    is_late: Callable[[], bool]
    say: Callable[[str], None]
    failed_tests: tuple[tuple[str, str], ...] = ()  # as suite and name


class NoClues(Exception):
    """One way of locating cannot be used. The message says why."""
