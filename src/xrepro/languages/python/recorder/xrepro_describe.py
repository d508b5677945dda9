"""Puts a value into a short text that is equal on two machines if the values are. It runs none of the program's code.

A value also gets marks: `p` if the text shows only part of it, `m` if it can change, `l` if it describes a layout of
bytes, and `x` if it comes from outside the standard library, and so perhaps from an extension.
"""

from __future__ import annotations

import re
import struct
import sys
from collections.abc import Callable
from itertools import islice
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any
from zlib import crc32

FORMAT = re.compile(r"[@=<>!|]?(\d*[xcbB?hHiIlLqQnNefdspP] ?)+|[=<>|]?[iufc]\d\d?")  # of struct, array or NumPy

_SHOWN, _ITEMS, _DEPTH, _BYTES = 64, 24, 2, 1 << 16
_STANDARD = getattr(sys, "stdlib_module_names", ())
_PLAIN = {"date", "datetime", "time", "timedelta", "Decimal"}  # whose fields are all that they have
_FIELDS = ("year", "month", "day", "hour", "minute", "second", "microsecond", "days", "seconds", "microseconds")
_describers: dict[int, tuple[type, Callable[[Any, int], tuple[str, str]]]] = {}
_name_of, _bases_of, _members_of = (vars(type)[name].__get__ for name in ("__name__", "__mro__", "__dict__"))


def describe(value: object, depth: int = 0) -> tuple[str, str]:
    kind = type(value)
    if not (known := _describers.get(id(kind))):
        known = _describers[id(kind)] = kind, _describer(kind)
    text, marks = known[1](value, depth)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}...#{crc32(text.encode()):x}", marks


def _describer(kind: type) -> Callable[[Any, int], tuple[str, str]]:
    """A subclass is read through its base's methods, since its own are the program's."""
    for base in _bases_of(kind):
        if id(base) in _BY_BASE:
            return _BY_BASE[id(base)]
    home, name = _home(kind), _name_of(kind)
    if home in ("datetime", "decimal") and name in _PLAIN and not _members_of(kind).get("__slots__"):
        return _dated if home == "datetime" else lambda value, _: (repr(value), "")
    opaque = _structure(kind) or (f"<{name}>", "pm" + _foreign(home))
    if any(type(_members_of(base).get("__buffer__")) is FunctionType for base in _bases_of(kind)):
        return lambda value, _: opaque

    def buffer(value: Any, _: int) -> tuple[str, str]:
        try:
            view = memoryview(value)
        except TypeError:
            _describers[id(kind)] = kind, lambda value, _: opaque
            return opaque
        except (ValueError, BufferError):
            return opaque
        with view:
            return _numbers(name, view, opaque)

    return buffer


def _numbers(name: str, view: memoryview, opaque: tuple[str, str]) -> tuple[str, str]:
    """An array's numbers, and not its bytes, which differ between byte orders even in a sound program."""
    if view.nbytes > _BYTES or "P" in view.format:
        return opaque
    try:
        rows = list(islice(struct.iter_unpack(view.format, view.tobytes()), _BYTES >> 6))
    except struct.error:
        return opaque
    whole = len(rows) * view.itemsize == view.nbytes
    return f"{name}({', '.join([repr(row[0]) for row in rows if row])})", opaque[1][whole:]


def _structure(kind: type) -> tuple[str, str] | None:
    """A structure of ctypes and its class get one text, which leads from a use to the declaration."""
    is_one = any(_home(base) == "_ctypes" and _name_of(base) in ("Structure", "Union") for base in _bases_of(kind))
    return (f"<structure {_name_of(kind)}>", "pml") if is_one else None


def _class(kind: Any, _: int) -> tuple[str, str]:
    if _home(kind) == "ctypes" and _members_of(kind).get("_type_") in tuple("hHiIlLqQP"):  # these have many names
        code = _members_of(kind)["_type_"]
        return f"<{'un' * code.isupper()}signed C integer of {struct.calcsize(code)} bytes>", ""
    return _structure(kind) or (f"<class {_name_of(kind)}>", _foreign(_home(kind)))


def _home(kind: type) -> str:
    home = _members_of(kind).get("__module__") or vars(type)["__module__"].__get__(kind)
    return home if type(home) is str else ""


