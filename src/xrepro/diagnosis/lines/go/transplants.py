"""Proves a line by making it give, in one cell, the values that it gave in the other.

A failing cell is cured with the passing one's values. Only for word size is it the other way round, since 64 bits do
not fit into 32: the passing cell gets the narrow values, and must then fail until the line keeps its wide ones.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from xrepro.diagnosis.lines.clue import Clue, Contrast, Declares, LineCure, NoClues, ValuesDiffer
from xrepro.diagnosis.lines.flag_bisect import fewest
from xrepro.diagnosis.lines.go.recording import GoFlag, trace_go, traced_build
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
        passing, failing = trace_go(contrast, _SUSPECTS[factor])
    except NoClues:  # comparing values comes next, and gives the one note
        return
    here, there = ({site.key: site for site in trace.sites.values()} for trace in (failing, passing))
    needed = _Transplant(contrast, factor, passing, failing).needed()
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


def is_cured_by_conversions(contrast: Contrast) -> bool:
    """Whether it passes when each float that its integer cannot hold converts as it does in the passing cell."""
    alone = passing_run(traced_build(contrast, contrast.passing)).trace
    if not any(site.flags & GoFlag.OUT_OF_RANGE for site in alone.sites.values()):
        return False
    return bool(_Transplant(contrast, "float-conversion", alone, alone).effective())


def _only_repairs(found: Sequence[Site], failing: Trace) -> bool:
    """A call such as `LittleEndian.Uint32` can be made to undo what a cast before it did."""
    has_cast = any(site.flags & Flag.PUNNED for site in failing.sites.values())
    return has_cast and not any(site.flags & Flag.PUNNED for site in found)


class _Transplant:
    def __init__(self, contrast: Contrast, factor: str, passing: Trace, failing: Trace) -> None:
        self._contrast, self._factor, self._provokes = contrast, factor, factor == "word-size"
        self._reference = passing.filter
        if self._provokes:
            self._reference = (int.from_bytes(passing.filter) | int.from_bytes(failing.filter)).to_bytes(FILTER_BYTES)
        self._cell = contrast.passing if self._provokes else contrast.failing
        self._unchanged = self._run(contrast.failing, "", until=lambda run: run.outcome != "pass")

    def effective(self) -> list[Site]:
        """The sites that change, in the order of the run, if changing all of them turns the result."""
        if self._unchanged.outcome == "pass":
            return []
        run = self._run(self._cell, "all", until=self._fails_alike)
        sites = sorted((s for s in run.trace.sites.values() if s.flags & GoFlag.SWITCHED), key=lambda s: s.last)
        self._contrast.say(f"with the other cell's values in {len(sites)} expressions: {run.outcome}")
        is_turned = self._fails_alike(run) if self._provokes else self._is_cured(run)
        return sites if sites and is_turned and self._is_controlled() else []

    def needed(self) -> list[Site]:
        sites = self.effective()
        if not sites or len(sites) > _MOST_SITES:
            return []

        def passes(mended: Sequence[Site]) -> bool:
            chosen = {site.key for site in mended} ^ {site.key for site in sites if self._provokes}
            run = self._run(self._cell, "".join(f"{key:x}," for key in chosen), until=lambda r: not self._is_cured(r))
            return self._is_cured(run)

        return fewest(sites, [], passes, lambda site: (site.path, site.line))

    def _is_controlled(self) -> bool:
        """The same build, with nothing switched, must still do what it did."""
        run = self._run(self._cell, "", until=self._fails_alike)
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
        passed = ((test.suite, test.name) for test in run.reports.tests if test.status == "passed")
        return run.outcome == "pass" or self._test in passed

    def _run(self, cell: Cell, chosen: str, until: Callable[[TracedRun], bool]) -> TracedRun:
        """Runs again, as often as a flaky failure may need, until `until` holds."""
        build = traced_build(self._contrast, cell)
        env = {**build.environment.env, "XREPRO_SWITCH": self._factor, "XREPRO_SWITCHED": chosen}
        build = replace(build, environment=replace(build.environment, env=env))
        for _ in range(self._contrast.runs):
            if until(run := traced_run(build, self._reference, build.case.timeout)):
                break
        return run
