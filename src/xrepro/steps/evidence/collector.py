"""Turns each run of a task into its evidence."""

from dataclasses import dataclass, replace

from xrepro.languages.contract import Panic
from xrepro.model.case import Case
from xrepro.model.crash import Crash
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.evidence.crashes import CrashFinder, rank
from xrepro.steps.evidence.death_tests import death_tests, death_tests_note
from xrepro.steps.evidence.invalid_runs import emulator_death, stray_program
from xrepro.steps.evidence.lost_tests import SuiteRuns
from xrepro.steps.evidence.model_log import ModelLog
from xrepro.steps.evidence.run_notes import run_notes
from xrepro.steps.evidence.suite_reports import TestReports, read_test_reports
from xrepro.steps.execute.events import Observation
from xrepro.steps.execute.reproducer import Reproducer


@dataclass(frozen=True)
class Evidence:
    invalid: str | None = None  # why the run says nothing of the program
    crashes: tuple[Crash, ...] = ()
    reports: TestReports = TestReports()
    notes: tuple[str, ...] = ()
    panic: Panic | None = None
    model: ModelLog = ModelLog()


@dataclass(frozen=True)
class EvidenceCollector:
    environment: CellEnvironment
    case: Case
    places: tuple[str, ...]  # the folders in the cell that the case could have put a program in
    finder: CrashFinder
    reproducer: Reproducer

    def collect(self, seen: Observation) -> Evidence:
        if (
            invalid := emulator_death(seen)
            or seen.excess
            or stray_program(seen, self.environment.cell.arch, self.places)
        ):
            return Evidence(invalid)
        crashes = self.finder.find(seen)
        if self.environment.env["UNDER"] and seen.of("handed-over") and not all(crash.frames for crash in crashes):
            with self.reproducer.repeating(seen).run_once(traced=False) as again:
                crashes = _with_backtraces_of(self.finder.find(again), crashes)
        runs = SuiteRuns(self.finder, self.reproducer.repeating(seen))
        record, crashes = runs.complete(seen, crashes)
        reports = read_test_reports(seen, self.case, record)
        notes = tuple(run_notes(seen, self.environment, self.case.timeout))
        expects_a_crash = any(each.outcome == "crash" for each in self.case.expectation(self.environment.cell).any)
        if not expects_a_crash and (meant := death_tests(seen, crashes, reports)):
            crashes = [crash for crash in crashes if crash not in meant]
            notes += (death_tests_note(meant),)
        if record.total > 1:
            crashes.sort(key=_steady_order)
        return Evidence(
            None, tuple(crashes), reports, notes, self.finder.runtime.panic(seen, reports.failed), runs.model
        )


def _steady_order(crash: Crash) -> tuple[object, ...]:
    """The first crash names the failure, and tests that run side by side die in any order."""
    return rank(crash), (crash.signature, crash.program or "") if crash.signal else ()


def _with_backtraces_of(again: list[Crash], crashes: list[Crash]) -> list[Crash]:
    """A process that another tracer follows leaves no snapshot. The same failure without it is the next best."""
    filled = []
    for crash in crashes:
        same = (c for c in again if c.frames and c.signal == crash.signal and crash.program in (None, c.program))
        if not crash.frames and (twin := next(same, None)):
            again.remove(twin)
            filled.append(replace(twin, notes=(*twin.notes, "the backtrace is from a rerun without the tracer")))
        else:
            filled.append(crash)
    return sorted(filled, key=rank)
