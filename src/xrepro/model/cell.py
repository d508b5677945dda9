"""A point of the matrix, and selectors over such points."""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property

from xrepro.model.platform import Arch, OperatingSystemName, Profile, System, Toolchain, Trait, switch_of
from xrepro.model.target import Target, target_of


@dataclass(frozen=True, eq=False)
class Cell:
    os: System
    arch: Arch
    toolchain: Toolchain
    profile: Profile
    traits: tuple[Trait, ...] = ()

    def __post_init__(self) -> None:
        if self.os.operating_system == "macmodel" and self.toolchain.name == "gcc":  # a Mac's gcc is clang
            object.__setattr__(self, "toolchain", replace(self.toolchain, name="clang", family="clang"))

    @cached_property
    def id(self) -> str:
        axes = (self.os.name, self.arch.name, self.toolchain.name, self.profile.name)
        return "-".join((*axes, *sorted(trait.name for trait in self.traits)))

    @property
    def flags(self) -> str:
        """The compiler flags of the profile and the traits."""
        assertions = {True: "-UNDEBUG", False: "-DNDEBUG", None: ""}[self.profile.assertions]
        return " ".join(filter(None, (self.profile.cflags, assertions, *(t.cflags for t in self.traits))))

    @property
    def sanitizers(self) -> tuple[str, ...]:
        """Those that the flags turn on, such as `address`."""
        return tuple(name for names in re.findall(r"-fsanitize=(\S+)", self.flags) for name in names.split(","))

    @cached_property
    def target(self) -> Target:
        processor = next((trait.cpu for trait in self.traits if trait.cpu), self.os.cpu)
        return target_of(self.os, self.arch, self.toolchain, processor)

    @property
    def is_portable(self) -> bool:
        return any(trait.portable_code for trait in self.traits)

    @property
    def models(self) -> str:
        """What its traits model, in words. Empty if none does."""
        return " and ".join(trait.models for trait in self.traits if trait.models)

    @property
    def rules_off(self) -> list[str]:
        return [trait.rule_off for trait in self.traits if trait.rule_off]

    def without_rules(self, *rules: str) -> "Cell":
        """With just these rules of the Mac model switched off. All such cells share their builds."""
        kept = (trait for trait in self.traits if not trait.rule_off)
        return replace(self, traits=(*kept, *map(switch_of, rules)))

    @property
    def has_jitter(self) -> bool:
        return any(trait.holds_threads for trait in self.traits)

    def without_jitter(self) -> "Cell":
        return replace(self, traits=tuple(trait for trait in self.traits if not trait.holds_threads))

    def running(self, operating_system: OperatingSystemName) -> "Cell":
        """The same cell, on a machine whose system is known by now."""
        return replace(self, os=replace(self.os, operating_system=operating_system))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and self.id == other.id

    def __hash__(self) -> int:
        return hash(self.id)


@dataclass(frozen=True, kw_only=True)
class Selector:
    """Canonical names or globs for each axis. An empty axis matches anything."""

    os: tuple[str, ...] = ()
    arch: tuple[str, ...] = ()
    toolchain: tuple[str, ...] = ()
    profile: tuple[str, ...] = ()
    traits: tuple[tuple[str, ...], ...] = ()  # `a+b` is ("a", "b"), and `none` is ()

    def matches(self, cell: Cell) -> bool:
        return (
            _any_matches(self.os, cell.os.name)
            and _any_matches(self.arch, cell.arch.name)
            and _any_matches(self.toolchain, cell.toolchain.name)
            and _any_matches(self.profile, cell.profile.name)
            and (not self.traits or any(_has_traits(cell, wanted) for wanted in self.traits))
        )


def _any_matches(patterns: tuple[str, ...], name: str) -> bool:
    return not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)


def _has_traits(cell: Cell, wanted: tuple[str, ...]) -> bool:
    if not wanted:
        return not cell.without_rules().traits
    names = (*(trait.name for trait in cell.traits), *cell.os.replaces, *cell.os.includes)
    return all(any(fnmatchcase(name, pattern) for name in names) for pattern in wanted)
