"""Looks for a failure under the trait jitter, and tests whether timing is to blame or only chance."""

import math
import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, count, cycle, islice

from xrepro.controller import process
from xrepro.diagnosis.causes.changes import changed
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.lines.holds import holds_of
from xrepro.engine.failure_match import SoughtFailure, sought_in
from xrepro.engine.schedule import stopping_on_signals
from xrepro.model.cell import Cell
from xrepro.model.jitter import JitterPlan
from xrepro.model.matrix import Task
from xrepro.model.result import Result

# The chance that a failure which ignores jitter looks as if it followed it. 10 to 0 just meets it.
# It is so small because every flaky case takes this test, and no later control doubts its answer.
_LUCK = 0.00001
_CONTROL_ROUNDS = (10, 14, 24, 48)  # runs on each side
_SEEDS_TRIED, _RERUNS = 4, 2
_QUICK_SECONDS = 1.0
_PATIENT_SECONDS = 8  # for which a hang is watched once
_MOST_HOLDS = 16


@dataclass(frozen=True)
class Effort:
    """A search stops after `runs`. Past `seconds` it stops sooner, though a quick case gets `least` runs."""

    runs: int
    seconds: float = math.inf
    least: int = 0


_FURTHER_SEARCH = Effort(runs=48, seconds=10, least=48)


@dataclass(frozen=True)
class Sighting:
    cell: Cell  # with jitter
    result: Result
    failure: SoughtFailure
    seed: int

    def shows_in(self, result: Result) -> bool:
        return self.failure.match(result) == "same"


@dataclass(frozen=True)
class Comparison:
    """Runs with one seed and runs without jitter, which were made in a random order."""

    sighting: Sighting
    seeded: list[Result]
    plain: list[Result]
    holds: bool

    @property
    def fails_without_jitter(self) -> bool:
        return any(result.failures for result in self.plain)


