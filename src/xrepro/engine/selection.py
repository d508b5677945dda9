"""Selects the cells and the tasks that a command works on."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from xrepro.config.case_names import match_cases, suite_cases
from xrepro.config.cell_ids import match_cells
from xrepro.config.location import shown
from xrepro.config.names import Names
from xrepro.config.selectors import why_unmatched
from xrepro.errors import UsageError, did_you_mean
from xrepro.model.case import Case
from xrepro.model.cell import Cell, Selector
from xrepro.model.matrix import Matrix, Suite, Task
from xrepro.model.result import Planned

DEFAULT_SUITE = "default"


class NothingToRun(UsageError):
    """The names are right, but no case applies to any selected cell."""


def select_cells(matrix: Matrix, patterns: Sequence[str], suite: str | None = None) -> tuple[Cell, ...]:
    """The cells that ids or globs name, in the matrix's order. Globs look within the suite."""
    names = Names(matrix.catalog)
    cells = matrix.cells
    if suite is not None:
        cells = _matched(_suite(matrix, suite).cells, cells, names, "the matrix")
    return _matched(patterns, cells, names, "the matrix" if suite is None else f"the suite '{suite}'")


def select_tasks(
    matrix: Matrix,
    *,
    cells: Sequence[str] = (),
    cases: Sequence[str] = (),
    suite: str | None = None,
    repeat: int | None = None,
    shard: tuple[int, int] | None = None,
    own_cells: Mapping[str, Collection[str]] | None = None,
) -> tuple[Task, ...]:
    """Each selected case in each selected cell that it applies to. Only a shard can be empty.

    `own_cells` narrows the cells for each case, by their ids.
    """
    if repeat is not None and repeat < 1:
        raise UsageError(f"--repeat must be at least 1, not {repeat}")
    implicit = suite is None and not cells and DEFAULT_SUITE in map(str.casefold, matrix.suites)
    suite = DEFAULT_SUITE if implicit else suite
    chosen = Suite() if suite is None else _suite(matrix, suite)
    chosen_cells = select_cells(matrix, cells, suite)
    if not matrix.cases:
        folder = shown(matrix.path.with_name("repro")) if matrix.path else "repro"
        raise NothingToRun(f"there are no cases. Add NAME.c, NAME.sh or NAME/case.yml to {folder}/.")
    allowed = suite_cases(chosen, matrix.cases)

    tasks: dict[tuple[Cell, str], Task] = {}
    patterns: Sequence[str | None] = cases or [None]
    for pattern in patterns:
        named = matrix.cases if pattern is None else match_cases(pattern, matrix.cases)
        in_suite = [case for case in named if case.name in allowed]
        found = _tasks(chosen_cells, in_suite, chosen.repeat, repeat)
        found = [task for task in found if not own_cells or task.cell.id in own_cells[task.case.name]]
        if not found and implicit and pattern is not None:
            found = _tasks(matrix.cells, named, 1, repeat)
        elif not in_suite:
            raise UsageError(f"'{pattern}' matches no case of the suite '{suite}'")
        if not found:
            raise _left_out(named if implicit and pattern else in_suite, matrix)
        tasks |= {(task.cell, task.case.name): task for task in found}

    rank = {cell: index for index, cell in enumerate(dict.fromkeys((*chosen_cells, *matrix.cells)))}
    case_rank = {case.name: index for index, case in enumerate(matrix.cases)}
    ordered = sorted(tasks.values(), key=lambda task: (rank[task.cell], case_rank[task.case.name]))
    return _shard(ordered, *shard) if shard else tuple(ordered)


def with_seeds(tasks: Sequence[Task], seeds: Sequence[int]) -> tuple[Task, ...]:
    """Each seed gets a run, at least."""
    if seeds and tasks and not any(task.cell.has_jitter for task in tasks):
        raise UsageError("--seed is for cells with the trait jitter, and no selected cell has it")
    return tuple(
        Task(task.cell, task.case.with_seeds(*seeds), max(task.repeat, len(seeds)))
        if seeds and task.cell.has_jitter
        else task
        for task in tasks
    )


