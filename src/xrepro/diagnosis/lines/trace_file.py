"""Reads what a traced run left. traits/value_trace/trace.h defines the layout."""

import re
import struct
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from pathlib import Path

from xrepro.model.platform import ByteOrder

FILTER_BYTES = 16 << 20
_RECORDS, _FIRST_VALUES, _NAME_BYTES = 1 << 18, 16, 4 << 20
_TEMPLATE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)<.*")
_HEADER, _RECORD = "2Q4I", f"{2 + _FIRST_VALUES + 5}Q8I"


class Kind(IntEnum):
    LOAD, STORE, ARITHMETIC, CONVERSION, CALL, BRANCH, RETURN, COPY, STEP = range(1, 10)


class Flag(IntFlag):
    KNOWN, NOISY, UNORDERED, WIDE, OUT_OF_STEP, PUNNED, IN_STEP, PATCHED, NARROWED, PRINTED = (
        1 << n for n in range(10)
    )
    ESCAPED, HIGH, DORMANT, MISCALLED, LEAVING, HEALED = (1 << n for n in range(10, 16))


@dataclass(frozen=True, slots=True, kw_only=True)
class Site:
    key: int
    path: str
    function: str
    line: int
    kind: int
    form: str  # integer, float, pointer or address, by its first letter
    bits: int
    flags: int
    first: tuple[int, ...]
    label: int  # 0 unless it is an origin
    parent: int
    writer: int
    value: int
    occurrence: int
    began: int
    last: int
    last_turn: int


@dataclass(frozen=True)
class Trace:
    events: int
    sites: dict[int, Site]  # by their numbers in the file
    latest: Site | None
    filter: bytes


def read_trace(file: Path, byte_order: ByteOrder) -> Trace:
    """The program could have written anything there, so nothing in it is taken as an offset unchecked."""
    order = "<" if byte_order == "little" else ">"
    header, record = struct.Struct(order + _HEADER), struct.Struct(order + _RECORD)
    with file.open("rb") as opened:
        events, latest, records, *_ = header.unpack(opened.read(header.size).ljust(header.size, b"\0"))
        seen = opened.read(FILTER_BYTES).ljust(FILTER_BYTES, b"\0")
        names = opened.read(_NAME_BYTES)
        opened.seek(3 * 4 * _RECORDS, 1)
        rows = opened.read(min(records + 1, _RECORDS) * record.size)
    places: dict[int, list[str]] = {}
    sites = {}
    for number, row in enumerate(record.iter_unpack(rows[: len(rows) - len(rows) % record.size])):
        key, count, *first, value, occurrence, began, last, last_turn = row[:-8]
        line, kind_and_form, bits, name, flags, label, parent, writer = row[-8:]
        if not (line and name and count):
            continue
        if name not in places:
            places[name] = names[name : name + 4096].partition(b"\0")[0].decode(errors="replace").split("\t")
            places[name][1:] = [_TEMPLATE_ARGUMENTS.sub("", places[name][-1])]
        sites[number] = Site(
            key=key,
            path=places[name][0],
            function=places[name][1],
            line=line,
            kind=kind_and_form & 255,
            form=chr(kind_and_form >> 8 & 127),
            bits=min(bits, 64),
            flags=flags,
            first=tuple(first[:count]),
            label=label,
            parent=parent,
            writer=writer,
            value=value,
            occurrence=occurrence,
            began=began,
            last=last,
            last_turn=last_turn,
        )
    return Trace(events, sites, sites.get(latest), seen)
