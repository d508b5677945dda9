"""The places that a compiler's first error names, in C, Rust, Go and Python."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

from xrepro.readers.signatures.build_log import last_step
from xrepro.readers.text import clean_lines

_LINE = 1000
_C = re.compile(
    r"(?:\S*\bld(?:\.\w+)?: )?(.+?):(\d+):(?:\d+:|\(\S+\):)? (?:(?:fatal )?[Ee]rror: |(?=undefined reference))(.+)"
)
# How the compiler came to a header's line, before and after its error.
_C_BEFORE = re.compile(r"In file included |\s+(inlined )?from |.*: +(In |At |required )|In (member )?function ")
_C_AFTER = re.compile(r"\s|.*: note: ")
_C_PLACE = re.compile(r"(?:^|(?:from|at) )(?!In file| )((?:(?! from | at )[^:])+):(\d+)[:,]")
_GO_OR_CYTHON = re.compile(r"(?:vet: )?(\S[^:]*\.(?:go|pyx|pxd|pxi)):(\d+):\d+: (?!(?:warning|note): )(.+)")
_RUST = re.compile(r"error(?:\[\w+\])?: (.+)")
_RUST_PLACE = re.compile(r" *(?:-->|:::) (.+):(\d+):\d+$")
_RUST_LABEL = re.compile(r"[ |_-]*\^+-* +(\w.*)")
_PYTHON = re.compile(r"(?:E +|\s*)((?:Syntax|Indentation|Tab)Error: .+)")
_PYTHON_PLACE = re.compile(r'File "(.+)", line (\d+)$')
_QUOTED = 4  # lines from Python's place to its message


@dataclass(frozen=True)
class CompilerError:
    text: str
    places: tuple[tuple[str, int], ...]  # its own, and then those that lead to it


def first_error(log: str, fatal: str = "") -> CompilerError | None:
    """`fatal` is the line that ended the build. A C build may have survived other errors before it."""
    lines = [line[:_LINE] for line in clean_lines(log)]
    if _C.match(fatal) and (found := [index for index, line in enumerate(lines) if line.strip() == fatal]):
        return _error_at(lines, found[-1])
    lines = last_step("\n".join(lines)).split("\n")
    return next(filter(None, (_error_at(lines, index) for index in range(len(lines)))), None)


def _error_at(lines: Sequence[str], index: int) -> CompilerError | None:
    line = lines[index]
    if found := _C.match(line.removeprefix("  cargo:warning=").strip()):
        after = takewhile(_C_AFTER.match, lines[index + 1 : index + 200])
        before = list(takewhile(_C_BEFORE.match, reversed(lines[max(0, index - 200) : index])))[::-1]
        # A call says more than the `#include` that brought its header.
        leading = sorted((*after, *before), key=lambda each: bool(re.match(r"In file included |\s+from ", each)))
        return CompilerError(found[3], ((found[1], int(found[2])), *_places(_C_PLACE, leading)))
    if found := _GO_OR_CYTHON.match(line):
        return CompilerError(found[3], ((found[1], int(found[2])),))
    if found := _RUST.match(line):
        block = list(takewhile(str.strip, lines[index + 1 : index + 200]))
        labels = (label[1] for label in map(_RUST_LABEL.match, block) if label)
        places = _places(_RUST_PLACE, block)
        return CompilerError(": ".join([found[1], *islice(labels, 1)]), places) if places else None
    found, places = _PYTHON.match(line), _places(_PYTHON_PLACE, lines[max(0, index - _QUOTED) : index])
    return CompilerError(found[1], places[-1:]) if found and places else None


def _places(pattern: re.Pattern[str], lines: Iterable[str]) -> tuple[tuple[str, int], ...]:
    return tuple((found[1], int(found[2])) for found in map(pattern.search, lines) if found)
