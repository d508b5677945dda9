"""Turns what `xrepro run` was asked, or what an earlier run recorded, into tasks."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro.config.case_names import match_cases
from xrepro.config.preset_cells import built_instead
from xrepro.controller.warning import warn
from xrepro.engine.like.loop import presets_for
from xrepro.engine.project_version import Version
from xrepro.engine.selection import planned, select_tasks, with_seeds
from xrepro.engine.session import RunSettings
from xrepro.errors import UsageError
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Run, Selection
from xrepro.reports.history.rerun import as_recorded, matrix_at, what_differs
from xrepro.reports.wording import listing
from xrepro.store import load_run
from xrepro.store.merge import NO_CELL


@dataclass(frozen=True)
class Work:
    matrix: Matrix
    tasks: Sequence[Task]
    settings: RunSettings
    earlier: Run | None = None  # the run that this repeats


def work_of(matrix: Matrix, asked: Selection, version: Version, flags: Sequence[str]) -> Work:
    """`flags` belong in every rerun command."""

    named = (case for pattern in asked.cases for case in match_cases(pattern, matrix.cases))
    presets = presets_for(asked.like, matrix, named if asked.cases else matrix.cases) if asked.like else {}
    own_cells = {case: [cell.id for cell in preset.combined] for case, preset in presets.items()}
    cells = list(dict.fromkeys(cell for own in own_cells.values() for cell in own)) or asked.cells
    if presets:  # a whole run of a preset has the results of all its cells to go by
        matrix = replace(matrix, built_instead=built_instead(list(presets.values())) if asked.shard else {})

    def select(shard: tuple[int, int] | None) -> tuple[Task, ...]:
        return select_tasks(
            matrix,
            cells=cells,
            cases=asked.cases,
            suite=asked.suite,
            repeat=asked.repeat,
            shard=shard,
            own_cells=own_cells,
        )

    whole = select(None)
    changed = version.apply(whole)  # to all shards' tasks, so that each shard changes the same project
    affected = {new.case.name for old, new in zip(whole, changed, strict=True) if old.case is not new.case}
    mine = {(task.cell, task.case.name) for task in (select(asked.shard) if asked.shard else whole)}

    def rerun(task: Task) -> list[str]:
        words = ["xrepro", "run", task.cell.id, "--case", task.case.name, *flags]
        words += ["--repeat", str(task.repeat)] if task.repeat != task.case.repeat else []
        return words + (version.arguments() if task.case.name in affected else [])

    settings = RunSettings(
        via=asked.via,
        strict=asked.strict,
        rerun=rerun,
        selection=replace(asked, planned=planned(whole)),
        like=None if asked.shard else presets,  # a shard has only some of the cells that tell differences apart
    )
    return Work(
        matrix, [task for task in with_seeds(changed, asked.seeds) if (task.cell, task.case.name) in mine], settings
    )


def recorded_version(selection: Selection, matrix: Matrix) -> Version:
    def here(name: str) -> Path:
        return Path(os.path.relpath(_home(matrix) / name))

    source = here(selection.source) if selection.source else None
    return Version(selection.ref, source, tuple(map(here, selection.patches)))


@contextmanager
def work_of_run(folder: Path, current: Matrix, asked: Selection, own: Version, flags: Sequence[str]) -> Iterator[Work]:
    """`own` is the user's change to the recorded version, such as a fix to try."""
    if asked.suite or asked.shard:
        raise UsageError("--from takes cells and --case, not --suite or --shard")
    run = load_run(folder)
    results = {(result.cell, result.case): result for result in run.results}
    was = recorded_version(run.selection, current)
    with matrix_at(current, run.selection.commit) as matrix:

        def select(cells: Sequence[str], cases: Sequence[str]) -> list[Task]:
            cells = cells or [cell for cell in dict.fromkeys(cell for cell, _ in results) if cell != NO_CELL]
            return [
                replace(task, repeat=asked.repeat or result.runs or task.repeat)
                for task in select_tasks(matrix, cells=cells, cases=cases)
                if (result := results.get((task.cell.id, task.case.name)))
            ]

        tasks = select(asked.cells, asked.cases)
        if not tasks:
            hint = " It has, for example, {1} on {0}.".format(*next(iter(results))) if results else ""
            raise UsageError(f"{folder} has no result for those cells and cases.{hint}")
        if not (asked.cells or asked.cases):
            _warn_of_the_rest((key for key in results if key[0] != NO_CELL), tasks)
        if was.arguments():  # which project it changed depends on all of the run's cases
            changed = replace(was, source=own.source or was.source).apply(select((), ()))
            cases = {task.case.name: task.case for task in changed}
            tasks = [replace(task, case=cases[task.case.name]) for task in tasks]
        tasks = list(with_seeds(own.apply(as_recorded(tasks, results)), asked.seeds))

        def rerun(task: Task) -> list[str]:
            words = ["xrepro", "run", "--from", str(folder), task.cell.id, "--case", task.case.name]
            return [*words, *flags, *own.arguments(), *(["--repeat", str(asked.repeat)] if asked.repeat else [])]

        selection = replace(
            asked,
            ref=asked.ref or (None if asked.source else run.selection.ref),
            source=asked.source or run.selection.source,
            patches=run.selection.patches + asked.patches,
            commit=run.selection.commit or asked.commit,
            planned=planned(tasks),
        )
        settings = RunSettings(
            via=asked.via,
            strict=asked.strict,
            rerun=rerun,
            selection=selection,
            remark=lambda result: what_differs(results[result.cell, result.case], result),
        )
        yield Work(matrix, tasks, settings, run)


def _warn_of_the_rest(recorded: Iterable[tuple[str, str]], tasks: Sequence[Task]) -> None:
    """Or the rerun of a red run would be green without a word, if its failing case was never committed."""
    found = {(task.cell.id, task.case.name) for task in tasks}
    if lost := [f"{case} on {cell}" for cell, case in recorded if (cell, case) not in found]:
        warn(f"warning: not rerun, since the case is gone or no longer applies: {listing(lost, 5)}")


def _home(matrix: Matrix) -> Path:
    return matrix.path.parent if matrix.path else Path.cwd()
