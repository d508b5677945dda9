"""Builds a Go case and its dependencies with the instrumenter of languages/go/tracer, and compares two cells."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from enum import IntFlag
from functools import lru_cache, partial

from xrepro.diagnosis.lines.clue import Contrast, NoClues
from xrepro.diagnosis.lines.trace_file import Trace
from xrepro.diagnosis.lines.value_trace import Tests, compare_runs, traced_run
from xrepro.diagnosis.lines.variant import build_variant
from xrepro.languages.go.tracing import TRACED
from xrepro.model.cell import Cell
from xrepro.steps.execute.reproducer import Reproducer


class GoFlag(IntFlag):
    """tracer/trace/file.go says what each means."""

    SWITCHED, OUT_OF_RANGE, MISALIGNED, BADLY_PLACED = (1 << n for n in range(24, 28))


def traced_build(contrast: Contrast, cell: Cell) -> Reproducer:
    return build_variant(contrast, cell, TRACED)


@lru_cache(maxsize=1)
def fewest_tests(contrast: Contrast) -> Tests:
    """The first test that failed, unless it fails only after others. Then none, which stands for the whole case."""
    tests = [(suite, name.partition("/")[0]) for suite, name in contrast.failed_tests[:1]]
    if tests:
        build = traced_build(contrast, contrast.failing)
        try:
            traced_run(build, None, build.case.timeout, wanted=("fail", "crash", "hang"), tests=tests)
        except NoClues:
            return ()
    return tests


def switched(build: Reproducer, experiment: str, keys: Iterable[int] | None) -> Reproducer:
    """With one of the experiments of tracer/trace/experiments.go at these sites, or else at all."""
    chosen = "all" if keys is None else "".join(f"{key:x}," for key in keys)
    env = {**build.environment.env, "XREPRO_SWITCH": experiment, "XREPRO_SWITCHED": chosen}
    return replace(build, environment=replace(build.environment, env=env))


def compare_cells(contrast: Contrast, suspects: str, muted: Iterable[int] = ()) -> tuple[Trace, Trace]:
    contrast.say(f"comparing the values in {contrast.passing.id} and {contrast.failing.id}")
    with ThreadPoolExecutor() as pool:
        passing, failing = pool.map(partial(traced_build, contrast), (contrast.passing, contrast.failing))
    return compare_runs(contrast, passing, switched(failing, "mute", muted), suspects, fewest_tests(contrast))
