"""Proves a line by making it give, in one cell, the values that it gave in the other.

A failing cell is cured with the passing one's values. Only for word size is it the other way round, since 64 bits do
not fit into 32: the passing cell gets the narrow values, and must then fail until the line keeps its wide ones.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from xrepro.diagnosis.lines.clue import Clue, Contrast, Declares, LineCure, NoClues, ValuesDiffer
from xrepro.diagnosis.lines.flag_bisect import fewest
from xrepro.diagnosis.lines.go.recording import GoFlag, compare_cells, fewest_tests, switched, traced_build
from xrepro.diagnosis.lines.trace_file import FILTER_BYTES, Flag, Site, Trace
from xrepro.diagnosis.lines.value_trace import TracedRun, passing_run, traced_run
from xrepro.model.cell import Cell

_SUSPECTS = {"float-conversion": "", "byte-order": "punned", "word-size": "narrowed"}
_MOST_LINES = 3
_MOST_SITES = 4000  # whose keys fit into one variable


def transplant_clues(contrast: Contrast, factor: str) -> Iterator[Clue]:
    if factor not in _SUSPECTS or contrast.failing.arch == contrast.passing.arch:
        return
    try:
        transplant = _transplant(contrast, factor)
    except NoClues:  # comparing values comes next, and gives the one note
        return
    passing, failing = transplant.traces
    here, there = ({site.key: site for site in trace.sites.values()} for trace in (failing, passing))
    needed = transplant.needed()
    found = [here[site.key] for site in needed if site.key in here]
    lines = {contrast.sources.line(site.path, site.line): site for site in reversed(found)}
    if len(lines) > _MOST_LINES or (factor == "byte-order" and _only_repairs(found, failing)):
        return
    for line, site in reversed(lines.items()):
        if line:
            cure = LineCure("kept-wide" if factor == "word-size" else "transplanted", len(lines) - 1)
            yield Clue(line, site.function or None, ValuesDiffer(site, there.get(site.key)), cure, fits=True)
    for line, site in reversed(lines.items()):
        declaration = failing.sites.get(site.writer) if factor == "word-size" else None
        if line and declaration and (declared := contrast.sources.line(declaration.path, declaration.line)):
            yield Clue(declared, declaration.function or None, Declares(line, "narrow"), fits=True)


def trace_go(contrast: Contrast, suspects: str) -> tuple[Trace, Trace]:
    """For the lines that no experiment proves. Those that it has cleared are left out, if any suspect remains."""
    if not suspects or contrast.failing.arch == contrast.passing.arch:
        return compare_cells(contrast, suspects)
    transplant = _transplant(contrast, "word-size" if suspects == "narrowed" else "byte-order")
    if not (harmless := transplant.harmless()):
        return transplant.traces
    passing, failing = compare_cells(contrast, suspects, [site.key for site in harmless])
    has_suspect = suspects == "narrowed" or any(site.flags & Flag.PUNNED for site in failing.sites.values())
    return (passing, failing) if has_suspect else transplant.traces


@lru_cache(maxsize=1)
def _transplant(contrast: Contrast, factor: str) -> "_Transplant":
    return _Transplant(contrast, factor, *compare_cells(contrast, _SUSPECTS[factor]))


def is_cured_by_conversions(contrast: Contrast) -> bool:
    """Whether it passes when each float that its integer cannot hold converts as it does in the passing cell."""
    alone = passing_run(traced_build(contrast, contrast.passing), None, fewest_tests(contrast)).trace
    if not any(site.flags & GoFlag.OUT_OF_RANGE for site in alone.sites.values()):
        return False
    return _Transplant(contrast, "float-conversion", alone, alone).is_effective()


def _only_repairs(found: Sequence[Site], failing: Trace) -> bool:
    """A call such as `LittleEndian.Uint32` can be made to undo what a cast before it did."""
    has_cast = any(site.flags & Flag.PUNNED for site in failing.sites.values())
    return has_cast and not any(site.flags & Flag.PUNNED for site in found)


class _Transplant:
    def __init__(self, contrast: Contrast, factor: str, passing: Trace, failing: Trace) -> None:
        self._contrast, self._factor, self._provokes = contrast, factor, factor == "word-size"
        self.traces, self._reference = (passing, failing), passing.filter
        if self._provokes:
            self._reference = (int.from_bytes(passing.filter) | int.from_bytes(failing.filter)).to_bytes(FILTER_BYTES)
        self._cell = contrast.passing if self._provokes else contrast.failing
        self._unchanged = self._run(contrast.failing, (), until=lambda run: run.outcome != "pass")

    @cached_property
    def _with_all(self) -> TracedRun:
        run = self._run(self._cell, None, until=self._fails_alike)
        self._contrast.say(f"{self._cell.id} with the other cell's values: {run.outcome}")
        return run

    @cached_property
    def _sites(self) -> list[Site]:
        """Those whose values change, in the order of the run."""
        changed = (site for site in self._with_all.trace.sites.values() if site.flags & GoFlag.SWITCHED)
        return sorted(changed, key=lambda site: site.last)[:_MOST_SITES]

    def is_effective(self) -> bool:
        """Whether changing all of them turns the result, and the same build with none changed keeps it."""
        if self._unchanged.outcome == "pass" or not (self._sites and self._is_turned(self._with_all)):
            return False
        return self._is_kept(self._run(self._cell, (), until=self._fails_alike))

    def harmless(self) -> list[Site]:
        return self._sites if self._is_kept(self._with_all) else []

    def needed(self) -> list[Site]:
        def passes(mended: Sequence[Site]) -> bool:
            chosen = {site.key for site in mended} ^ {site.key for site in self._sites if self._provokes}
            return self._is_cured(self._run(self._cell, chosen, until=lambda run: not self._is_cured(run)))

        is_effective = self.is_effective() and len(self._sites) < _MOST_SITES
        return fewest(self._sites, [], passes, lambda site: (site.path, site.line)) if is_effective else []

    def _is_turned(self, run: TracedRun) -> bool:
        return self._fails_alike(run) if self._provokes else self._is_cured(run)

    def _is_kept(self, run: TracedRun) -> bool:
        return self._is_cured(run) if self._provokes else self._fails_alike(run)

    @property
    def _test(self) -> tuple[str, str] | None:
        return next(((test.suite, test.name) for test in self._unchanged.reports.failed), None)

    def _fails_alike(self, run: TracedRun) -> bool:
        if self._test:
            return any((test.suite, test.name) == self._test for test in run.reports.failed)
        ends = [each.trace.latest and each.trace.latest.key for each in (run, self._unchanged)]
        return run.outcome == self._unchanged.outcome and ends[0] == ends[1]

    def _is_cured(self, run: TracedRun) -> bool:
        """Other tests may fail for other reasons."""
        passed = {(test.suite, test.name) for test in run.reports.tests if test.status == "passed"}
        return run.outcome == "pass" or self._test in passed

    def _run(self, cell: Cell, chosen: Iterable[int] | None, until: Callable[[TracedRun], bool]) -> TracedRun:
        """Runs again, as often as a flaky failure may need, until `until` holds."""
        build = switched(traced_build(self._contrast, cell), self._factor, chosen)
        for _ in range(self._contrast.runs):
            if until(run := traced_run(build, self._reference, build.case.timeout, tests=fewest_tests(self._contrast))):
                break
        return run
