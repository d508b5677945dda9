"""Runs each experiment once, and keeps the record of them all."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from xrepro.config import parse_cell
from xrepro.diagnosis.causes.changes import Changes, changed, name_of
from xrepro.diagnosis.causes.factors import factor_table
from xrepro.diagnosis.lines.sources import Sources
from xrepro.engine.builder import Builder
from xrepro.engine.failure_match import outcome_words
from xrepro.engine.installed_packages import installed_packages
from xrepro.engine.schedule import run_tasks
from xrepro.engine.trials import ObservedFailure, Trial, Trials
from xrepro.errors import UsageError
from xrepro.languages.contract import Language
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.explanation import Experiment
from xrepro.model.failure import Match
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Result
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.build.case import BuiltCase
from xrepro.store import RunFolder

# The chance that a flaky failure hides through all of an experiment's runs.
SURE, LIKELY = 0.002, 0.05


@dataclass
class Experiments:
    matrix: Matrix
    task: Task
    builder: Builder
    folder: RunFolder
    trials: Trials
    jobs: int
    command: Sequence[str]  # the words after `xrepro` that start from this task, and take `--only`
    flags: Sequence[str]  # what a rerun needs of the command line
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self.case = replace(self.task.case, only=(), expect=())
        self.observed: ObservedFailure | None = None
        self.done: dict[Cell, Experiment] = {}
        self.controls: dict[Cell, Experiment] = {}  # the latest rerun of each cell
        self.cut_short = False
        self._done: dict[Cell, Trial] = {}
        self._sources: Sources | None = None

    def cell(self, changes: Changes) -> Cell:
        cell = changed(self.task.cell, changes, self.matrix.catalog)
        if "linux" not in changes:
            return cell
        # That change keeps a Mac's signed char, which only C can have on Linux.
        own, settings = str(factor_table().changes["linux"].trait).split("+"), self.language.settings
        return replace(cell, traits=tuple(t for t in cell.traits if not (t.name in own and settings.meaningless(t))))

    def result(self, changes: Changes) -> Result:
        return self._done[self.cell(changes)].result

    @cached_property
    def language(self) -> Language:
        return self.builder.language(self.task.cell, self.case)

    def has_meaning(self, changes: Changes) -> bool:
        return not self.language.refusal(self.cell(changes))

    @cached_property
    def build_failure(self) -> BuildFailed | None:
        """The failing cell's, with its whole log."""
        built = self._build(self.task.cell) if self.result(()).outcome == "build-failed" else None
        return built if isinstance(built, BuildFailed) else None

    @property
    def sources(self) -> Sources:
        """As the failing cell built them. If it could not: its dependencies, and the rest from a cell that passes."""
        cells, failure = [self.task.cell], self.build_failure
        if failure:
            cells = [cell for cell, done in self._done.items() if done.match == "pass"]
        if cells and not self._sources and isinstance(built := self._build(cells[0]), BuiltCase):
            if failure:
                own = {place: share for place, share in built.shares.items() if f"{place}/" not in built.dependencies}
                built = replace(built, shares=own | failure.shares)
            self._sources = Sources(built.trees, built.dependencies)
        return self._sources or Sources({})

    def _build(self, cell: Cell) -> BuiltCase | BuildFailed:
        try:
            return self.builder.reproducer(cell, self.case).built
        except BuildFailed as failure:
            return failure

    def versions(self) -> dict[Cell, str]:
        """That of the case's language in each cell that has run. Empty for C."""
        name = self.language.toolchain or ""
        return {cell: str(done.result.platform.get(name, "")) for cell, done in self._done.items()}

    def is_installed(self, changes: Changes) -> bool:
        cell = self.cell(changes)
        needs = self.builder.root_needs(self.task.cell, self.case)
        return installed_packages(self.matrix, self.builder.cache, cell, needs) is not None

    def match(self, changes: Changes, chance: float = SURE) -> Match:
        return self.matches([changes], chance)[0]

    def matches(self, experiments: Iterable[Changes], chance: float = SURE) -> list[Match]:
        """Runs those that have not been run often enough yet. A chance of 1 asks for one run."""
        observed = self.observed
        assert observed
        runs = max(observed.runs_to_clear(chance), self.task.repeat if observed.is_flaky else 1)
        runs = 1 if self.trials.once or chance == 1 else runs
        wanted = [(self.cell(changes), changes) for changes in experiments]
        names = dict(reversed(wanted))

        def is_open(cell: Cell) -> bool:
            done = self._done.get(cell)
            return not done or (done.match == "pass" and done.result.runs < runs)

        def run(task: Task) -> Result:
            trial = self._try(task, observed, runs)
            self.cut_short |= trial.match == "untried" and self.trials.is_late
            self.record(names[task.cell], trial)
            return trial.result

        tasks = [Task(cell, self.case) for cell in dict(wanted) if is_open(cell)]
        for _ in run_tasks(tasks, run, self.jobs):
            pass
        return [self._done[cell].match for cell, _ in wanted]

    def record(self, changes: Changes, trial: Trial) -> None:
        cell = self.cell(changes)
        result = replace(trial.result, rerun=self._rerun(changes, trial))
        self._done[cell] = trial
        self.folder.record(result)
        self.done[cell] = self.announced(name_of(changes), cell, trial, result.rerun)

    def dodges_test(self, changes: Changes) -> bool:
        """Whether it passes only by leaving out a failed test, which is known to run and pass in another cell."""

        def passed(result: Result) -> set[tuple[str, str]]:
            return {(test.suite, test.name) for test in result.tests if test.status == "passed"}

        failed = {(test.suite, test.name) for test in self.result(()).tests if test.has_failed}
        left_out = failed - passed(self.result(changes))
        return any(left_out & passed(trial.result) for trial in self._done.values())

    def match_of(self, task: Task) -> Match:
        """For a variant of the case, which is not recorded."""
        assert self.observed
        return self._try(task, self.observed, self.observed.runs_to_clear(LIKELY)).match

    def go_on_with(self, case: Case) -> None:
        self.case, self._sources = case, None

    def again(self, cell: Cell, runs: int) -> Trial:
        """Repeats an experiment as a control, which a spent budget does not stop."""
        assert self.observed
        first = self.done[cell]
        trial = self.trials.compare(Task(cell, self.case), self.observed, 1 if self.trials.once else runs)
        self.controls[cell] = self.announced(f"{first.name}, again", cell, trial, first.rerun)
        return trial

    def announced(self, name: str, cell: Cell, trial: Trial, rerun: str) -> Experiment:
        result = trial.result
        self.say(f"{name} ({cell.id}): {outcome_words(result)}")
        return Experiment(
            name=name,
            cell=cell.id,
            match=trial.match,
            outcome=result.outcome,
            detail=outcome_words(result),
            runs=result.runs,
            failures=result.failures,
            via=result.via,
            execution=result.execution,
            rerun=rerun,
        )

    def _try(self, task: Task, observed: ObservedFailure, runs: int) -> Trial:
        reason = "the time budget was spent"
        if not self.trials.is_late:
            try:
                return self.trials.compare(task, observed, runs)
            except UsageError as error:  # such as a package that this release or architecture lacks
                reason = str(error)
        result = Result(cell=task.cell.id, case=task.case.name, outcome="skipped", verdict="skipped", reason=reason)
        return Trial("untried", result)

    def _rerun(self, changes: Changes, trial: Trial) -> str:
        words = self.command_for(changes)
        if self.observed and self.observed.is_flaky:
            words += ["--repeat", str(max(trial.result.runs, self.observed.runs_to_clear(SURE)))]
        return shlex.join(words)

    def command_for(self, changes: Changes) -> list[str]:
        cell, case = self.cell(changes), self.task.case
        try:
            is_plain_run = case.applies_to(cell) and parse_cell(cell.id, self.matrix.catalog).flags == cell.flags
        except UsageError:
            is_plain_run = False
        if is_plain_run and self.matrix.path and "--timeout" not in self.flags:
            words = ["run", cell.id, "--case", case.name]
        else:
            words = [*self.command, "--only", name_of(changes)]
        return ["xrepro", *words, *self.flags]
