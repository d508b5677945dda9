"""Holds a run against earlier ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from xrepro.controller.activities import doing
from xrepro.controller.warning import warn
from xrepro.errors import UsageError
from xrepro.model.result import Change, FailOn, Result, Run
from xrepro.readers.signatures.old_results import last_error, lost_its_error, with_failures
from xrepro.reports.history.inputs import ran, same_inputs, signatures
from xrepro.reports.history.varying_output import without_varying_values
from xrepro.store import load_run
from xrepro.store.results import run_folders

WINDOW = 30


@doing("reading earlier runs")
def load_runs(paths: Sequence[Path], last: int = WINDOW) -> list[Run]:
    """The newest runs of these folders, oldest first. One damaged run among several is passed over."""
    runs: list[Run] = []
    seen: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} holds no run: there is no such folder")
        folders = run_folders(path)
        for folder in (folder for folder in folders if folder not in seen):
            seen.add(folder)
            try:
                runs.append(slim(load_run(folder)))
            except UsageError as error:
                if len(folders) == 1:
                    raise
                warn(f"passing over a run: {error}")
            runs = sorted(runs, key=lambda run: (run.started, run.id))[-last:]
    return runs


def slim(run: Run) -> Run:
    """Without stacks and output, which are most of a run's size. Signatures stay the same."""

    def bare(result: Result) -> Result:
        crashes = tuple(
            replace(crash, frames=(), threads=(), waiters=tuple(replace(each, frames=()) for each in crash.waiters))
            for crash in result.crashes
        )
        failure = result.failure and replace(result.failure, message="", frames=())
        has_log = result.outcome == "build-failed" and not lost_its_error(result)
        output = (last_error(result.output) or "\n") if has_log else ""  # even silence must not look lost
        return replace(result, failure=failure, crashes=crashes, output=output, files=(), recent=())

    return replace(run, results=tuple(map(bare, run.results)))


@dataclass(frozen=True)
class Baseline:
    runs: Sequence[Run]  # oldest first
    fail_on: FailOn = "any"

    def compare(self, run: Run) -> Run:
        earlier = [other for other in self.runs if other.results and not (other.id and other.id == run.id)]
        lenient = {(r.cell, r.case, r.case_digest) for other in earlier[-1:] for r in other.results if _was_lenient(r)}
        *earlier, mended = with_failures([*earlier, run])
        *earlier, compared = without_varying_values([*earlier, mended])
        tables = [{(result.cell, result.case): result for result in other.results} for other in earlier]

        def judged(result: Result, stored: Result) -> Result:
            found = [table.get((result.cell, result.case)) for table in tables]
            past = [old for old in found if old and ran(old)]
            change = classify(result, past) if earlier else None
            recent = tuple(_mark(old) if old else None for old in found)
            is_stricter = change == "still-failing" and (result.cell, result.case, result.case_digest) in lenient
            known = _known(result, past, change) or (result.is_failure and is_stricter)
            before = past[-1].failure if change and past and signatures(past[-1]) != signatures(result) else None
            was = before.signature if before else None
            return replace(stored, change=change, known=known, recent=recent, earlier_failure=was)

        ids = tuple(other.id for other in earlier)
        results = tuple(map(judged, compared.results, mended.results))
        return replace(run, baseline=ids, empty_baseline=not ids, fail_on=self.fail_on, results=results)


def classify(now: Result, past: Sequence[Result]) -> Change | None:
    """`past` holds the earlier results that ran, oldest first."""
    failing = signatures(now)
    last = signatures(past[-1]) if past else frozenset()
    if not ran(now) or not (failing or last):
        return None
    if not failing:
        unsteady = same_inputs(past[-1], now) or (last & _intermittent(past) and not _rarer(now, past[-1]))
        return "flaky" if unsteady else "fixed"
    if failing <= last:
        return "flaky" if 0 < now.failures < now.runs else "still-failing"
    # A signature that was never seen is new, even if nothing changed.
    seen = frozenset().union(*map(signatures, past))
    if failing <= seen and failing - last <= _intermittent([*past, now]):
        return "flaky"
    return "changed-signature" if last else "new"


def _intermittent(results: Sequence[Result]) -> set[str]:
    """The signatures that came and went with nothing changed."""
    found = {name for result in results if 0 < result.failures < result.runs for name in signatures(result)}
    for old, new in pairwise(results):
        if (moved := signatures(old) ^ signatures(new)) and same_inputs(old, new):
            found |= moved
    return found


def _rarer(now: Result, old: Result) -> bool:
    return bool(now.failure_rate and old.failure_rate and now.failure_rate.high < old.failure_rate.low)


def _known(now: Result, past: Sequence[Result], change: Change | None) -> bool:
    if not now.is_failure or change in ("new", "changed-signature", "fixed"):
        return False
    if past and _rarer(past[-1], now):  # the same failure, but clearly more often
        return False
    return any(old.verdict == now.verdict and old.is_failure for old in (past if change == "flaky" else past[-1:]))


def _was_lenient(result: Result) -> bool:
    """xrepro 0.2.0 let one expected failure excuse the others beside it. They are not new for being surprises now."""
    return result.verdict == "reproduced" and not result.failure


def _mark(result: Result) -> str:
    return "flaky" if result.verdict == "not-reproduced" and result.flaky else result.verdict
