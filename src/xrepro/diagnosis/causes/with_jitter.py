"""When `diagnose` tries jitter: if nothing else has failed, or if a failure comes and goes for no known reason."""

from collections.abc import Mapping
from dataclasses import replace

from xrepro.diagnosis.causes.timing import Timing
from xrepro.diagnosis.causes.timing_search import Effort
from xrepro.model.cell import Cell
from xrepro.model.explanation import Explanation
from xrepro.model.result import Result

_QUICK_LOOK = Effort(runs=60, seconds=3, least=32)  # which every correct program pays for
_VAGUE = ("none", "architecture")  # factors that explain nothing of a flaky failure


def with_jitter(found: Explanation, timing: Timing, results: Mapping[Cell, Result]) -> Explanation:
    """`results` are those of the cells that were tried, the reporter's first."""
    task, observed = timing.experiments.task, timing.experiments.observed
    effort = Effort(runs=task.repeat) if task.repeat > _QUICK_LOOK.runs else _QUICK_LOOK
    is_flaky = found.comes_and_goes or bool(observed and observed.is_flaky and found.reproduced)
    was_tried = task.cell.has_jitter and bool(found.experiments)
    if was_tried or timing.experiments.trials.is_late:
        return found
    if found.status == "does-not-fail":
        passes = _worth_trying(results) or timing.sound_run(task.cell)
    elif is_flaky and all(cause.factor in _VAGUE for cause in found.causes):
        passes = timing.sound_run(task.cell)
    else:
        return found
    if not passes:
        return found
    timed = timing.explain(passes, effort, observed.failure if observed else None)
    made = (*found.experiments, *timed.experiments)
    if timed.causes or (timed.reproduced and not found.reproduced):
        return replace(timed, experiments=made)
    return replace(found, experiments=made, notes=(*found.notes, *timed.notes))


def _worth_trying(results: Mapping[Cell, Result]) -> dict[Cell, Result]:
    """The first cell that passed, and a native one, where a thread can also be held at a single instruction."""
    passed = [cell for cell, result in results.items() if result.outcome == "pass" and not cell.sanitizers]
    passed.sort(key=lambda cell: results[cell].host_kind.boots_guest)
    native = [cell for cell in passed if not results[cell].executor.emulates]
    return {cell.without_jitter(): results[cell] for cell in (*passed[:1], *native[:1])}
