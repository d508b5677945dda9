"""One run of a case, and its outcome."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro.build.case import ReadyCase
from xrepro.evidence.crashes import find_crashes, rank, report_files
from xrepro.evidence.examine import Examiner
from xrepro.execute import supervised
from xrepro.execute.events import Observation
from xrepro.execute.leavings import project_tests, remarks
from xrepro.hosts.contract import Share
from xrepro.model.case import Outcome
from xrepro.model.crash import Crash
from xrepro.model.result import ProjectTest, Verdict
from xrepro.platforms import builtin_catalog
from xrepro.trees import read_tail
from xrepro.verdict import judge

_SKIP_STATUS = 77
_TRACER_FAILED = 125


@dataclass(frozen=True)
class Attempt:
    seen: Observation
    outcome: Outcome
    verdict: Verdict
    reason: str | None
    crashes: tuple[Crash, ...]
    tests: tuple[ProjectTest, ...]
    notes: tuple[str, ...]


def attempt(
    seen: Observation, ready: ReadyCase, supervisor: Share, examiner: Examiner, new_folder: Callable[[], Path]
) -> Attempt:
    if seen.excess:  # never `fail`, which a case could expect
        return Attempt(seen, "error", "error", seen.excess, (), (), ())
    tests, complaints = project_tests(seen, ready.case)
    fault = _our_fault(seen, ready)
    crashes = [] if fault else find_crashes(seen, ready, examiner, new_folder)
    if ready.bench.env["UNDER"] and seen.of("handed-over") and not all(crash.frames for crash in crashes):
        with ready.bench.cache.scratch() as scratch:
            crashes = _from_untraced_rerun(crashes, ready, supervisor, examiner, scratch, new_folder)
    outcome, reason = ("error", fault) if fault else _outcome(seen, ready, crashes, tests)
    expectation = ready.case.expectation(ready.bench.station.cell)
    output = ""
    if any(symptom.output for symptom in expectation.any):
        output = "\n".join(
            [seen.text("stdout"), seen.text("stderr"), *(read_tail(p, 1 << 20) for p in report_files(seen))]
        )
    verdict = judge(expectation, outcome, crashes, output)
    return Attempt(seen, outcome, verdict, reason, tuple(crashes), tests, (*complaints, *remarks(seen, ready)))


def _our_fault(seen: Observation, ready: ReadyCase) -> str | None:
    arch = ready.bench.station.cell.arch
    for event in seen.of("crash"):
        if event.emulator_fault or (event.emulated and "QEMU internal SIG" in seen.text("stderr", 1 << 16)):
            return f"the emulator itself died of {event.signal} while it ran {event.program}"
    ours = (*(ready.bench.station.place(share) for share in ready.shares), "/tmp/")
    for event in seen.of("exec"):
        if event.machine != arch.elf_machine and event.path.startswith(ours):
            names = [other.name for other in builtin_catalog().arches.values() if other.elf_machine == event.machine]
            return f"{Path(event.path).name} is a program for {''.join(names) or 'another machine'}, not {arch.name}"
    return None


def _outcome(
    seen: Observation, ready: ReadyCase, crashes: list[Crash], tests: tuple[ProjectTest, ...]
) -> tuple[Outcome, str | None]:
    end, case, station = seen.end, ready.case, ready.bench.station
    if any(crash.signal for crash in crashes):
        return "crash", None
    if end.hung:
        return "hang", f"still running after {case.timeout * supervised.slowdown(station):g} s"
    if end.code == _SKIP_STATUS:
        said = (seen.text("stderr", 500).strip() or seen.text("stdout", 500).strip()).rpartition("\n")[2]
        return "skipped", said or "the case exited with 77"
    tracers = [trait.name for trait in station.cell.traits if trait.under or trait.attach]
    untraced = tracers and not (seen.folder / "logs/.traced").exists()
    if untraced and end.code == _TRACER_FAILED:
        return "error", f"{tracers[0]} failed: {seen.text('stderr', 300).strip()}"
    if end.code != 0:
        return "fail", f"killed by {end.signal}" if end.signal else f"exit status {end.code}"
    if case.stdout and (difference := _difference(case.stdout, seen.text("stdout"))):
        return "fail", difference
    if failed := [test.name for test in tests if test.status in ("failed", "error")]:
        return "fail", f"{len(failed)} of the project's tests failed, first {failed[0]}"
    if untraced:
        return "error", f"nothing ran under {tracers[0]}: put $UNDER before the program in the case's command"
    return "pass", None


def _difference(expected: Path, printed: str) -> str | None:
    """Line endings and a last newline are the editor's, not the program's."""
    texts = (expected.read_bytes().decode("utf-8-sig", errors="replace"), printed)
    wanted, got = (text.replace("\r\n", "\n").removesuffix("\n").split("\n") for text in texts)
    for number, pair in enumerate(itertools.zip_longest(got, wanted), 1):
        if pair[0] != pair[1]:
            shown = ["missing" if line is None else repr(line[:100]) for line in pair]
            return f"line {number} of the output is {shown[0]}, and in {expected.name} it is {shown[1]}"
    return None


def _from_untraced_rerun(
    crashes: list[Crash],
    ready: ReadyCase,
    supervisor: Share,
    examiner: Examiner,
    scratch: Path,
    new_folder: Callable[[], Path],
) -> list[Crash]:
    """A process that another tracer follows leaves no snapshot. The same failure without it is the next best."""
    again = find_crashes(supervised.run_once(ready, supervisor, scratch, traced=False), ready, examiner, new_folder)
    filled = []
    for crash in crashes:
        same = (c for c in again if c.frames and c.signal == crash.signal and crash.program in (None, c.program))
        if crash.frames:
            filled.append(crash)
        elif twin := next(same, None):
            again.remove(twin)
            filled.append(replace(twin, notes=(*twin.notes, "the backtrace is from a rerun without the tracer")))
        else:
            filled.append(crash)
    return sorted(filled, key=rank)
