"""Runs a task as often as it asks, counts the outcomes, and keeps evidence once for each signature."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro.controller.file_trees import remove_tree
from xrepro.model.crash import Crash
from xrepro.model.failure import Failure
from xrepro.model.result import Rate, Refusal
from xrepro.readers.signatures.failures import of_wrong_line
from xrepro.steps.evidence.collector import Evidence
from xrepro.steps.evidence.exit_stacks import ExitStacks
from xrepro.steps.execute.events import Observation
from xrepro.steps.execute.reproducer import Reproducer
from xrepro.steps.verdict.failure_rates import rate
from xrepro.steps.verdict.judgement import Judgement
from xrepro.steps.verdict.outcome import wrong_line
from xrepro.store import RunFolder

MOST_CORES = 10
MOST_SEEDS = 20
_FAILURES = ("fail", "crash", "hang")


@dataclass(frozen=True)
class JudgedRun:
    seen: Observation
    evidence: Evidence
    judgement: Judgement


class Repeats:
    def __init__(self, run_folder: RunFolder, case_folder: Path) -> None:
        self._run_folder, self._case_folder = run_folder, case_folder
        self._folders: list[Path] = []  # handed out during the current run
        self._kept: list[Crash] = []
        self._signatures: Counter[str] = Counter()
        self._parts: dict[str, None] = {}
        self.counts: Counter[str] = Counter()
        self.seconds = 0.0
        self.notes: dict[str, None] = {}
        self.checks_ended: set[str] = set()
        self.failing_seeds: dict[int, None] = {}
        self.chosen: JudgedRun | None = None
        self.refusals: tuple[Refusal, ...] = ()  # of the chosen run

    def run(self, reproducer: Reproducer, times: int, scratch: Path, stacks: ExitStacks) -> Iterator[Observation]:
        """Each run must be given to `add` before the next is taken. Only the chosen run's files stay in `scratch`."""
        while self.runs < times and self.counts != Counter(skipped=1):
            place, before = batch_folder(scratch, self.runs), self.chosen
            # The first run goes alone, since a case that skips itself is not repeated.
            most = times - self.runs if before else 1
            yield from reproducer.after(self.runs).run_batch(place, most, "few" if stacks.are_wanted else "none")
            if self.chosen is before:
                remove_tree(place)

    def new_folder(self) -> Path:
        """A name for one crash's evidence."""
        number = 1
        while (folder := self._case_folder / f"crash-{number}").exists() or folder in self._folders:
            number += 1
        self._folders.append(folder)
        self._run_folder.announce(self._case_folder, [f"{each.name}/" for each in self._folders])
        return folder

    def add(self, run: JudgedRun, notes: list[str]) -> None:
        """The run that stands for the task is the first unexpected one, else the first that failed."""
        self.counts[run.judgement.outcome] += 1
        self.notes |= dict.fromkeys(notes)
        self.checks_ended |= run.evidence.model.checks_ended
        self.seconds += run.seen.end.microseconds / 1e6
        self._kept += [self._capped(c, index) for index, c in enumerate(self._new(run), len(self._kept))]
        signatures = {crash.signature for crash in run.evidence.crashes}
        if run.judgement.failure and run.judgement.outcome in _FAILURES:
            signatures.add(run.judgement.failure.signature)
            self._parts |= dict.fromkeys(run.judgement.failure.parts)
        if run.seen.seed and run.judgement.outcome in _FAILURES and len(self.failing_seeds) < MOST_SEEDS:
            self.failing_seeds[run.seen.seed] = None
        self._signatures.update(signatures)
        in_use = self._folders_in_use()
        has_grown = not in_use.isdisjoint(self._folders)
        while self._folders:
            if (folder := self._folders.pop()) not in in_use:
                remove_tree(folder)
        if has_grown:
            self._run_folder.announce(self._case_folder)
        if self.chosen is None or _weight(run) > _weight(self.chosen):
            self.chosen = run

    def add_second_value(self, reproducer: Reproducer) -> None:
        """One wrong line does not show history whether its value varies. This run is not counted."""
        if self.failures != 1 or not self.failure or self.failure.kind != "output":
            return
        with reproducer.run_once("none") as again:
            wrong = wrong_line(again, reproducer.case) if again.end.code == 0 else None
        if wrong and (second := of_wrong_line(wrong)).signature == self.failure.signature:
            self._parts |= dict.fromkeys(second.parts)

    @property
    def runs(self) -> int:
        return self.counts.copy().total()  # the progress display asks from its own thread

    @property
    def failures(self) -> int:
        return sum(self.counts[outcome] for outcome in _FAILURES)

    @property
    def failure(self) -> Failure | None:
        """That of the chosen run, with the parts of all."""
        failure = self.chosen.judgement.failure if self.chosen else None
        return failure and replace(failure, parts=tuple(dict.fromkeys((*failure.parts, *self._parts))))

    @property
    def crashes(self) -> tuple[Crash, ...]:
        first = self.chosen.evidence.crashes[0].signature if self.chosen and self.chosen.evidence.crashes else None
        leader = next((crash for crash in self._kept if crash.signature == first), None)
        return tuple(sorted(self._kept, key=lambda crash: crash is not leader))

    @property
    def rates(self) -> tuple[Rate | None, dict[str, Rate]]:
        """Of any failure, and of each signature. Runs that were skipped or in error say nothing of them."""
        valid = self.failures + self.counts["pass"]
        if valid < 2:
            return None, {}
        return rate(self.failures, valid), {name: rate(count, valid) for name, count in self._signatures.items()}

    def _folders_in_use(self) -> set[Path]:
        return {self._run_folder.path / Path(p).parent for crash in self._kept for p in (crash.core, crash.report) if p}

    def _new(self, run: JudgedRun) -> list[Crash]:
        return [crash for crash in run.evidence.crashes if crash.signature not in self._signatures]

    def _capped(self, crash: Crash, index: int) -> Crash:
        if index < MOST_CORES or not crash.core:
            return crash
        note = f"its core was not kept: a case keeps at most {MOST_CORES}"
        return replace(crash, core=None, executable=None, sysroot=None, report=None, notes=(*crash.notes, note))


def batch_folder(scratch: Path, earlier_runs: int) -> Path:
    return scratch / str(earlier_runs)


def _weight(run: JudgedRun) -> int:
    if run.judgement.verdict == "unexpected":
        return 4
    return {"error": 3, "skipped": 0, "pass": 1}.get(run.judgement.outcome, 2)
