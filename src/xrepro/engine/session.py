"""A whole run: its tasks, their progress, and the reports in its folder."""

import shlex
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cache

from xrepro import __version__
from xrepro.config.preset_cells import PresetCells
from xrepro.controller.activities import overall
from xrepro.controller.cache import Cache
from xrepro.controller.hardware import cpu_count
from xrepro.controller.leases import lease
from xrepro.engine.builder import Builder
from xrepro.engine.like.control import unsteady_cases, without_blame
from xrepro.engine.like.loop import run_like, unless_unfit, with_differences
from xrepro.engine.resume_keys import Inputs, files_digest
from xrepro.engine.schedule import run_tasks, stopping_on_signals
from xrepro.engine.task import Fallback, TaskRunner
from xrepro.engine.task_result import with_rerun
from xrepro.errors import Interrupted
from xrepro.model.hosting import Via
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Result, Run, Selection
from xrepro.reports import write_reports
from xrepro.reports.history.compare import Baseline
from xrepro.reports.tally import Tally
from xrepro.reports.terminal import tell
from xrepro.reports.wording import listing
from xrepro.store import RunFolder


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    via: Via | None = None
    jobs: int | None = None
    strict: bool = False
    rerun: Callable[[Task], Sequence[str]] | None = None  # the command that repeats one task
    fallback: Fallback | None = None
    selection: Selection = field(default_factory=Selection)
    baseline: Baseline | None = None
    remark: Callable[[Result], Sequence[str]] | None = None  # further notes on a result
    like: Mapping[str, PresetCells] | None = None  # by case; the tasks are in its combined cells


@stopping_on_signals()  # to the end, so that a second Ctrl-C cannot cost the reports
def run_matrix(matrix: Matrix, tasks: Sequence[Task], folder: RunFolder, settings: RunSettings) -> Run:
    """Runs the tasks that the folder has no result for yet, and finishes the folder."""
    started, interrupted = time.monotonic(), False
    unsteady: set[str] = set()
    order: dict[tuple[str, str], int] = {}
    digest, outputs, jobs = cache(files_digest), [folder.path], settings.jobs or cpu_count()
    with (
        lease(Cache()),
        Builder(matrix, Cache(), via=settings.via, outputs=outputs, jobs=jobs) as builder,
        ExitStack() as stack,
    ):
        inputs = Inputs(matrix, builder)
        tally = Tally(0)
        stack.enter_context(overall(tally))
        keys: dict[tuple[str, str], str | None] = {}
        runner = TaskRunner(builder, folder, strict=settings.strict, fallback=settings.fallback, for_history=True)

        def run_one(task: Task) -> Result:
            inputs.look_at(task)
            result = unless_unfit(runner.run(task), task.case, matrix.built_instead.get(task.cell, ()), builder)
            order.setdefault((result.cell, result.case), order[task.cell.id, task.case.name])
            while task.cell.id != result.cell and settings.fallback and (other := settings.fallback(task)):
                task = other
            keys[result.cell, result.case] = inputs.key(task) if _is_settled(result) else None
            result = replace(result, case_digest=digest(task.case.path))
            if settings.remark:
                result = replace(result, notes=(*result.notes, *settings.remark(result)))
            return with_rerun(result, settings.rerun(task) if settings.rerun else shlex.split(result.rerun))

        def run_round(tasks: Sequence[Task]) -> list[Result]:
            order.update({(task.cell.id, task.case.name): index for index, task in enumerate(tasks, len(order))})
            waiting = _left_to_do(tasks, folder, inputs)
            tally.total += len(waiting)
            for result in run_tasks(waiting, run_one, jobs):
                folder.seal(result)
                folder.record(result, keys.get((result.cell, result.case)))
                tally.finished(result)
            # A resumed folder may hold further results from other inputs, so only the planned ones count.
            return [result for result in folder.recorded if (result.cell, result.case) in order]

        try:
            if settings.like:
                unsteady = unsteady_cases(run_like(settings.like, tasks, run_round), builder)
            else:
                run_round(tasks)
        except Interrupted:
            interrupted = True
    run = Run(
        id=folder.id,
        started=folder.started,
        seconds=round(time.monotonic() - started, 3),
        xrepro=__version__,
        interrupted=interrupted,
        selection=settings.selection,
        results=tuple(sorted(folder.recorded, key=lambda result: order.get((result.cell, result.case), -1))),
    )
    if settings.like:
        run = with_differences(run, settings.like)
        run = replace(run, differences=without_blame(run.differences, unsteady))
    if settings.baseline:
        run = settings.baseline.compare(run)
    write_reports(run, folder.path)
    folder.finish(run)
    return run


def _is_settled(result: Result) -> bool:
    """A missing host or a full disk may have been mended by the time that a run is resumed."""
    return result.via is not None and result.outcome != "error"


def _left_to_do(tasks: Sequence[Task], folder: RunFolder, inputs: Inputs) -> list[Task]:
    """Drops the results that were made from other inputs than today's, and those that may go better now."""
    results = {(result.cell, result.case): result for result in folder.recorded}
    waiting, stale = [], []
    for task in tasks:
        result = results.get((task.cell.id, task.case.name))
        if result and (key := folder.inputs_of(result)) and key == inputs.key(task):
            continue
        waiting.append(task)
        stale += [result] if result else []
    folder.drop(stale)
    if names := [f"{result.case} on {result.cell}" for result in stale if _is_settled(result)]:
        tell(f"running again, since the source, the case, the matrix or xrepro has changed: {listing(names, 5)}")
    return waiting
