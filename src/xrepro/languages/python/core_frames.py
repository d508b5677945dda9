"""Reads each thread's Python frames from a core. Nothing has to run in the process, so a hang is read as a crash is."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from xrepro.model.crash import Frame

LAYOUT = "XREPRO_PYTHON_LAYOUT"  # the variable that holds what scripts/layout.c printed
Calls = list[list[Frame]]  # innermost first, with a list for each time that C code entered the interpreter

_MOST_THREADS, MOST_FRAMES, _LONGEST = 512, 100, 1 << 20
_MAC_START = 1 << 32
_INTERPRETER = re.compile(r"(lib)?python3[\d.]*(\.so[\d.]*)?")


@dataclass(frozen=True)
class PythonProcess:
    stacks: dict[int, Calls] = field(default_factory=dict)  # by thread id
    code: dict[range, str] = field(default_factory=dict)  # the interpreter's file, by the addresses that it is at


def read_process(core: Path, sysroot: Path, layout: str) -> PythonProcess:
    from elftools.elf.elffile import ELFFile

    offsets = {name: int(number) for name, number in re.findall(r"(\w+)=(\d+)", layout)}
    with core.open("rb") as file:
        elf: Any = ELFFile(file)
        notes = (note for segment in elf.iter_segments("PT_NOTE") for note in segment.iter_notes())
        files = next(note["n_desc"] for note in notes if note["n_type"] == "NT_FILE")
        mapped = zip(files["Elf_Nt_File_Entry"], map(os.fsdecode, files["filename"]), strict=True)
        code = {range(at.vm_start, at.vm_end): path for at, path in mapped if _INTERPRETER.fullmatch(Path(path).name)}
        runtime = _runtime_address(code, sysroot) if offsets else None
        return PythonProcess(dict(_Memory(elf, offsets).threads(runtime)) if runtime else {}, code)


def _runtime_address(code: dict[range, str], sysroot: Path) -> int | None:
    for name in set(code.values()):
        mapped = [addresses for addresses, path in code.items() if path == name]
        for path in filter(Path.is_file, sysroot.rglob(Path(name).name)):  # a library lies where the loader found it
            if distance := _runtime_offset(path):
                # A sanitizer maps parts of the file again, to read its symbols.
                places = sorted(addresses.start + distance for addresses in mapped)
                return next((place for place in places if any(place in each for each in mapped)), None)
    return None


def _runtime_offset(program: Path) -> int | None:
    """From the start of its image. A Mac program's symbols are in an ELF file beside it."""
    from elftools.elf.elffile import ELFFile

    beside = program.with_name(f"{program.name}.elf")
    with (beside if (is_mac := beside.is_file()) else program).open("rb") as file:
        elf: Any = ELFFile(file)
        start = _MAC_START if is_mac else next(elf.iter_segments("PT_LOAD"))["p_vaddr"]
        symbols = elf.get_section_by_name(".symtab" if is_mac else ".dynsym").get_symbol_by_name("_PyRuntime")
        return int(symbols[0]["st_value"] - start) if symbols else None


class _Memory:
    """It may be corrupt, so every walk has a bound."""

    def __init__(self, core: Any, offsets: dict[str, int]) -> None:
        self._stream, self._at, self._word = core.stream, offsets, core.elfclass // 8
        self._order: Literal["little", "big"] = "little" if core.little_endian else "big"
        self._saved = [(s["p_vaddr"], s["p_filesz"], s["p_offset"]) for s in core.iter_segments("PT_LOAD")]

    def threads(self, runtime: int) -> Iterator[tuple[int, Calls]]:
        for interpreter in islice(self._chain(self._field(runtime, "interpreters"), "next_interpreter"), _MOST_THREADS):
            for thread in islice(self._chain(self._field(interpreter, "threads"), "next_thread"), _MOST_THREADS):
                holder = self._field(thread, "c_frame") if "c_frame" in self._at else thread
                if calls := self._calls(self._field(holder, "frame")):
                    yield self._field(thread, "thread_id"), calls

    def _calls(self, innermost: int) -> Calls:
        calls: Calls = [[]]
        for frame in islice(self._chain(innermost, "previous"), MOST_FRAMES):
            is_marker = self._field(frame, "owner", 1) > self._at["last_python_owner"]
            if not is_marker:
                calls[-1].append(self._frame(frame))
            if is_marker or ("is_entry" in self._at and self._field(frame, "is_entry", 1)):
                calls.append([])
        return [frames for frames in calls if frames]

    def _frame(self, frame: int) -> Frame:
        code = self._field(frame, "code") & ~3  # from 3.14 its low bits are a tag
        path, table = self._text(self._field(code, "file")), self._field(code, "lines")
        index = (self._field(frame, "instruction") - code - self._at["instructions"]) // 2
        lines = self._read(table + self._at["bytes"], self._field(table, "length"))
        return Frame(
            function=self._text(self._field(code, "name")) or None,
            path=path or None,
            file=path.rpartition("/")[2] or None,
            line=line_of(lines, self._field(code, "first_line", 4), index),
        )

    def _text(self, text: int) -> str:
        state, length = self._field(text, "text_state", 4), min(self._field(text, "length"), 4096)
        width = state // self._at["width_bit"] & 7
        data = self._read(
            text + self._at["ascii_text" if state & self._at["ascii_bit"] else "other_text"], length * width
        )
        return data.decode(f"utf-{8 * width}-{self._order[0]}e" if width in (2, 4) else "latin-1", errors="replace")

    def _chain(self, address: int, link: str) -> Iterator[int]:
        seen = set()
        while address and address not in seen:
            seen.add(address)
            yield address
            address = self._field(address, link)

    def _field(self, address: int, name: str, size: int = 0) -> int:
        return int.from_bytes(self._read(address + self._at[name], size or self._word), self._order)

    def _read(self, address: int, size: int) -> bytes:
        """What was not saved reads as zeros."""
        data = bytearray(min(size, _LONGEST))
        for start, length, offset in self._saved:
            if (low := max(start, address)) < (high := min(start + length, address + len(data))):
                self._stream.seek(offset + low - start)
                data[low - address : high - address] = self._stream.read(high - low)
        return bytes(data)


def line_of(table: bytes, first_line: int, index: int) -> int:
    """The line of a function's instruction, from its co_linetable as Python 3.11 and later write it."""
    line = first_line
    for entry in re.findall(rb"[\x80-\xff][\x00-\x7f]*", table):
        form = entry[0] >> 3 & 15
        if form in (13, 14):  # a signed number follows, six bits to a byte
            digits = re.findall(rb"^[\x40-\x7f]*[\x00-\x3f]?", entry[1:8])[0]
            number = sum((byte & 63) << 6 * place for place, byte in enumerate(digits))
            line += -(number >> 1) if number & 1 else number >> 1
        elif form in (11, 12):
            line += form - 10
        if (index := index - (entry[0] & 7) - 1) < 0:
            break
    return line
