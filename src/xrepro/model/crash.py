"""The one crash model, which cores, hangs and every kind of report are read into."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    function: str | None = None
    file: str | None = None  # the base name
    line: int | None = None
    path: str | None = None  # the source file as the compiler saw it
    module: str | None = None  # the executable or library
    address: str | None = None  # hexadecimal
    arguments: dict[str, str] = field(default_factory=dict)
    locals: dict[str, str] = field(default_factory=dict)
    source: dict[int, str] = field(default_factory=dict)  # a few lines around `line`, by number


@dataclass(frozen=True, slots=True, kw_only=True)
class Thread:
    id: int | None = None
    name: str | None = None
    state: Literal["spinning", "blocked"] | None = None  # known for hangs
    frames: tuple[Frame, ...] = ()
    frames_cut: bool = False  # it has more callers than were read


@dataclass(frozen=True, slots=True, kw_only=True)
class Wait:
    """What one thread of a deadlock waits for."""

    thread_id: int | None
    on: Literal["lock", "join"]
    lock: str | None = None  # its variable, or else its address
    holder: int | None = None  # the thread that holds the lock, or that is joined
    frame: Frame | None = None  # the program's own call that waits


@dataclass(frozen=True, slots=True, kw_only=True)
class Crash:
    """A dead process, or a hung one if `signal` is None. Paths are relative to the run's folder."""

    signal: str | None
    signature: str = ""
    core: str | None = None
    executable: str | None = None
    frames: tuple[Frame, ...] = ()  # the faulting thread, innermost first
    threads: tuple[Thread, ...] = ()  # all the others
    reader: str = "core"  # or asan, ubsan, tsan, msan, valgrind, jvm, macos, or tests for a runner's own timeout
    kind: str | None = None  # such as heap-buffer-overflow or stack-overflow
    message: str | None = None  # the assertion's text, or the report's headline
    program: str | None = None  # the executable's base name
    pid: int | None = None
    state: Literal["spinning", "blocked"] | None = None  # of a hang's first thread
    sysroot: str | None = None  # the folder with the libraries that the core needs
    report: str | None = None  # the raw report
    warnings: tuple[str, ...] = ()  # what a tracer said before the crash
    notes: tuple[str, ...] = ()  # what could not be read, caps that were hit, and reruns
    origin: dict[str, str] = field(default_factory=dict)  # what a report says of its platform
    operands: dict[str, str] = field(default_factory=dict)  # of the failed assertion
    waiters: tuple[Thread, ...] = ()  # the processes that only wait for this hang, by pid and program
    thread_id: int | None = None  # of the thread that `frames` are from
    thread_name: str | None = None
    frames_cut: bool = False
    deadlock: tuple[Wait, ...] = ()

    def on(self, thread: Thread) -> Self:
        """With this as the faulting or hung thread."""
        crash = replace(self, frames=thread.frames, frames_cut=thread.frames_cut, state=thread.state)
        return replace(crash, thread_id=thread.id, thread_name=thread.name)

    @property
    def first_thread(self) -> Thread:
        thread = Thread(id=self.thread_id, name=self.thread_name, state=self.state)
        return replace(thread, frames=self.frames, frames_cut=self.frames_cut)

    def is_related(self, thread: Thread) -> bool:
        """Whether it is no thread, but a stack that a checker's report cites, such as where the memory was freed."""
        return self.reader in ("asan", "ubsan", "tsan", "msan", "valgrind") and thread.id is None and bool(thread.name)
