"""Chooses the ways of finding a cause's line, cheapest first, and merges what they say."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from xrepro.controller.hardware import native_arch
from xrepro.diagnosis.causes import checkers
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.factors import Guide, factor_table
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.lines.by_language import WAYS, Recorder, Ways
from xrepro.diagnosis.lines.clue import Clue, Contrast, NoClues, PythonValue
from xrepro.diagnosis.lines.compiler_warnings import warning_clues
from xrepro.diagnosis.lines.flag_bisect import bisect_flags
from xrepro.diagnosis.lines.origins import first_differences, value_clues
from xrepro.diagnosis.lines.own_code import is_within, leaving_clues, own_stretches
from xrepro.diagnosis.lines.sources import Line
from xrepro.diagnosis.lines.stacks import error_clues, finding_clues, is_unparsed, refusal_clues, stack_clues
from xrepro.diagnosis.lines.trace_file import Trace

T = TypeVar("T")
_MOST = 3
_CANDIDATES = 20
_NEAR = range(-10, 40)  # lines before a crash, or after one in a prologue, where a warning is taken to be about it


def _each_line_once(clues: Iterable[Clue]) -> list[Clue]:
    first: dict[Line, Clue] = {}
    for clue in clues:
        first.setdefault(clue.line, clue)
    return list(first.values())


def _deciding(values: list[Clue]) -> list[Clue]:
    return [clue for clue in values[:1] if clue.decides]


class LineSearch:
    def __init__(self, failing: FailingCell, cause: Conclusion, guide: Guide) -> None:
        self._failing, self._experiments, self._cells, self._guide = failing, failing.experiments, cause.cells, guide
        self._ways = WAYS[failing.experiments.language.title]
        self._traces: dict[Recorder, list[Trace]] = {}
        self.factor, self._known = cause.factor, list(cause.clues)
        self.contrast: Contrast | None = None
        self.gaps: list[str] = []  # a note for each way that could not be used

    def best(self) -> list[Clue]:
        # The last stage's changes hide a fault that shows everywhere, and say nothing of its place.
        if self._guide.first == "nothing" or self.factor.stage == "last" or not self._failing.result.build:
            return []
        if any(crash.kind == "stack-overflow" for crash in self._failing.result.crashes):
            self._guide = factor_table().guides["thread-stack"]
        self.contrast = self._choose_contrast()
        if is_unparsed(self._failing.result):
            return list(stack_clues(self._failing.result, self._experiments.sources))
        if self._ways.interpreted and not self._experiments.sources.has_compiled_code:
            self._ways = Ways(interpreted=self._ways.interpreted)
        return _each_line_once(self._with_interpreted())[:_MOST]

    def _with_interpreted(self) -> list[Clue]:
        """Python's values come first, unless they begin to differ in an extension, or a C flag is the cure."""
        failing, contrast, compare = self._failing, self.contrast, self._ways.interpreted
        result, sources = failing.result, self._experiments.sources
        if not (compare and contrast) or self._known or result.checker or result.outcome == "build-failed":
            return self._clues()
        if contrast.failing.is_portable or contrast.passing.is_portable:  # whose Python no longer asks for the machine
            there = self._experiments.cell(("linux",)) if failing.cell.target.is_mac_model else failing.neighbour_cell
            contrast = self.contrast = failing.contrast(failing.cell, there)
        is_cure = self._ways.has_c_tools and failing.is_cured_in(contrast.passing, self.factor)
        if any(refusal_clues(result, self.factor.rule, sources)) or (is_cure and self.factor.stage != "trait"):
            return self._clues()
        if not (values := self._try("compare values", partial(compare, contrast, self._guide.suspects))):
            return self._clues()
        values, stack = _each_line_once(values), list(stack_clues(result, sources))
        if self._ways.has_c_tools and isinstance(first := values[0].evidence, PythonValue) and first.in_extension:
            values = [clue for clue in self._clues() if not clue.line.file.endswith(".py")][:2] + values
        return values[: _MOST - 1] + stack[:1] + values + stack

    def _clues(self) -> list[Clue]:
        failing, contrast, guide = self._failing, self.contrast, self._guide
        if failure := self._experiments.build_failure:
            return list(error_clues(failing.result, self._experiments.sources, failure.log))
        stack = list(stack_clues(failing.result, self._experiments.sources))
        stack = [*refusal_clues(failing.result, self.factor.rule, self._experiments.sources), *stack]
        if self._known:
            return self._known[: _MOST - bool(stack)] + stack
        if contrast and contrast.failing.target.is_mac_model:  # where values cannot be traced
            return (self._before(self._warnings(contrast), stack[0]) if stack else []) + stack
        if failing.result.checker:
            return self._satisfying() + stack
        if not contrast:
            return self._agreeing(self._findings(), stack) + stack
        if guide.suspects == "own" and (found := self._in_own_code(contrast, stack)):
            return found[: _MOST - bool(stack)] + stack[:1] + found
        for prove in self._ways.provers:
            if proven := self._try("test the lines one by one", partial(prove, contrast, self.factor.name)):
                return proven + stack
        read = partial(value_clues, suspects=guide.suspects)
        if guide.first == "stack" and stack:
            values = self._values(contrast, read) if guide.suspects else []
            return _deciding(values) + self._before(self._warnings(contrast), stack[0]) + stack
        findings, warnings = self._findings(), self._warnings(contrast)
        is_cure = self._ways.has_c_tools and failing.is_cured_in(contrast.passing, self.factor)
        flags = factor_table().changes[self.factor.cure].by_function if is_cure else ""
        if flags and (confirmed := self._bisected(contrast, flags, findings, warnings)):
            return confirmed + stack[:1]
        values = [] if len(findings) == 1 else self._values(contrast, read)
        # Two kinds of evidence for one line beat one, and a few warnings are each worth more than many.
        agreed = self._agreeing(findings + warnings, values[:_CANDIDATES] + stack)
        hints = _deciding(values) + agreed + findings + (warnings + values if len(warnings) <= 2 else values + warnings)
        hints = _each_line_once(hints)
        return hints[: _MOST - bool(stack)] + stack[:1] + hints if hints else stack

    def in_own_code(self) -> list[Clue]:
        """The lines that tie the failure to code that only the failing cell has, if there are any."""
        if not self._failing.result.build or not (contrast := self._choose_contrast()):
            return []
        stack = list(stack_clues(self._failing.result, self._experiments.sources))
        if (found := [clue for clue in self._in_own_code(contrast, stack) if clue.fits]) or not self._ways.interpreted:
            return found
        values = self._try("compare values", partial(self._ways.interpreted, contrast, self._guide.suspects))[:2]
        branches = any(isinstance(clue.evidence, PythonValue) and clue.evidence.does == "branches" for clue in values)
        return values if branches else []

    def _in_own_code(self, contrast: Contrast, stack: list[Clue]) -> list[Clue]:
        own = self._try("find the code that only one cell has", partial(own_stretches, contrast))
        if stops := [replace(clue, fits=True) for clue in stack if is_within(own, clue.line)]:
            return stops
        if own and (leaving := self._values(contrast, partial(leaving_clues, own=own))):
            return leaving
        return [Clue(stretch.first, None, "own-code") for stretch in own if len(own) <= _MOST]

    def _satisfying(self) -> list[Clue]:
        cell, flags = self._failing.cell, self._guide.satisfies * self._ways.has_c_tools
        try:
            return bisect_flags(self._failing.contrast(cell, cell), flags, [])[:1] if flags else []
        except NoClues:  # most findings have another cause
            return []

    def _bisected(self, contrast: Contrast, flags: str, findings: list[Clue], warnings: list[Clue]) -> list[Clue]:
        needs_values = not findings and self._guide.first != "flag"
        hints = findings or warnings + (self._values(contrast, first_differences) if needs_values else [])
        found = self._try(f"find the function that needs `{flags}`", lambda: bisect_flags(contrast, flags, hints))
        # An optimiser can fold the faulty line into its caller, which leaves it no instructions.
        is_folded = found and len(findings) == 1 and found[0].line != findings[0].line
        return findings if is_folded else found

    def _values(self, contrast: Contrast, read: Callable[[Contrast, Trace, Trace], Iterable[Clue]]) -> list[Clue]:
        for record in self._ways.recorders:
            if record not in self._traces:
                self._traces[record] = self._try("compare values", partial(record, contrast, self._guide.suspects))
            if (traces := self._traces[record]) and (clues := _each_line_once(read(contrast, traces[0], traces[1]))):
                return clues
        return []

    def _findings(self) -> list[Clue]:
        found = checkers.findings(self._failing, self.factor) if self.factor.checker and self._ways.has_c_tools else []
        return _each_line_once(finding_clues(found, self._experiments.sources))

    def _warnings(self, contrast: Contrast) -> list[Clue]:
        options, differ = self._guide.warnings * self._ways.has_c_tools, self._guide.warnings_differ
        return self._try("read warnings", lambda: warning_clues(contrast, options, differ=differ)) if options else []

    def _try(self, what: str, find: Callable[[], Iterable[T]]) -> list[T]:
        try:
            return list(find())
        except NoClues as reason:
            self.gaps.append(f"xrepro could not {what}: {reason}.")
            return []

    @staticmethod
    def _agreeing(clues: list[Clue], others: list[Clue]) -> list[Clue]:
        by_line = {clue.line: clue for clue in reversed(clues)}
        return [replace(by_line[other.line], function=other.function) for other in others if other.line in by_line]

    @staticmethod
    def _before(clues: list[Clue], crash: Clue) -> list[Clue]:
        near = (c for c in clues if c.line.file == crash.line.file and crash.line.number - c.line.number in _NEAR)
        return sorted(near, key=lambda clue: abs(crash.line.number - clue.line.number))[:1]

    def _choose_contrast(self) -> Contrast | None:
        """The cause's own two cells. Where it names no cell that passes, any that does."""
        tried = {cell: each.match for cell, each in self._experiments.done.items()}
        failing = next((cell for cell in self._cells if tried[cell] == "same"), self._failing.cell)
        passed = [cell for cell in self._cells if tried[cell] == "pass"]
        passed = passed or [cell for cell in tried if tried[cell] == "pass" and cell.sanitizers == failing.sanitizers]
        if not passed:
            return None
        passing = min(
            passed, key=lambda cell: (cell.arch != failing.arch, cell.arch != native_arch(), cell.os != failing.os)
        )
        return self._failing.contrast(failing, passing)
