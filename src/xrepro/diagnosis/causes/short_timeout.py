"""Every run that hangs costs a whole timeout. A short one serves if a sound run takes only a moment."""

from dataclasses import dataclass, replace

from xrepro.controller.hardware import native_arch
from xrepro.engine.trials import Trials
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.matrix import Task
from xrepro.model.platform import Catalog
from xrepro.model.result import Result

_SECONDS = 1.0
_QUICK_SHARE = 0.1  # of those seconds


@dataclass(frozen=True)
class ShortTimeout:
    case: Case
    cell: Cell  # of this machine's architecture
    sound: Result  # of the quick run there


def if_quick(trials: Trials, task: Task, catalog: Catalog) -> ShortTimeout | None:
    """For a case that passes in a moment on this machine's own architecture."""
    if task.case.timeout < 5 * _SECONDS:
        return None
    case = replace(task.case, timeout=_SECONDS, only=(), expect=())
    home = Cell(task.cell.os, native_arch(), catalog.toolchains["gcc"], catalog.profiles["debug"])
    sound = trials.batch(Task(home, case), 1)
    return (
        ShortTimeout(case, home, sound)
        if sound.outcome == "pass" and sound.seconds <= _QUICK_SHARE * _SECONDS
        else None
    )


def if_hanging(trials: Trials, task: Task, catalog: Catalog) -> ShortTimeout | None:
    """For a quick case that is still running in the task's cell when that time is up."""
    if task.case.timeout < 5 * _SECONDS:
        return None
    first = trials.batch(replace(task, case=replace(task.case, timeout=_SECONDS)), 1)
    return if_quick(trials, task, catalog) if first.outcome == "hang" else None
