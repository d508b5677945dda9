"""An explanation for the terminal, and as Markdown for a bug tracker."""

import re
import textwrap

from xrepro.model.explanation import Cause, Experiment, Explanation, Location
from xrepro.reports.differences import WORDS
from xrepro.reports.text import for_terminal, markdown_block, markdown_code, one_line
from xrepro.reports.wording import count, indent

_RESULTS = {"same": "fails", "different": "fails differently", "pass": "passes", "untried": "could not be tried"}
_NO_CAUSE = {
    "not-explained": "Not explained: the experiments below do not name a cause.",
    "does-not-fail": "Nothing to explain: the case does not fail in this cell.",
    "could-not-run": "Not explained: the case could not be run in this cell.",
    "interrupted": "Not explained: interrupted.",
}
_HEADINGS = ("Experiment", "Cell", "Ran as", "Result")
_KEEP = "So that the nightly run keeps it fixed, add this to matrix.yml:"
_NEVER_RUN = "This code is built only for a Mac, and the case never ran it:"
_REAL_MAC = "Push the case, and run it on a real M1 with:"
_MOST_STRETCHES = 20  # in the terminal
_MARKUP = re.compile(r"[\\<>\[\]*&@#!~]")


def as_text(found: Explanation) -> str:
    """With every experiment."""
    rows = [_HEADINGS, *((e.name, e.cell, e.execution or "-", _result(e)) for e in found.experiments)]
    widths = [max(len(row[column]) for row in rows) for column in range(len(_HEADINGS))]
    lines = [_title(found), ""]
    for row, experiment in zip(rows, (None, *found.experiments), strict=True):
        lines.append("  ".join(map(str.ljust, row, widths)).rstrip())
        if experiment:
            lines += [f"    {one_line(experiment.detail)}"] if _has_news(experiment) else []
            lines.append(f"    {experiment.rerun}")
    lines += _paragraphs([*found.notes, *_causes(found)])
    return for_terminal("\n".join([*lines, *_places(found), *_paragraphs(_remedy(found))]))


def as_summary(found: Explanation) -> str:
    """The answer comes last, where the eye is when the command ends."""
    lines = ["", _title(found)]
    if found.differences and not found.reproduced:
        lines += ["", *(f"  {WORDS[each.result]:20}  {one_line(each.says, 200)}" for each in found.differences)]
    lines += _paragraphs([*found.notes, *(_causes(found) if found.causes or not found.answer else ())])
    lines += _places(found)
    if found.never_run:
        more = len(found.never_run) - _MOST_STRETCHES
        shown = [
            *map(one_line, found.never_run[:_MOST_STRETCHES]),
            *[f"and {more} more in explanation.md"] * (more > 0),
        ]
        lines += ["", _NEVER_RUN, *indent(shown)]
    if found.on_real_mac:
        lines += ["", _REAL_MAC, *indent(found.on_real_mac)]
    if found.matrix_entry:
        lines += ["", _KEEP, *indent(found.matrix_entry.split("\n"))]
    return for_terminal("\n".join([*lines, *_paragraphs([found.answer, *_remedy(found)])]))


def as_markdown(found: Explanation) -> str:
    parts = [f"### {markdown_code(found.case)} on {markdown_code(found.cell)}", _prose(found.answer)]
    parts += [f"The failure: {markdown_code(found.signature)}"] if found.signature else []
    parts += [f"**{c.factor}** ({_standing(c)}). {_prose(c.text)}" for c in found.causes]
    parts += [] if found.causes or found.answer else [_NO_CAUSE[found.status]]
    for location in found.locations:
        parts.append(f"{markdown_code(_place(location))}. {_prose(location.evidence)}")
        parts.append(markdown_block("\n".join(_source(location))))
    parts += [*_remedy(found), *map(_prose, found.notes)]
    if found.differences:
        rows = ((_prose(each.says).replace("|", "\\|"), WORDS[each.result]) for each in found.differences)
        parts.append(_table([("Difference", "Result"), *rows]))
    parts += [_NEVER_RUN, markdown_block("\n".join(found.never_run))] if found.never_run else []
    parts += [_REAL_MAC, markdown_block("\n".join(found.on_real_mac))] if found.on_real_mac else []
    parts += [_KEEP, markdown_block(found.matrix_entry)] if found.matrix_entry else []
    if found.experiments:
        commands = "\n".join(f"# {experiment.name}\n{experiment.rerun}" for experiment in found.experiments)
        table = _table([_HEADINGS, *map(_row, found.experiments)])
        parts += [table, "To rerun the experiments:", markdown_block(commands)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _title(found: Explanation) -> str:
    return one_line(f"{found.case} on {found.cell}" + (f": {found.signature}" if found.signature else ""))


def _causes(found: Explanation) -> list[str]:
    return [f"{c.factor} ({_standing(c)}): {c.text}" for c in found.causes] or [_NO_CAUSE[found.status]]


def _remedy(found: Explanation) -> list[str]:
    return [f"The usual remedy: {found.remedy}"] if found.remedy else []


def _paragraphs(paragraphs: list[str]) -> list[str]:
    return [line for paragraph in paragraphs if paragraph for line in ("", *_wrapped(paragraph))]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 100, break_long_words=False, break_on_hyphens=False)


def _places(found: Explanation) -> list[str]:
    return [
        line
        for location in found.locations
        for line in ("", one_line(_place(location)), *indent([*_wrapped(location.evidence), *_source(location)]))
    ]


def _place(location: Location) -> str:
    inside = f" in {location.function}" if location.is_in_function else ""
    package = f" of {location.package}" if location.package else ""
    return f"{location.file}:{location.line}{package}{inside}{' (confirmed)' * location.confirmed}"


def _source(location: Location) -> list[str]:
    width = len(str(max(location.source, default=0)))
    return [
        f"{'>' if n == location.line else ' '} {n:{width}} | {text}".rstrip() for n, text in location.source.items()
    ]


def _prose(text: str) -> str:
    """Sentences with `code` between backticks. The rest may hold a user's words, which must not become markup."""
    pieces = one_line(text, 4000).split("`")
    return "".join(markdown_code(p) if index % 2 else _MARKUP.sub(r"\\\g<0>", p) for index, p in enumerate(pieces))


def _table(rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ("---",) * len(rows[0]), *rows[1:]))


def _row(experiment: Experiment) -> tuple[str, ...]:
    texts = experiment.name, experiment.cell, experiment.detail
    name, cell, detail = (markdown_code(text, in_table=True) for text in texts)
    return name, cell, experiment.execution or "-", _result(experiment) + f": {detail}" * _has_news(experiment)


def _result(experiment: Experiment) -> str:
    words = _RESULTS[experiment.match]
    if experiment.match == "untried":
        return words
    share = f"{experiment.failures} of " if 0 < experiment.failures < experiment.runs else ""
    return f"{words} ({share}{count(experiment.runs, 'run')})" if experiment.runs else words


def _has_news(experiment: Experiment) -> bool:
    return experiment.match in ("different", "untried")


def _standing(cause: Cause) -> str:
    standing = "confirmed" if cause.confirmed else "inferred"
    return standing + (f", together with {' and '.join(cause.together_with)}" if cause.together_with else "")
