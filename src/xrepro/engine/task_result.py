"""Fills in a task's result, and stores the files that it names."""

import contextlib
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from xrepro.controller.file_trees import regular_files
from xrepro.engine.repeats import Repeats
from xrepro.errors import Interrupted
from xrepro.hosts.contract import JobRunner
from xrepro.languages.suite_events import TestEvent
from xrepro.model.hosting import OTHER_PAGES, STALE_CACHES
from xrepro.model.matrix import Task
from xrepro.model.result import BuildRecord, Facts, Result
from xrepro.platforms import builtin_catalog
from xrepro.readers.signatures.failures import of_build
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.suite_record import TestRecord
from xrepro.steps.evidence.web_content import disarm
from xrepro.steps.execute.events import Observation
from xrepro.steps.verdict.expectations import describe, judge

OUTPUT_TAIL = 4000
_APPLELIKE_LACKS = "Apple's calling convention, long double, MAP_JIT, libc or weak memory ordering"


class TaskInterrupted(Interrupted):
    def __init__(self, result: Result | None) -> None:
        super().__init__("interrupted")
        self.result = result  # with the tests that had ended, if any had


def empty_result(task: Task) -> Result:
    """It is an `error` until a later step says otherwise."""
    cell, case = task.cell, task.case
    expectation = case.expectation(cell)
    return Result(
        cell=cell.id,
        case=case.name,
        outcome="error",
        verdict="error",
        flaky=expectation.flaky,
        expected=describe(expectation),
        title=case.title,
        link=case.link,
        rerun=shlex.join(["xrepro", "run", cell.id, "--case", case.name]),
    )


def with_rerun(result: Result, command: Sequence[str]) -> Result:
    """The command repeats the seed of a run that failed."""
    seed = ["--seed", str(result.seed)] if result.seed and result.failures else []
    return replace(result, rerun=shlex.join([*command, *seed]))


def with_host(result: Result, runner: JobRunner, facts: Facts) -> Result:
    notes = () if runner.kind.isolates else (f"{runner.via} does not isolate the reproducer",)
    models = [trait.models for trait in runner.cell.traits if trait.models]
    models += ["macOS's libSystem, for real Mac programs"] * runner.cell.target.is_mac_model
    said = (f"this cell is Linux with a model of {'; '.join(models)}",) if models else ()
    return replace(result, via=runner.via, execution=runner.execution, platform=facts, notes=(*notes, *said))


def with_tests_so_far(result: Result, events: Iterable[TestEvent]) -> Result | None:
    """It stays an `error`, so `--resume` runs it again."""
    record = TestRecord(events)
    if not record.ended:
        return None
    failed = [test.name for test in record.tests if test.has_failed]
    reason = f"interrupted after {record.ended:,} of {record.total:,} tests"
    reason += f"; {len(failed):,} had failed, first {failed[0]}" if failed else ""
    return replace(result, reason=reason, tests=tuple(record.tests))


def store_failed_build(result: Result, task: Task, failure: BuildFailed, store: FileStore, folder: Path) -> Result:
    for name, text in failure.logs.items():
        (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")
    return replace(
        result,
        outcome="build-failed",
        verdict=judge(task.case.expectation(task.cell), "build-failed", output=failure.log),
        failure=of_build(failure.log),
        reason=str(failure),
        build=BuildRecord(cached=False, seconds=failure.seconds, flags=task.cell.flags),
        output=failure.output[-OUTPUT_TAIL:],
        files=_listing(store, folder),
    )


def store_runs(
    result: Result,
    repeats: Repeats,
    runner: JobRunner,
    files: Iterable[tuple[Path, str]],
    store: FileStore,
    folder: Path,
) -> Result:
    assert repeats.chosen
    seen, evidence, judgement = repeats.chosen.seen, repeats.chosen.evidence, repeats.chosen.judgement
    for path, name in files:
        with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
            store.keep(path, folder / name)
    notes = [*result.notes, *repeats.notes]
    notes += evidence.reports.gaps if judgement.outcome != "error" else ()
    notes += [*evidence.notes, *(_not_exercised(runner, result.platform) if judgement.outcome == "pass" else ())]
    ended = tuple(sorted(repeats.checks_ended))
    if ended and judgement.outcome == "pass":
        notes.append(f"the checks of {' and '.join(ended)} reached their limit, so a later fault would have passed")
    failure_rate, signature_rates = repeats.rates
    return replace(
        result,
        outcome=judgement.outcome,
        verdict=judgement.verdict,
        reason=judgement.reason,
        checker=judgement.checker,
        skip_kind=judgement.skip_kind if judgement.outcome == "skipped" else None,
        runs=repeats.runs,
        failures=repeats.failures,
        counts=dict(repeats.counts),
        failure_rate=failure_rate,
        signature_rates=signature_rates,
        seed=seen.seed,
        failing_seeds=tuple(repeats.failing_seeds),
        exit_code=seen.end.code,
        seconds=round(repeats.seconds, 3),
        failure=repeats.failure,
        crashes=repeats.crashes if judgement.outcome != "skipped" else (),
        tests=evidence.reports.tests,
        rules=evidence.model.rules,
        refusals=repeats.refusals,
        not_modelled=evidence.model.limits,
        checks_ended=ended,
        output="".join(seen.tails(OUTPUT_TAIL))[-OUTPUT_TAIL:],
        files=_listing(store, folder),
        notes=tuple(notes),
    )


def files_to_keep(repeats: Repeats, build_logs: Sequence[Path]) -> list[tuple[Path, str]]:
    """Each file, and its name in the case's folder."""
    assert repeats.chosen
    return [
        *_files_of(repeats.chosen.seen),
        *((logs / name, name) for logs in build_logs for name in regular_files(logs)),
    ]


def _files_of(seen: Observation) -> Iterator[tuple[Path, str]]:
    for stream in ("stdout", "stderr"):
        if seen.text(stream, 4):  # the longest character
            yield seen.folder / stream, f"{stream}.log"
    for name in regular_files(seen.folder / "logs"):
        if not name.startswith(".") and ".core." not in name:  # Valgrind's core lives on in ours
            yield seen.folder / "logs" / name, f"logs/{name}"
    for name in regular_files(seen.folder / "collected"):
        yield seen.folder / "collected" / name, f"files/{name.partition('/')[2]}"


def _listing(store: FileStore, folder: Path) -> tuple[str, ...]:
    """Also renames those in which a browser would run a script."""
    names = [name for name in regular_files(folder) if not name.startswith("crash-")]
    return tuple(store.relative(disarm(folder / name)) for name in names)


def _not_exercised(runner: JobRunner, facts: Facts) -> list[str]:
    """What a pass here says nothing about."""
    notes = []
    modelled = {STALE_CACHES: facts.get("needs_cache_flush"), OTHER_PAGES: runner.cell.target.is_mac_model}
    if lacks := [each for each in runner.executor.lacks if not modelled.get(each)]:
        notes.append(f"a pass under {runner.execution} does not exercise {', '.join(lacks[:-1])} or {lacks[-1]}")
    traits = {trait.name for trait in runner.cell.traits}
    if traits.issuperset(builtin_catalog().trait_sets["applelike"]):
        notes.append(f"applelike is Linux, and does not cover {_APPLELIKE_LACKS}")
    if facts.get("jit_write_protect") is False:  # a virtual Mac, or an Intel one
        notes.append("this Mac does not enforce MAP_JIT's per-thread write protection, as real Apple silicon does")
    return notes