def planned(tasks: Iterable[Task]) -> Planned:
    cases: dict[str, list[str]] = {}
    for task in tasks:
        cases.setdefault(task.cell.id, []).append(task.case.name)
    return {cell: tuple(names) for cell, names in cases.items()}


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError(f"--shard takes I/N with I from 1 to N, such as 2/4, not '{text}'")
    return int(found[1]), int(found[2])


def _suite(matrix: Matrix, name: str) -> Suite:
    folded = {written.casefold(): suite for written, suite in matrix.suites.items()}
    if suite := matrix.suites.get(name) or folded.get(name.casefold()):
        return suite
    known = f"The suites are {', '.join(matrix.suites)}." if matrix.suites else "The matrix has no suites."
    raise UsageError(f"unknown suite '{name}'.{did_you_mean(name, matrix.suites)} {known}")


def _matched(entries: Sequence[str | Selector], cells: tuple[Cell, ...], names: Names, among: str) -> tuple[Cell, ...]:
    if not entries:
        return cells
    found: list[Cell] = []
    for entry in entries:
        if isinstance(entry, str):
            found += match_cells(entry, cells, names, among)
        elif matched := list(filter(entry.matches, cells)):
            found += matched
        else:
            raise UsageError(why_unmatched(entry, cells))
    wanted = set(found)
    return tuple(dict.fromkeys([*(cell for cell in cells if cell in wanted), *found]))


def _tasks(cells: Iterable[Cell], cases: Sequence[Case], least: int, repeat: int | None) -> list[Task]:
    return [
        Task(cell, case, repeat or max(case.repeat, least)) for cell in cells for case in cases if case.applies_to(cell)
    ]


def _left_out(cases: Sequence[Case], matrix: Matrix) -> UsageError:
    subject = f"the case '{cases[0].name}'" if len(cases) == 1 else "every selected case"
    fitting = next((cell for cell in matrix.cells for case in cases if case.applies_to(cell)), None)
    hint = f"Try {fitting.id}." if fitting else "Name a cell that it matches, or add one to the matrix."
    return NothingToRun(f"nothing to run: 'only' in {subject} matches none of the selected cells. {hint}")


def _shard(tasks: Sequence[Task], index: int, count: int) -> tuple[Task, ...]:
    """Deals out whole builds, the one with most runs first, each to the shard that has fewest."""
    builds = [(task.cell, task.case.project) for task in tasks]
    runs: Counter[object] = Counter()
    for task, key in zip(tasks, builds, strict=True):
        runs[key] += task.repeat
    loads = [(0, number) for number in range(1, min(count, len(runs)) + 1)]
    mine = set()
    for build, weight in runs.most_common():  # ties keep the matrix's order
        load, number = loads[0]
        heapq.heapreplace(loads, (load + weight, number))
        if number == index:
            mine.add(build)
    return tuple(task for task, build in zip(tasks, builds, strict=True) if build in mine)


def select_cell(matrix: Matrix, pattern: str) -> Cell:
    """For commands that work on exactly one cell."""
    cells = select_cells(matrix, [pattern])
    if len(cells) > 1:
        raise UsageError(f"'{pattern}' matches {len(cells)} cells, such as {cells[0].id} and {cells[1].id}; name one")
    return cells[0]


def select_task(matrix: Matrix, cell: str, case: str, repeat: int | None = None) -> Task:
    """For commands that work on exactly one case in one cell."""
    tasks = select_tasks(matrix, cells=[select_cell(matrix, cell).id], cases=[case], repeat=repeat)
    if len(tasks) > 1:
        raise UsageError(f"'{case}' matches {len(tasks)} cases, such as {tasks[0].case.name}; name one")
    return tasks[0]
