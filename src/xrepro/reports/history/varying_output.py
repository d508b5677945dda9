"""A wrong line that changes from run to run by itself, such as a racing count, is one failure and not many."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from xrepro.model.result import Result, Run
from xrepro.readers.signatures.output import steady
from xrepro.reports.history.inputs import same_inputs, signatures

_WRONG_LINE = re.compile(r"wrong output: line (\d+) is (.*)")


def without_varying_values(runs: Sequence[Run]) -> list[Run]:
    """Such a line loses its numbers, and if it varies even then, all its text. The runs are oldest first."""
    return _blurred(_blurred(runs, steady), lambda _: "different each time")


def _blurred(runs: Sequence[Run], blur: Callable[[str], str]) -> list[Run]:
    wrong: defaultdict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in (result for run in runs for result in run.results):
        if any(map(_WRONG_LINE.match, signatures(result))):
            wrong[result.cell, result.case].append(result)
    varying = {key: _varying_lines(results) for key, results in wrong.items()}

    def mended(result: Result) -> Result:
        if not (result.failure and (lines := varying.get((result.cell, result.case)))):
            return result
        parts = (
            part.removesuffix(found[2]) + blur(found[2])
            if (found := _WRONG_LINE.match(part)) and found[1] in lines
            else part
            for part in result.failure.parts
        )
        return replace(result, failure=replace(result.failure, parts=tuple(dict.fromkeys(parts))))

    return [replace(run, results=tuple(map(mended, run.results))) for run in runs]


def _varying_lines(results: Sequence[Result]) -> set[str]:
    """The numbers of those that had two values in one result, or in two with the same inputs."""
    groups = [*map(signatures, results)]
    groups += [signatures(old) | signatures(new) for old, new in pairwise(results) if same_inputs(old, new)]
    counts = (Counter(found[1] for found in map(_WRONG_LINE.match, group) if found) for group in groups)
    return {line for count in counts for line, values in count.items() if values > 1}
