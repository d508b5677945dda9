"""The factors and the changes that test them, as factors.toml and guides.toml give them."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, TypeAdapter

from xrepro.model.cell import Cell
from xrepro.model.result import Facts, Result

Stage = Literal[
    "mac",
    "trait",
    "reported",
    "symptom",
    "narrow",
    "crate",
    "release",
    "name",
    "name-as-data",
    "checked",
    "transplant",
    "code",
    "pattern",
    "costly",
    "compilers",
    "broad",
    "last",
]
_MISALIGNED = re.compile(r"unaligned 64-bit atomic operation|misaligned pointer dereference")  # Go's and Rust's


@dataclass(frozen=True, kw_only=True)
class CellChange:
    says: str
    trait: str | None = None
    drop: str | None = None  # all, tracer, cpu, tied (to an architecture), or a fact that the traits claim
    cflags: str = ""
    env: dict[str, str] = field(default_factory=dict)
    portable_code: bool = False
    renames: bool = False  # `uname` gives another machine's name
    cpu: str = ""  # QEMU's model of a processor, which emulates even this machine's architecture
    assertions: bool | None = None
    system: str | None = None
    toolchain: str | None = None
    profile: str | None = None
    at_home: bool = False  # on this machine's architecture
    arches: tuple[str, ...] = ()  # empty means any
    by_function: str = ""  # the same as flags, if functions built with and without them can call each other


@dataclass(frozen=True, kw_only=True)
class Factor:
    name: str
    stage: Stage | None
    because: str
    when: tuple[Facts, ...] = ()
    cure: str = ""
    provoke: str = ""
    near: tuple[str, ...] = ()
    control: str = ""
    unless: tuple[str, ...] = ()
    mentions: str = ""
    compiler_says: str = ""
    fact: str = ""
    unless_possible: str = ""
    checker: str = ""
    finds: tuple[str, ...] = ()
    finding_says: str = ""
    witness: str = ""
    rule: str = ""  # of the Mac model, if the factor stands for one

    def applies(self, facts: Facts) -> bool:
        return not self.when or any(entry.items() <= facts.items() for entry in self.when)


@dataclass(frozen=True, kw_only=True)
class Guide:
    """How to find a factor's line, and what to do about it."""

    remedy: str = ""
    remedies: dict[str, str] = field(default_factory=dict)  # in its place, for a line in a file with this suffix
    replaces: str = ""
    first: Literal["values", "stack", "flag", "nothing"] = "values"
    suspects: str = ""
    warnings: str = ""
    warnings_differ: bool = True
    satisfies: str = ""


@dataclass(frozen=True, kw_only=True)
class FactorTable:
    panel: tuple[str, ...]
    changes: dict[str, CellChange]
    factors: tuple[Factor, ...]
    guides: dict[str, Guide]


@cache
def factor_table() -> FactorTable:
    data, guides = (
        tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
        for name in ("factors.toml", "guides.toml")
    )
    data["guides"] = guides
    return TypeAdapter(tuple[FactorTable], config=ConfigDict(extra="forbid")).validate_python([data])[0]


def unlisted(name: str) -> Factor:
    """One of the last resorts, which no stage takes from the table."""
    return Factor(name=name, stage=None, because="")


def first_argument(cell: Cell) -> Literal["left", "right"]:
    return "right" if cell.toolchain.family == "gcc" and cell.arch.name in ("x86_64", "i386") else "left"


def facts_of(cell: Cell, result: Result) -> Facts:
    """What the probe measured, and what the cell asks for."""
    levels = [flag for flag in cell.flags.split() if flag.startswith("-O")]
    tracers = [trait.name for trait in cell.traits if trait.under or trait.attach]
    return {
        "byte_order": cell.arch.byte_order,
        "word_size": cell.arch.word_size,
        "char_signed": cell.arch.char_signed,
        **result.platform,
        "arch": cell.arch.name,
        "toolchain": cell.toolchain.name,
        "family": cell.toolchain.family,
        "musl": cell.toolchain.libc == "musl",
        "optimised": levels[-1:] != ["-O0"],  # with no level, the project chooses
        "assertions": bool(cell.profile.assertions),
        "traced": bool(tracers),
        "tracer": " and ".join(tracers),
        "char_sign": "signed" if cell.arch.char_signed else "unsigned",
        "char_where": "in this cell" if "signed-char" in cell.flags else f"on {cell.arch.name}",
        "signal": result.crashes[0].signal or "" if result.crashes else "",
        "cpu": next((trait.models for trait in cell.traits if trait.cpu), ""),
        "has_cpu_model": bool(cell.target.processor),
        "misaligned": bool(result.failure and _MISALIGNED.search(result.failure.message)),
        "first_argument": first_argument(cell),
        "built": result.outcome != "build-failed",
        "aborted": any(crash.signal == "SIGABRT" for crash in result.crashes),
    }
