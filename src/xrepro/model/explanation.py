"""What `explain` or `diagnose` found. These classes are the format of explanation.json, so only add to them."""

from dataclasses import dataclass, field
from typing import Literal

from xrepro.model.case import Outcome
from xrepro.model.failure import Match
from xrepro.model.hosting import Execution, Via
from xrepro.model.package import Package
from xrepro.model.preset import DifferenceResult


@dataclass(frozen=True, kw_only=True)
class Cause:
    factor: str
    confirmed: bool  # changing this factor alone changed the result
    text: str  # sentences, with `code` between backticks
    cells: tuple[str, ...] = ()  # the evidence; for an inferred cause, the cells that agree
    together_with: tuple[str, ...] = ()  # factors that must change too before the case passes
    because: str = ""  # the part of the text that completes "Fails because"


@dataclass(frozen=True, kw_only=True)
class Location:
    file: str  # relative to the package, or else to the project or the case
    line: int
    function: str | None = None
    evidence: str  # one sentence, with `code` between backticks
    confirmed: bool = False  # changing this place alone changed the result
    source: dict[int, str] = field(default_factory=dict)  # a few lines around `line`, by number
    package: Package | None = None  # the dependency that the file is in

    @property
    def is_in_function(self) -> bool:
        """Python's name for a file's top level tells a reader nothing."""
        return bool(self.function) and self.function != "<module>"


@dataclass(frozen=True, kw_only=True)
class NewerRelease:
    """Of a dependency. The case passes with it in the failing cell."""

    name: str
    version: str
    replaces: str  # the version that fails


@dataclass(frozen=True, kw_only=True)
class Experiment:
    name: str
    cell: str
    match: Match
    outcome: Outcome
    detail: str  # the signature, or why it could not be tried
    runs: int
    failures: int
    via: Via | None
    execution: Execution | None
    rerun: str


@dataclass(frozen=True, kw_only=True)
class Explanation:
    format: Literal[1] = 1
    cell: str
    case: str
    status: Literal["explained", "not-explained", "does-not-fail", "could-not-run", "interrupted"]
    signature: str | None = None
    causes: tuple[Cause, ...] = ()
    experiments: tuple[Experiment, ...] = ()
    notes: tuple[str, ...] = ()
    seconds: float = 0
    reproduced: bool | None = None  # false where only a checker objected; xrepro 0.2.0 did not record it
    comes_and_goes: bool = False  # a cell's result changed when it ran again, so no cause is named
    locations: tuple[Location, ...] = ()  # best first
    newer_release: NewerRelease | None = None
    answer: str = ""  # the finding in a few sentences, to paste into the bug's thread
    remedy: str | None = None  # what usually mends the first cause
    machine: str | None = None  # what `diagnose` was asked to model
    differences: tuple[DifferenceResult, ...] = ()
    matrix_entry: str | None = None  # YAML for matrix.yml that keeps the failing cell in the nightly run
    never_run: tuple[str, ...] = ()  # lines that only the Mac's build has, as `file:first-last`
    on_real_mac: tuple[str, ...] = ()  # commands that run the case on GitHub's M1, and open its result

    @property
    def exit_code(self) -> int:
        return {"explained": 0, "could-not-run": 3, "interrupted": 130}.get(self.status, 1)
