"""What the search concludes about one factor. sentences.toml spells out each basis."""

from dataclasses import dataclass
from typing import Literal

from xrepro.diagnosis.causes.changes import Changes
from xrepro.diagnosis.causes.factors import Factor
from xrepro.diagnosis.lines.clue import Clue
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash

_ByChange = Literal["cured", "cured-and-provoked", "cured-together", "provoked", "provoked-not-cured", "transplanted"]
_ByTool = Literal["runtime-says", "found-at-crash", "found", "only-flagged"]
_ByInference = Literal[
    "pattern", "pattern-of-one", "pattern-in-part", "argument-order", "may-hide-finding", "may-hide-fault"
]
_OfTime = Literal["cured-with-offset", "time-pattern"]
_ByCode = Literal[
    "does-not-build", "shared-code", "perhaps-shared-code", "loses-common-code", "in-own-code", "miscalled"
]
_OnMac = Literal["only-on-mac", "other-on-linux"]
_ByPlace = Literal["without-trait", "without-kernel", "real-kernel", "other-compiler", "other-system", "other-arch"]
_ByEmulator = Literal["slow-emulator", "any-emulator"]
_ByVersion = Literal["other-version", "perhaps-version"]
Basis = Literal[
    _ByChange,
    _ByTool,
    _ByInference,
    _ByPlace,
    _ByCode,
    _ByEmulator,
    _ByVersion,
    _OfTime,
    _OnMac,
    "arch-or-qemu",
    "everywhere",
    "everywhere-differently",
]


@dataclass(frozen=True)
class Conclusion:
    factor: Factor
    basis: Basis  # what the experiments showed
    cells: tuple[Cell, ...]  # the evidence
    confirmed: bool = False  # changing this factor alone changed the result
    passing: tuple[Cell, ...] = ()  # those that it was compared with
    changes: Changes = ()  # those that the experiments made beside the factor's cure
    finding: Crash | None = None  # a checker's
    clues: tuple[Clue, ...] = ()  # the lines that show it, if it rests on some
    together_with: tuple[Factor, ...] = ()
