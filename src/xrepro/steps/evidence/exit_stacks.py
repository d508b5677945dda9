"""Gets the stacks of one task's failing exits, with a second run where the first could not save them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from xrepro.controller.cache import Cache
from xrepro.languages.contract import Panic
from xrepro.model.crash import Frame
from xrepro.model.result import ProjectTest
from xrepro.readers.signatures.failures import Stack, of_exit, of_panic
from xrepro.steps.evidence.crash_reader import CrashReader
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.source_lines import SourceFinder
from xrepro.steps.execute.events import Event, Observation
from xrepro.steps.execute.exits import failing_exits, status_words
from xrepro.steps.execute.reproducer import Reproducer

# After this many failures that printed alike and had one stack, it is not read again. Two failed checks that are
# equally frequent then pass for one in two tasks of a million.
ENOUGH = 20


class ExitStacks:
    def __init__(self, cache: Cache, reproducer: Reproducer, reader: CrashReader, sources: SourceFinder) -> None:
        self._cache, self._reproducer, self._reader, self._sources = cache, reproducer, reader, sources
        self._read: dict[str, list[Stack | None]] = {}
        self.notes: list[str] = []

    @property
    def are_wanted(self) -> bool:
        """Whether further repeats should save their exits, which costs each that fails a new sandbox."""
        expectation = self._reproducer.case.expectation(self._reproducer.environment.cell)
        lists_tests = any(each.tests for each in (*expectation.any, *expectation.also))  # which excuse no caught fault
        return lists_tests or not self._read or not all(map(self._is_settled, self._read))

    def of_tests(self, seen: Observation, tests: Sequence[ProjectTest]) -> Stack | None:
        """The tests name the failure, so its stack is not worth running a whole suite again."""
        faulted = sorted({event.program for event in seen.of("exit") if event.faulted})
        stacks = self._read.setdefault(str([[test.name for test in tests if test.has_failed], faulted]), [])
        stacks.append(stacks[0] if stacks else self._stack(seen, failing_exits(seen, tests)))
        return stacks[0]

    def of_exit(self, seen: Observation) -> Stack | None:
        ending, exits = _ending(seen), failing_exits(seen)
        if self._is_settled(ending):
            self.notes = [f"after {ENOUGH} failures with one stack, those that printed alike were taken to share it"]
            return self._read[ending][0]
        stack = self._stack(seen, exits)
        if not (stack and stack.frames) and self._reader.needs_rerun(seen, exits):
            with self._reproducer.repeating(seen).run_once("all", traced=False) as again:
                stack = self._stack(again, failing_exits(again)) if _ending(again) == ending else None
        self._read.setdefault(ending, []).append(stack)
        return stack

    def with_native_frames(self, seen: Observation, panic: Panic) -> Panic:
        """A runtime that catches a fault in C code prints only its own frames. The rest were saved as it came."""
        if panic.native_pc is None:
            return panic
        key = f"{panic.native_pc & 0xFFF} {of_panic(panic).signature}"  # libraries move, but by whole pages
        stacks = self._read.setdefault(key, [])
        frames = stacks[0].frames if stacks and stacks[0] and self._is_settled(key) else self._caught(seen, panic)
        if not frames and not (stacks and stacks[-1] is None):
            with self._reproducer.repeating(seen).run_once("all", traced=False) as again:
                frames = self._caught(again, panic)
        stacks.append(Stack(frames) if frames else None)
        return replace(panic, frames=(*frames, *panic.frames))

    def _caught(self, seen: Observation, panic: Panic) -> tuple[Frame, ...]:
        for event in [event for event in seen.of("caught") if event.signal == panic.what][::-1][:3]:
            frames = self._frames(seen, event)
            if frames and (int(frames[0].address or "0", 16) - (panic.native_pc or 0) + 8) & 0xFFF <= 16:
                return tuple(takewhile(lambda frame: not (frame.file or "").endswith(".s"), frames))
        return ()

    def _is_settled(self, ending: str) -> bool:
        stacks = self._read.get(ending, [])
        return len(stacks) >= ENOUGH and len({of_exit("", stack, "", "").signature for stack in stacks}) == 1

    def _stack(self, seen: Observation, exits: Sequence[Event]) -> Stack | None:
        return self._reader.exit_stack(seen, exits, lambda event: self._frames(seen, event))

    def _frames(self, seen: Observation, event: Event) -> tuple[Frame, ...]:
        with self._cache.scratch() as scratch:
            store = FileStore(scratch)
            crash = self._reader.examine(seen, event, store, scratch / "exit").crash
            return self._sources.attach(crash, store).frames


def _ending(seen: Observation) -> str:
    return of_exit(status_words(seen), None, *seen.tails(1 << 16)).signature
