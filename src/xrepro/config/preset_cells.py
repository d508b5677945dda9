"""The cells of a preset: one for each difference, and the few that cover them all together."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

from xrepro.config.cell_ids import parse_cell
from xrepro.config.names import Names
from xrepro.errors import UsageError
from xrepro.languages.contract import Language
from xrepro.languages.table import C
from xrepro.model.cell import Cell
from xrepro.model.platform import Catalog
from xrepro.model.preset import Difference, Preset

_HOME = "debian13-x86_64-gcc-debug"  # what every preset differs from


@dataclass(frozen=True)
class DifferenceCells:
    difference: Difference
    combined: Cell  # is run first. If it passes, the difference does.
    own: Cell  # has as few other differences as can be
    simpler: tuple[Cell, ...]  # a failure of `own` that one of these shares is not this difference's doing


@dataclass(frozen=True)
class PresetCells:
    preset: Preset
    covered: tuple[DifferenceCells, ...]
    refused: dict[Difference, str] = field(default_factory=dict)  # those that mean nothing for the language, and why
    on_linux: tuple[Cell, ...] = ()  # for a preset in the Mac model: the nearest Linux cell, and the home of all
    checkers: tuple[Cell, ...] = ()  # for `diagnose` to try when nothing fails

    @property
    def combined(self) -> tuple[Cell, ...]:
        """Cheapest first."""
        return tuple(sorted(dict.fromkeys(each.combined for each in self.covered), key=_needs_vm))

    @property
    def fullest(self) -> tuple[Cell, ...]:
        """A program that builds in these builds for the machine."""
        return tuple(cell for cell in self.combined if not is_checker(cell))


def built_instead(presets: Sequence[PresetCells], named: Collection[Cell] = ()) -> dict[Cell, tuple[Cell, ...]]:
    """For `Matrix.built_instead`. `named` are cells that are wanted for their own sake."""
    needed = {*named, *(cell for preset in presets for cell in preset.fullest)}
    found: dict[Cell, tuple[Cell, ...]] = {}
    for preset in presets:
        for cell in (cell for cell in preset.combined if cell not in needed):
            found[cell] = tuple(dict.fromkeys((*found.get(cell, ()), *preset.fullest)))
    return found


def cells_like(name: str, catalog: Catalog, language: Language = C) -> PresetCells:
    return preset_cells(Names(catalog).presets.get(name), catalog, language)


def preset_cells(preset: Preset, catalog: Catalog, language: Language = C) -> PresetCells:
    names = Names(catalog)

    def parse(text: str) -> Cell:
        return parse_cell(text.replace("-native-", f"-{names.this_machine()}-"), catalog)

    base, home = parse(preset.cell), parse(_HOME)
    if absent := next((each for each in preset.differences if not re.search(each.comes_with, base.id)), None):
        raise UsageError(
            f"{base.id} lacks the difference '{absent.says}'. Choose a cell that has it, "
            "or write the difference as a map with 'traits' or 'cell'."
        )

    if preset.on_linux:
        twin, checkers = parse(preset.on_linux), map(parse, preset.checkers)
        return PresetCells(
            preset,
            tuple(DifferenceCells(each, base, base, ()) for each in preset.differences if each.traits or each.cell),
            on_linux=(_with_meaning(twin, language, home), home),
            checkers=tuple(cell for cell in checkers if not language.refusal(cell)),
        )

    def cell_of(difference: Difference) -> Cell:
        if difference.cell:
            return parse(difference.cell)
        cell = names.settled(_joined(base, replace(base, traits=names.traits.combination(difference.traits or "none"))))
        cell = replace(cell, os=names.os.get(difference.system)) if difference.system else cell
        return replace(cell, profile=names.profile.get(difference.profile)) if difference.profile else cell

    refused: dict[Difference, str] = {}
    covered_ones = (each for each in preset.differences if each.cell or each.traits or each.profile or each.system)
    cells = {each: cell_of(each) for each in covered_ones}
    if language is not C:
        refused = {each: why for each, cell in cells.items() if (why := _refusal(each, cell, base, language, parse))}
        cells = {each: _with_meaning(cell, language, home) for each, cell in cells.items() if each not in refused}
        base = _with_meaning(base, language, home)
        preset = replace(preset, cell=base.id)
    groups = _combine(list(cells.values()))
    alone = {each: parse(each.alone) for each in cells if each.alone}

    def simpler(difference: Difference) -> tuple[Cell, ...]:
        cell = cells[difference]
        if is_checker(cell):
            return ()
        found = [replace(home, profile=cell.profile)]
        found += [replace(home, os=cell.os)] if difference.system else []
        if not difference.alone:
            found += [base] * (not difference.cell) + [other for other in cells.values() if is_within(other, cell)]
            found += [alone[other] for other in alone if cells[other] == cell]
        return tuple(other for other in dict.fromkeys(found) if other == home or other != alone.get(difference, cell))

    covered = (
        DifferenceCells(each, groups[cell], alone.get(each, cell), simpler(each)) for each, cell in cells.items()
    )
    return PresetCells(preset, tuple(covered), refused)


def _with_meaning(cell: Cell, language: Language, home: Cell) -> Cell:
    if cell.target.is_mac_model:
        return cell
    toolchain = home.toolchain if cell.toolchain.family == "clang" and not language.uses_c_compiler else cell.toolchain
    return replace(
        cell, toolchain=toolchain, traits=tuple(t for t in cell.traits if not language.settings.meaningless(t))
    )


def _refusal(
    difference: Difference, cell: Cell, base: Cell, language: Language, parse: Callable[[str], Cell]
) -> str | None:
    """A difference stays if anything is left of what it adds to the plain cell."""
    if difference.factor == "toolchain" and not language.uses_c_compiler:
        return f"{language.title} has a compiler of its own"
    if difference.factor == "time-size" and not language.uses_c_compiler:
        return f"{language.title}'s `time_t` has 32 bits on every release"
    if difference.alone or difference.cell:
        return language.refusal(parse(difference.alone) if difference.alone else cell)
    added = tuple(trait for trait in cell.traits if trait not in base.traits)
    left = tuple(trait for trait in added if not language.settings.meaningless(trait))
    return language.refusal(replace(cell, traits=left or added))


def is_checker(cell: Cell) -> bool:
    return bool(cell.profile.checks) or any(trait.checks for trait in cell.traits)


def _combine(cells: list[Cell]) -> dict[Cell, Cell]:
    """For each cell, the largest that it could be joined into."""
    groups: list[Cell] = []
    places = {}
    for cell in cells:
        place = next((index for index, group in enumerate(groups) if _can_join(group, cell)), len(groups))
        groups[place : place + 1] = [_joined(groups[place], cell) if place < len(groups) else cell]
        places[cell] = place
    return {cell: groups[place] for cell, place in places.items()}


def _can_join(one: Cell, other: Cell) -> bool:
    traits = _joined(one, other).traits
    names = {trait.name for trait in traits}
    return (
        replace(one, traits=()) == replace(other, traits=())
        and (_needs_vm(one), is_checker(one)) == (_needs_vm(other), is_checker(other))
        and not any(names.intersection(trait.conflicts) for trait in traits)
        and sum(bool(trait.cpu) for trait in traits) < 2
    )


def _joined(one: Cell, other: Cell) -> Cell:
    traits = {trait.name: trait for trait in (*one.traits, *other.traits)}
    return replace(one, traits=tuple(traits[name] for name in sorted(traits)))


def is_within(part: Cell, whole: Cell) -> bool:
    return replace(part, traits=()) == replace(whole, traits=()) and _joined(part, whole) == whole


def _needs_vm(cell: Cell) -> bool:
    return any(trait.needs in ("vm", "kernel") for trait in cell.traits)
