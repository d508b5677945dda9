"""The stages for a call through a wrong prototype, which some ABIs forgive and others do not."""

from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.factors import unlisted
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.lines.clue import NoClues
from xrepro.diagnosis.lines.origins import miscalls
from xrepro.diagnosis.lines.value_trace import trace_passing, trace_values
from xrepro.model.cell import Cell

_FACTOR = unlisted("calling-convention")
_VARIADIC_APART = ("armhf", "ppc64le", "riscv64", "x86_64")  # which pass such arguments otherwise than fixed ones


def on_linux(failing: FailingCell) -> list[Conclusion]:
    """The types agree where it passes and not here, or this ABI has another way for variadic arguments."""
    if not (failing.has_c and (passing := failing.arches.cells("pass"))):
        return []
    contrast = failing.contrast(failing.cell, passing[0])
    try:
        there, here = trace_values(contrast, "")
    except NoClues:
        return []
    known, minds_variadic = {site.key for site in there.sites.values()}, failing.cell.arch.name in _VARIADIC_APART
    sites = (site for site in here.sites.values() if (minds_variadic if site.value else site.key not in known))
    clues = tuple(miscalls(contrast, sites))
    return [Conclusion(_FACTOR, "miscalled", (failing.cell, passing[0]), clues=clues)] if clues else []


def on_a_mac(failing: FailingCell, linux: Cell) -> list[Conclusion]:
    """The Mac model cannot be traced, but Linux makes the same calls, and gets away with them."""
    if not failing.has_c:
        return []
    contrast = failing.contrast(failing.cell, linux)
    try:
        clues = tuple(miscalls(contrast, (site for site in trace_passing(contrast).sites.values() if site.value)))
    except NoClues:
        return []
    return [Conclusion(_FACTOR, "miscalled", (failing.cell, linux), clues=clues)] if clues else []
