"""The program inside qemu-user or Valgrind.

Its memory is part of its host's, which the snapshot has. Its registers come from the core that the
host wrote for it, which alone would not do: qemu-user's lacks the program headers and the vDSO.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from xrepro.model.platform import Arch
from xrepro.operating_systems.linux.elf import NT_AUXV, PT_DYNAMIC, Elf, Encoding
from xrepro.operating_systems.linux.process_image import (
    AT_ENTRY,
    AT_PHDR,
    AT_PHENT,
    AT_PHNUM,
    Mapping,
    Memory,
    ProcessImage,
    ThreadState,
    auxv_entries,
    threads_of,
)
from xrepro.operating_systems.linux.qemu_registers import guest_threads, register_windows
from xrepro.operating_systems.linux.snapshot import Snapshot
from xrepro.operating_systems.linux.sysroot import DT_DEBUG

_HOSTS_OWN = ("[heap]", "[stack]", "[vdso]", "[vvar]", "[vsyscall]")
_EM_AARCH64, _NT_ARM_PAC_MASK = 183, 0x406
_PAC_MASK = (0x7F << 48).to_bytes(8, "little") * 2
_LAST_AUXV_TYPE = 63
_ET_EXEC = 2
_PAGE = 4096


def guest_image(snapshot: Snapshot, arch: Arch, core: Path | None) -> ProcessImage:
    encoding = Encoding(arch.word_size // 8, "<" if arch.byte_order == "little" else ">")
    written = None
    with contextlib.suppress(ValueError):  # a limit on the size of files has cut it short
        written = Elf.read(core) if core else None
    threads = threads_of(written)[0] if written else []
    if arch.qemu_notes and (not threads or len(arch.qemu_notes) > 1):
        found = {thread.tid: thread for thread in guest_threads(snapshot, arch.qemu_notes, encoding)}
        merged = [ThreadState(t.tid, found.get(t.tid, t).registers | t.registers) for t in threads]
        threads = merged or [*found.values()]
    if not threads:
        raise ValueError("the program's registers were not written down; is the core size limit 0?")

    noted = [body for kind, body in written.notes() if kind == NT_AUXV] if written else []
    auxv, executable, base = _locate(snapshot, arch, encoding, noted)
    limit = base + (1 << arch.word_size)
    mappings = [
        mapping._replace(start=mapping.start - base, end=mapping.end - base)
        for mapping in snapshot.mappings
        if base <= mapping.start < mapping.end <= limit and mapping.path not in (*_HOSTS_OWN, snapshot.event.executable)
    ]
    fault = snapshot.fault_address
    return ProcessImage(
        executable=executable,
        elf=snapshot.programs[executable],
        threads=with_signature_mask(threads, arch.elf_machine),
        auxv=auxv,
        mappings=mappings,
        memory=snapshot.memory.moved(-base).with_written(register_windows(snapshot, encoding)),
        whole=snapshot.event.whole,
        fault_address=None if fault is None else fault - base,
        base=base,
    )


def with_signature_mask(threads: list[ThreadState], machine: int) -> list[ThreadState]:
    """On arm64, gdb must be told which bits of a return address are its signature."""
    mask = {_NT_ARM_PAC_MASK: _PAC_MASK} if machine == _EM_AARCH64 else {}
    return [ThreadState(thread.tid, {**mask, **thread.registers}) for thread in threads]


def _locate(snapshot: Snapshot, arch: Arch, encoding: Encoding, noted: list[bytes]) -> tuple[bytes, str, int]:
    """The guest's auxiliary vector, the executable that it describes, and where guest address 0 is."""
    firsts = [m for m in reversed(snapshot.mappings) if m.is_file and m.offset == 0]
    starts = {m.path: m.start for m in sorted(firsts, key=lambda mapping: _is_loaded(mapping, snapshot))}
    starts.pop(snapshot.event.executable, None)
    for vectors in (noted, vectors_on_stacks(snapshot.memory, encoding)):
        for auxv in vectors:
            for path, elf in snapshot.programs.items():
                if path in starts and elf.machine == arch.elf_machine and describes(auxv, elf):
                    return auxv, path, starts[path] + elf.table_offset - auxv_entries(encoding, auxv)[AT_PHDR]
    # An overrun of the stack has destroyed the vector. Its entries follow from where the executable is.
    for path, elf in snapshot.programs.items():
        is_guest = path in starts and elf.machine == arch.elf_machine
        if is_guest and (base := _base_by_executable(snapshot.memory, elf, starts[path])) is not None:
            start = starts[path] - base
            entries = {
                AT_PHDR: start + elf.table_offset,
                AT_PHENT: encoding.segment_size,
                AT_PHNUM: len(elf.segments),
                AT_ENTRY: start + elf.entry - elf.lowest_address,
                0: 0,
            }
            return b"".join(encoding.pack("2W", *entry) for entry in entries.items()), path, base
    raise ValueError("the program's executable is not among the files that could be saved")


def _is_loaded(first: Mapping, snapshot: Snapshot) -> bool:
    """A program that prints a backtrace maps its own file once more, in one piece, to read it."""
    if not (elf := snapshot.programs.get(first.path)):
        return False
    last = first.start + max((segment.address for segment in elf.segments), default=0) - elf.lowest_address
    return any(m.path == first.path and first.end <= m.start <= last < m.end for m in snapshot.mappings)


def _base_by_executable(memory: Memory, elf: Elf, start: int) -> int | None:
    """Where guest address 0 is, or None if this is a library."""
    if elf.kind == _ET_EXEC:
        return start - elf.lowest_address
    encoding = elf.encoding
    for segment in elf.of_kind(PT_DYNAMIC):
        dynamic = start + segment.address
        debug = auxv_entries(encoding, memory.read(dynamic, min(segment.memory_size, 1 << 16))).get(DT_DEBUG)
        # Only an executable points at the loader's list, whose first entry points back at this segment.
        pages = (page for x in memory.extents for page in range(x.address, x.address + x.size, _PAGE))
        for base in (page - debug + debug % _PAGE for page in pages) if debug else ():
            first = encoding.words(memory.read(base + (debug or 0) + encoding.word, encoding.word))[0]
            if (
                base >= 0
                and first
                and base + encoding.words(memory.read(base + first, 3 * encoding.word))[2] == dynamic
            ):
                return base
    return None


def describes(auxv: bytes, program: Elf) -> bool:
    values = auxv_entries(program.encoding, auxv)
    entry = values.get(AT_PHDR, 0) + program.entry - program.lowest_address - program.table_offset
    return AT_PHDR in values and (values.get(AT_PHNUM), values.get(AT_ENTRY)) == (len(program.segments), entry)


def vectors_on_stacks(memory: Memory, encoding: Encoding) -> Iterator[bytes]:
    """The auxiliary vector, for a core that does not note it, is still where the program started with it."""
    pair = 2 * encoding.word
    for at in memory.find(encoding.pack("3W", AT_PHENT, encoding.segment_size, AT_PHNUM)):
        start = end = at
        while 0 < encoding.unpack("W", memory.read(start - pair, pair))[0] <= _LAST_AUXV_TYPE:
            start -= pair
        while encoding.unpack("W", memory.read(end, pair))[0]:
            end += pair
        yield memory.read(start, end + pair - start)
