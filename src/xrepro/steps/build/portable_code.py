"""Switches off the code that a source has for named processors and for a Mac, in a build's own copy of it.

It is an experiment of `explain`: every line keeps its number, and takes the way that an unknown machine would.
"""

import os
import re
from pathlib import Path

from xrepro.controller.file_trees import regular_files
from xrepro.model.cell import Cell
from xrepro.model.suffixes import HEADERS, SOURCES

# Those of the byte order and the word size stay, since they are other factors.
_MACROS = (
    rb"\b_(?=_(x86_64|amd64|i[3-6]86|aarch64|arm64|arm|thumb2?|s390x?|zarch|(powerpc|ppc|PPC)(64)?|sparc|riscv|APPLE|MACH"
    rb"|MMX|S?SSE[\d_]*|AVX\w*|ARM_NEON|ARM_FEATURE_(?!UNALIGNED)\w+|ALTIVEC|VSX|VX)(__)?\b)"
)
_GOARCH = "(amd64|386|arm64|arm|s390x|ppc64(le)?|riscv64)"
_GO_CONSTRAINT = rb"(?m)^//(go:build| \+build) .*"
_GO_FILE = re.compile(rf"_{_GOARCH}(_test)?\.(go|s)$")
# These describe the system to other crates, and have no portable way.
SYSTEM_CRATES = r"libc|rustix|nix|errno|getrandom|cpufeatures|ring|cc|windows[\w-]*|winapi[\w-]*|[\w-]+[-_]sys"
_IN_SYSTEM_CRATE = re.compile(rf"(^|/)vendor/({SYSTEM_CRATES})(-\d[^/]*)?/")
_DARWIN = (rb"""(?<=["'])[Dd](?=arwin["'])""", b"X")
_REWRITES: dict[str, list[tuple[bytes, bytes]]] = {
    **{suffix: [(_MACROS, b"X")] for suffix in (*SOURCES, *HEADERS, ".S")},
    ".rs": [(rb'\btarget_(arch|feature) *= *"[^"\n]*"|\btarget_(os|vendor) *= *"(macos|apple)"', b"any()")],
    ".go": [(rb"\bruntime\.GOARCH\b", b'("x" + runtime.GOARCH)'), _DARWIN],
    ".s": [],
    ".json": [],
    ".py": [(rb"\bplatform\.(machine|processor)\(\)|\b(os|platform)\.uname\(\)(\.machine|\[4\])", b'"other"'), _DARWIN],
}


def portable(name: str, text: bytes) -> bytes | None:
    """None for a file that is left out."""
    suffix = Path(name).suffix
    if name.endswith("/.cargo-checksum.json"):  # with which cargo would refuse a changed crate
        return re.sub(rb'"files": *\{("[^"]*"|[^"}])*\}', b'"files":{}', text)
    if _IN_SYSTEM_CRATE.search(name):
        return text
    if suffix in (".go", ".s"):
        if "vendor" in name.split("/"):  # where golang.org/x/sys has the system calls of each architecture
            return text
        if _GO_FILE.search(name):
            return None
        text = re.sub(_GO_CONSTRAINT, lambda line: re.sub(rf"\b{_GOARCH}\b".encode(), b"noarch", line[0]), text)
    for pattern, replacement in _REWRITES[suffix]:
        text = re.sub(pattern, replacement, text)
    return text


def make_portable(tree: Path, cell: Cell) -> None:
    """Does nothing unless a trait asks for it. Files keep their times, which make compares."""
    for name in regular_files(tree) if cell.is_portable else ():
        file = tree / name
        if file.suffix not in _REWRITES or (text := portable(name, before := file.read_bytes())) == before:
            continue
        status = file.stat()
        file.unlink()
        if text is not None:
            file.write_bytes(text)
            file.chmod(status.st_mode)
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
