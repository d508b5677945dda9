"""Finds the newest core of a case among run folders."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from xrepro.controller.file_trees import inside
from xrepro.errors import UsageError
from xrepro.model.crash import Crash
from xrepro.model.result import Run
from xrepro.platforms.catalog import arch_aliases
from xrepro.steps.evidence.crash_folder import SYSROOT
from xrepro.store import load_run


@dataclass(frozen=True)
class StoredCore:
    crash: Crash
    folder: Path  # with the core and its sysroot
    executable: str  # relative to the folder

    @property
    def program(self) -> str:
        """The executable's path in the cell."""
        return self.executable.removeprefix(SYSROOT)


def newest_first(reports: Path) -> list[Path]:
    return sorted((path for path in reports.glob("*") if path.is_dir() and not path.is_symlink()), reverse=True)


def stored_task(run: Run, cell: str, case: str) -> tuple[str, str]:
    """The cell and the case of a run that these names or globs mean."""
    typed = "-".join(arch_aliases().get(part, part) for part in cell.strip().lower().split("-"))
    with_cores = [each for each in run.results if any(crash.core for crash in each.crashes)]
    found = [each for each in with_cores if (each.cell, each.case) == (cell, case)]
    found = found or [each for each in with_cores if fnmatchcase(each.cell, typed) and fnmatchcase(each.case, case)]
    if len(found) > 1:
        some = " and ".join(f"{each.case} on {each.cell}" for each in found[:2])
        raise UsageError(f"'{cell}' and '{case}' match {len(found)} results with cores, such as {some}; name one")
    return (found[0].cell, found[0].case) if found else (cell, case)


def stored_cores(runs: Iterable[Path], cell: str, case: str) -> list[StoredCore]:
    """Those of the first run that has any. A folder may be a download, so its paths are not trusted."""
    for folder in runs:
        try:
            results = [result for result in load_run(folder).results if (result.cell, result.case) == (cell, case)]
        except UsageError:
            continue
        found = []
        for crash in (crash for result in results for crash in result.crashes):
            core, executable = inside(folder, crash.core or ""), inside(folder, crash.executable or "")
            if core and executable and executable.is_relative_to(core.parent):
                found.append(StoredCore(crash, core.parent, str(executable.relative_to(core.parent))))
        if found:
            return found
    return []
