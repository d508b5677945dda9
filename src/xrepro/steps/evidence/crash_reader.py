"""Reads what the supervisor saved of a process. Each operating system has its own way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from xrepro.model.crash import Crash, Frame
from xrepro.model.result import Refusal
from xrepro.readers.signatures.failures import Stack
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.model_log import ModelLog
from xrepro.steps.execute.events import Event, Observation

CRASH_SIGNALS = ("SIGILL", "SIGTRAP", "SIGABRT", "SIGBUS", "SIGFPE", "SIGSEGV", "SIGSYS")
FrameReader = Callable[[Event], tuple[Frame, ...]]


@dataclass(frozen=True)
class Futex:
    """The word that a blocked thread sleeps on. Only the thread's stack says what kind of object holds it."""

    name: str  # of the variable that it is in, or else its address
    value: int
    holder: int  # if it is a mutex's


@dataclass(frozen=True)
class ExaminedProcess:
    crash: Crash
    sampled: frozenset[str] = frozenset()  # the functions that a spinning process was found in
    futexes: Mapping[int, Futex] = field(default_factory=dict)  # by thread

    def loop_of(self, frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        """Of a hang's stack, the part from the function that holds the loop."""
        names = [re.sub(r"(?<!\.)\(.*", "", frame.function or "") for frame in frames]
        outermost = max((index for index, name in enumerate(names) if name in self.sampled), default=0)
        return frames[outermost:] if outermost else ()


class CrashReader(ABC):
    @abstractmethod
    def examine(self, seen: Observation, event: Event, store: FileStore, folder: Path) -> ExaminedProcess:
        """Keeps the core in `folder`. Whatever cannot be read becomes a note, and the crash still counts."""

    @abstractmethod
    def deaths_in_logs(self, seen: Observation) -> Iterable[Crash]:
        """Those that the supervisor cannot see, but that another program remarked on."""

    def exit_stack(self, seen: Observation, exits: Sequence[Event], read: FrameReader) -> Stack | None:
        """Where a run that failed without a crash gave up. `exits` are outermost first."""
        return None

    def refusals(self, log: ModelLog) -> tuple[Refusal, ...]:
        """The calls that a model's rules refused, with the program's lines."""
        return ()

    def needs_rerun(self, seen: Observation, exits: Sequence[Event]) -> bool:
        """Whether a run that saves all exits, with no tracer in the way, could give a stack that this one cannot."""
        return False
