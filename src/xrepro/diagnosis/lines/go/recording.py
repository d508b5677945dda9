"""Builds a Go case and its dependencies with the instrumenter of languages/go/tracer, and compares two cells."""

from concurrent.futures import ThreadPoolExecutor
from enum import IntFlag
from functools import lru_cache, partial

from xrepro.diagnosis.lines.clue import Contrast
from xrepro.diagnosis.lines.trace_file import Trace
from xrepro.diagnosis.lines.value_trace import compare_runs
from xrepro.diagnosis.lines.variant import build_variant
from xrepro.languages.go.tracing import TRACED
from xrepro.model.cell import Cell
from xrepro.steps.execute.reproducer import Reproducer


class GoFlag(IntFlag):
    """tracer/trace/file.go says what each means."""

    SWITCHED, OUT_OF_RANGE, MISALIGNED, BADLY_PLACED = (1 << n for n in range(24, 28))


def traced_build(contrast: Contrast, cell: Cell) -> Reproducer:
    return build_variant(contrast, cell, TRACED)


@lru_cache(maxsize=1)  # an experiment that proves nothing leaves the same traces to be ranked
def trace_go(contrast: Contrast, suspects: str) -> tuple[Trace, Trace]:
    contrast.say(f"comparing the values in {contrast.passing.id} and {contrast.failing.id}")
    with ThreadPoolExecutor() as pool:
        passing, failing = pool.map(partial(traced_build, contrast), (contrast.passing, contrast.failing))
    return compare_runs(contrast, passing, failing, suspects)
