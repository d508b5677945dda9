"""The JSON that the page's script draws."""

from collections.abc import Iterator, Sequence
from typing import Any

from xrepro.model.crash import Crash, Thread
from xrepro.model.explanation import Explanation
from xrepro.model.preset import DifferenceResult
from xrepro.model.result import Result, Run
from xrepro.platforms.catalog import arch_aliases
from xrepro.reports import backtrace
from xrepro.reports.differences import WORDS, answer, by_case
from xrepro.reports.findings import Finding
from xrepro.reports.page.experiments import EXPERIMENT_STATUSES, experiment_status
from xrepro.reports.remarks import never_ran, not_compared
from xrepro.reports.text import visible
from xrepro.reports.wording import STATUSES, duration, place, rates, status
from xrepro.store.codec import as_mapping, encode

EVIDENCE_BUDGET = 30_000_000  # characters; browsers stay quick well beyond it
_NUMBERS, _LISTS = (int, float), (list, tuple)
_EMPTY: tuple[object, ...] = (None, (), {}, [])
_CUT = {"cut": True}


def data_pieces(
    run: Run, found: Sequence[Finding], explanation: Explanation | None, unlinked: Sequence[str]
) -> Iterator[str]:
    index = {id(result): number for number, result in enumerate(run.results)}
    head = {
        "took": duration(run.seconds) if run.seconds else None,
        "statuses": EXPERIMENT_STATUSES if explanation else list(STATUSES.values()),
        "baseline": run.baseline,
        "notCompared": not_compared(run),
        "neverRan": list(never_ran(run).items()),
        "shard": run.selection.shard,
        "machine": (explanation and explanation.machine) or run.machine,
        "differences": _differences((explanation and explanation.differences) or run.differences),
        "explanation": explanation,
        "unlinked": unlinked,
        "aliases": arch_aliases(),
        "findings": [_finding(finding, index) for finding in found],
    }
    # The budget goes first to one result of each finding, then to the rest, the most alarming first.
    queue = [*(f.results[0] for f in found), *(r for f in found for r in f.results), *run.results]
    rows: dict[int, str] = {}
    budget = EVIDENCE_BUDGET
    for result in queue:
        if id(result) not in rows:
            rows[id(result)] = encode(_plain(_row(result, explanation) | (_evidence(result) if budget > 0 else _CUT)))
            budget -= len(rows[id(result)])
    yield encode(_plain(head))[:-1] + ', "results": ['
    for number, result in enumerate(run.results):
        yield (",\n" if number else "\n") + rows[id(result)]
    yield "]}"


def _differences(differences: Sequence[DifferenceResult]) -> list[dict[str, Any]]:
    """Those that exposed the bug come first."""
    return [
        {
            "case": case,
            "answer": answer(own),
            "rows": [
                as_mapping(each) | {"words": words}
                for outcome, words in reversed(WORDS.items())
                for each in own
                if each.result == outcome
            ],
        }
        for case, own in by_case(differences).items()
    ]


def _finding(finding: Finding, index: dict[int, int]) -> dict[str, Any]:
    """A filter may leave any of its results first, so each has its own headline where that differs."""
    headline = finding.headline
    own = {index[id(result)]: finding.headline_of(result) for result in finding.results}
    return {
        "headline": headline,
        "signature": finding.crash and finding.crash.signature,
        "results": list(own),
        "headlines": {number: text for number, text in own.items() if text != headline},
    }


def _row(result: Result, explanation: Explanation | None) -> dict[str, Any]:
    return {
        "cell": result.cell,
        "case": result.case,
        "title": result.title,
        "status": (experiment_status(result, explanation) if explanation else status(result)).name,
        "outcome": result.outcome,
        "reason": result.reason,
        "place": place(result),
        "rerun": result.rerun,
        "change": result.change,
        "earlier_failure": result.earlier_failure,
        "known": result.known or None,
    }


def _evidence(result: Result) -> dict[str, Any]:
    names = ("link", "expected", "exit_code", "platform", "build", "output", "notes", "tests", "recent", "files")
    return {name: getattr(result, name) for name in names} | {
        "took": duration(result.seconds) if result.runs else "",
        "counts": result.counts if result.runs > 1 else {},
        "rates": rates(result),
        "failure": None if result.crashes else result.failure,
        "crashes": [_crash(crash) for crash in result.crashes],
    }


def _crash(crash: Crash) -> dict[str, Any]:
    return as_mapping(crash) | {
        "headline": backtrace.headline(crash),
        "own": backtrace.first_own(crash.frames),
        "frames_cut": crash.frames_cut or None,
        "deadlock": "\n".join(backtrace.deadlock(crash)),
        "related": [_thread(thread) for thread in crash.threads if crash.is_related(thread)],
        "threads": [_thread(thread) for thread in crash.threads if not crash.is_related(thread)],
        "waiters": [_thread(waiter) for waiter in crash.waiters],
    }


def _thread(thread: Thread) -> dict[str, Any]:
    return as_mapping(thread) | {"own": backtrace.first_own(thread.frames), "frames_cut": thread.frames_cut or None}


def _plain(value: Any) -> Any:
    """Makes all text visible, and drops empty fields."""
    if isinstance(value, str):
        return value if value.isprintable() else visible(value)
    if value is None or isinstance(value, _NUMBERS):
        return value
    if isinstance(value, _LISTS):
        return [_plain(item) for item in value]
    fields = value if isinstance(value, dict) else as_mapping(value)
    # Nearly all text is printable, and a call for each word of a large run takes seconds.
    return {
        key if type(key) is str and key.isprintable() else _plain(key): (
            item if type(item) is str and item.isprintable() else _plain(item)
        )
        for key, item in fields.items()
        if item or item not in _EMPTY
    }
