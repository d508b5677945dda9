"""What a run found. These classes are the format of results.json, so only add to them."""

from dataclasses import dataclass, field
from typing import Literal

from xrepro.errors import SkipKind
from xrepro.model.case import Outcome
from xrepro.model.crash import Crash, Frame
from xrepro.model.failure import Failure
from xrepro.model.hosting import EXECUTORS, HOST_KINDS, Execution, Executor, HostKind, Via
from xrepro.model.preset import DifferenceResult

OWNED_LIST = ".xrepro-files"  # in each run's folder: what xrepro wrote there

Verdict = Literal["ok", "reproduced", "unexpected", "not-reproduced", "skipped", "error"]
Facts = dict[str, str | int | bool]
Change = Literal["new", "changed-signature", "still-failing", "fixed", "flaky"]
FailOn = Literal["any", "new"]
Planned = dict[str, tuple[str, ...]]  # the cases of each cell


@dataclass(frozen=True, slots=True, kw_only=True)
class BuildRecord:
    cached: bool
    seconds: float
    flags: str = ""  # what the profile and the traits forced
    producers: tuple[str, ...] = ()  # compiler and flags, as the binaries' DWARF records them
    source: dict[str, str] = field(default_factory=dict)  # where it came from, its digest and commit
    patches: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Rate:
    """How often something happened over the repeats, with a 95% confidence interval."""

    count: int
    rate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True, kw_only=True)
class ProjectTest:
    """One test of a JUnit or TAP file that the case collected."""

    suite: str
    name: str
    status: Literal["passed", "failed", "error", "skipped"]
    message: str = ""
    seconds: float = 0

    @property
    def has_failed(self) -> bool:
        return self.status in ("failed", "error")


@dataclass(frozen=True, slots=True, kw_only=True)
class Refusal:
    """A call that failed, or gave another answer than on Linux, because of one of the Mac model's rules."""

    rule: str
    message: str
    frames: tuple[Frame, ...] = ()  # the program's, innermost first


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """One case in one cell. Paths are relative to the run's folder."""

    cell: str
    case: str
    outcome: Outcome
    verdict: Verdict
    reason: str | None = None
    skip_kind: SkipKind | None = None
    checker: str | None = None  # what a checker looks for, if its finding is all that failed: nothing was reproduced
    flaky: bool = False  # the expectation allows the failure not to show
    expected: str = "pass"  # the expectation, in words
    title: str | None = None
    link: str | None = None
    via: Via | None = None
    execution: Execution | None = None
    runs: int = 0
    failures: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # runs by outcome
    failure_rate: Rate | None = None  # only with repeats
    signature_rates: dict[str, Rate] = field(default_factory=dict)  # only with repeats
    seed: int | None = None  # of the run that stands for the result, with the trait jitter
    failing_seeds: tuple[int, ...] = ()  # of the first runs that failed
    exit_code: int | None = None
    seconds: float = 0
    build: BuildRecord | None = None
    platform: Facts = field(default_factory=dict)
    rerun: str = ""
    failure: Failure | None = None  # None too in the results of xrepro 0.2.0 and earlier
    crashes: tuple[Crash, ...] = ()  # the first is the one that stands for the result
    tests: tuple[ProjectTest, ...] = ()
    rules: tuple[str, ...] = ()  # of the Mac model, that the program met
    refusals: tuple[Refusal, ...] = ()  # only of a run that failed
    not_modelled: tuple[str, ...] = ()  # what stopped a process or a test, which is then skipped
    checks_ended: tuple[str, ...] = ()  # the traits and rules that stopped checking before the program ended
    output: str = ""  # the end of what the reproducer, or the failed build, printed
    files: tuple[str, ...] = ()  # logs and collected files
    notes: tuple[str, ...] = ()
    case_digest: str = ""  # of the case's files
    change: Change | None = None  # against the baseline
    known: bool = False  # the baseline has this very surprise
    earlier_failure: str | None = None  # the signature of its last run, if that is not this one's
    recent: tuple[str | None, ...] = ()  # the verdict in each run of the baseline

    @property
    def host_kind(self) -> HostKind:
        return HOST_KINDS[self.via or "local"]

    @property
    def executor(self) -> Executor:
        return EXECUTORS[self.execution or "native"]

    @property
    def is_failure(self) -> bool:
        """Whether JUnit and the exit status count this as a failure."""
        return self.verdict == "unexpected" or (self.verdict == "not-reproduced" and not self.flaky)


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection:
    """What a run was asked to do. Paths are relative to the matrix file's folder."""

    cells: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    suite: str | None = None
    repeat: int | None = None
    shard: tuple[int, int] | None = None
    via: Via | None = None
    strict: bool = False
    ref: str | None = None
    source: str | None = None
    patches: tuple[str, ...] = ()
    commit: str | None = None  # that holds the matrix file and the cases as they ran
    planned: Planned = field(default_factory=dict)  # the work of all shards together
    like: str | None = None
    seeds: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    format: Literal[1] = 1
    id: str = ""
    started: str = ""  # ISO 8601, UTC
    seconds: float = 0
    xrepro: str = ""  # the version that wrote it
    interrupted: bool = False
    selection: Selection = field(default_factory=Selection)
    baseline: tuple[str, ...] = ()  # the ids of the runs that it was compared with, oldest first
    empty_baseline: bool = False  # a baseline was given, and held no earlier run
    fail_on: FailOn = "any"
    results: tuple[Result, ...] = ()
    machine: str | None = None  # what the cells of `--like` model
    differences: tuple[DifferenceResult, ...] = ()

    def fails_on(self, result: Result) -> bool:
        return result.is_failure and not (self.fail_on == "new" and result.known)

    @property
    def exit_code(self) -> int:
        if self.interrupted:
            return 130
        if any(map(self.fails_on, self.results)):
            return 1
        verdicts = {result.verdict for result in self.results}
        return 3 if "error" in verdicts or verdicts <= {"skipped"} else 0
