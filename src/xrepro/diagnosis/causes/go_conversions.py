"""The stage that finds a float-to-integer conversion in Go, where no checker or flag can."""

from dataclasses import replace

from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import SURE
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.lines.clue import NoClues
from xrepro.diagnosis.lines.go.transplants import is_cured_by_conversions


def out_of_range(failing: FailingCell) -> list[Conclusion]:
    if not ((factors := failing.factors("transplant")) and failing.neighbour_passes()):
        return []
    cells = (failing.cell, failing.neighbour_cell)
    contrast, observed = failing.contrast(*cells), failing.experiments.observed
    if observed and observed.is_flaky:
        contrast = replace(contrast, runs=observed.runs_to_clear(SURE))
    try:
        is_cured = is_cured_by_conversions(contrast)
    except NoClues:  # the search for the line meets the same obstacle, and notes it
        return []
    return [Conclusion(factors[0], "transplanted", cells, confirmed=True)] if is_cured else []
