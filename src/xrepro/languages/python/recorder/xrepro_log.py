"""The functions that rewritten code calls. diagnosis/lines/python_values/events.py describes the rows they write."""

from __future__ import annotations

import builtins
import os
import time
from contextlib import suppress
from itertools import count
from sys import _getframe, exc_info
from types import CodeType, FrameType
from typing import TypeVar

from xrepro_describe import describe

T = TypeVar("T")
VALUE, ENTER, RAISED = "__xrepro_value__", "__xrepro_enter__", "__xrepro_raised__"
_MOST_BYTES = 32 << 20  # of all the processes together
# Once this little room is left, a site is dropped after so many turns. A busy loop then leaves room for what follows.
_SHORT_OF_ROOM, _MOST_TURNS = 28 << 20, 2000

_write = os.write  # tests may replace the functions of `os`
_file, _room = -1, 0
_sites: dict[str, list[int]] = {}  # each one's number, and how often it has run
_calls: dict[int, tuple[CodeType, int]] = {}  # by the frame's id. The number 0 is for a call that is not recorded.
_numbers = count(1)


def start(folder: str) -> None:
    global _file, _room
    vars(builtins).update({VALUE: value, ENTER: enter, RAISED: raised})
    os.register_at_fork(after_in_child=_stop)
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)  # noqa: PTH103 - pathlib is slow to import
        _file = os.open(f"{folder}/{time.monotonic_ns():020}-{os.getpid()}.log", os.O_WRONLY | os.O_CREAT, 0o644)
        _room = _MOST_BYTES - sum(each.stat().st_size for each in os.scandir(folder) if each.name.endswith(".log"))


def name_file(key: str, path: str) -> None:
    _row(f"F\t{key}\t{path}\n")


def value(site: str, result: T) -> T:
    try:
        if (number := _turn_of(site)) and (call := _call_of(_getframe(1))[0]):
            text, marks = describe(result)
            _row(f"V\t{number}\t{call}\t{id(result)}\t{marks}\t{text}\n")
    except Exception:  # such as a RecursionError, which the program must meet by itself
        pass
    return result


def enter(site: str) -> None:
    try:
        frame, number = _getframe(1), _turn_of(site)
        call = number and next(_numbers)
        _calls[id(frame)] = frame.f_code, call
        if number:
            caller, line = _call_of(frame.f_back)
            _row(f"E\t{number}\t{call}\t{caller}\t{line}\t\n")
    except Exception:
        pass


def raised(site: str) -> None:
    try:
        _, error, traceback = exc_info()
        if traceback and (number := _turn_of(site)) and (call := _call_of(_getframe(1))[0]):
            _row(f"X\t{number}\t{call}\t{id(error)}\t{traceback.tb_lineno or 0}\t{describe(error)[0]}\n")
    except Exception:
        pass


def _turn_of(site: str) -> int:
    """The site's number, or 0 if it is no longer recorded."""
    if _room <= 0:
        return 0
    if not (known := _sites.get(site)):
        known = [next(_numbers), 0]
        _row(f"S\t{known[0]}\t{site}\n")
        _sites[site] = known
    known[1] += 1
    if known[0] and known[1] > _MOST_TURNS and _room < _SHORT_OF_ROOM:
        _row(f"C\t{known[0]}\n")
        known[0] = 0
    return known[0]


def _call_of(frame: FrameType | None) -> tuple[int, int]:
    """The innermost call of rewritten code, and its line. A lambda or a class's body is part of what runs it."""
    while frame:
        known = _calls.get(id(frame))
        if known and known[0] is frame.f_code:
            return known[1], frame.f_lineno or 0
        frame = frame.f_back
    return 0, 0


def _row(text: str) -> None:
    """Without a buffer, which a crash would lose."""
    global _room
    try:
        if _room > 0:
            _room -= _write(_file, text.encode(errors="replace"))
            if _room <= 0:
                _write(_file, b"Z\n")
    except OSError:
        _stop()


def _stop() -> None:
    global _room
    _room = 0
