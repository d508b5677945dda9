"""One dead or hung process: its core, what the core needs, and its stacks."""

import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro.controller.file_trees import inside, read_tail, regular_files
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import JobRunner
from xrepro.model.crash import Crash
from xrepro.model.platform import Arch
from xrepro.operating_systems.contract import DebugTools
from xrepro.operating_systems.linux.assertion_operands import operands
from xrepro.operating_systems.linux.core_file import write_core
from xrepro.operating_systems.linux.emulated_process import guest_image
from xrepro.operating_systems.linux.exit_stack import failing_stack, lacks_snapshots
from xrepro.operating_systems.linux.gdb import Gdb, Stacks, write_commands
from xrepro.operating_systems.linux.process_image import ProcessImage
from xrepro.operating_systems.linux.snapshot import Snapshot
from xrepro.operating_systems.linux.sysroot import keep_programs, keep_symbols
from xrepro.readers.messages import assertion_text
from xrepro.readers.signatures.crash_signature import asserted, own_frames
from xrepro.steps.evidence.crash_folder import CORE, SYSROOT, place_in
from xrepro.steps.evidence.crash_reader import CRASH_SIGNALS, CrashReader, ExaminedProcess, Futex
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.unread_crashes import why_unread
from xrepro.steps.execute.events import Event, Observation
from xrepro.steps.execute.supervisor import SNAPSHOT_BYTES

_VALGRIND_TOOL = re.compile(r"/valgrind/\w+-\w+-linux$")
_STACK_PROBE_REACH = 1 << 16
_LAST_WORDS = 1 << 16


@dataclass(frozen=True)
class LinuxCrashReader(CrashReader):
    runner: JobRunner
    tools: DebugTools

    exit_stack = staticmethod(failing_stack)
    needs_rerun = staticmethod(lacks_snapshots)

    def examine(self, seen: Observation, event: Event, store: FileStore, folder: Path) -> ExaminedProcess:
        crash = Crash(signal=event.signal, program=event.program or None, pid=event.pid)
        watched = {thread.tid: thread for thread in seen.of("thread") if thread.pid == event.pid}
        if watched and not event.signal:
            is_spinning = any(thread.state == "spinning" for thread in watched.values())
            crash = replace(crash, state="spinning" if is_spinning else "blocked")
        if event.snapshot is None:
            cap = why_unread(seen)
            why = "no backtrace: another tracer had the process, or it was inside vfork" if event.unreachable else cap
            return ExaminedProcess(replace(crash, notes=(why,) if event.event != "death" else ()))
        snapshot = Snapshot(seen.folder / "snapshots" / str(event.snapshot), event)
        try:
            if not inside(seen.folder, f"snapshots/{event.snapshot}/maps"):
                raise ValueError("the snapshot is missing")
            image = _image(self.runner.cell.arch, seen, snapshot)
            folder.mkdir()
            write_core(image, event.signal, folder / CORE)
            program = place_in(folder / SYSROOT, self.keep_program(image, snapshot, folder / SYSROOT, store))
            if symbols := self.tools.libc_symbols(self.runner):
                keep_symbols(snapshot, symbols, folder / SYSROOT, store)
        except (ValueError, struct.error, OverflowError, FileExistsError, NotADirectoryError) as error:
            return ExaminedProcess(replace(crash, notes=(f"no core: {error}",)))

        executable = place_in(folder / SYSROOT, image.executable)
        write_commands(folder, str(executable.relative_to(folder)))
        crash = replace(
            crash,
            program=program.name,
            core=store.relative(folder / CORE),
            executable=store.relative(program),
            sysroot=store.relative(folder / SYSROOT),
            notes=() if event.whole else (f"the core was cut at its cap of {SNAPSHOT_BYTES >> 20} MiB",),
        )
        words = _slept_on(seen, event, image)
        try:
            stacks = self.in_own_terms(self._read_stacks(seen, event, watched, folder, executable, words.values()))
        except InfrastructureError as error:
            return ExaminedProcess(replace(crash, notes=(*crash.notes, f"no backtrace: {error}")))
        states = {tid: thread.state for tid, thread in watched.items()}
        threads = [
            replace(t, name=snapshot.thread_name(t.id or 0), state=states.get(t.id or 0)) for t in stacks.threads
        ]
        crash = with_stacks(crash, replace(stacks, threads=tuple(threads)))
        is_fault = event.signal == "SIGSEGV" or (event.signal == "SIGBUS" and self.runner.cell.target.is_apple)
        if is_fault and not stacks.overwritten and overflowed(image, stacks):
            crash = replace(crash, kind="stack-overflow")
        futexes = {tid: _futex(image, at, stacks.variables.get(at, hex(at))) for tid, at in words.items()}
        return ExaminedProcess(crash, sampled=stacks.sampled, futexes=futexes)

    def keep_program(self, image: ProcessImage, snapshot: Snapshot, sysroot: Path, store: FileStore) -> str:
        """With its libraries. Returns its path in the cell."""
        keep_programs(image, snapshot, sysroot, store)
        return image.executable

    def in_own_terms(self, stacks: Stacks) -> Stacks:
        return stacks

    def deaths_in_logs(self, seen: Observation) -> Iterator[Crash]:
        """A process has one tracer, so the supervisor sees nothing of those that strace follows."""
        for name in regular_files(seen.folder / "logs"):
            if name.startswith("strace."):
                text = read_tail(seen.folder / "logs" / name, 64 << 20)
                programs = dict(re.findall(r'^(\d+) +execve\("(?:[^"\n]*/)?([^"/\n]*)"', text, re.MULTILINE))
                threads = set(re.findall(r"CLONE_THREAD.*\) = (\d+)$", text, re.MULTILINE))
                for pid, signal in re.findall(r"^(\d+) +\+\+\+ killed by (SIG\w+)", text, re.MULTILINE):
                    if signal in CRASH_SIGNALS and pid not in threads:
                        yield Crash(signal=signal, pid=int(pid), program=programs.get(pid), reader="strace")

    def _read_stacks(
        self,
        seen: Observation,
        event: Event,
        watched: dict[int, Event],
        folder: Path,
        executable: Path,
        words: Iterable[int],
    ) -> Stacks:
        """Also asks gdb where a hang was sampled, for the variables at `words`, and for an assertion's operands."""
        samples = watched[event.tid].samples if event.tid in watched else ""
        addresses = [
            int(word, 16) % (1 << self.runner.cell.arch.word_size) for word in re.findall("[0-9a-f]+", samples)
        ]
        written = seen.text("stderr").encode(errors="surrogateescape") if event.signal == "SIGABRT" else b""
        said = written[: event.printed].decode(errors="replace")
        wanted = operands(asserted(assertion_text(said[-_LAST_WORDS:], executable.name) or "") or "")
        gdb = Gdb(self.tools.cache, *self.tools.gdb(self.runner))
        return gdb.read_stacks(folder, str(executable.relative_to(folder)), addresses, wanted, words)


