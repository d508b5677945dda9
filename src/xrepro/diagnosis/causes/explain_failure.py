"""A whole `explain`: the failure first, then its causes and their lines."""

import time
from collections.abc import Callable
from dataclasses import replace

from xrepro.diagnosis.causes import line_sentences, sentences
from xrepro.diagnosis.causes.cause_search import find_causes
from xrepro.diagnosis.causes.changes import WITHOUT
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.control import Control, control, has_stopped
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.factors import factor_table
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.causes.locations import LineSearch
from xrepro.diagnosis.causes.newer_release import newer_release
from xrepro.diagnosis.causes.prebuilt import build_from_source
from xrepro.diagnosis.causes.remedies import remedy
from xrepro.diagnosis.causes.short_timeout import ShortTimeout
from xrepro.diagnosis.causes.timing import Timing
from xrepro.diagnosis.causes.timing_search import Effort
from xrepro.engine.trials import Trial
from xrepro.errors import Interrupted
from xrepro.model.explanation import Explanation

_JITTER_RUNS = 100


def explain_failure(
    experiments: Experiments, *, shorten: Callable[[], ShortTimeout | None] = lambda: None, locates: bool = True
) -> Explanation:
    """`shorten` looks for a shorter timeout in which the case still hangs."""
    started, task = time.monotonic(), experiments.task
    found = Explanation(cell=task.cell.id, case=task.case.name, status="interrupted", reproduced=False)
    try:
        if task.cell.has_jitter and (timed := _by_timing(experiments, locates=locates)):
            return replace(timed, seconds=round(time.monotonic() - started, 3))
        if short := shorten():
            experiments.case = short.case
        experiments.observed, result = experiments.trials.observe(replace(task, case=experiments.case))
        if not (observed := experiments.observed):
            passes = result.outcome == "pass"
            experiments.record((), Trial("pass" if passes else "untried", result))
            found = replace(found, status="does-not-fail" if passes else "could-not-run")
        else:
            experiments.record((), Trial("same", result))
            found = replace(found, signature=observed.failure.signature, reproduced=not result.checker)
            causes: list[Conclusion] = []
            checked: Control = "stopped"
            if not has_stopped(experiments):
                build_from_source(failing := FailingCell(experiments))
                causes = find_causes(failing)
                checked = control(experiments, causes)
            if checked == "untried":
                causes = [replace(each, confirmed=False) for each in causes]
            elif checked != "holds":
                causes, found = [], replace(found, comes_and_goes=True)
            found, gaps = replace(found, causes=tuple(sentences.cause(each, failing) for each in causes)), []
            if causes and (guide := factor_table().guides.get(causes[0].factor.name)):
                search = LineSearch(failing, causes[0], guide)
                clues, gaps = search.best() if locates else [], search.gaps
                locations = tuple(
                    line_sentences.location(clue, failing, search.factor, search.contrast) for clue in clues
                )
                found = replace(found, locations=locations, remedy=remedy(causes[0], guide, clues, experiments))
            found = replace(found, newer_release=newer_release(experiments, found.locations))
            notes = tuple(sentences.notes(experiments, short, checked, gaps))
            answer = sentences.answer(found, task.cell, result, located=locates)
            found = replace(found, status="explained" if causes else "not-explained", notes=notes, answer=answer)
    except Interrupted:
        if found.causes:  # which are shown, and would otherwise look like the whole answer
            found = replace(found, notes=("The search for the line was interrupted.",))
    made = (*experiments.done.values(), *experiments.controls.values())
    return replace(found, experiments=made, seconds=round(time.monotonic() - started, 3))


def _by_timing(experiments: Experiments, *, locates: bool) -> Explanation | None:
    """None if the case fails without jitter too, so that the usual search must find out why."""
    task = experiments.task
    timing = Timing(experiments, lambda cell: experiments.command_for(() if cell.has_jitter else (WITHOUT + "jitter",)))
    if not (passes := timing.sound_run(task.cell)):
        return None
    timed = timing.explain(passes, Effort(runs=max(_JITTER_RUNS, task.repeat)), locates=locates)
    return timed if timed.causes or all(each.match == "pass" for each in timed.experiments) else None
