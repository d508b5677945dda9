"""One case in one cell, from its host to its result."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from xrepro.controller.activities import doing
from xrepro.distributions.roots.index_history import NotOnMirror
from xrepro.distributions.table import distribution_of
from xrepro.engine.builder import Builder
from xrepro.engine.prepared_cell import PreparedCell
from xrepro.engine.repeats import JudgedRun, Repeats, batch_folder
from xrepro.engine.task_result import (
    OUTPUT_TAIL,
    TaskInterrupted,
    empty_result,
    files_to_keep,
    store_failed_build,
    store_runs,
    with_host,
    with_tests_so_far,
)
from xrepro.engine.unoptimised import with_variables
from xrepro.errors import InfrastructureError, Interrupted, Unavailable, UsageError
from xrepro.languages.contract import CrashFiles
from xrepro.model.case import Case
from xrepro.model.matrix import Task
from xrepro.model.result import Result
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.build.case import BuiltCase
from xrepro.steps.evidence.collector import EvidenceCollector
from xrepro.steps.evidence.crashes import CrashFinder
from xrepro.steps.evidence.exit_stacks import ExitStacks
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.panics import RuntimeReports
from xrepro.steps.evidence.source_lines import SourceFinder
from xrepro.steps.evidence.suite_record import TestCounter, events_in
from xrepro.steps.execute.reproducer import Reproducer, logs_in
from xrepro.steps.verdict.judgement import judge_run
from xrepro.steps.verdict.model_limits import within_model, without_stopped_tests
from xrepro.store import RunFolder

# The same task on another release, for when the mirror lacks this one's packages.
Fallback = Callable[[Task], Task | None]


class TaskRunner:
    def __init__(
        self,
        builder: Builder,
        folder: RunFolder,
        *,
        strict: bool = False,
        fallback: Fallback | None = None,
        for_history: bool = False,
    ) -> None:
        self._builder, self._folder, self._strict, self._fallback = builder, folder, strict, fallback
        self._store, self._for_history = FileStore(folder.path), for_history

    def run(self, task: Task) -> Result:
        """Raises only for an interrupt and for bad configuration. Anything else is a result."""
        result = self._run(task)
        if not task.cell.target.is_mac_model:
            return result
        if result.skip_kind == "impossible" and result.reason and not result.not_modelled:
            result = replace(result, not_modelled=(result.reason,))
        if self._strict and result.not_modelled and result.verdict in ("ok", "skipped"):
            reason = result.reason or f"this cell {result.not_modelled[0]}"
            return replace(result, outcome="error", verdict="error", skip_kind=None, reason=reason)
        return result

    def _run(self, task: Task) -> Result:
        cell, case, cache, result = task.cell, task.case, self._builder.cache, empty_result(task)
        try:
            with doing(f"preparing {cell.id}"):
                prepared = self._builder.prepare_cell(cell, case)
            result = with_host(result, prepared.runner, prepared.facts)
            result = replace(result, notes=(*result.notes, *prepared.notes))
            with doing(f"building {case.name} on {cell.id}"):
                built = self._builder.build(prepared.environment, case)
            result = replace(result, build=built.record)

            folder = self._folder.case_folder(cell.id, case.name)
            self._folder.announce(folder)
            with cache.scratch() as scratch:
                try:
                    repeats = self._run_and_judge(task, prepared, built, folder, scratch)
                except Interrupted as error:
                    events = events_in(logs_in(batch_folder(scratch, 0)), prepared.environment.languages)
                    raise TaskInterrupted(with_tests_so_far(result, events)) from error
                files = files_to_keep(repeats, built.logs)
                self._folder.announce(folder, [name for _, name in files])
                result = store_runs(result, repeats, prepared.runner, files, self._store, folder)
                self._folder.announce(folder)  # some files may have been renamed
            return with_variables(result, self._builder, prepared, case)
        except (Interrupted, UsageError):
            raise
        except Exception as error:  # not even a bug of ours may cost the other tasks their results
            return self._result_of(error, task, result)

    def _run_and_judge(
        self, task: Task, prepared: PreparedCell, built: BuiltCase, folder: Path, scratch: Path
    ) -> Repeats:
        cell, case, cache, budget = task.cell, task.case, self._builder.cache, self._builder.budget
        reproducer = Reproducer(cache, prepared.environment, prepared.supervisor, case, built, budget)
        repeats = Repeats(self._folder, folder)
        collector, stacks = self._evidence_readers(prepared, case, built, reproducer, repeats)
        counter = TestCounter(logs_in(batch_folder(scratch, 0)), prepared.environment.languages)
        measure = (lambda: f"{repeats.runs:,} of {task.repeat:,} runs") if task.repeat > 1 else counter
        with doing(f"running {case.name} on {cell.id}", measure):
            for seen in repeats.run(reproducer, task.repeat, scratch, stacks):
                evidence = without_stopped_tests(collector.collect(seen))
                judgement = judge_run(seen, evidence, case, cell, reproducer.deadline, stacks)
                judgement = within_model(judgement, seen, evidence, case.expectation(cell))
                notes = [*prepared.runner.remarks(seen.folder / "logs"), *stacks.notes]
                repeats.add(JudgedRun(seen, evidence, judgement), notes)
            if self._for_history:
                repeats.add_second_value(reproducer)
        if repeats.chosen and repeats.failure:
            refusals = collector.finder.reader.refusals(repeats.chosen.evidence.model)
            repeats.refusals = tuple(
                replace(each, frames=collector.finder.sources.quote(each.frames)) for each in refusals
            )
        return repeats

    def _evidence_readers(
        self, prepared: PreparedCell, case: Case, built: BuiltCase, reproducer: Reproducer, repeats: Repeats
    ) -> tuple[EvidenceCollector, ExitStacks]:
        environment, sources = prepared.environment, SourceFinder(built.trees)
        trees = {**built.trees, **environment.toolchain_trees}
        reader = prepared.system.crash_reader(prepared.runner, trees, self._builder.debug_tools)
        runtime = RuntimeReports(environment.languages, sources, CrashFiles(self._store.root, built.env, sources.find))
        finder = CrashFinder(
            reader,
            sources,
            self._store,
            repeats.new_folder,
            case.ignore_crashes,
            sanitized=bool(environment.cell.sanitizers) or built.has_sanitizer,
            runtime=runtime,
            assumes_repeats=not case.expectation(environment.cell).needs_every_stack,
            ubsan_stops="-fno-sanitize-recover" in environment.cell.flags,
        )
        collector = EvidenceCollector(environment, case, (*built.shares, "/tmp/"), finder, reproducer)
        return collector, ExitStacks(self._builder.cache, reproducer, reader, sources)

    def _result_of(self, error: Exception, task: Task, result: Result) -> Result:
        match error:
            case BuildFailed():
                try:
                    folder = self._folder.case_folder(task.cell.id, task.case.name)
                    self._folder.announce(folder, error.logs)
                    return store_failed_build(result, task, error, self._store, folder)
                except (InfrastructureError, OSError) as unstored:
                    return replace(result, reason=str(unstored))
            case Unavailable() if not (self._strict and error.kind == "no-host"):
                return replace(result, outcome="skipped", verdict="skipped", skip_kind=error.kind, reason=str(error))
            case NotOnMirror():
                return self._fall_back(task) or replace(result, reason=str(error))
            case Unavailable() | InfrastructureError() | OSError():
                return replace(result, reason=str(error))
        reason = f"a bug in xrepro: {type(error).__name__}: {error}"
        return replace(result, reason=reason, output=traceback.format_exc()[-OUTPUT_TAIL:])

    def _fall_back(self, task: Task) -> Result | None:
        other = self._fallback(task) if self._fallback else None
        if not other:
            return None
        cell = task.cell
        title = distribution_of(cell.os).title
        note = f"the {title} mirror lacks packages of {cell.os.name} for {cell.arch.name}; using {other.cell.os.name}"
        with self._builder.cache.activity(note):
            result = self.run(other)
        return replace(result, notes=(note, *result.notes))