def _slept_on(seen: Observation, event: Event, image: ProcessImage) -> dict[int, int]:
    """For each thread, the address that it gave its system call."""
    given = {each.tid: each.address for each in seen.of("waiting") if each.pid == event.pid}
    words = {tid: int(text, 16) - image.base for tid, text in given.items() if re.fullmatch("[0-9a-f]+", text)}
    return {tid: at for tid, at in words.items() if any(m.start <= at < m.end for m in image.mappings)}


def _futex(image: ProcessImage, address: int, name: str) -> Futex:
    """glibc and the Mac model both keep a mutex's holder two words on. musl keeps none."""
    value, _, holder = image.elf.encoding.unpack("3i", image.memory.read(address, 12))
    return Futex(name, value, max(holder, 0))


def _image(arch: Arch, seen: Observation, snapshot: Snapshot) -> ProcessImage:
    event = snapshot.event
    if event.emulated:
        return guest_image(snapshot, arch, inside(snapshot.folder, "guest-core"))
    if _VALGRIND_TOOL.search(event.executable):
        core = inside(seen.folder, f"logs/valgrind.{event.pid}.log.core.{event.pid}")
        return guest_image(snapshot, arch, core)
    return snapshot.native_image()


def with_stacks(crash: Crash, stacks: Stacks) -> Crash:
    if not stacks.threads:
        return replace(crash, notes=(*crash.notes, f"no backtrace: {stacks.complaints[-300:]}"))
    first, *others = stacks.threads
    notes = crash.notes
    if not any(frame.file for frame in own_frames(first.frames)):
        notes += (f"no file or line: {crash.program} has no debug information for these frames",)
    if stacks.overwritten:
        notes += ("the stack was overwritten, so the callers are lost; the last function named is the last that ran",)
    return replace(crash.on(first), threads=tuple(others), notes=notes, operands=stacks.operands)


def overflowed(image: ProcessImage, stacks: Stacks) -> bool:
    """The fault was in the innermost frame's own part of the stack, or just below it."""
    if not stacks.stack_pointers:
        return False
    low, high = stacks.stack_pointers[0], max(stacks.stack_pointers)
    # A push that faults leaves the stack pointer where it was, on the stack's last word.
    if not any(m.start < low < m.end and "w" in m.access for m in image.mappings):
        return True
    fault = image.fault_address
    writable = fault is not None and any(m.start <= fault < m.end and "w" in m.access for m in image.mappings)
    return fault is not None and not writable and low - _STACK_PROBE_REACH <= fault <= high
