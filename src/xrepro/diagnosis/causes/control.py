"""The control of every experiment: a result counts only if it comes again when its cells take turns.

A failure that comes and goes by itself, as with the clock or a server, makes any later change look like its cure.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY, SURE, Experiments
from xrepro.model.cell import Cell

Control = Literal["holds", "stopped", "stopped-failing", "stopped-passing", "untried"]
_COSTLY = ("hang", "build-failed")  # each such failure takes a whole deadline, or a build


def has_stopped(experiments: Experiments) -> bool:
    """A failure that ended during the first runs looks rare, and each experiment would then take thousands of them."""
    observed = experiments.observed
    assert observed
    if not observed.is_flaky or observed.failure.outcome in _COSTLY:
        return False
    return experiments.again(experiments.cell(()), observed.runs_to_clear(SURE)).match == "pass"


def control(experiments: Experiments, causes: Sequence[Conclusion]) -> Control:
    """Runs the cells that passed and those that failed in turn, and each must do as it did before."""
    observed = experiments.observed
    assert observed
    if any(experiments.done[cell].match == "same" for cause in causes for cell in cause.passing):
        return "stopped-passing"  # already, when a later stage of the search gave it more runs
    passing, failing = _sides(experiments, causes)
    if not passing:  # so nothing was taken for a cure
        return "holds"
    turns = [failing[:1]] if observed.failure.outcome in _COSTLY else [failing, [experiments.cell(())]]
    is_flaky, is_complete = observed.is_flaky, True
    for cell in chain(passing, *((*turn, *passing) for turn in turns)):
        should_pass = cell in passing
        # Among several cells that got only a few runs, one may well have passed by luck.
        is_sure = not is_flaky and experiments.done[cell].runs >= observed.runs_to_clear(SURE)
        runs = 1 if should_pass and is_sure else observed.runs_to_clear(LIKELY if should_pass else SURE)
        trial = experiments.again(cell, runs)
        if trial.match == "untried":
            is_complete = False
        elif (trial.match == "pass") != should_pass:  # undefined behaviour need not fail in one way
            return "stopped-passing" if should_pass else "stopped-failing"
        is_flaky |= not should_pass and trial.result.runs > 1
    return "holds" if is_complete else "untried"


def _sides(experiments: Experiments, causes: Sequence[Conclusion]) -> tuple[list[Cell], list[Cell]]:
    """The cells that the causes rest on. Where they name none that passed, any that did stands in."""
    done, unchanged = experiments.done, experiments.cell(())
    named = dict.fromkeys(cell for cause in causes for cell in (*cause.cells, *cause.passing))
    passed = [cell for cell, each in done.items() if each.match == "pass" and cell.sanitizers == unchanged.sanitizers]
    passing = [cell for cell in named if done[cell].match == "pass"] or passed[:1]
    return passing, [cell for cell in named if done[cell].match == "same"] or [unchanged]
