"""Explains a failure by its timing: the rates with and without jitter, the hold that matters, and its lines."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from xrepro.diagnosis.causes import sentences
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.timing_search import Comparison, Effort, Sighting, TimingSearch
from xrepro.diagnosis.lines.holds import Witness, witnesses
from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.diagnosis.lines.stacks import stack_clues
from xrepro.engine.failure_match import SoughtFailure
from xrepro.engine.trials import Trial, joined
from xrepro.model.cell import Cell
from xrepro.model.explanation import Cause, Experiment, Explanation, Location
from xrepro.model.failure import Match
from xrepro.model.jitter import LONGEST_HOLD
from xrepro.model.matrix import Task
from xrepro.model.result import Result
from xrepro.reports.wording import count, listing

_PLAIN_TRIES = 4  # in which a case must pass once, or else it does not need jitter to fail
_FURTHER_RUNS = 100


@dataclass(frozen=True)
class Timing:
    experiments: Experiments  # their cell does not count
    rerun: Callable[[Cell], Sequence[str]]  # the command that runs the case once in a cell

    def sound_run(self, cell: Cell) -> dict[Cell, Result]:
        """Of that cell without jitter, if it passes at times."""
        task = Task(cell.without_jitter(), self.experiments.case)
        tries = (self.experiments.trials.batch(task, 1) for _ in range(_PLAIN_TRIES))
        return next(({task.cell: result} for result in tries if result.outcome == "pass"), {})

    def explain(
        self,
        passes: Mapping[Cell, Result],
        effort: Effort,
        sought: SoughtFailure | None = None,
        *,
        locates: bool = True,
    ) -> Explanation:
        """It is `does-not-fail` if nothing failed with jitter, and `not-explained` if chance will do as the reason."""
        search = TimingSearch(self.experiments, dict(passes))
        comparisons = list(search.comparisons(effort, sought))
        made = [self._record("jitter", cell, results) for cell, results in search.hunted.items() if results]
        found = Explanation(
            cell=search.cells[0].id, case=self.experiments.case.name, status="does-not-fail", reproduced=False
        )
        if not search.sightings:
            return replace(found, experiments=tuple(made), notes=self._not_seen(search))
        compared = comparisons[-1] if comparisons else None
        first = compared.sighting if compared else search.sightings[0]
        found = replace(found, cell=first.cell.id, signature=first.failure.signature, reproduced=True)
        reproduced = sentences.reproduction(first.cell, first.result)
        for each in comparisons:
            cell, seed = each.sighting.cell, each.sighting.seed
            made.append(self._record("no jitter", cell.without_jitter(), each.plain))
            made.append(self._record(f"seed {seed}", cell, each.seeded, seed))
        if compared and compared.holds:
            return self._explained(replace(found, experiments=tuple(made)), search, compared, locates)
        is_chance = compared is not None and compared.fails_without_jitter
        rare = _words("too-rare", jitter=_share(search.hunted[first.cell]))
        return replace(
            found,
            status="not-explained",
            comes_and_goes=True,
            experiments=tuple(made),
            notes=(_words("not-timing") if is_chance else rare,),
            answer=f"{reproduced} {sentences.UNSTEADY if is_chance else _words('race-or-chance')}",
        )

    def _explained(self, found: Explanation, search: TimingSearch, compared: Comparison, locates: bool) -> Explanation:
        sighting, because = compared.sighting, _words("because")
        rates = _words(
            "rates",
            jitter=_share(search.hunted[sighting.cell]),
            plain=_share(compared.plain),
            seed=sighting.seed,
            seeded=_share(compared.seeded),
        )
        task = search.narrowed(sighting) if locates else search.seeded(sighting)
        narrowed = _words("one-hold" if task.case.jitter.only else "no-one-hold", seconds=LONGEST_HOLD) * locates
        locations = self._locations(task, sighting) if locates else []
        cells = (sighting.cell.without_jitter().id, sighting.cell.id)
        text = " ".join(filter(None, [f"Fails because {because}.", rates, narrowed]))
        answer = [
            sentences.reproduction(sighting.cell, sighting.result),
            f"It fails because {because} (confirmed).",
            rates,
        ]
        answer += [f"`{each.file.replace('`', chr(39))}:{each.line}`: {each.evidence}" for each in locations]
        notes = [_words("repeat", command=found.experiments[-1].rerun)]
        notes += [_words("short-timeout")] * (sighting.result.outcome == "hang")
        return replace(
            found,
            status="explained",
            causes=(Cause(factor="timing", confirmed=True, text=text, cells=cells, because=because),),
            locations=tuple(locations),
            answer=" ".join(answer),
            remedy=_words("remedy"),
            notes=tuple(notes),
        )

    def _locations(self, task: Task, sighting: Sighting) -> list[Location]:
        """A hang's own line comes first, since that wait came too late. Any other failure is only an effect."""
        builder = self.experiments.builder
        built = builder.reproducer(task.cell, task.case).built
        sources = Sources(built.trees, built.dependencies)
        sides: list[Witness] = list(witnesses(builder, task, sources)) if task.case.jitter.only else []
        around = [_location(each.line, each.function, each.role, sources) for each in sides]
        is_hang = sighting.result.outcome == "hang"
        stack = [
            _location(clue.line, clue.function, "calls" if number else "hangs" if is_hang else "fails", sources)
            for number, clue in enumerate(list(stack_clues(sighting.result, sources))[: 1 if sides else 2])
        ]
        merged: dict[tuple[str, int], Location] = {}
        for each in [*stack, *reversed(around)] if is_hang else [*around, *stack]:
            first = merged.setdefault((each.file, each.line), each)
            if first is not each:
                merged[each.file, each.line] = replace(first, evidence=f"{first.evidence} {each.evidence}")
        return list(merged.values())

    def _record(self, name: str, cell: Cell, results: list[Result], seed: int | None = None) -> Experiment:
        shown = next((each for each in results if each.outcome != "pass"), results[0])
        result = joined(shown, results)
        words = [*self.rerun(cell), "--repeat", str(len(results)), *(["--seed", str(seed)] if seed else [])]
        self.experiments.folder.record(replace(result, rerun=shlex.join(words)))
        match: Match = "same" if result.failures else "pass" if result.outcome == "pass" else "untried"
        return self.experiments.announced(name, cell, Trial(match, result), shlex.join(words))

    def _not_seen(self, search: TimingSearch) -> tuple[str, ...]:
        results = [result for each in search.hunted.values() for result in each]
        untried = {each.cell: each.reason for each in results if each.outcome != "pass" and not each.failures}
        notes = [f"{cell} could not be tried: {reason}" for cell, reason in untried.items()]
        if (passed := [each for each in results if each.outcome == "pass"]) and not any(
            each.failures for each in results
        ):
            command = shlex.join([*self.rerun(search.cells[0]), "--repeat", str(_FURTHER_RUNS)])
            cells = listing(sorted({each.cell for each in passed}), 4)
            notes.append(_words("not-seen", runs=count(len(passed), "run"), cells=cells, command=command))
        return tuple(notes)


def _words(name: str, **values: object) -> str:
    return sentences.templates()["timing"][name].format_map(values)


def _share(results: Sequence[Result]) -> str:
    return f"{sum(each.failures for each in results)} of {count(len(results), 'run')}"


def _location(line: Line, function: str | None, role: str, sources: Sources) -> Location:
    return Location(
        file=line.file,
        line=line.number,
        package=line.package,
        function=function,
        evidence=_words(role),
        source=sources.around(line),
    )