def _foreign(module: object) -> str:
    return "" if type(module) is str and module.partition(".")[0] in _STANDARD else "x"


def _dated(value: Any, _: int) -> tuple[str, str]:
    return f"{_name_of(type(value))}{tuple(getattr(value, name) for name in _FIELDS if hasattr(value, name))}", ""


def _text(value: str, _: int) -> tuple[str, str]:
    if (length := str.__len__(value)) > _BYTES >> 4:
        return f"{str.__getitem__(value, slice(_BYTES >> 4))!a} of {length}", "p"
    text = str.__str__(value)
    return ascii(text), "l" if length < _SHOWN and FORMAT.fullmatch(text) else ""


def _bytes(base: Any, marks: str) -> Callable[[Any, int], tuple[str, str]]:
    def described(value: Any, _: int) -> tuple[str, str]:
        start, length = bytes(base.__getitem__(value, slice(_BYTES))), base.__len__(value)
        rest = f"...#{crc32(start, length):x}" if length > _ITEMS else ""
        return repr(start[:_ITEMS]) + rest, marks + "p" * (length > _BYTES)

    return described


def _items(base: Any, brackets: str, marks: str) -> Callable[[Any, int], tuple[str, str]]:
    def described(value: Any, depth: int) -> tuple[str, str]:
        length = base.__len__(value)
        shown = 0 if depth >= _DEPTH or (brackets == "{}" and base is not dict and length > _ITEMS) else _ITEMS >> depth
        if base is dict:
            pairs = [(describe(a, _DEPTH), describe(b, depth + 1)) for a, b in islice(dict.items(value), shown)]
            items = [(f"{a[0]}: {b[0]}", a[1] + b[1]) for a, b in pairs]
        else:
            items = [describe(item, depth + 1) for item in islice(base.__iter__(value), shown)]
        texts = [text for text, _ in items] + [f"{length - shown} more"] * (length > shown)
        is_part = length > shown or any("p" in each for _, each in items)
        return brackets[0] + ", ".join(sorted(texts) if brackets == "{}" else texts) + brackets[
            1
        ], marks + "p" * is_part

    return described


def _error(value: BaseException, depth: int) -> tuple[str, str]:
    arguments = vars(BaseException)["args"].__get__(value)
    said = describe(arguments[0], _DEPTH)[0].strip("'\"") if arguments else ""
    return _name_of(type(value)) + (f": {said}" if said else ""), "p"


def _builtin(value: Any, depth: int) -> tuple[str, str]:
    owner = value.__self__
    if owner is None or issubclass(type(owner), ModuleType):
        return f"<function {value.__name__}>", _foreign(value.__module__)
    return describe(owner, depth)


def _code(code: CodeType) -> tuple[str, str]:
    return f"<function {code.co_name!a} of line {code.co_firstlineno}>", ""


_BY_BASE: dict[int, Callable[[Any, int], tuple[str, str]]] = {
    id(base): describer
    for base, describer in {
        type(None): lambda value, _: ("None", ""),
        bool: lambda value, _: (repr(value), ""),
        int: lambda value, _: (int.__repr__(value) if int.bit_length(value) < 512 else hex(int.__int__(value)), ""),
        float: lambda value, _: (float.__repr__(value), ""),
        complex: lambda value, _: (complex.__repr__(value), ""),
        range: lambda value, _: (repr(value), ""),
        str: _text,
        bytes: _bytes(bytes, ""),
        bytearray: _bytes(bytearray, "m"),
        tuple: _items(tuple, "()", ""),
        list: _items(list, "[]", "m"),
        dict: _items(dict, "{}", "m"),
        set: _items(set, "{}", "m"),
        frozenset: _items(frozenset, "{}", ""),
        struct.Struct: lambda value, _: (f"Struct({vars(struct.Struct)['format'].__get__(value)!a})", "l"),
        type: _class,
        BaseException: _error,
        ModuleType: lambda value, _: ("<module>", _foreign(object.__getattribute__(value, "__dict__").get("__name__"))),
        FunctionType: lambda value, _: _code(value.__code__),
        MethodType: lambda value, depth: describe(value.__func__, depth),
        BuiltinMethodType: _builtin,
    }.items()
}
