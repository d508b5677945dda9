"""What sanitizers, Valgrind and the JVM reported of a run, and how that adds to a core."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from xrepro.controller.file_trees import read_tail, regular_files
from xrepro.model.crash import Crash
from xrepro.readers import read_report
from xrepro.readers.signatures.crash_signature import own_frames
from xrepro.steps.evidence.crash_reader import CRASH_SIGNALS
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.web_content import disarm
from xrepro.steps.execute.events import Observation

_REPORT_BYTES = 8 << 20


def report_files(seen: Observation) -> Iterator[Path]:
    for name in regular_files(seen.folder / "logs"):
        if re.fullmatch(r"sanitizer\.\d+|valgrind\.\d+\.log", name):
            yield seen.folder / "logs" / name
    for name in regular_files(seen.folder / "collected"):
        if fnmatchcase(name, "*/hs_err_pid*.log"):
            yield seen.folder / "collected" / name


def read_tool_reports(seen: Observation, *, sanitized: bool) -> dict[int | None, tuple[Crash, Path]]:
    """Each process's report, and the file that holds it."""
    paths = list(report_files(seen))
    if sanitized and not paths and (seen.end.code != 0 or seen.of("exit")):
        paths = [seen.folder / "stderr"]  # the case has set the sanitizer's options itself
    reports = {}
    for path in paths:
        number = re.search(r"\d+", path.name)
        for crash in read_report(read_tail(path, _REPORT_BYTES)):
            if crash.reader != "valgrind" or crash.signal in CRASH_SIGNALS:
                pid = int(number[0]) if number else crash.pid
                reports[pid] = replace(crash, pid=pid), path  # the last is the one that stopped it
    return reports


def stopped_without_signal(seen: Observation, report: Crash, raw: Path, *, ubsan_stops: bool) -> Crash | None:
    """A report without a death may be one that the program recovered from, or only text that the case printed."""
    if raw != seen.folder / "stderr":
        return report if report.reader != "ubsan" or seen.end.code != 0 else None
    # UBSan names no process.
    exits = [e for e in seen.of("exit") if e.pid == report.pid or (report.pid is None and ubsan_stops and not e.system)]
    if len(exits) == 1:
        return replace(report, program=report.program or exits[0].program)
    return report if exits or seen.end.code != 0 else None


def with_report(crash: Crash, report: Crash, raw: Path, store: FileStore) -> Crash:
    """The core has the locals, and the report knows what went wrong."""
    # A JVM's core shows only its own abort, and a leak's stack is that of the allocation.
    # A race's core shows whichever access came second.
    from_report = report.reader in ("jvm", "tsan") or "leak" in (report.kind or "") or not own_frames(crash.frames)
    joined = replace(
        report,
        program=crash.program if crash.core else report.program or crash.program,
        core=crash.core,
        executable=crash.executable,
        sysroot=crash.sysroot,
        frames=report.frames if from_report and report.frames else crash.frames,
        operands=crash.operands,
        threads=(*report.threads, *crash.threads),
        kind=report.kind or crash.kind,
        notes=report.notes + tuple(n for n in crash.notes if not (from_report and _is_about_frames(n, crash, report))),
    )
    if joined.frames is crash.frames:
        joined = replace(joined, thread_id=crash.thread_id, thread_name=crash.thread_name)
    kept = crash.core or crash.report
    return with_raw_report(joined, raw, store.root / Path(kept).parent if kept else None, store)


def _is_about_frames(note: str, crash: Crash, report: Crash) -> bool:
    return bool(crash.core or (report.frames and note.startswith("no backtrace: macOS")))


def with_raw_report(crash: Crash, raw: Path, folder: Path | None, store: FileStore) -> Crash:
    if folder is None:
        return crash
    store.keep(raw, folder / raw.name)
    return replace(crash, report=store.relative(disarm(folder / raw.name)))