class TimingSearch:
    def __init__(self, experiments: Experiments, passes: dict[Cell, Result]) -> None:
        """`passes` has a sound run in each of the cells to try, which have no jitter."""
        self._experiments, self._trials, self._case = experiments, experiments.trials, experiments.case
        self._passes, self._spare_seconds = passes, 1.0
        self.cells = [changed(cell, ("jitter",), experiments.matrix.catalog) for cell in passes]
        self.hunted: dict[Cell, list[Result]] = {cell: [] for cell in self.cells}
        self.sightings: list[Sighting] = []
        self._is_quick = all(_seconds(result) < _QUICK_SECONDS for result in passes.values())
        # A held run mostly sleeps, so quick ones can share a processor. Runs that could meet go one at a time.
        is_apart = all(each.host_kind.isolates and not each.host_kind.boots_guest for each in passes.values())
        self._lanes = experiments.jobs * (3 if self._is_quick else 1) if is_apart else 1

    def _repeating_seeds(self, effort: Effort, sought: SoughtFailure | None) -> Iterator[Sighting]:
        """Those that fail again, beginning with those that do so every time."""
        unsteady = []
        for sighting in islice(self._hunt(effort, sought), _SEEDS_TRIED):
            self.sightings.append(sighting)
            again = sum(map(sighting.shows_in, self._run([self.seeded(sighting)] * _RERUNS)))
            if again == _RERUNS:
                yield sighting
            elif again:
                unsteady.append(sighting)
        yield from unsteady

    def comparisons(self, effort: Effort, sought: SoughtFailure | None) -> Iterator[Comparison]:
        """A seed can fail again by luck, so the next is tried for as long as only runs with jitter have failed."""
        for sighting in self._repeating_seeds(effort, sought):
            yield (compared := self._compare(sighting))
            if compared.holds or compared.fails_without_jitter or self._trials.is_late:
                return

    def _compare(self, sighting: Sighting) -> Comparison:
        """The order is random, so that a failure which follows the clock or a server cannot seem to follow the seed."""
        plain_cell, seeded, plain = sighting.cell.without_jitter(), list[Result](), list[Result]()
        for size in _CONTROL_ROUNDS:
            tasks = [self.seeded(sighting), self._task(plain_cell, JitterPlan())] * size
            random.shuffle(tasks)
            for result in self._run(tasks):
                (plain if result.cell == plain_cell.id else seeded).append(result)
            hits, misses = sum(map(sighting.shows_in, seeded)), sum(result.outcome != "pass" for result in plain)
            if _luck(hits, len(seeded), misses, len(plain)) <= _LUCK:
                return Comparison(sighting, seeded, plain, holds=True)
            if hits < 1.5 * misses + len(seeded) / 6 or self._trials.is_late:
                break
        return Comparison(sighting, seeded, plain, holds=False)

    def narrowed(self, first: Sighting) -> Task:
        """With the one hold that makes it fail, if there is one. Another seed may show it where the first does not."""
        others = self._hunt(_FURTHER_SEARCH, first.failure)
        for sighting in islice(chain([first], others), _SEEDS_TRIED):
            if (hold := self._one_hold(sighting)) is not None:
                return self.seeded(sighting, only=hold)
        return self.seeded(first)

    def _one_hold(self, sighting: Sighting) -> str | None:
        """The first of the seed's holds that makes it fail with no other. Empty if it fails with none at all."""
        holds = holds_of(self._experiments.builder, self.seeded(sighting))
        for name in ("", *holds[:_MOST_HOLDS]):
            task = self.seeded(sighting, only=name)
            if self._trials.is_late:
                break
            if all(sighting.shows_in(result) for runs in (1, _RERUNS) for result in self._run([task] * runs)):
                return name
        return None

    def seeded(self, sighting: Sighting, *, only: str | None = None) -> Task:
        return self._task(sighting.cell, JitterPlan(seeds=(sighting.seed,), only=only))

    def _task(self, cell: Cell, plan: JitterPlan, spare_seconds: float = 0) -> Task:
        """Held time does not count toward a hang, so the timeout can be close to what a sound run takes."""
        slowdown = self._experiments.builder.prepare_cell(cell, self._case).environment.slowdown
        seconds = max(spare_seconds, self._spare_seconds) + 5 * _seconds(self._passes[cell.without_jitter()])
        return Task(cell, replace(self._case, timeout=min(self._case.timeout, seconds / slowdown), jitter=plan))

    def _hunt(self, effort: Effort, sought: SoughtFailure | None) -> Iterator[Sighting]:
        """The first cell is the reporter's, so it gets a search of its own before a failure elsewhere is taken."""
        for cell, result in self._failures(self.cells, effort):
            is_elsewhere = cell != self.cells[0] and not self.sightings
            for there, failed in chain(
                self._failures(self.cells[:1], effort) if is_elsewhere else (), [(cell, result)]
            ):
                if (found := self._sighting(there, failed)) and (not sought or sought.match(found.result) == "same"):
                    yield found

    def _failures(self, cells: Sequence[Cell], effort: Effort) -> Iterator[tuple[Cell, Result]]:
        plans = islice(zip(cycle(cells), cycle(self._case.jitter.seeds)), effort.runs)
        waiting = (self._task(cell, JitterPlan(seeds=(seed,))) for cell, seed in plans)
        least, counter, end = effort.least if self._is_quick else 1, count(1), time.monotonic() + effort.seconds

        def is_enough(result: Result) -> bool:
            is_spent = next(counter) >= least and time.monotonic() > end
            return result.outcome != "pass" or is_spent or self._trials.is_late

        while not self._trials.is_late:
            results = self._run(waiting, until=is_enough)
            by_cell = [(cell, result) for cell in cells for result in results if result.cell == cell.id]
            for cell, result in by_cell:
                self.hunted[cell].append(result)
            if not (failed := [(cell, result) for cell, result in by_cell if result.failures]):
                return
            yield from failed

    def _sighting(self, cell: Cell, result: Result) -> Sighting | None:
        """A hang counts only if it outlasts a longer wait. A correct program may be about to try again."""
        if result.outcome == "hang" and result.seed:
            self.hunted[cell].remove(result)
            result = self._trials.batch(self._task(cell, JitterPlan(seeds=(result.seed,)), _PATIENT_SECONDS), 1)
            self.hunted[cell].append(result)
            self._spare_seconds = max(self._spare_seconds, 0 if result.failures else 2 * result.seconds)
        failure = sought_in(result)
        return Sighting(cell, result, failure, result.seed) if failure and result.seed and result.failures else None

    def _run(self, tasks: Iterable[Task], *, until: Callable[[Result], bool] = lambda _: False) -> list[Result]:
        """Starts them in their order, and no more once a result meets `until`."""
        waiting, results, mutex = iter(tasks), list[Result](), threading.Lock()
        enough = threading.Event()

        def take() -> Task | None:
            with mutex:
                return None if enough.is_set() else next(waiting, None)

        def lane(_: int) -> None:
            for task in iter(take, None):
                process.check_interrupt()
                results.append(result := self._trials.batch(task, 1))
                if until(result):
                    enough.set()

        with stopping_on_signals(), ThreadPoolExecutor(self._lanes) as pool:
            list(pool.map(lane, range(self._lanes)))
        return results


def _seconds(result: Result) -> float:
    return result.seconds / max(result.runs, 1)


def _luck(hits: int, runs: int, other_hits: int, other_runs: int) -> float:
    """Fisher's exact test: the chance of at least so many hits on the first side, if the sides are alike."""
    total = hits + other_hits
    ways = sum(math.comb(runs, n) * math.comb(other_runs, total - n) for n in range(hits, total + 1))
    return ways / math.comb(runs + other_runs, total)
