"""Runs a task as often as it takes for "it does not fail here" to mean something."""

import math
import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from itertools import cycle, islice

from xrepro import __version__
from xrepro.engine.builder import Builder
from xrepro.engine.failure_match import SoughtFailure, sought_in
from xrepro.engine.task import TaskRunner
from xrepro.model.failure import Match
from xrepro.model.matrix import Task
from xrepro.model.result import Result, Run
from xrepro.reports import write_reports
from xrepro.store import RunFolder

MOST_RUNS = 10_000
_SEARCH_RUNS = 100  # in which a failure must show, unless the case repeats more
_SIGHTINGS = {"hang": 2, "build-failed": 1}  # a hang costs its whole deadline each time
_STEADY_SIGHTINGS, _FLAKY_SIGHTINGS = 4, 8
_SEEDED_RUNS = 3


@dataclass(frozen=True)
class ObservedFailure:
    """A failure, and how often it showed where it is known to be."""

    failure: SoughtFailure
    count: int
    runs: int
    seeds: tuple[int, ...] = ()  # with which it showed, under the trait jitter

    @property
    def is_flaky(self) -> bool:
        return self.count < self.runs

    def runs_to_clear(self, chance: float) -> int:
        """Clean runs that luck alone gives with no more than this chance, by Fisher's exact test."""
        if self.failure.outcome == "build-failed":
            return 1
        luck, total = 1.0, self.runs
        while luck > chance and total - self.runs < MOST_RUNS:
            total += 1
            luck *= (total - self.count) / total
        return total - self.runs


@dataclass(frozen=True)
class Trial:
    match: Match
    result: Result  # of the runs that decided, with the counts of all


class Trials:
    """Its methods are thread-safe. `deadline` is on the monotonic clock, and cuts no run short."""

    def __init__(self, builder: Builder, folder: RunFolder, deadline: float = math.inf, *, once: bool = False) -> None:
        """`once` takes the user's word that the case is not flaky."""
        self.deadline, self.once = deadline, once
        self._runner, self._folder = TaskRunner(builder, folder), folder
        self._started = time.monotonic()
        self._batches: Counter[tuple[str, str]] = Counter()
        self._mutex = threading.Lock()

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self.deadline

    def observe(self, task: Task, output: str | None = None) -> tuple[ObservedFailure | None, Result]:
        """How the task fails and how often. None if it never does, or cannot run."""
        batches: list[Result] = []
        failure, count, runs, size = None, 0, 0, 1
        while size > 0:
            batches.append(latest := self.batch(task, size))
            if not failure and (found := sought_in(latest)):
                wanted = replace(found, output=output)
                failure = wanted if wanted.match(latest) == "same" else None
            if not failure and latest.outcome not in ("pass", "fail", "crash", "hang"):
                return None, joined(latest, batches)
            runs += latest.runs or size
            count += failure.count(latest) if failure else 0
            if failure and count == runs:
                size = _SIGHTINGS.get(failure.outcome, _STEADY_SIGHTINGS) - count
            else:
                size = min(runs, max(_SEARCH_RUNS, task.repeat) - runs) if count < _FLAKY_SIGHTINGS else 0
            size = 0 if self.once else self._affordable(size, latest)
        if not failure:
            return None, joined(batches[-1], batches)
        shown = [result for result in batches if failure.match(result) == "same"]
        seeds = tuple(dict.fromkeys(seed for result in shown for seed in result.failing_seeds))
        return ObservedFailure(failure, count, runs, seeds), joined(shown[0], batches)

    def compare(self, task: Task, sighting: ObservedFailure, runs: int) -> Trial:
        """Stops as soon as the failure shows. A pass takes `runs` clean runs."""
        batches: list[Result] = []
        # They are a short cut and do not count as clean runs, since a seed may hold other places in another build.
        for seed in islice(cycle(sighting.seeds if task.cell.has_jitter else ()), _SEEDED_RUNS):
            batches.append(latest := self.batch(replace(task, case=task.case.with_seeds(seed)), 1))
            if (match := sighting.failure.match(latest)) in ("same", "untried"):
                return Trial(match, joined(latest, batches))
        other, done, size = None, 0, 1
        while size > 0:
            batches.append(latest := self.batch(task, size))
            match = sighting.failure.match(latest)
            if match in ("same", "untried") or (match == "different" and not sighting.is_flaky):
                return Trial(match, joined(latest, batches))
            other = other or (latest if match == "different" else None)
            done += size
            size = self._affordable(min(runs - done, 4 * done), latest)
        result = joined(other or latest, batches)
        if not other and done < runs:
            reason = f"the time ran out after {done} of the {runs} clean runs that a pass takes"
            return Trial("untried", replace(result, outcome="skipped", verdict="skipped", reason=reason))
        return Trial("different" if other else "pass", result)

    def batch(self, task: Task, runs: int) -> Result:
        """Each batch of a task keeps its evidence in a folder of its own."""
        name = task.case.name
        with self._mutex:
            self._batches[task.cell.id, name] += 1
            number = self._batches[task.cell.id, name]
        case = replace(task.case, name=name if number == 1 else f"{name}.batch{number}")
        return replace(self._runner.run(Task(task.cell, case, runs)), case=name)

    def finish(self, *, interrupted: bool = False) -> None:
        """Writes the usual reports of the results that the folder has recorded."""
        folder = self._folder
        run = Run(
            id=folder.id,
            started=folder.started,
            seconds=round(time.monotonic() - self._started, 3),
            xrepro=__version__,
            interrupted=interrupted,
            results=folder.recorded,
        )
        write_reports(run, folder.path)
        folder.finish(run)

    def _affordable(self, size: int, latest: Result) -> int:
        each = max(latest.seconds / max(latest.runs, 1), 0.01)
        return int(min(size, max(0.0, self.deadline - time.monotonic()) / each))


def joined(shown: Result, batches: list[Result]) -> Result:
    """One of the batches, with the counts of all."""
    if len(batches) == 1:
        return shown
    return replace(
        shown,
        runs=sum(batch.runs for batch in batches),
        failures=sum(batch.failures for batch in batches),
        counts=dict(sum((Counter(batch.counts) for batch in batches), Counter())),
        seconds=round(sum(batch.seconds for batch in batches), 3),
        failing_seeds=tuple(dict.fromkeys(seed for batch in batches for seed in batch.failing_seeds)),
        failure_rate=None,  # stopping at a failure would bias it
        signature_rates={},
    )
