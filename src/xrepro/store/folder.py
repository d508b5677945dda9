"""The folder that one run writes."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from xrepro import __version__
from xrepro.errors import InfrastructureError, UsageError, on_os_error
from xrepro.model.result import Result, Run
from xrepro.store import json_lines
from xrepro.store.atomic import DRAFT_PREFIX, draft_of, write_atomically
from xrepro.store.folder_names import digested_name, folded, folder_name
from xrepro.store.owned_files import OwnedFiles
from xrepro.store.results import JOURNAL, RESULTS, InputKeys, read_journal, run_pieces

LATEST = "latest"
RUN_ID = re.compile(r"[0-9]{8}-[0-9]{6}-[0-9]{3}")
_REPORTS = (RESULTS, "junit.xml", "summary.md", "index.html")
_TOP_FILES = (JOURNAL, *_REPORTS)


class RunFolder:
    """Locked from `create` or `resume` until `finish` or `close`. Its methods are thread-safe."""

    def __init__(
        self, path: Path, owned: OwnedFiles, head: Run, selection: dict[str, Any], inputs: InputKeys | None = None
    ) -> None:
        self.path = path
        self.id = head.id
        self.started = head.started
        self.selection = selection
        self._inputs = inputs or {}
        self._owned = owned
        self._mutex = threading.Lock()
        self._results = {(result.cell, result.case): result for result in head.results}
        self._spellings = {folded(name): name for name in owned}
        self._has_old_reports = (path / RESULTS).exists()

    @classmethod
    def create(cls, out: Path | None, reports: Path) -> Self:
        with _usable(out or reports):
            now = datetime.now(UTC)
            if out is None:
                now, out = _new_folder(reports)
                _point_latest(out)
            path = out.resolve()
            path.mkdir(parents=True, exist_ok=True)
            owned = OwnedFiles(path)
            try:
                _take_over(path, owned)
                head = Run(id=_run_id(now), started=now.isoformat(timespec="seconds"), xrepro=__version__)
                json_lines.append(path / JOURNAL, {"run": head})
            except BaseException:
                owned.abandon()
                raise
        return cls(path, owned, head, {}, {})

    @classmethod
    def resume(cls, path: Path) -> Self:
        if not (path / JOURNAL).is_file():
            cause = "its run has finished" if (path / RESULTS).is_file() else "it holds no run"
            raise UsageError(f"nothing to resume in {path}: {cause}")
        with _usable(path):
            path = path.resolve()
            owned = OwnedFiles(path)
            try:
                for name in _TOP_FILES:
                    owned.check(name)
                folder = cls(path, owned, *read_journal(path / JOURNAL))
                folder._reopen()
            except BaseException:
                owned.abandon()
                raise
        return folder

    def _reopen(self) -> None:
        """Drops the half-written evidence of cases that have no result."""
        finished = {self._case_path(cell, case) for cell, case in self._results}
        unfinished = [name for name in self._owned if name.count("/") == 1 and name not in finished]
        for name in unfinished:
            self._owned.check(name)
        for name in unfinished:
            self._owned.erase(name)

    @property
    def recorded(self) -> tuple[Result, ...]:
        with self._mutex:
            return tuple(self._results.values())

    def remember(self, selection: dict[str, Any]) -> None:
        with self._mutex:
            json_lines.append(self.path / JOURNAL, {"selection": selection})
            self.selection = selection

    def case_folder(self, cell_id: str, case_name: str) -> Path:
        with self._mutex:
            return self._make_folder(self._case_path(cell_id, case_name))

    def adopted_folder(self, name: str) -> Path:
        """For a case's evidence from another run, under the path that it had there."""
        with self._mutex:
            return self._make_folder(name)

    def _make_folder(self, name: str) -> Path:
        with on_os_error(InfrastructureError, f"cannot create {self.path / name}"):
            self._owned.claim(name)
            (self.path / name).mkdir(parents=True, exist_ok=True)
        return self.path / name

    def announce(self, folder: Path, coming: Iterable[str] = ()) -> None:
        """If this run is killed, only what a case's folder holds now, and the names that are coming, are xrepro's."""
        name = str(folder.relative_to(self.path))
        with self._mutex:
            self._owned.announce(name, [f"{name}/{each}" for each in coming])

    def claim(self, name: str) -> Path:
        """Reserves a further top-level file or folder, which the caller then creates."""
        with self._mutex:
            self._owned.claim(folder_name(name))
        return self.path / folder_name(name)

    def _case_path(self, cell_id: str, case_name: str) -> str:
        cell = folder_name(cell_id)
        name = f"{cell}/{folder_name(case_name)}"
        # macOS, where artifacts are often unpacked, takes `Bug` and `bug` for one folder.
        if self._spellings.setdefault(folded(name), name) != name:
            return f"{cell}/{digested_name(case_name)}"
        return name

    def seal(self, result: Result) -> None:
        """Its evidence is complete, so a file that appears there later is the user's, even if this run is killed."""
        with self._mutex:
            if (name := self._case_path(result.cell, result.case)) in self._owned:
                self._owned.seal([name])

    def record(self, result: Result, inputs: str | None = None) -> None:
        """`inputs` is a key of all that the result was made from."""
        with self._mutex:
            self._remove_old_reports()
            json_lines.append(self.path / JOURNAL, {"result": result, "inputs": inputs})
            self._results[result.cell, result.case] = result
            self._inputs[result.cell, result.case] = inputs

    def inputs_of(self, result: Result) -> str | None:
        with self._mutex:
            return self._inputs.get((result.cell, result.case))

    def drop(self, results: Sequence[Result]) -> None:
        """Removes these results and their evidence, or nothing if a file of the user's lies among it."""
        if not results:
            return
        with self._mutex, _usable(self.path):
            keys = [(result.cell, result.case) for result in results]
            names = [name for key in keys if (name := self._case_path(*key)) in self._owned]
            for name in names:
                self._owned.check(name)
            self._remove_old_reports()
            json_lines.append(self.path / JOURNAL, *({"dropped": key} for key in keys))
            for key in keys:
                del self._results[key]
            for name in names:
                self._owned.erase(name)

    def _remove_old_reports(self) -> None:
        """After a resume, they would hide what the journal says."""
        if self._has_old_reports:
            for name in _REPORTS:
                (self.path / name).unlink(missing_ok=True)
            self._has_old_reports = False

    def finish(self, run: Run) -> None:
        with self._mutex:
            try:
                write_atomically(self.path / RESULTS, run_pieces(run))
                self._owned.seal(name for name in self._owned if name not in _TOP_FILES)
                if not run.interrupted:
                    (self.path / JOURNAL).unlink(missing_ok=True)
            finally:
                self._owned.close()

    def close(self) -> None:
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def _usable(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError as error:
        raise UsageError(f"cannot write a run to {path}: {error.filename} is not a folder") from error
    except OSError as error:
        raise UsageError(f"cannot write a run to {path}: {error.strerror}") from error


def _take_over(path: Path, owned: OwnedFiles) -> None:
    for name in _TOP_FILES:
        if (path / name).is_dir():
            raise UsageError(f"the folder {path / name} is in the way. Move it, or choose another --out.")
        owned.check(name)
    owned.erase_all()
    for draft in path.glob(DRAFT_PREFIX + "?" * 16):
        draft.unlink()
    for name in _TOP_FILES:
        owned.claim(name)


def _run_id(time: datetime) -> str:
    return f"{time:%Y%m%d-%H%M%S}-{time.microsecond // 1000:03}"


def _new_folder(reports: Path) -> tuple[datetime, Path]:
    latest = reports / LATEST
    if os.path.lexists(latest) and not latest.is_symlink():
        raise UsageError(f"{latest} is in the way of the link to the newest run. Move it, or use --out.")
    reports.mkdir(parents=True, exist_ok=True)
    while True:
        now = datetime.now(UTC)
        with suppress(FileExistsError):
            (reports / _run_id(now)).mkdir()
            return now, reports / _run_id(now)


def _point_latest(folder: Path) -> None:
    draft = draft_of(folder)
    draft.symlink_to(folder.name)
    draft.replace(folder.with_name(LATEST))
