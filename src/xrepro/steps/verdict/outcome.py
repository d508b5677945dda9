"""What became of one run, by what the supervisor saw and the run left."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from xrepro.controller.file_trees import regular_files
from xrepro.model.case import Case, Outcome
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash
from xrepro.readers.signatures.failures import WrongLine
from xrepro.steps.evidence.suite_reports import TestReports
from xrepro.steps.execute.events import Observation
from xrepro.steps.execute.exits import NOT_FOUND, NOT_RUNNABLE, failing_exits, missing_programs, status_words

_SKIP_STATUS = 77
_TRACER_FAILED = 125


@dataclass(frozen=True)
class RunOutcome:
    outcome: Outcome
    reason: str | None = None
    wrong_line: WrongLine | None = None


def outcome_of(
    seen: Observation, case: Case, cell: Cell, crashes: Sequence[Crash], reports: TestReports, deadline: float
) -> RunOutcome:
    end = seen.end
    tracer = next((trait.name for trait in cell.traits if trait.under or trait.attach), None)
    complaint = _failed_attachment(seen) if tracer else None
    # A process that crashed before the tracer came is the finding, and no fault of the tracer's.
    if complaint and not any(crash.signal and re.search(rf"\b{crash.pid}\b", complaint) for crash in crashes):
        return RunOutcome("error", f"{tracer} did not attach: {complaint}")
    if any(crash.signal for crash in crashes):
        return RunOutcome("crash")
    if end.hung:
        if all(event.system for event in seen.of("hang")) and (missing := missing_programs(seen)):
            return RunOutcome("error", f"{missing[0]} does not exist")
        return RunOutcome("hang", f"still running after {deadline:g} s")
    if crashes:
        return RunOutcome("hang", crashes[0].message or "its runner timed a test out")
    if end.code == _SKIP_STATUS:
        return RunOutcome("skipped", _last_line(seen) or "the case exited with 77")
    untraced = tracer and not (seen.folder / "logs/.traced").exists()
    if untraced and end.code == _TRACER_FAILED:
        return RunOutcome("error", f"{tracer} failed: {seen.text('stderr', 300).strip()}")
    if failing := _failing(seen, case, reports):
        is_own = case.program or reports.failed or not all(event.system for event in failing_exits(seen))
        return failing if is_own else _for_want_of_a_program(seen) or failing
    if reports.unrun:
        return RunOutcome("fail", reports.unrun_words)
    if reports.gaps:
        return RunOutcome("error", "; ".join(reports.gaps[:3]))
    if untraced:
        return RunOutcome("error", f"nothing ran under {tracer}: put $UNDER before the program in the case's command")
    return RunOutcome("pass")


def _failing(seen: Observation, case: Case, reports: TestReports) -> RunOutcome | None:
    if seen.end.code != 0:
        return RunOutcome("fail", status_words(seen))
    if wrong := wrong_line(seen, case):
        return RunOutcome("fail", str(wrong), wrong)
    if failed := reports.failed:
        return RunOutcome("fail", f"{len(failed)} of the project's tests failed, first {failed[0].name}")
    return None


def _for_want_of_a_program(seen: Observation) -> RunOutcome | None:
    if missing := missing_programs(seen):
        return RunOutcome("error", f"{missing[0]} does not exist")
    if seen.end.code in (NOT_FOUND, NOT_RUNNABLE):
        problem = "does not exist" if seen.end.code == NOT_FOUND else "cannot be run"
        return RunOutcome(
            "error", f"a program {problem} (exit status {seen.end.code}): {_last_line(seen)}".rstrip(": ")
        )
    return None


def _failed_attachment(seen: Observation) -> str | None:
    """$ATTACH leaves a mark with its process id. A script seldom looks at the status of what it starts with `&`."""
    marks = {
        name.removeprefix(".attach.") for name in regular_files(seen.folder / "logs") if name.startswith(".attach.")
    }
    for event in seen.of("exit"):
        if str(event.pid) in marks:
            said = re.findall(r".*\battach.*", seen.text("stderr", 1 << 16))
            return str(said[-1][:300]) if said else f"it exited with status {event.code}"
    return None


def _last_line(seen: Observation) -> str:
    return (seen.text("stderr", 500).strip() or seen.text("stdout", 500).strip()).rpartition("\n")[2]


def wrong_line(seen: Observation, case: Case) -> WrongLine | None:
    if not (expected := case.stdout):
        return None
    pairs = itertools.zip_longest(_lines(seen.folder / "stdout", "utf-8"), _lines(expected, "utf-8-sig"))
    wrong = (WrongLine(number, *pair, expected.name) for number, pair in enumerate(pairs, 1) if pair[0] != pair[1])
    return next(wrong, None)


def _lines(file: Path, encoding: str) -> Iterator[str]:
    """Line endings and a last newline are the editor's, not the program's."""
    if not file.is_file() or not file.stat().st_size:
        yield ""
        return
    with file.open(encoding=encoding, errors="surrogateescape", newline="\n") as lines:
        yield from (line.removesuffix("\r\n").removesuffix("\n") for line in lines)
