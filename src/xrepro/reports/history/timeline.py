"""When each signature first appeared, and what changed then."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xrepro.model.result import Result, Run
from xrepro.readers.signatures.old_results import with_failures
from xrepro.reports.history.inputs import differences, ran, signatures
from xrepro.reports.history.varying_output import without_varying_values


@dataclass(kw_only=True)
class Appearance:
    """One signature of one case in one cell. Runs are named by their ids."""

    signature: str
    cell: str
    case: str
    first: str
    last: str
    before: str | None  # the last run without it, before the first with it
    changed: dict[str, tuple[str, str]] = field(default_factory=dict)  # between those two
    seen: int = 0
    runs: int = 0  # in which the case ran, from the first on
    gone: str | None = None  # the run since which it has not been seen


def appearances(runs: Sequence[Run]) -> list[Appearance]:
    """Those that are still there first, and the newest first among them."""
    previous: dict[tuple[str, str], tuple[str, Result]] = {}
    found: dict[tuple[str, str], dict[str, Appearance]] = {}
    for run in without_varying_values(with_failures(runs)):
        for result in filter(ran, run.results):
            key = result.cell, result.case
            mine, now = found.setdefault(key, {}), signatures(result)
            before, old = previous.get(key, (None, result))
            for name in sorted(now - mine.keys()):
                mine[name] = Appearance(
                    signature=name,
                    cell=result.cell,
                    case=result.case,
                    first=run.id,
                    last=run.id,
                    before=before,
                    changed=differences(old, result),
                )
            for name, entry in mine.items():
                entry.runs += 1
                if name in now:
                    entry.seen, entry.last, entry.gone = entry.seen + 1, run.id, None
                else:
                    entry.gone = entry.gone or run.id
            previous[key] = run.id, result
    entries = [entry for mine in found.values() for entry in mine.values()]
    return sorted(entries, key=lambda entry: (entry.gone is None, entry.first), reverse=True)
