"""A machine that people report bugs from, and the cells that stand in for it."""

from dataclasses import dataclass
from typing import Literal

# `flagged` is a checker's finding. `masked` means that the cell fails, but so does a simpler one.
# `untouched` means that the program never met the difference.
DifferenceOutcome = Literal["exposed", "flagged", "pass", "masked", "skipped", "error", "not-covered", "untouched"]


@dataclass(frozen=True, kw_only=True)
class Difference:
    """One way in which the machine is unlike x86_64 Linux. Unless a key gives it a cell, nothing covers it."""

    factor: str
    says: str
    aliases: tuple[str, ...] = ()
    traits: str | None = None  # on top of the preset's cell; `none` is that cell itself
    profile: str | None = None  # in place of that cell's
    system: str | None = None  # likewise
    cell: str | None = None  # another cell altogether; its architecture may be `native`
    comes_with: str = ""  # a regular expression for the ids of the plain cells that have it
    alone: str | None = None  # a cell with only this difference, where the one above has several


@dataclass(frozen=True, kw_only=True)
class Preset:
    name: str
    aliases: tuple[str, ...] = ()
    machine: str
    cell: str  # the nearest plain cell
    differences: tuple[Difference, ...] = ()
    on_linux: str | None = None  # if `cell` is the Mac model's: the Linux cell that is most like it
    checkers: tuple[str, ...] = ()  # cells that only `diagnose` tries, when that one passes
    signs: str = ""  # a regular expression for what a crash report from this machine says
    needs_signs: bool = False  # the architecture alone does not suggest it


@dataclass(frozen=True, slots=True, kw_only=True)
class DifferenceResult:
    """What one difference did to one case. This is part of results.json, so only add to it."""

    case: str
    factor: str
    says: str
    cell: str | None
    result: DifferenceOutcome
    reason: str | None = None
