"""A failure that is looked for in other cells, commits and machines, and whether a result shows it."""

import re
from dataclasses import dataclass
from typing import Literal

from xrepro.model.case import Outcome
from xrepro.model.failure import Match
from xrepro.model.result import Result
from xrepro.readers.signatures import old_results
from xrepro.readers.signatures.crash_signature import without_line


@dataclass(frozen=True)
class SoughtFailure:
    """Bundles store this, so only add to it."""

    outcome: Outcome
    signature: str  # less any line number
    output: str | None = None  # a regular expression that the output must match too
    rules: Literal[1, 2] = 1  # 1: the signature is one of xrepro 0.2.0, whose results had no `failure`

    def match(self, result: Result) -> Match:
        if result.failure is None:
            return "pass" if result.outcome == "pass" else "untried"
        if self._count(result) and (not self.output or re.search(self.output, result.output, re.MULTILINE)):
            return "same"
        return "untried" if result.outcome in ("build-failed", "error") else "different"

    def count(self, result: Result) -> int:
        """In how many of the result's runs it showed."""
        return self._count(result) if self.match(result) == "same" else 0

    def _count(self, result: Result) -> int:
        assert result.failure
        if rates := [r.count for name, r in result.signature_rates.items() if without_line(name) == self.signature]:
            return max(rates)
        signatures = set(map(without_line, (result.failure.signature, *result.failure.parts)))
        is_there = self.signature in signatures or (self.rules == 1 and old_results.shows(result, self.signature))
        is_there = is_there or old_results.names_main_thread(result, self.signature)
        return result.counts.get(self.outcome, 1) if is_there else 0


def sought_in(result: Result) -> SoughtFailure | None:
    """None if it passed or did not run."""
    if not (failure := result.failure):
        return None
    # Which other tests fail changes from one cell or commit to the next.
    signature = failure.parts[0] if failure.kind == "tests" else failure.signature
    return SoughtFailure(result.outcome, without_line(signature), rules=2)


def outcome_words(result: Result) -> str:
    """What happened, in a few words. Nothing here is escaped yet."""
    if result.outcome in ("skipped", "error"):
        return result.reason or result.outcome
    return without_line(result.failure.signature) if result.failure else "passes"
