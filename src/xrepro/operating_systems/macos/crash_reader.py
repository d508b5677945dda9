"""One dead or hung process of a Mac, from its core's stacks, the system's report, or `sample`."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from xrepro.controller.file_trees import inside, read_tail, regular_files
from xrepro.hosts.contract import JobRunner
from xrepro.model.crash import Crash, Frame
from xrepro.operating_systems.macos import lldb_output, supervisor
from xrepro.operating_systems.macos.lldb import STACKS
from xrepro.operating_systems.macos.shell_notices import noticed_by_shell
from xrepro.readers import read_report, read_sample
from xrepro.readers.messages import assertion_text
from xrepro.readers.signatures.crash_signature import own_frames
from xrepro.steps.evidence.crash_folder import CORE, SYSROOT, place_in
from xrepro.steps.evidence.crash_reader import CrashReader, ExaminedProcess
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.unread_crashes import why_unread
from xrepro.steps.execute.events import Event, Observation

_REPORT, _SAMPLE = "report.ips", "sample.txt"
_LIMIT = 16 << 20


@dataclass(frozen=True)
class MacCrashReader(CrashReader):
    runner: JobRunner
    trees: Mapping[str, Path]

    def deaths_in_logs(self, seen: Observation) -> list[Crash]:
        return noticed_by_shell(seen.text("stderr"))

    def examine(self, seen: Observation, event: Event, store: FileStore, folder: Path) -> ExaminedProcess:
        crash = Crash(signal=event.signal, program=event.program or None, pid=event.pid)
        if event.snapshot is None:
            return ExaminedProcess(replace(crash, notes=(why_unread(seen),)))
        snapshot = f"snapshots/{event.snapshot}"
        files = {
            name: path
            for name in (_REPORT, _SAMPLE, STACKS, "complaints", CORE, "executable")
            if (path := inside(seen.folder, f"{snapshot}/{name}"))
        }
        texts = {name: read_tail(path, _LIMIT) for name, path in files.items() if name not in (CORE, "executable")}
        crash = read_death(crash, texts) if event.signal else read_hang(crash, texts)
        for name in (STACKS, _SAMPLE, _REPORT):  # the last is the one to read
            if texts.get(name):
                store.keep(files[name], folder / name)
                crash = replace(crash, report=store.relative(folder / name))
        crash = replace(crash, frames=tuple(map(self._with_path, crash.frames)))
        if CORE in files and "executable" in files and event.executable.startswith("/") and event.program.strip("."):
            crash = self._with_core(store, crash, files, event.executable, folder)
        return ExaminedProcess(replace(crash, notes=(*crash.notes, *self._gaps(crash, event, texts))))

    def _with_core(self, store: FileStore, crash: Crash, files: dict[str, Path], path: str, folder: Path) -> Crash:
        sysroot = folder / SYSROOT
        executable = place_in(sysroot, path)
        store.keep(files[CORE], folder / CORE)
        self._keep_binary(store, files["executable"], executable)
        stacks = (crash.frames, *(thread.frames for thread in crash.threads))
        for module in {frame.module for stack in stacks for frame in stack if frame.module} - {path}:
            for place, tree in self.trees.items():
                if module.startswith(place) and (library := inside(tree, module.removeprefix(place))):
                    self._keep_binary(store, library, place_in(sysroot, module))
        return replace(
            crash,
            core=store.relative(folder / CORE),
            executable=store.relative(executable),
            sysroot=store.relative(sysroot),
        )

    def _keep_binary(self, store: FileStore, source: Path, target: Path) -> None:
        store.keep(source, target)
        target.chmod(0o755)
        symbols = source.with_name(f"{source.name}.dSYM")
        for name in regular_files(symbols):
            store.keep(symbols / name, target.with_name(f"{target.name}.dSYM") / name)

    def _with_path(self, frame: Frame) -> Frame:
        """Reports and samples give a source's base name only. It is enough if just one file has it."""
        if not frame.path or "/" in frame.path:
            return frame
        found = [p + name for p, names in self._names.items() for name in names.get(frame.path, ())]
        return replace(frame, path=found[0]) if len(found) == 1 else frame

    @cached_property
    def _names(self) -> dict[str, dict[str, list[str]]]:
        index: dict[str, dict[str, list[str]]] = {}
        for place, tree in self.trees.items():
            for name in regular_files(tree):
                index.setdefault(place, {}).setdefault(posixpath.basename(name), []).append(name)
        return index

    def _gaps(self, crash: Crash, event: Event, texts: dict[str, str]) -> Iterator[str]:
        if event.signal and not crash.core:
            yield f"no core: {self._why_no_core(event)}"
        if not crash.frames:
            said = texts.get("complaints", "").strip().rpartition("\n")[2][-300:]
            late = f"macOS wrote no crash report within {supervisor.report_seconds()} s"
            why = "sample and lldb could not read the process" if not event.signal else late * (_REPORT not in texts)
            yield f"no backtrace: {'; '.join(filter(None, (why, said))) or 'the crash report has none'}"
        elif not any(frame.file for frame in own_frames(crash.frames)):
            yield f"no file or line: {crash.program} has no debug information for these frames"

    def _why_no_core(self, event: Event) -> str:
        runner = self.runner
        if event.core == "off" and runner.executor.emulates:
            return "there are none under Rosetta"
        if event.core == "off" and runner.env["XREPRO_CORES"]:
            return "macOS would write all of AddressSanitizer's shadow memory"
        return {
            "off": "this Mac has them off. Run: sudo chmod 1777 /cores && sudo sysctl kern.coredump=1",
            "no-room": f"the Mac has less than {supervisor.core_room_mib()} MiB free (XREPRO_MAC_FREE_MIB)",
            "too-large": f"it was read, but is over the budget of {supervisor.core_budget_mib()} MiB "
            "(XREPRO_MAC_CORE_MIB)",
            "missing": "macOS wrote none, as for any program that is not signed with get-task-allow",
        }.get(event.core, "it could not be copied")


