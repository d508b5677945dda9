"""Checks both ends, then tests the commits that git picks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from xrepro.controller.cache import Cache, key_of
from xrepro.controller.file_trees import file_digest, tree_digest, walk
from xrepro.diagnosis.bisect.clone import Clone, Commit, Mark, describe_commit, is_ancestor
from xrepro.diagnosis.bisect.journal import Journal, TriedCommit
from xrepro.engine.failure_match import outcome_words
from xrepro.engine.project_version import at_revision
from xrepro.engine.task_result import with_rerun
from xrepro.engine.trials import ObservedFailure, Trials
from xrepro.errors import InfrastructureError, UsageError
from xrepro.model.jitter import NEW_SEED
from xrepro.model.matrix import Task
from xrepro.model.project import GitSource
from xrepro.model.result import Result
from xrepro.steps.build import git
from xrepro.store import RunFolder

# That the failure hides at one commit, which would send the search the wrong way. A flaky one has that chance at each.
_CHANCE, _FLAKY_CHANCE = 0.002, 0.0001
_NEW_SEEDS = 100  # clean runs, where only the rate of given seeds is known


@dataclass(frozen=True, kw_only=True)
class Bisection:
    """The format of bisection.json, so only add to it."""

    format: Literal[1] = 1
    cell: str
    case: str
    signature: str
    looked_for: Literal["failure", "fix"]
    commit: str | None  # None if skipped commits hide it
    candidates: tuple[Commit, ...]  # oldest first; just one if it was found
    steps: tuple[TriedCommit, ...]


@dataclass(frozen=True, kw_only=True)
class BisectRequest:
    task: Task
    source: GitSource
    repository: Path
    good: str
    bad: str
    fix: bool
    runs: int | None  # that make a commit good; None derives them from the failure's rate
    output: str | None

    def key(self, *settings: object) -> str:
        """Changes with anything that could change an answer."""
        case, cell = self.task.case, self.task.cell
        folder = case.path.resolve()
        files = tree_digest(folder, [name for name, _ in walk(folder)]) if folder.is_dir() else file_digest(folder)
        patches = [file_digest(patch) for patch in case.project.patches] if case.project else []
        return key_of(cell, case, files, patches, self.good, self.bad, self.runs, self.output, settings)


def make_request(
    cache: Cache, task: Task, good: str, bad: str, *, fix: bool, runs: int | None, output: str | None
) -> BisectRequest:
    if not task.case.project:
        raise UsageError(f"the case '{task.case.name}' has no project, so it has no history to search")
    source = at_revision(task.case.project.source, bad, "bisect")
    repository, bad_commit = git.resolve(cache, source)
    good_commit = git.resolve(cache, replace(source, ref=good))[1]
    if good_commit == bad_commit:
        raise UsageError(f"--good and --bad are the same commit, {good_commit[:12]}")
    if fix and is_ancestor(repository, good_commit, bad_commit):
        raise UsageError("--good is older than --bad, so no fix lies between them. Leave out --fix.")
    if not fix and is_ancestor(repository, bad_commit, good_commit):
        raise UsageError("--bad is older than --good. To find the commit that fixed the failure, add --fix.")
    return BisectRequest(
        task=task,
        source=source,
        repository=repository,
        good=good_commit,
        bad=bad_commit,
        fix=fix,
        runs=runs,
        output=output,
    )


@dataclass(frozen=True)
class Search:
    request: BisectRequest
    trials: Trials
    folder: RunFolder
    journal: Journal
    flags: Sequence[str]  # what a rerun needs of the command line
    say: Callable[[str], None]

    def run(self, scratch: Path) -> Bisection:
        request, journal = self.request, self.journal
        if journal.steps:
            self.say(f"resuming; commits already tested: {len(journal.steps)}")
        observed = journal.observed or self._check_bad_end()
        good = self._step(request.good, observed)
        if good.verdict != "good":
            journal.forget()
            raise UsageError(f"the case does not pass at --good ({request.good[:12]}): {good.detail}")
        old, new = (request.bad, request.good) if request.fix else (request.good, request.bad)
        marks: dict[str, Mark] = {"good": "new", "bad": "old"} if request.fix else {"good": "old", "bad": "new"}
        clone = Clone(request.repository, scratch, old, new)
        while commit := clone.next():
            step = self._step(commit, observed)
            mark = marks.get(step.verdict, "skip")
            if mark == "new" and is_ancestor(request.repository, commit, old):
                journal.forget()
                raise UsageError(
                    f"the two revisions are on different branches, and their merge base {commit[:12]} is already "
                    f"{step.verdict}. Search between it and {old[:12]}, {'without' if request.fix else 'with'} --fix."
                )
            clone.mark(commit, mark)
        suspects = clone.suspects()
        return Bisection(
            cell=request.task.cell.id,
            case=request.task.case.name,
            signature=observed.failure.signature,
            looked_for="fix" if request.fix else "failure",
            commit=suspects[0] if len(suspects) == 1 else None,
            candidates=tuple(describe_commit(request.repository, commit) for commit in reversed(suspects)),
            steps=tuple(journal.steps.values()),
        )

    def _check_bad_end(self) -> ObservedFailure:
        request = self.request
        observed, result = self.trials.observe(self._task_at(request.bad), request.output)
        self._keep(request.bad, result)
        if result.outcome in ("error", "skipped") and not observed:
            raise InfrastructureError(f"the case could not run at --bad ({request.bad[:12]}): {result.reason}")
        if not observed or result.outcome == "build-failed":
            how = " with that --output" if request.output else ""
            saw = f"it passed {result.runs} runs" if result.outcome == "pass" else outcome_words(result)
            problem = "does not build" if result.outcome == "build-failed" else f"does not fail{how}"
            raise UsageError(f"the case {problem} at --bad ({request.bad[:12]}): {saw}")
        self._note(request.bad, "bad", outcome_words(result), result.runs)
        self.journal.set_observed(observed)
        return observed

    def _step(self, commit: str, observed: ObservedFailure) -> TriedCommit:
        if known := self.journal.steps.get(commit):
            return known
        chance = _FLAKY_CHANCE if observed.is_flaky else _CHANCE
        task, runs = self._task_at(commit), max(observed.runs_to_clear(chance), self.request.task.repeat)
        if NEW_SEED not in task.case.jitter.seeds:  # in another build they may hold other places, and prove nothing
            task, runs = replace(task, case=task.case.with_seeds(NEW_SEED)), max(runs, _NEW_SEEDS)
        try:
            trial = self.trials.compare(task, observed, self.request.runs or runs)
        except UsageError as error:  # the project's folder is not in this commit
            return self._note(commit, "skip", str(error), 0)
        result = trial.result
        self._keep(commit, result)
        if trial.match == "untried" and result.outcome != "build-failed" and result.skip_kind != "case":
            raise InfrastructureError(f"cannot test {commit[:12]}: {result.reason}. The same command resumes.")
        if trial.match in ("same", "pass"):
            return self._note(commit, "bad" if trial.match == "same" else "good", outcome_words(result), result.runs)
        how = "fails differently: " if trial.match == "different" else ""
        return self._note(commit, "skip", how + outcome_words(result), result.runs)

    def _task_at(self, commit: str) -> Task:
        task = self.request.task
        assert task.case.project
        project = replace(task.case.project, source=replace(self.request.source, ref=commit))
        case = replace(task.case, name=f"{task.case.name}@{commit[:12]}", project=project, expect=())
        return replace(task, case=case, repeat=self.request.runs or task.repeat)

    def _keep(self, commit: str, result: Result) -> None:
        task = self.request.task
        rerun = ["xrepro", "run", task.cell.id, "--case", task.case.name, "--ref", commit, *self.flags]
        self.folder.record(with_rerun(result, rerun))

    def _note(self, commit: str, verdict: Literal["good", "bad", "skip"], detail: str, runs: int) -> TriedCommit:
        subject = describe_commit(self.request.repository, commit).subject
        step = TriedCommit(commit=commit, subject=subject, verdict=verdict, detail=detail, runs=runs)
        self.journal.add(step)
        self.say(f"{verdict:<4} {commit[:12]} {subject[:60]}: {detail}")
        return step
