"""The first step of `diagnose`: finds a cell in which the case fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from xrepro.config.preset_cells import PresetCells
from xrepro.engine.failure_match import outcome_words
from xrepro.engine.like.differences import difference_results
from xrepro.engine.like.loop import run_like
from xrepro.engine.like.unfit_cells import unfit_cells
from xrepro.engine.schedule import run_tasks
from xrepro.engine.task_result import with_rerun
from xrepro.engine.trials import Trials
from xrepro.model.cell import Cell
from xrepro.model.matrix import Task
from xrepro.model.preset import DifferenceResult
from xrepro.model.result import Result
from xrepro.store import RunFolder


@dataclass(frozen=True)
class Attempt:
    failing: Cell | None  # the simplest cell that fails
    results: dict[Cell, Result]
    differences: tuple[DifferenceResult, ...] = ()


@dataclass(frozen=True)
class Reproduction:
    task: Task  # its cell does not count
    trials: Trials
    folder: RunFolder
    jobs: int
    rerun: Callable[[Cell], Sequence[str]]
    say: Callable[[str], None]

    def like(self, preset: PresetCells) -> Attempt:
        results: dict[Cell, Result] = {}

        def run_round(tasks: Sequence[Task]) -> list[Result]:
            results.update(self._run([task.cell for task in tasks]))
            return list(results.values())

        case = replace(self.task.case, only=())
        run_like({case.name: preset}, [Task(cell, case) for cell in preset.combined], run_round)
        if all(result.outcome == "pass" for result in results.values()):
            results |= {cell: result for cell, result in self._run(preset.checkers).items() if result.checker}
        by_id = {cell.id: result for cell, result in results.items()}
        differences, unfit = difference_results(preset, self.task.case.name, by_id), unfit_cells(preset, by_id)
        results = {cell: unfit.get(cell.id, result) for cell, result in results.items()}
        exposed = [each.cell for each in differences if each.result == "exposed"]

        def rank(cell: Cell) -> tuple[bool, ...]:
            """The machine's own plain cell says most, and a checker's finding least."""
            result = results[cell]
            is_plain = cell.id == preset.preset.cell
            return bool(result.checker), result.outcome == "build-failed", not is_plain, cell.id not in exposed

        tried = [*preset.combined, *preset.checkers] if preset.on_linux else results  # the others are experiments
        failing = sorted(
            (cell for cell in tried if cell in results and _fails(results[cell])), key=lambda cell: len(cell.traits)
        )
        return Attempt(min(failing, key=rank, default=None), results, tuple(differences))

    def first_of(self, cells: Sequence[Cell]) -> Attempt:
        results: dict[Cell, Result] = {}
        for cell in cells:
            results |= self._run([cell])
            if _fails(results[cell]):
                return Attempt(cell, results)
        return Attempt(None, results)

    def _run(self, cells: Sequence[Cell]) -> dict[Cell, Result]:
        case, results = replace(self.task.case, only=(), expect=()), {}

        def run(task: Task) -> Result:
            results[task.cell] = with_rerun(self.trials.batch(task, self.task.repeat), self.rerun(task.cell))
            return results[task.cell]

        for result in run_tasks([Task(cell, case) for cell in cells], run, self.jobs):
            self.folder.record(result)
            self.say(f"{result.cell}: {outcome_words(result)}")
        return {cell: results[cell] for cell in cells}


def _fails(result: Result) -> bool:
    return result.failure is not None and result.outcome != "error"
