"""Case names, and globs over them, as people type them."""

from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from unicodedata import normalize

from xrepro.errors import UsageError
from xrepro.model.case import Case
from xrepro.model.matrix import Suite


def match_cases(pattern: str, cases: Sequence[Case]) -> list[Case]:
    """The case of that very name, or else those that the glob matches. Never empty."""
    found = (
        [case for case in cases if case.name == pattern]
        or [case for case in cases if fnmatchcase(case.name, pattern)]
        or [case for case in cases if _folded(case.name) == _folded(pattern)]
        or [case for case in cases if fnmatchcase(_folded(case.name), _folded(pattern))]
    )
    if found:
        return found
    names = {_folded(case.name): case.name for case in cases}
    nearest = get_close_matches(_folded(pattern), names, n=1, cutoff=0.4)
    hint = f" Did you mean '{names[nearest[0]]}'?" if nearest else ""
    raise UsageError(f"'{pattern}' matches no case.{hint}")


def suite_cases(suite: Suite, cases: Sequence[Case]) -> set[str]:
    """The names of those that the suite runs."""

    def named(patterns: Sequence[str]) -> set[str]:
        return {case.name for pattern in patterns for case in match_cases(pattern, cases)}

    return (named(suite.cases) or {case.name for case in cases}) - named(suite.exclude_cases)


def _folded(name: str) -> str:
    # A Mac stores an accent as a character of its own; a keyboard does not.
    return normalize("NFC", name).casefold()
