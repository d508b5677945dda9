"""One stack for a crash or a hang: the C frames, with the Python and Cython frames in their places."""

import posixpath
import re
from collections import Counter
from dataclasses import replace

from xrepro.languages.contract import CrashFiles
from xrepro.languages.python.core_frames import LAYOUT, MOST_FRAMES, Calls, PythonProcess, read_process
from xrepro.model.crash import Crash, Frame, Thread

_INTERPRETER = re.compile(r"/(lib)?python3?[\d.]*(\.so[\d.]*)?$|/lib-dynload/|/libffi\.(so|\d)")
_LIBC = re.compile(r"/libc\.so|/libSystem\.")
_IN_PROJECT = re.compile(r"/project(-\w+)?/(src|build)/")  # which may be an interpreter itself
_RUNTIME_SOURCE = re.compile(
    r"^<frozen |/lib(64)?/python3\.\d+/(?!(site|dist)-packages/)|-packages/(_pytest|pytest|pluggy|xdist|execnet)/"
    r"|/src/conda/python(-split)?-\d"
    r"|/include/python3|/\.venv/bin/pytest$|/(xrepro_(tests|pytest|unittest)|pytest_timeout)\.py$"
)
_CYTHON_GLUE = re.compile(r"__pyx_(pw|tp|sq|mp|nb|getprop|setprop|specialmethod)_")
_CYTHON_PLACE = re.compile(r'/\* "([^"\n]+)":(\d+)$', re.MULTILINE)
_CYTHON_NAME = re.compile(r'__Pyx_(?:AddTraceback|WriteUnraisable)\("(?:[^"]*?\.)??(\w+\.__\w+__|\w+)"')
_RECURSION = 32  # frames of one function, among the few dozen that are read


def is_runtime(frame: Frame, function: str) -> bool:
    module = frame.module or ""
    return bool(
        (_INTERPRETER.search(module) and not _IN_PROJECT.search(module))
        or _RUNTIME_SOURCE.search(frame.path or "")
        or _CYTHON_GLUE.match(function)
    )


def with_python_frames(crash: Crash, files: CrashFiles) -> Crash:
    if not any(_INTERPRETER.search(frame.module or "") for frame in crash.frames) and not _is_python(crash):
        return crash
    process = PythonProcess()
    if crash.core and crash.sysroot:
        try:
            process = read_process(files.run / crash.core, files.run / crash.sysroot, files.env.get(LAYOUT, ""))
        except Exception as error:  # a crash can leave any bytes, and pyelftools raises any error on them
            crash = replace(crash, notes=(*crash.notes, f"no Python frames: {error}"))
    stacks = process.stacks
    if len(stacks) == 1 and not crash.threads:  # a forked child may still hold its parent's id
        stacks = dict.fromkeys([crash.thread_id or 0], *stacks.values())

    def whole(thread: Thread) -> Thread:
        named = [_as_cython(_with_module(frame, process), files) for frame in thread.frames]
        calls = stacks.get(thread.id or 0, [])
        is_cut = thread.frames_cut or sum(map(len, calls)) >= MOST_FRAMES
        return replace(thread, frames=tuple(_merged(named, calls)), frames_cut=is_cut)

    threads = tuple(whole(each) if each.id else each for each in crash.threads)
    crash = _before_fault_handler(replace(crash, frames=tuple(_with_module(frame, process) for frame in crash.frames)))
    crash = replace(crash.on(whole(crash.first_thread)), threads=threads)
    if any(frame.file and not is_runtime(frame, "") for frame in crash.frames):
        crash = replace(crash, notes=tuple(note for note in crash.notes if not note.startswith("no file or line")))
    return crash


def _is_python(crash: Crash) -> bool:
    return bool(_INTERPRETER.search(f"/{crash.program}"))


def _with_module(frame: Frame, process: PythonProcess) -> Frame:
    """gdb names no file for an address of a stripped executable."""
    address = int(frame.address or "0", 16)
    found = (path for addresses, path in process.code.items() if address in addresses)
    return frame if frame.module else replace(frame, module=next(found, None))


def _before_fault_handler(crash: Crash) -> Crash:
    """Python's handler raises the signal again, on a stack of its own, which also hides an overflow."""
    names = [frame.function for frame in crash.frames]
    if not crash.signal or "<signal handler called>" not in names:
        return crash
    cut = names.index("<signal handler called>")
    if not all(is_runtime(frame, "") or _LIBC.search(frame.module or "") for frame in crash.frames[:cut]):
        return crash
    frames = crash.frames[cut + 1 :]
    depth = max(Counter(frame.function for frame in frames if frame.file).values(), default=0)
    has_start = any("_start" in (frame.function or "") or "start_thread" in (frame.function or "") for frame in frames)
    overflowed = crash.signal in ("SIGSEGV", "SIGBUS") and depth >= _RECURSION and not has_start
    return replace(crash, frames=frames, kind="stack-overflow" if overflowed else crash.kind)


def _merged(frames: list[Frame], calls: Calls) -> list[Frame]:
    """Debian's Python is stripped, so gdb may miss an entry to the interpreter. Its frames then come last."""
    merged, pending = list[Frame](), list(calls)
    for frame in frames:
        if pending and (frame.function or "").startswith("_PyEval_EvalFrameDefault"):
            merged += pending.pop(0)
        merged.append(frame)
    # Whatever follows the C `main` would be dropped.
    end = next((index for index, frame in enumerate(merged) if frame.function == "main" and frame.module), len(merged))
    return [*merged[:end], *(frame for frames in pending for frame in frames), *merged[end:]]


def _as_cython(frame: Frame, files: CrashFiles) -> Frame:
    """Cython writes the place in its own source as a comment before the C of each statement."""
    name = frame.function or ""
    if not name.startswith("__pyx_") or _CYTHON_GLUE.match(name) or not (frame.path and frame.line):
        return frame
    if not (generated := files.source(frame.path)):
        return frame
    lines = generated.read_text(encoding="utf-8", errors="replace").split("\n")
    if not (places := _CYTHON_PLACE.findall("\n".join(lines[: frame.line]))):
        return frame
    written, line = places[-1]
    source, base = files.env.get("SRC", ""), posixpath.basename(written)
    paths = (f"{posixpath.dirname(frame.path)}/{base}", f"{source}/{written}", f"{source}/src/{written}")
    named = _CYTHON_NAME.search("\n".join(lines[frame.line :]).partition("\n}\n")[0])
    path = next((posixpath.normpath(path) for path in paths if files.source(path)), written)
    return replace(frame, function=named[1] if named else _demangled(name), path=path, file=base, line=int(line))


def _demangled(name: str) -> str:
    """`__pyx_f_3pkg_4fast_inner` is `inner`. Each enclosing name comes after its length."""
    rest = re.sub(r"^__pyx_(fuse_\w*?__pyx_)?[a-z]+_", "", name.partition("(")[0])
    while (length := re.match(r"\d+", rest)) and rest[(end := length.end() + int(length[0])) : end + 1] == "_":
        rest = rest[end + 1 :]
    return rest.lstrip("0123456789") or name
