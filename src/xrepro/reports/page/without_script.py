"""What the page says where its script is blocked. Jenkins blocks its style too, so this is bare HTML."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

from xrepro.model.explanation import Explanation
from xrepro.model.result import Run
from xrepro.reports.differences import difference_lines
from xrepro.reports.findings import Finding, details
from xrepro.reports.remarks import changes, missing
from xrepro.reports.text import clip, visible
from xrepro.reports.wording import count, totals

_MAX_FINDINGS = 50
_MAX_BLOCK = 10_000


def without_script(run: Run, found: Sequence[Finding], explanation: Explanation | None) -> str:
    return "\n".join(_explanation(run, explanation) if explanation else _run(run, found))


def _run(run: Run, found: Sequence[Finding]) -> Iterator[str]:
    yield _element("p", totals(run))
    for lines in (missing(run), changes(run), [text for text, _ in difference_lines(run)]):
        if lines:
            yield _element("pre", "\n".join(lines))
    for finding in found[:_MAX_FINDINGS]:
        yield _element("h2", f"{finding.status.word}: {finding.headline}")
        yield _element("pre", "\n".join(details(finding)))
    if len(found) > _MAX_FINDINGS:
        yield _element("p", f"{count(len(found) - _MAX_FINDINGS, 'more group')} did not fit.")


def _explanation(run: Run, found: Explanation) -> Iterator[str]:
    yield _element("p", f"{found.case} on {found.cell}" + (f": {found.signature}" if found.signature else ""))
    for text in filter(None, (found.answer, *(cause.text for cause in found.causes), found.remedy, *found.notes)):
        yield _element("p", text)
    for place in found.locations:
        yield _element("h2", f"{place.file}:{place.line}" + (f" of {place.package}" if place.package else ""))
        yield _element("p", place.evidence)
        lines = (f"{'>' if number == place.line else ' '} {number:5}  {text}" for number, text in place.source.items())
        yield _element("pre", "\n".join(lines))
    if differences := difference_lines(replace(run, machine=found.machine, differences=found.differences)):
        yield _element("pre", "\n".join(text for text, _ in differences))


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(visible(clip(text, _MAX_BLOCK)))}</{tag}>"
