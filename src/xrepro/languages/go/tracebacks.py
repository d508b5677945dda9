"""Reads what Go's runtime prints as a program dies: why, and the stacks of its goroutines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from xrepro.languages.contract import Panic
from xrepro.languages.go.frames import is_runtime
from xrepro.model.crash import Crash, Frame, Thread

_MOST_GOROUTINES = 512
_MESSAGE = 2000
_UNAVAILABLE = "\tgoroutine running on other thread; stack unavailable"
# A program's last output may lack its newline.
_HEADLINE = re.compile(r"(?<!\t)(?:panic: |fatal error: |(SIG[A-Z]+): (?=.*\nPC=0x))")
_HEADER = re.compile(r"^goroutine (\d+) (?:gp=.*? )?\[([^\],]+).*:\n", re.MULTILINE)
_CALL = re.compile(
    r"(?:(created by )(\S+)(?: in goroutine \d+)?|(\S+)\(.*\))\n\t(.+?):(\d+)(?: \+0x\w+)?(?: fp=.*)?(?:\n|$)"
)
_BETWEEN_CALLS = re.compile(r"(\.\.\..*elided\.\.\.|\t.*|non-Go function|runtime: .*)\n")
_REGISTERS = re.compile(r"(\s*\w+ +0x[0-9a-f]+)*\s*")
# What may follow the death of the program that failed the run.
_AFTERWARDS = re.compile(r"\Z|exit status \d|FAIL\b|g?make\b|Aborted|qemu: ")
_FAULT = re.compile(r"\[signal (SIG\w+).* pc=(0x\w+)|^PC=(0x\w+)", re.MULTILINE)
_JOINS = ("testing.(*T).Parallel", "testing.(*T).Run", "sync.(*WaitGroup).Wait")
_FATAL = {"all goroutines are asleep": "deadlock", "stack overflow": "stack-overflow", "no goroutines": "deadlock"}


def read_panic(output: str) -> Panic | None:
    """The first report that ended a program. One that was recovered and printed is passed over."""
    position = 0
    while header := _HEADER.search(output, position):
        words = output[max(position, header.start() - (1 << 16)) : header.start()]
        goroutines, position = _goroutines(output, header.start())
        is_last = _AFTERWARDS.match(output, position)
        if is_last and not _was_recovered(words, goroutines[0]) and (panic := _panic(words, goroutines)):
            return panic
    return None


def abridged(panic: Panic, room: int) -> str:
    """The report in Go's own form, with the goroutines that matter first, and as many frames as there is room for."""
    parts = [f"{panic.message}\n"]
    first = Thread(name=f"goroutine {int(bool(panic.frames))} [running]", frames=panic.frames)
    for thread in panic.threads if panic.what == "deadlock" and panic.threads else (first, *panic.threads):
        parts.append(f"\n{thread.name}:\n")
        frames = (frame for frame in thread.frames if frame.function != "panic")  # or it would read as recovered
        parts += (f"{frame.function}(...)\n\t{frame.path}:{frame.line}\n" for frame in frames)
    return "".join(part for part, end in zip(parts, accumulate(map(len, parts)), strict=True) if end <= room)


def _was_recovered(words: str, goroutine: Thread) -> bool:
    """The runtime shows a deferred call above `panic` only if that panicked too, and then it says so."""
    functions = [frame.function for frame in goroutine.frames]
    in_deferred_call = "panic" in functions[1:] and not re.search(r"\[recovered|\tpanic: |fatal error: |\nPC=", words)
    return in_deferred_call or functions[:1] == ["runtime/debug.Stack"]


def with_goroutines(hang: Crash, dump: str) -> Crash:
    """`dump` is what the process printed on SIGQUIT. Goroutines take the place of the threads that carry them."""
    header = _HEADER.search(dump, max(0, dump.rfind("SIGQUIT: ")))
    if not header or not (goroutines := _own(_goroutines(dump, header.start())[0])):
        return hang
    busy = [each for each in goroutines if each.state == "spinning"]
    if not busy and _UNAVAILABLE in dump:  # then only the core has the busy one
        return replace(hang, threads=(*goroutines, *hang.threads))
    first = (busy or goroutines)[0]
    in_c = "[syscall" in (first.name or "") and any("._Cfunc_" in (frame.function or "") for frame in first.frames)
    # Only the core shows C's frames, and only the dump says which goroutine called them.
    stacks = map(c_frames, (hang.frames, *(thread.frames for thread in hang.threads)) if in_c else ())
    stuck = replace(
        first, frames=(*next(filter(None, stacks), ()), *first.frames), state=hang.state if in_c else first.state
    )
    notes = tuple(note for note in hang.notes if not note.startswith(("no file or line", "the stack was overwritten")))
    return replace(hang.on(stuck), threads=tuple(each for each in goroutines if each is not first), notes=notes)


