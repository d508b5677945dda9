"""A whole run: its tasks, their progress, and the reports in its folder."""

import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from xrepro import __version__
from xrepro.cache import Cache
from xrepro.engine.schedule import run_tasks, stopping_on_signals
from xrepro.engine.task import Fallback, TaskRunner
from xrepro.engine.workshop import Workshop
from xrepro.errors import Interrupted
from xrepro.history.compare import Baseline
from xrepro.machine import cpu_count
from xrepro.model.matrix import Matrix, Task, Via
from xrepro.model.result import Result, Run, Selection
from xrepro.reports import write_reports
from xrepro.reports.progress import progress
from xrepro.store import RunFolder
from xrepro.store.leases import lease
from xrepro.trees import tree_digest, walk


@dataclass(frozen=True, kw_only=True)
class Settings:
    via: Via | None = None
    jobs: int | None = None
    strict: bool = False
    rerun: Callable[[Task], Sequence[str]] | None = None  # the command that repeats one task
    fallback: Fallback | None = None
    selection: Selection = field(default_factory=Selection)
    baseline: Baseline | None = None
    remark: Callable[[Result], Sequence[str]] | None = None  # further notes on a result


@stopping_on_signals()  # to the end, so that a second Ctrl-C cannot cost the reports
def run_matrix(matrix: Matrix, tasks: Sequence[Task], folder: RunFolder, settings: Settings) -> Run:
    """Runs the tasks that the folder has no result for yet, and finishes the folder."""
    started, interrupted = time.monotonic(), False
    done = {(result.cell, result.case) for result in folder.recorded}
    waiting = [task for task in tasks if (task.cell.id, task.case.name) not in done]
    order = {(task.cell.id, task.case.name): index for index, task in enumerate(tasks)}
    digest, outputs, jobs = cache(_case_digest), [folder.path], settings.jobs or cpu_count()
    with (
        lease(Cache()),
        progress(len(waiting)) as shown,
        Workshop(matrix, Cache(activity=shown.activity), via=settings.via, outputs=outputs, jobs=jobs) as workshop,
    ):
        runner = TaskRunner(workshop, folder, strict=settings.strict, fallback=settings.fallback)

        def run_one(task: Task) -> Result:
            result = runner.run(task)
            order.setdefault((result.cell, result.case), order[task.cell.id, task.case.name])
            while task.cell.id != result.cell and settings.fallback and (other := settings.fallback(task)):
                task = other
            result = replace(result, case_digest=digest(task.case.path))
            if settings.remark:
                result = replace(result, notes=(*result.notes, *settings.remark(result)))
            return replace(result, rerun=shlex.join(settings.rerun(task))) if settings.rerun else result

        try:
            for result in run_tasks(waiting, run_one, jobs):
                folder.seal(result)
                folder.record(result)
                shown.finished(result)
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
    if settings.baseline:
        run = settings.baseline.compare(run)
    write_reports(run, folder.path)
    folder.finish(run)
    return run


def _case_digest(path: Path) -> str:
    """Empty if the files cannot be read, which the task itself reports."""
    try:
        if path.is_dir():
            return tree_digest(path, [name for name, entry in walk(path) if not entry.is_dir()])[:12]
        return tree_digest(path.resolve().parent, [path.resolve().name])[:12]
    except OSError:
        return ""
