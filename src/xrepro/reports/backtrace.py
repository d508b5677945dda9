"""A crash or hang as lines of text. Nothing here is escaped yet."""

from collections.abc import Sequence
from itertools import groupby

from xrepro.model.crash import Crash, Frame, Thread, Wait
from xrepro.model.failure import Failure
from xrepro.readers.signatures.crash_signature import own_frames
from xrepro.reports.text import clip, one_line
from xrepro.reports.wording import count, indent, listing

_THREADS = 5


def locate(frame: Frame) -> str:
    name = frame.function or frame.address or "??"
    if frame.file:
        return one_line(f"{clip(name, 200)} at {frame.file}" + (f":{frame.line}" if frame.line else ""), 400)
    return one_line(f"{name} in {frame.module.rpartition('/')[2]}" if frame.module else name)


def first_own(frames: Sequence[Frame]) -> int:
    """The index of the innermost frame that is not abort's or libc's."""
    own = _readable(frames)
    return frames.index(own[0]) if own else 0


def _readable(frames: Sequence[Frame]) -> Sequence[Frame]:
    """The own frames, unless they are all bare addresses, as in a stripped program."""
    own = own_frames(frames)
    return own if any(frame.function or frame.file for frame in own) else ()


def headline(crash: Crash) -> str:
    if crash.signal:
        what = f"{crash.signal} ({crash.kind})" if crash.kind else crash.signal
    elif crash.reader in ("core", "tests") or crash.state:
        what = f"hang ({crash.state})" if crash.state else "hang"
    else:
        what = crash.kind or f"{crash.reader} report"
    if crash.frames and (_readable(crash.frames) or not own_frames(crash.frames) or not crash.program):
        return one_line(f"{what} in {locate(crash.frames[first_own(crash.frames)])}", 500)
    return one_line(f"{what} in {crash.program}" if crash.program else what)


def top_frames(frames: Sequence[Frame], limit: int) -> list[str]:
    """The program's own frames, numbered as in the whole stack, with recursion folded."""
    own = {id(frame) for frame in _readable(frames) or [each for each in frames if each.function] or frames}
    numbered = [(number, locate(frame)) for number, frame in enumerate(frames) if id(frame) in own]
    lines: list[str] = []
    shown = 0
    for text, run in groupby(numbered, key=lambda entry: entry[1]):
        if len(lines) == limit:
            return [*lines, f"... {count(len(numbered) - shown, 'more frame')}"]
        numbers = [number for number, _ in run]
        shown += len(numbers)
        lines.append(f"#{numbers[0]:<2} {text}" + (f" ({len(numbers)} times)" if len(numbers) > 1 else ""))
    return lines


def brief(crash: Crash, frames: int) -> list[str]:
    message = clip(crash.message.strip(), 600).split("\n")[:6] if crash.message else []
    notes = [f"note: {one_line(note, 600)}" for note in crash.notes]
    is_hang = not crash.signal and crash.reader in ("core", "tests")
    return [
        *message,
        *_operands(crash),
        *top_frames(crash.frames, frames),
        *_other_half(crash),
        *(deadlock(crash) or (other_threads(crash.threads) if is_hang else ())),
        *_waiters(crash),
        *notes,
    ]


def deadlock(crash: Crash) -> list[str]:
    lines = [one_line(_wait(each), 500) for each in crash.deadlock]
    more = [f"... {count(len(lines) - _THREADS, 'more thread')}"] * (len(lines) > _THREADS)
    return ["deadlock:", *indent(lines[:_THREADS] + more)] if lines else []


def _wait(wait: Wait) -> str:
    frame, holder = wait.frame, "it" if wait.holder == wait.thread_id else f"thread {wait.holder}"
    if wait.on == "join":
        what = f"joins thread {wait.holder}"
    else:
        what = f"waits for {f'the lock {wait.lock}' if wait.lock else 'a lock'}"
        what += f", which {holder} holds," if wait.holder else ""
    code = frame and frame.source.get(frame.line or 0, "").strip()
    return f"thread {wait.thread_id} {what}" + (f" in {locate(frame)}" if frame else "") + (f": {code}" if code else "")


def _other_half(crash: Crash) -> list[str]:
    """The other access of a race, or where an uninitialised value came from. A core's threads have ids."""
    stacks = [thread for thread in crash.threads if thread.id is None and thread.name]
    shown = {"tsan": stacks[:1], "msan": stacks[-1:]}.get(crash.reader, [])
    return [line for each in shown for line in (f"{one_line(each.name or '', 300)}:", *top_frames(each.frames, 4))]


def _operands(crash: Crash) -> list[str]:
    return [one_line(f"where {name} = {value}", 500) for name, value in crash.operands.items()]


def _waiters(crash: Crash) -> list[str]:
    names = listing((waiter.name or "a process" for waiter in crash.waiters), 12)
    return [f"waiting for it: {names}"] if names else []


def failure_lines(failure: Failure) -> list[str]:
    """Of a failure that is no crash or hang."""
    stack = ["Stack:", *indent(_stack(failure.frames))] if failure.frames else []
    stack += [line for thread in failure.threads for line in (_thread_title(thread), *indent(_stack(thread.frames)))]
    return [f"signature: {failure.signature}", *filter(None, [failure.message]), *stack]


def other_threads(threads: Sequence[Thread]) -> list[str]:
    """Where each of a hang's other threads stands in the program's own code."""
    stuck = [(thread, own[0]) for thread in threads if (own := own_frames(thread.frames)) and own[0].file]
    lines = [one_line(f"{_thread_title(thread)} {locate(frame)}", 500) for thread, frame in stuck[:_THREADS]]
    return lines + [f"... {count(len(stuck) - _THREADS, 'more thread')}"] * (len(stuck) > _THREADS)


def complete(crash: Crash) -> list[str]:
    lines = [crash.message.strip()] if crash.message else []
    lines += _operands(crash) + deadlock(crash)
    facts = {
        "program": crash.program,
        "pid": crash.pid,
        "signature": crash.signature,
        "executable": crash.executable,
        "core": crash.core,
        "report": crash.report,
    }
    lines += [f"{name}: {value}" for name, value in (*facts.items(), *crash.origin.items()) if value]
    if crash.frames:
        lines += ["Faulting thread:" if crash.signal else "Stack:", *indent(_stack(crash.frames, crash.frames_cut))]
    for thread in crash.threads:
        lines += [_thread_title(thread), *indent(_stack(thread.frames, thread.frames_cut))]
    for waiter in crash.waiters:
        lines += [f"Waiting for it: {waiter.name} (pid {waiter.id})", *indent(_stack(waiter.frames))]
    lines += [f"warning: {warning}" for warning in crash.warnings]
    return lines + [f"note: {note}" for note in crash.notes]


def _thread_title(thread: Thread) -> str:
    number = "" if thread.id is None else f" {thread.id}"
    about = ", ".join(filter(None, (thread.name, thread.state)))
    return f"Thread{number}" + (f" ({about}):" if about else ":")


def _stack(frames: Sequence[Frame], is_cut: bool = False) -> list[str]:
    lines = []
    for number, frame in enumerate(frames):
        lines.append(f"#{number:<2} {locate(frame)}")
        details = [f"{frame.line} | {frame.source[frame.line]}"] if frame.line in frame.source else []
        details += [f"argument {name} = {value}" for name, value in frame.arguments.items()]
        details += [f"local {name} = {value}" for name, value in frame.locals.items()]
        lines += indent(details, " " * 6)
    return lines + ["... its further callers were not read"] * is_cut
