"""Joins runs into one, in which whatever was planned and never came back is an error."""

import os
import shlex
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro import __version__
from xrepro.controller.activities import doing
from xrepro.controller.file_trees import copy_files, walk
from xrepro.errors import InfrastructureError, UsageError, on_os_error
from xrepro.model.result import Planned, Result, Run, Selection
from xrepro.store.folder import RunFolder
from xrepro.store.results import load_run, run_folders

Key = tuple[str, str]
NO_CELL = "xrepro"  # of the error that stands for a part whose cells are unknown
_LOST = "no result came back: "


@dataclass(frozen=True)
class Merged:
    run: Run
    homes: dict[Key, Path]  # the folder that each result came from

    @doing("copying the evidence")
    def copy_evidence(self, folder: RunFolder) -> None:
        for result in self.run.results:
            if home := self.homes.get((result.cell, result.case)):
                for name in _evidence_folders(result, home):
                    _link_tree(home / name, folder.adopted_folder(name), folder)


@doing("merging runs")
def merge_runs(
    paths: Sequence[Path], out: Path, expected: Planned | None = None, excuses: Mapping[str, str] | None = None
) -> Merged:
    """`expected` adds to what the runs themselves planned. `excuses` say why a cell was not run."""
    runs, unreadable = _read(paths, out)
    if not runs and not expected:
        raise UsageError("there is nothing to merge: " + "; ".join(unreadable.values()))
    _require_one_plan(runs)
    results, homes = _gather(runs)
    plans = [expected or {}, *(run.selection.planned for run in runs.values())]
    keys = dict.fromkeys((cell, case) for plan in plans for cell, cases in plan.items() for case in cases)
    cause = _why_missing(runs.values(), unreadable.values())
    if missing := [key for key in keys if key not in results]:
        results |= {key: _error(key, (excuses or {}).get(key[0], cause)) for key in missing}
    else:  # what these held is unknown, so nothing else would show the gap
        results |= {(NO_CELL, str(path)): _error((NO_CELL, str(path)), why) for path, why in unreadable.items()}
    ordered = tuple(results[key] for key in keys | dict.fromkeys(results))
    planned: dict[str, list[str]] = {}
    for cell, case in keys:
        planned.setdefault(cell, []).append(case)
    selection = _shared([run.selection for run in runs.values()])
    run = Run(
        started=min((run.started for run in runs.values()), default=""),
        seconds=max((run.seconds for run in runs.values()), default=0),
        xrepro=__version__,
        interrupted=any(run.interrupted and not (run.selection.planned or expected) for run in runs.values()),
        selection=replace(selection, planned={cell: tuple(cases) for cell, cases in planned.items()}),
        results=ordered,
    )
    return Merged(run, homes)


def _read(paths: Sequence[Path], out: Path) -> tuple[dict[Path, Run], dict[Path, str]]:
    runs, unreadable = {}, {}
    for path in paths:
        found = run_folders(path)
        if out.resolve() == path.resolve() or found == [out.resolve()]:
            raise UsageError(f"--out would overwrite {path}, which is being merged. Choose another folder.")
        for folder in [folder for folder in found if folder != out.resolve()] or [path]:
            try:
                runs[folder] = load_run(folder)
            except UsageError as error:
                unreadable[folder] = str(error)
    return runs, unreadable


def _require_one_plan(runs: Mapping[Path, Run]) -> None:
    def plan(selection: Selection) -> object:
        return selection.shard and selection.shard[1], selection.planned, selection.commit, selection.ref

    shards = [(path, plan(run.selection)) for path, run in runs.items() if run.selection.shard]
    for path, other in shards[1:]:
        if other != shards[0][1]:
            raise UsageError(
                f"{shards[0][0]} and {path} are shards of different runs: "
                "their cells, cases, commits or numbers of shards differ"
            )


def _gather(runs: Mapping[Path, Run]) -> tuple[dict[Key, Result], dict[Key, Path]]:
    """A result that ran replaces one that did not, as when a Mac's run joins a Linux run."""
    results: dict[Key, Result] = {}
    homes: dict[Key, Path] = {}
    for home, run in runs.items():
        for result in run.results:
            key = result.cell, result.case
            if key in results and _weight(result) == _weight(results[key]) == 2:
                raise UsageError(f"both {homes[key]} and {home} ran {result.case} on {result.cell}. Merge only one.")
            if key not in results or _weight(result) > _weight(results[key]):
                compared = result.change or result.known or result.recent
                results[key] = replace(result, change=None, known=False, recent=()) if compared else result
                homes[key] = home
    return results, homes


def _weight(result: Result) -> int:
    if result.outcome == "error" and (result.reason or "").startswith(_LOST):  # an earlier merge's stand-in
        return -1
    return {"skipped": 0, "error": 1}.get(result.outcome, 2)


def _shared(selections: Sequence[Selection]) -> Selection:
    """What all the parts agree on."""
    names = ("cells", "cases", "suite", "repeat", "via", "strict", "ref", "source", "patches", "commit")
    values = {name: {getattr(selection, name) for selection in selections} for name in names}
    return Selection(**{name: found.pop() for name, found in values.items() if len(found) == 1})


def _why_missing(runs: Collection[Run], unreadable: Iterable[str]) -> str:
    shards = {run.selection.shard: run for run in runs if run.selection.shard}
    total = next(iter(shards), (0, 0))[1]
    absent = [f"shard {n}/{total} is missing" for n in range(1, min(total, 1000) + 1) if (n, total) not in shards]
    stopped = [f"run {run.id} was interrupted" for run in runs if run.interrupted]
    causes = [*absent, *stopped, *unreadable]
    return _LOST + ("; ".join(causes[:10]) or "its job failed or never ran")


def _error(key: Key, reason: str) -> Result:
    rerun = "" if key[0] == NO_CELL else shlex.join(["xrepro", "run", key[0], "--case", key[1]])
    return Result(cell=key[0], case=key[1], outcome="error", verdict="error", reason=reason, rerun=rerun)


def _evidence_folders(result: Result, home: Path) -> list[str]:
    """A run may be a download, so its paths are not trusted."""
    paths = [*result.files, *(p for c in result.crashes for p in (c.core, c.executable, c.report, c.sysroot) if p)]
    names = {"/".join(path.split("/")[:2]) for path in paths if path.count("/") >= 2 and "\0" not in path}
    plain = [name for name in sorted(names) if not {"", ".", ".."} & set(name.split("/"))]
    return [name for name in plain if _is_folder(f"{home}/{name.partition('/')[0]}") and _is_folder(f"{home}/{name}")]


def _is_folder(path: str) -> bool:
    """And not a link to one."""
    try:
        return stat.S_ISDIR(os.lstat(path).st_mode)
    except (OSError, ValueError):
        return False


def _link_tree(source: Path, target: Path, folder: RunFolder) -> None:
    """Cores are large, so they are copied only where they cannot be linked."""
    with on_os_error(InfrastructureError, f"cannot copy {source} to {target}"):
        entries = dict(walk(source))
        folder.announce(target, entries)
        for name, entry in entries.items():
            if entry.is_file(follow_symlinks=False):
                try:
                    os.link(entry.path, f"{target}/{name}")
                    continue
                except OSError:
                    pass
            copy_files(source, [name], target)
