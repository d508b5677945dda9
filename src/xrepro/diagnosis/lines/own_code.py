"""The code that a failing cell compiles and a passing one does not, and where a wrong value leaves it."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, groupby, pairwise
from typing import NamedTuple

from xrepro.diagnosis.lines.clue import Clue, Contrast, Sign
from xrepro.diagnosis.lines.line_tables import compiled_lines
from xrepro.diagnosis.lines.origins import is_alive, lineage
from xrepro.diagnosis.lines.sources import Line
from xrepro.diagnosis.lines.trace_file import Flag, Trace
from xrepro.model.cell import Cell


class Stretch(NamedTuple):
    """Code that only the failing cell has."""

    first: Line
    numbers: range  # all between the lines that both have, since an inlined intrinsic leaves its line without code


def lines_built(contrast: Contrast, cell: Cell) -> set[Line]:
    """The cell has run already, so its build is in the cache."""
    builder, case = contrast.builder, contrast.case
    return compiled_lines(builder.reproducer(cell, case).built, contrast.sources)


def own_stretches(contrast: Contrast) -> Iterator[Stretch]:
    failing, passing = lines_built(contrast, contrast.failing), lines_built(contrast, contrast.passing)
    # Two back ends do not give code to quite the same lines.
    shortest = 1 if contrast.failing.arch == contrast.passing.arch else 2
    for _, in_file in groupby(sorted(failing), lambda line: (line.package, line.file)):
        lines = list(in_file)
        numbers = [line.number for line in lines]
        shared = [0, *(line.number for line in lines if line in passing), sys.maxsize]
        for before, after in pairwise(shared):
            own = lines[bisect_right(numbers, before) : bisect_left(numbers, after)]
            if len(own) >= shortest:
                yield Stretch(own[0], range(before + 1, after))


def is_within(stretches: Sequence[Stretch], line: Line) -> bool:
    return any(line.number in numbers and replace(line, number=first.number) == first for first, numbers in stretches)


def leaving_clues(contrast: Contrast, passing: Trace, failing: Trace, own: Sequence[Stretch]) -> Iterator[Clue]:
    """The two cells' own code cannot be compared line by line, but what it hands to their common code can."""
    origins = {site.label: site for site in failing.sites.values() if site.label}
    ends = (site for site in origins.values() if is_alive(site, failing) or site.last_turn)
    for end in sorted(ends, key=lambda site: (is_alive(site, failing), site.last), reverse=True):
        sign: Sign = "leaves-own-code"
        for site in dropwhile(lambda site: not site.flags & Flag.ESCAPED, lineage(end, origins)):
            line = contrast.sources.line(site.path, site.line)
            if line and is_within(own, line) and contrast.sources.text(line).strip("{} \t"):  # a brace only returns
                yield Clue(line, site.function, sign, fits=True)
                sign = "feeds-own-code"
