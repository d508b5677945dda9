"""The page's first line, which answers the question that the run was made for."""

from typing import Literal

from xrepro.model.explanation import Explanation
from xrepro.model.result import Run
from xrepro.reports.differences import by_case, named, verdict
from xrepro.reports.wording import conclusion, is_fresh

Tone = Literal["good", "bad", "plain"]

_NO_CAUSE = {
    "does-not-fail": "did not fail",
    "could-not-run": "could not be run",
    "interrupted": "is not explained: interrupted",
}


def heading(run: Run, explanation: Explanation | None) -> tuple[str, Tone]:
    if explanation:
        is_unseen = explanation.status == "does-not-fail" and explanation.differences and not explanation.comes_and_goes
        return (verdict(explanation.differences) if is_unseen else _cause(explanation)), "plain"
    if run.differences and not run.interrupted and not run.baseline:
        return _like(run)
    text = conclusion(run)
    if run.baseline and run.exit_code == 1 and run.fail_on == "any":
        fresh = sum(result.is_failure and is_fresh(result) for result in run.results)
        text += f", {fresh:,} new or changed" if fresh else ", with no new failure"
    return text, "bad" if run.exit_code else "good"


def _like(run: Run) -> tuple[str, Tone]:
    """Never green, since a model that passes says little of the machine."""
    cases = by_case(run.differences)
    exposed = [each for each in run.differences if each.result == "exposed"]
    tone: Tone = "bad" if run.exit_code else "plain"
    is_answered = any(each.result in ("exposed", "masked", "flagged") for each in run.differences)
    if len(cases) == 1 and (is_answered or not run.exit_code):
        return verdict(run.differences), tone
    if exposed:
        names = dict.fromkeys(each.case for each in exposed)
        return f"Reproduced in {len(names)} of {len(cases)} cases, by: {named(exposed)}", tone
    return (conclusion(run) if run.exit_code else verdict(run.differences)), tone


def _cause(found: Explanation) -> str:
    if not found.causes:
        return f"{found.case} {_NO_CAUSE.get(found.status, 'is not explained')}"
    first = found.causes[0]
    if first.factor == "none":
        return f"{found.case} fails on every platform that was tried"
    standing = "Cause" if first.confirmed and found.reproduced is not False else "Likely cause"
    text = f"{standing}: {' and '.join((first.factor, *first.together_with))}"
    for place in found.locations[:1]:
        text += f", {'probably ' if first.confirmed and not place.confirmed else ''}at {place.file}:{place.line}"
    return text
