"""Sets up the work of an earlier run again, at the commits that it recorded."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from xrepro.config import load_matrix
from xrepro.controller.cache import Cache
from xrepro.errors import UsageError
from xrepro.model.case import Case
from xrepro.model.matrix import Matrix, Task
from xrepro.model.project import GitSource, PathSource
from xrepro.model.result import Result
from xrepro.reports.history.inputs import describe_differences, differences, ran
from xrepro.steps.build import git, git_copy


def matrix_commit(matrix: Matrix) -> str | None:
    """The commit that holds the matrix file and the cases just as they are, if there is one."""
    if not matrix.path:
        return None
    folder, name = matrix.path.parent, matrix.path.name
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=normal", "--ignored=matching")
    status = (git.ask(folder, "status", *options, "--", name, "repro") or "").splitlines()
    kinds = {line[0] for line in status}  # `#` starts a header, and `!` an ignored file
    if not kinds <= {"#", "!"} or ("!" in kinds and not git.ask(folder, "ls-files", "--", name)):
        return None
    return next((line.split()[2] for line in status if line.startswith("# branch.oid ")), None)


def relative_to_matrix(matrix: Matrix, path: Path) -> str:
    return os.path.relpath(path.resolve(), matrix.path.parent if matrix.path else None)


@contextmanager
def matrix_at(matrix: Matrix, commit: str | None) -> Iterator[Matrix]:
    """The matrix and the cases of that commit. The working tree is left as it is."""
    if not commit or not matrix.path or matrix_commit(matrix) == commit:
        yield matrix
        return
    top, prefix = _repository(matrix.path.parent, commit)
    with Cache().scratch() as scratch:
        tree = scratch.resolve() / "tree"
        git_copy.working_copy(Path(top), commit, GitSource(top), tree)
        if matrix.inventory and matrix.inventory.is_relative_to(top):  # it is often untracked
            copy = tree / matrix.inventory.relative_to(top)
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.symlink_to(matrix.inventory)
        then = load_matrix(tree / prefix / matrix.path.name, matrix.allow_paths, matrix.allow_repositories)

        def pinned(case: Case) -> Case:
            """To the user's repository, which has the submodules that this clone lacks."""
            project = case.project
            if project and isinstance(project.source, PathSource) and project.source.path.is_relative_to(tree):
                folder = "/".join(project.source.path.relative_to(tree).parts)
                source = GitSource(top, commit, submodules=True, folder=folder)
                return replace(case, project=replace(project, source=source))
            return case

        yield replace(then, path=matrix.path, inventory=matrix.inventory, cases=tuple(map(pinned, then.cases)))


def _repository(folder: Path, commit: str) -> tuple[str, str]:
    """Its top, and the folder's place in it."""
    top = git.ask(folder, "rev-parse", "--show-toplevel")
    if not top:
        git.require_own(folder)
        raise UsageError(f"the run was made at commit {commit[:12]}, and {folder} is not in a git repository")
    if not commit.isalnum() or git.ask(folder, "cat-file", "-t", commit) != "commit":
        raise UsageError(f"the run was made at a commit that {top} lacks. Run: git fetch origin {commit}")
    return top, (git.ask(folder, "rev-parse", "--show-prefix") or "").rstrip("/")


def as_recorded(tasks: Sequence[Task], results: dict[tuple[str, str], Result]) -> list[Task]:
    """Pins each project to the commit that its result names, and jitter to the seeds that failed."""
    pinned = []
    for task in tasks:
        result, project = results[task.cell.id, task.case.name], task.case.project
        record = result.build.source if result.build else {}
        if project and (commit := record.get("commit")) and "changes" not in record:
            source = project.source
            if isinstance(source, GitSource):
                source = replace(source, ref=commit)
            elif isinstance(source, PathSource):
                top, prefix = _repository(source.path, commit)
                source = GitSource(top, commit, submodules=True, folder=prefix)
            task = replace(task, case=replace(task.case, project=replace(project, source=source)))
        if result.failing_seeds:
            task = replace(task, case=task.case.with_seeds(*result.failing_seeds))
        pinned.append(task)
    return pinned


def what_differs(old: Result, new: Result) -> list[str]:
    """Notes for the new result."""
    if not ran(new):
        return []
    if not ran(old):
        return [f"the recorded run has nothing to compare with: its outcome was {old.outcome}"]
    found = describe_differences(differences(old, new))
    if new.build and new.build.source and not (old.build and old.build.source):
        found = [*found, "the source, perhaps: the recorded build failed and does not name its own"]
    return [f"differs from the recorded run in {line}" for line in found] or ["the environment is as recorded"]