def read_death(crash: Crash, texts: dict[str, str]) -> Crash:
    """The signal is the one that the supervisor saw. lldb has the locals, and the report knows the thread."""
    assert crash.signal
    reports = (found for found in read_report(texts.get(_REPORT, "")) if found.pid == crash.pid)
    report = next(reports, None)
    stacks = lldb_output.read_stacks(texts.get(STACKS, ""))
    top = report.frames[0].address if report and report.frames else None
    chosen = lldb_output.faulting(stacks, crash.signal, top)
    if report:
        # Only an assertion is a message. Without one, the program's last words are looked for.
        message = report.message if assertion_text(report.message or "") or crash.signal != "SIGABRT" else None
        crash = replace(report, signal=crash.signal, program=report.program or crash.program, message=message)
    if stacks and not chosen and not crash.frames:
        chosen = next((stack for stack in stacks if not stack.waits), stacks[0])
        crash = replace(crash, notes=(*crash.notes, "the core does not say which thread faulted, so this is a guess"))
    if not chosen:
        return crash
    return replace(
        crash.on(chosen.thread()),
        reader="core",
        kind="stack-overflow" if chosen.overflowed else crash.kind,
        threads=tuple(stack.thread() for stack in stacks if stack is not chosen),
    )


def read_hang(crash: Crash, texts: dict[str, str]) -> Crash:
    for sampled in read_sample(texts.get(_SAMPLE, "")):
        return replace(sampled, pid=crash.pid, program=crash.program or sampled.program)
    stacks = sorted(lldb_output.read_stacks(texts.get(STACKS, "")), key=lambda stack: stack.waits)
    if not stacks:
        return crash
    first, *others = (replace(s.thread(), state="blocked" if s.waits else "spinning") for s in stacks)
    return replace(crash.on(first), threads=tuple(others))
