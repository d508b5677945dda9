"""All the crashes and hangs of one run: those that the supervisor saw, joined with what other tools reported."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from xrepro.model.crash import Crash
from xrepro.model.result import ProjectTest
from xrepro.readers.messages import assertion_text, broken_rule
from xrepro.readers.signatures.crash_signature import own_frames, signature
from xrepro.steps.evidence.crash_reader import CrashReader, ExaminedProcess
from xrepro.steps.evidence.deadlocks import with_stuck_threads
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.panics import RuntimeReports
from xrepro.steps.evidence.source_lines import SourceFinder
from xrepro.steps.evidence.tool_reports import read_tool_reports, stopped_without_signal, with_raw_report, with_report
from xrepro.steps.evidence.unread_crashes import with_unread_repeats
from xrepro.steps.evidence.waiting_processes import with_waiters
from xrepro.steps.evidence.web_content import disarm_sysroot
from xrepro.steps.execute.events import Event, Observation

_TRACERS = ("strace", "ltrace")  # which die of their tracee's signal


@dataclass(frozen=True)
class CrashFinder:
    reader: CrashReader
    sources: SourceFinder
    store: FileStore
    new_folder: Callable[[], Path]  # for one crash's files
    ignore: tuple[str, ...]  # globs of programs whose crashes do not count
    sanitized: bool
    runtime: RuntimeReports
    assumes_repeats: bool = True  # a crash that was not read is given the stack of those that look alike
    ubsan_stops: bool = False  # at its first finding

    def find(self, seen: Observation) -> list[Crash]:
        """Deaths in the order that they came, then hangs with the likeliest culprit first."""
        found = []
        for process in self._processes(seen):
            crash = self.runtime.complete(seen, process.crash)
            crash = disarm_sysroot(self.sources.attach(crash, self.store), self.store)
            if crash.state:
                crash = with_stuck_threads(crash, process.futexes)
            if crash.signal == "SIGABRT" and (not crash.message or crash.reader == "valgrind"):
                crash = replace(crash, message=_last_words(seen, crash) or crash.message)
            if crash.signal in ("SIGBUS", "SIGILL") and not crash.message:
                crash = replace(crash, message=broken_rule(seen.text("stderr")))
            if not (crash.signal and _is_ignored(crash.program, self.ignore)):
                looping = process.loop_of(crash.frames)
                found.append(replace(crash, signature=signature(crash, [looping] if looping else ())))
        found = sorted(with_unread_repeats(found, seen) if self.assumes_repeats else found, key=rank)
        return [crash for crash in found if crash.signal] + with_waiters([c for c in found if not c.signal], seen)

    def hang_of(self, test: ProjectTest) -> Crash:
        """Of a test that its own runner timed out."""
        stack = self.runtime.panic_of(test)
        frames, threads = (stack.frames, stack.threads) if stack else ((), ())
        message = f"the runner timed out {test.name}"
        hang = Crash(signal=None, reader="tests", message=message, frames=frames, threads=threads)
        return replace(hang, signature=signature(hang))

    def _processes(self, seen: Observation) -> list[ExaminedProcess]:
        ignored = {event.pid for event in seen.of("crash") if event.ignored}
        tracers = [e for e in seen.of("crash", "hang") if e.program in _TRACERS and seen.of("handed-over")]
        deaths = [event for event in seen.of("crash", "death", "hang") if not event.ignored and event not in tracers]
        found = list(self._examined(seen, deaths, ignored))
        known = {process.crash.pid for process in found} | ignored
        found += [ExaminedProcess(crash) for crash in self.reader.deaths_in_logs(seen) if crash.pid not in known]
        explained = {process.crash.signal for process in found}
        return found + [
            ExaminedProcess(Crash(signal=e.signal, notes=(f"no backtrace: it ran under the case's own {e.program}",)))
            for e in tracers
            if e.signal and e.signal not in explained
        ]

    def _examined(self, seen: Observation, deaths: list[Event], ignored: set[int]) -> Iterator[ExaminedProcess]:
        reports = read_tool_reports(seen, sanitized=self.sanitized)
        spinning = {event.pid for event in seen.of("thread") if event.state == "spinning"}
        has_culprit = any(event.event == "hang" and (event.pid in spinning or not event.system) for event in deaths)
        for event in deaths:
            if has_culprit and event.event == "hang" and event.system and event.pid not in spinning:
                yield ExaminedProcess(Crash(signal=None, program=event.program, pid=event.pid, state="blocked"))
                continue
            process = self.reader.examine(seen, event, self.store, self.new_folder())
            # Beside another of gcc's sanitizers, UBSan reports on stderr, and names no process.
            if event.signal and event.pid not in reports and None in reports and _stopped_by_ubsan(process.crash):
                report, raw = reports.pop(None)
                reports[event.pid] = replace(report, pid=event.pid), raw
            if event.signal and event.pid in reports:
                process = ExaminedProcess(with_report(process.crash, *reports.pop(event.pid), self.store))
            yield process
        for pid, (report, raw) in reports.items():
            if pid not in ignored and (
                crash := stopped_without_signal(seen, report, raw, ubsan_stops=self.ubsan_stops)
            ):
                yield ExaminedProcess(with_raw_report(crash, raw, self.new_folder(), self.store))


def rank(crash: Crash) -> tuple[bool, bool, bool]:
    hung = crash.signal is None
    return hung, hung and crash.state != "spinning", hung and not any(frame.file for frame in own_frames(crash.frames))


def _stopped_by_ubsan(crash: Crash) -> bool:
    return any((frame.function or "").startswith(("__ubsan_handle", "__ubsan::")) for frame in crash.frames)


def _is_ignored(program: str | None, patterns: tuple[str, ...]) -> bool:
    names = (program or "", (program or "").removeprefix("lt-"))
    return any(fnmatchcase(name, Path(pattern).name) for name in names for pattern in patterns)


def _last_words(seen: Observation, crash: Crash) -> str | None:
    """Of several processes' messages, the one at a line of this stack, or else the last before this death."""
    stdout, stderr = seen.text("stdout", 1 << 16), seen.text("stderr")
    output = f"{stdout}\n{stderr}"
    since, written = 0, stderr.encode(errors="surrogateescape")
    for event in seen.of("crash"):
        if event.pid == crash.pid and event.printed is not None and event.printed <= len(written):
            stderr = written[since : event.printed].decode(errors="surrogateescape")
            break
        since = event.printed or 0
    places = [f"{frame.file}:{frame.line}: " for frame in own_frames(crash.frames)[:1]]
    own = "\n".join(line for line in output.splitlines() if any(place in line for place in places))
    return assertion_text(own, crash.program) or assertion_text(f"{stdout}\n{stderr}", crash.program)