def c_frames(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """Those of a thread's frames that Go called through cgo."""
    calls = (index for index, frame in enumerate(frames) if re.match(r"_cgo_\w+_C2?func_", frame.function or ""))
    return tuple(frames[: next(calls, 0)])


def _panic(words: str, goroutines: list[Thread]) -> Panic | None:
    words = words.partition("\nruntime stack:\n")[0]
    if not (headlines := list(_HEADLINE.finditer(words))):
        return None
    headline = next((each for each in reversed(headlines) if words[each.start() - 1 : each.start()] in "\n"), None)
    headline = headline or headlines[0]
    said = words[headline.start() :]
    message = re.sub(r" \[recovered.*\](\n\tpanic: .*)?(?=\n*(\[signal.*)?\s*\Z)", "", said).strip()[:_MESSAGE]
    if headline[1] == "SIGABRT":  # C said why on the line before
        message = "\n".join([*words[: headline.start()].splitlines()[-1:], message])
    own = _own(goroutines)
    if said.startswith("panic: test timed out") and own:  # on the goroutine of `go test`'s timer
        return Panic(what="hang", message=message, frames=own[0].frames, threads=tuple(own[1:]))
    if headline[0] == "panic: ":
        return Panic(message=message, frames=goroutines[0].frames)
    fault = _FAULT.search(said)
    what = headline[1] or (fault and fault[1]) or next((_FATAL[key] for key in _FATAL if key in said), "fatal error")
    if what == "deadlock":
        return Panic(what=what, message=message, frames=own[0].frames if own else (), threads=tuple(own))
    first = next((each for each in goroutines if each.id), goroutines[0])  # 0 is the runtime's own stack
    in_c = "during cgo execution" in said or any(f.function == "runtime.cgocall" for f in first.frames[:1])
    on_c_thread = goroutines[0].id == 0 and not in_c
    return Panic(
        what=what,
        message=message,
        frames=() if on_c_thread and fault else first.frames,
        threads=tuple(each for each in own if each is not first) if what == "fatal error" else (),
        native_pc=int(fault[2] or fault[3], 16) if fault and (in_c or on_c_thread) else None,
    )


def _own(goroutines: Sequence[Thread]) -> list[Thread]:
    """Without the runtime's and the harness's. Those that only wait for others to end come last."""
    own = (each for each in goroutines if not all(map(is_runtime, each.frames)))
    return sorted(own, key=_joins)[:_MOST_GOROUTINES]


def _joins(goroutine: Thread) -> bool:
    callees = takewhile(is_runtime, goroutine.frames)
    return any(frame.function in _JOINS for frame in callees)


def _goroutines(text: str, position: int) -> tuple[list[Thread], int]:
    """Those that follow one another from here, and where they end."""
    found = []
    while header := _HEADER.match(text, position):
        frames: list[Frame] = []
        position = header.end()
        while line := _CALL.match(text, position) or _BETWEEN_CALLS.match(text, position):
            position = line.end()
            # Where a goroutine was started matters only if it runs none of the program's code.
            if line.re is _CALL and (not line[1] or (frames and all(map(is_runtime, frames)))):
                file = line[4].rpartition("/")[2]
                frames.append(Frame(function=line[2] or line[3], file=file, path=line[4], line=int(line[5])))
        name, is_busy = f"goroutine {header[1]} [{header[2]}]", header[2] in ("running", "runnable")
        found.append(
            Thread(id=int(header[1]), name=name, state="spinning" if is_busy else "blocked", frames=tuple(frames))
        )
        position = blank.end() if (blank := _REGISTERS.match(text, position)) else position
    return found, position
