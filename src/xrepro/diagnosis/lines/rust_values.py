"""Traces the values of Rust. traits/rust_values brings rustc's output to the instrumenter that C uses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from xrepro.diagnosis.lines.clue import Contrast
from xrepro.diagnosis.lines.trace_file import Flag, Trace
from xrepro.diagnosis.lines.value_trace import compare_runs
from xrepro.diagnosis.lines.variant import build_variant
from xrepro.languages.rust.frames import bare_name
from xrepro.model.cell import Cell
from xrepro.model.platform import Trait

_TRAIT = Trait(name="x_values", code=("value_trace", "rust_values"), only_linked=True)


def trace_rust(contrast: Contrast, suspects: str) -> tuple[Trace, Trace]:
    """Of a suite, only the first test that failed is run."""
    cells = _with_same_rustc(contrast), contrast.failing
    contrast.say(f"comparing the values in {cells[0].id} and {cells[1].id}")
    with ThreadPoolExecutor() as pool:
        builds = list(pool.map(lambda cell: build_variant(contrast, cell, _TRAIT), cells))
    passing, failing = compare_runs(contrast, builds[0], builds[1], suspects, contrast.failed_tests[:1])
    return passing, _for_ranking(failing)


def _with_same_rustc(contrast: Contrast) -> Cell:
    """Two versions give other columns to the same code, so their traces would have little in common."""
    cell = contrast.passing
    own, wanted = (contrast.builder.prepare_cell(c, contrast.case).facts["rust"] for c in (cell, contrast.failing))
    if own == wanted or cell.arch == contrast.failing.arch:
        return cell
    plain = cell.toolchain.plain or cell.toolchain
    return replace(cell, toolchain=plain.with_language("rust", str(wanted).partition("-")[0]))


def _for_ranking(trace: Trace) -> Trace:
    """A panic shows which differences it came from, so it says nothing that another was there shortly before."""
    is_known = any(site.flags & Flag.PRINTED for site in trace.sites.values())
    sites = {
        number: replace(site, function=bare_name(site.function.partition("<")[0]), last=0 if is_known else site.last)
        for number, site in trace.sites.items()
    }
    return replace(trace, sites=sites)
