"""What each difference of a `--like` run did. Nothing here is escaped yet."""

from collections.abc import Iterable, Sequence

from xrepro.model.preset import DifferenceOutcome, DifferenceResult
from xrepro.model.result import Run
from xrepro.reports.text import one_line

# In the order of the table, whose end is where the eye is when a run stops.
WORDS: dict[DifferenceOutcome, str] = {
    "not-covered": "not covered",
    "untouched": "not touched",
    "pass": "passed",
    "masked": "not to blame",
    "skipped": "skipped",
    "error": "ERROR",
    "flagged": "FLAGGED by a checker",
    "exposed": "EXPOSED the bug",
}
_NAMED = 3
_WIDTH = max(map(len, WORDS.values()))


def difference_lines(run: Run) -> list[tuple[str, DifferenceOutcome | None]]:
    """Each line, and the outcome that it shows."""
    lines: list[tuple[str, DifferenceOutcome | None]] = []
    for case, own in by_case(run.differences).items():
        lines.append((f"{one_line(case)}, on Linux cells that model {one_line(run.machine or '')}:", None))
        for each in sorted(own, key=lambda each: list(WORDS).index(each.result)):
            lines.append((f"  {WORDS[each.result]:{_WIDTH}}  {one_line(each.says, 200)}", each.result))
            if each.reason and each.result != "masked":
                lines.append((f"  {'':{_WIDTH}}    {one_line(each.reason, 300)}", None))
        lines += [(answer(own), None), ("", None)]
    return lines


def by_case(differences: Sequence[DifferenceResult]) -> dict[str, list[DifferenceResult]]:
    cases: dict[str, list[DifferenceResult]] = {}
    for each in differences:
        cases.setdefault(each.case, []).append(each)
    return cases


def verdict(differences: Sequence[DifferenceResult]) -> str:
    """The answer, short enough for a heading."""

    def those(*outcomes: DifferenceOutcome) -> str:
        return named(each for each in differences if each.result in outcomes)

    if exposed := those("exposed"):
        return f"Reproduced by: {exposed}"
    if those("masked"):
        return "It fails, but no difference of the machine is to blame"
    if flagged := those("flagged"):
        return f"Not reproduced, but a checker objected: {flagged}"
    untried = named(
        [each for kind in ("error", "skipped", "not-covered") for each in differences if each.result == kind]
    )
    return ("Not reproduced" if those("pass") else "Nothing ran") + (f". Not tried: {untried}" if untried else "")


def named(differences: Iterable[DifferenceResult]) -> str:
    says = list(dict.fromkeys(one_line(each.says, 200) for each in differences))
    return "; ".join(says[:_NAMED]) + (f"; and {len(says) - _NAMED} more" if len(says) > _NAMED else "")


def answer(differences: list[DifferenceResult]) -> str:
    def factors(outcome: DifferenceOutcome) -> str:
        found = (each for each in differences if each.result == outcome)
        return "; ".join(f"{one_line(each.says, 200)} ({one_line(each.factor)})" for each in found)

    if exposed := factors("exposed"):
        also = f" A checker also found: {flagged}." if (flagged := factors("flagged")) else ""
        return f"Reproduced by: {exposed}.{also}"
    if masked := next((each for each in differences if each.result == "masked" and each.reason), None):
        return f"No difference is to blame: {masked.reason}."
    if flagged := factors("flagged"):
        return f"Not reproduced, but a checker found a likely cause: {flagged}."
    return "Not reproduced. The cause may be among the differences that did not pass or are not covered."
