"""`--like`: follows the results of a preset's combined cells with the runs that tell its differences apart."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from xrepro.config.preset_cells import PresetCells, cells_like, is_checker
from xrepro.controller.cache import Cache
from xrepro.engine.builder import Builder, language_of_case
from xrepro.engine.like.control import Blame
from xrepro.engine.like.differences import difference_results, further_cells
from xrepro.engine.like.unfit_cells import as_unfit, may_be_unfit, unfit_cells
from xrepro.errors import InfrastructureError, Unavailable, UsageError
from xrepro.languages.table import C, evident_language
from xrepro.model.case import Case, Expectation, Outcome, Symptom
from xrepro.model.cell import Cell
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Result, Run
from xrepro.steps.build.cached_build import BuildFailed


def presets_for(name: str, matrix: Matrix, cases: Iterable[Case]) -> dict[str, PresetCells]:
    """By case, the preset's cells for its language."""
    cells_for = cache(partial(cells_like, name, matrix.catalog))
    plain, presets = cells_for(C), {}
    with Builder(matrix, Cache()) as builder:
        for case in cases:
            language = evident_language(case.project)
            if language is C:
                language = language_of_case(case)
            # A source that cannot be fetched is reported by its tasks.
            with suppress(InfrastructureError, Unavailable, UsageError, OSError):
                language = language or builder.language(plain.combined[0], case)
            presets[case.name] = cells_for(language or C)
    return presets


def run_like(
    presets: Mapping[str, PresetCells], tasks: Sequence[Task], run: Callable[[Sequence[Task]], Sequence[Result]]
) -> list[Blame]:
    """`tasks` are in the combined cells. `run` does one round, and returns the results of all rounds so far.

    Returns, for each case that a difference exposes, the first task that is blamed.
    """
    results: Sequence[Result] = ()
    cases, tried = {task.case.name: task for task in tasks}, set[tuple[Cell, str]]()
    while tasks:
        tried.update((task.cell, task.case.name) for task in tasks)
        results = run(tasks)
        tasks = [
            replace(task, cell=cell, case=_as_experiment(task.case) if presets[name].on_linux else task.case)
            for name, task in cases.items()
            for cell in further_cells(presets[name], _by_cell(results, name))
            if (presets[name].on_linux or task.case.applies_to(cell)) and (cell, name) not in tried
        ]
    blamed, known = [], {cell.id: cell for cell, _ in tried}
    for name, task in cases.items():
        found = _by_cell(results, name)
        lines = difference_results(presets[name], name, found)
        exposed = [each.cell or "" for each in lines if each.result == "exposed"]
        passed = (known[cell] for cell in known if cell in found and found[cell].outcome == "pass")
        passing = min(passed, key=lambda cell: (is_checker(cell), len(cell.traits), cell.id), default=None)
        blamed += [
            Blame(replace(task, cell=known[cell]), found[cell], passing) for cell in exposed[:1] if cell in known
        ]
    return blamed


def _as_experiment(case: Case) -> Case:
    """Whatever becomes of it, the verdict stays that of the preset's one cell."""
    outcomes: tuple[Outcome, ...] = ("pass", "fail", "crash", "hang", "build-failed")
    return replace(case, only=(), expect=(Expectation(any=tuple(Symptom(outcome=each) for each in outcomes)),))


def with_differences(run: Run, presets: Mapping[str, PresetCells]) -> Run:
    cases = {case: _by_cell(run.results, case) for case in dict.fromkeys(result.case for result in run.results)}
    lines = (line for case, found in cases.items() for line in difference_results(presets[case], case, found))
    unfit = {case: unfit_cells(presets[case], found) for case, found in cases.items()}
    results = tuple(unfit[result.case].get(result.cell, result) for result in run.results)
    machine = next(iter(presets.values())).preset.machine
    return replace(run, results=results, machine=machine, differences=tuple(lines))


def unless_unfit(result: Result, case: Case, instead: Sequence[Cell], builder: Builder) -> Result:
    """Excuses a failed build as `with_differences` does. It builds the other cells, which may be another shard's."""
    built = False
    for cell in filter(case.applies_to, instead if may_be_unfit(result) else ()):
        try:
            builder.build(builder.prepare_cell(cell, case).environment, case)
            built = True
        except BuildFailed:
            return result
        except (Unavailable, InfrastructureError, OSError):  # that cell's own task reports it
            continue
    return as_unfit(result) if built else result


def _by_cell(results: Sequence[Result], case: str) -> dict[str, Result]:
    return {result.cell: result for result in results if result.case == case}
