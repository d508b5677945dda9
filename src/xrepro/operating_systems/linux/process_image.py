"""A stopped program in the terms of a core file, whatever it was taken from."""

import mmap
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xrepro.operating_systems.linux.elf import NT_PRFPREG, NT_PRSTATUS, Elf, Encoding

AT_PHDR, AT_PHENT, AT_PHNUM, AT_ENTRY = 3, 4, 5, 9
_PAGE = 4096
SIGNAL_NUMBERS = {
    "SIGILL": 4,
    "SIGTRAP": 5,
    "SIGABRT": 6,
    "SIGBUS": 7,
    "SIGFPE": 8,
    "SIGSEGV": 11,
    "SIGSYS": 31,
}


class Extent(NamedTuple):
    """Bytes that were saved: their address, and their place in the backing file."""

    address: int
    size: int
    offset: int


class Mapping(NamedTuple):
    start: int
    end: int
    access: str
    offset: int
    path: str

    @property
    def is_file(self) -> bool:
        return self.path.startswith("/") and self.access.endswith("p")


@dataclass(frozen=True)
class Memory:
    backing: mmap.mmap | bytes
    extents: list[Extent]  # by address
    written: dict[int, bytes] = field(default_factory=dict)  # by address, over what was saved

    def within(self, start: int, end: int) -> Iterator[Extent]:
        first = max(0, bisect_right(self.extents, start, key=lambda extent: extent.address) - 1)
        for index in range(first, len(self.extents)):
            address, size, offset = self.extents[index]
            if address >= end:
                return
            low, high = max(address, start), min(address + size, end)
            if low < high:
                yield Extent(low, high - low, offset + low - address)

    def read(self, address: int, size: int) -> bytes:
        """What was not saved reads as zeros."""
        data = bytearray(size)
        for at, length, offset in self.within(address, address + size):
            data[at - address : at - address + length] = self.backing[offset : offset + length].ljust(length, b"\0")
        for at, new in self.written.items():
            if (low := max(at, address)) < (high := min(at + len(new), address + size)):
                data[low - address : high - address] = new[low - at : high - at]
        return bytes(data)

    def text(self, address: int, limit: int = 4096) -> bytes:
        return self.read(address, limit).partition(b"\0")[0]

    def find(self, needle: bytes, start: int = 0, end: int = 1 << 64) -> Iterator[int]:
        for address, size, offset in self.within(start, end):
            # Before Python 3.11.5 the search reads a byte past its end, which beyond the mapping is a segfault.
            stop = min(offset + size, len(self.backing) - 1)
            at = self.backing.find(needle, offset, stop)
            while at >= 0:
                yield address + at - offset
                at = self.backing.find(needle, at + 1, stop)

    def with_written(self, written: dict[int, bytes]) -> "Memory":
        """A page that was never touched was not saved, and gets an extent beyond the backing's end."""
        pages = {end & -_PAGE for at, new in written.items() for end in (at, at + len(new) - 1)}
        absent = [Extent(page, _PAGE, len(self.backing)) for page in pages if not any(self.within(page, page + _PAGE))]
        return Memory(self.backing, sorted([*self.extents, *absent]), written) if written else self

    def moved(self, distance: int) -> "Memory":
        return replace(self, extents=[x._replace(address=x.address + distance) for x in self.extents])


@dataclass(frozen=True)
class ThreadState:
    tid: int
    registers: dict[int, bytes]  # by the type of their note


@dataclass(frozen=True, kw_only=True)
class ProcessImage:
    executable: str  # as the process saw it
    elf: Elf
    threads: list[ThreadState]  # the faulting one first
    auxv: bytes
    mappings: list[Mapping]
    memory: Memory
    whole: bool  # so that a page which was not saved is known to be zero
    fault_address: int | None = None
    base: int = 0  # where its address 0 is in the emulator that holds it


def status_layout(encoding: Encoding) -> tuple[int, int]:
    """Where a thread's id and registers are in Linux's prstatus."""
    return 16 + 2 * encoding.word, 32 + 10 * encoding.word


def threads_of(core: Elf) -> tuple[list[ThreadState], int]:
    """A core's threads with the signalled one first, which qemu-user does not put there, and its signal."""
    encoding = core.encoding
    tid_at, registers_at = status_layout(encoding)
    found: list[tuple[int, ThreadState]] = []
    for kind, body in core.notes():
        if kind == NT_PRSTATUS and len(body) > registers_at:
            registers = {NT_PRSTATUS: body[registers_at : -encoding.word]}
            found.append(
                (
                    encoding.unpack("H", body, 12)[0],
                    ThreadState(encoding.unpack("I", body, tid_at)[0], registers),
                )
            )
        elif found and (kind == NT_PRFPREG or 0x400 <= kind <= 0x406):
            found[-1][1].registers[kind] = body
    found.sort(key=lambda entry: entry[0] == 0)
    return [thread for _, thread in found], found[0][0] if found else 0


def auxv_entries(encoding: Encoding, auxv: bytes) -> dict[int, int]:
    words = encoding.words(auxv)
    return dict(zip(words[::2], words[1::2], strict=False))
