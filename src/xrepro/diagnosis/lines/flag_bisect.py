"""Where a compiler flag cures the failure, finds the functions that need it: first the files, then within them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from typing import TypeVar

from xrepro.controller.cache import key_of
from xrepro.diagnosis.lines.clue import Clue, Contrast, FunctionCure, NoClues
from xrepro.diagnosis.lines.sources import Line
from xrepro.diagnosis.lines.variant import build_logs, build_variant, outcome_in, with_share
from xrepro.hosts.contract import Share
from xrepro.model.cell import Cell
from xrepro.model.platform import Trait
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.execute.reproducer import Reproducer

T = TypeVar("T")
_TRAIT = Trait(name="x_functions", code=("each_source", "one_function"))
# Without these, a function could rely on the registers, data or results of its own variant's neighbours, or call
# a copy of one that only its variant has. The flag would then reach the neighbour by way of its caller.
_KEEP_APART = {
    "gcc": "-fno-ipa-ra -fno-section-anchors -fno-ipa-sra -fno-ipa-cp -fno-ipa-vrp -fno-ipa-pure-const",
    "clang": "-mno-global-merge",
}
_GCC_WITH_MODREF = 11
_MARK = "# differs\t"
_MOST_FUNCTIONS = 3


@dataclass(frozen=True)
class Function:
    unit: str  # the name and digest of the source file that was compiled
    symbol: str
    lines: tuple[Line, ...]  # whose instructions the flags change

    @property
    def name(self) -> str:
        return self.symbol.partition(".")[0]  # less the suffix of an optimised copy


def bisect_flags(contrast: Contrast, flags: str, hints: Sequence[Clue]) -> list[Clue]:
    """`hints` are the lines that other evidence points to. Their functions are tried first."""
    with contrast.builder.cache.scratch() as folder:
        builds = _MixedBuilds(contrast, flags, folder.resolve())
        if not (functions := builds.differing()):
            raise NoClues(f"`{flags}` changes no function of the build, so it matters to data or to code built later")
        suspected = list(islice((f for hint in hints for f in functions if hint.line in f.lines), 1))
        if builds.passes(()):
            raise NoClues("the failure goes away when each function is compiled separately")
        if suspected and builds.passes(suspected):
            needed = suspected
        elif builds.passes(functions):
            needed = fewest(functions, [], builds.passes, lambda function: function.unit)
        else:
            raise NoClues(f"giving `{flags}` to its functions does not cure it, so it may matter to data or a header")
    return list(_clues(needed, flags, hints))


def fewest(
    parts: list[T], given: list[T], passes: Callable[[Sequence[T]], bool], group: Callable[[T], object] = id
) -> list[T]:
    """The case passes with `parts` and `given` together, and not with `given` alone. Groups are split last."""
    if len(parts) == 1:
        return parts
    groups = [list(members) for _, members in groupby(parts, key=group)]
    middle = sum(map(len, groups[: len(groups) // 2])) or len(parts) // 2
    first, second = parts[:middle], parts[middle:]
    for half in (first, second):
        if passes([*given, *half]):
            return fewest(half, given, passes, group)
    first = fewest(first, [*given, *second], passes, group)
    return first + fewest(second, [*given, *first], passes, group)


def passes_every_run(reproducer: Reproducer, runs: int) -> bool:
    for _ in range(runs):
        with reproducer.run_once("none") as seen:
            if outcome_in(reproducer, seen) != "pass":
                return False
    return True


def _clues(needed: Sequence[Function], flags: str, hints: Sequence[Clue]) -> Iterator[Clue]:
    """The experiment confirms a function. Its line is the one that other evidence has, or any that changed."""
    others: list[Clue] = []
    for function in needed[:_MOST_FUNCTIONS]:
        files = {line.file for line in function.lines}
        hinted = [hint for hint in hints if hint.line in function.lines] or [
            hint for hint in hints if hint.function == function.name and hint.line.file in files
        ][:1]
        name = None if function.symbol.startswith("_Z") else function.name  # a mangled name helps nobody
        clues = hinted or [Clue(line, name, "instructions-differ") for line in function.lines]
        yield from (replace(clue, cure=FunctionCure(flags, len(needed) - 1)) for clue in clues[:1])
        others += clues[1:]  # the experiment cannot tell a function's harmless difference from its faulty one
    yield from others


def _keep_apart(cell: Cell) -> str:
    family = cell.toolchain.family
    version = cell.toolchain.version or cell.os.compilers.get(family, 0)
    return _KEEP_APART[family] + " -fno-ipa-modref" * (family == "gcc" and version >= _GCC_WITH_MODREF)


class _MixedBuilds:
    def __init__(self, contrast: Contrast, flags: str, folder: Path) -> None:
        self._contrast, self._flags, self._folder = contrast, flags, folder

    def differing(self) -> list[Function]:
        functions = {}
        for row in build_logs(self._build(()), "-commands.log").split("\n"):
            if row.startswith(_MARK):
                unit, symbol, *places = row.removeprefix(_MARK).split("\t")
                pairs = zip(places[::2], places[1::2], strict=False)
                lines = (self._contrast.sources.line(path, int(number)) for path, number in pairs if number.isdigit())
                functions[unit, symbol] = Function(unit, symbol, tuple(filter(None, lines)))
        return [functions[key] for key in sorted(functions)]

    def passes(self, chosen: Sequence[Function]) -> bool:
        passes = passes_every_run(self._build(chosen), self._contrast.runs)
        which = chosen[0].name if len(chosen) == 1 else f"{len(chosen) or 'no'} functions"
        self._contrast.say(f"{self._flags} for {which}: {'passes' if passes else 'fails'}")
        return passes

    def _build(self, chosen: Sequence[Function]) -> Reproducer:
        cell, listed = self._contrast.failing, "".join(f"{each.unit}\t{each.symbol}\n" for each in chosen)
        (self._folder / "chosen").write_text(listed, encoding="utf-8")
        variables = {
            "XREPRO_CURE": self._flags,
            "XREPRO_KEEP_APART": _keep_apart(cell),
            "XREPRO_CHOSEN": key_of(listed),  # only for the build's key
        }

        def adapt(environment: CellEnvironment) -> CellEnvironment:
            share = Share("variants", self._folder, "write", key_of("variants"))
            return with_share(environment, "XREPRO_VARIANTS", share, variables)

        return build_variant(self._contrast, cell, _TRAIT, adapt)
