"""Compares architectures, for the factors that no flag can change."""

import re

from xrepro.controller.hardware import native_arch
from xrepro.diagnosis.causes.changes import Changes
from xrepro.diagnosis.causes.conclusion import Basis, Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY, Experiments
from xrepro.diagnosis.causes.factors import Factor, factor_table
from xrepro.distributions.table import has_roots
from xrepro.model.cell import Cell
from xrepro.model.failure import Match
from xrepro.readers.compiler_errors import first_error

_BINDINGS = ("libc", "linux-raw-sys", "golang.org/x/sys")  # which only declare C's types for others

_OTHER_FACT = {"word_size": "byte_order", "byte_order": "word_size"}


class ArchComparison:
    """The failing cell on other architectures. `held` are changes that keep a known cause in place there."""

    def __init__(self, experiments: Experiments, base: Changes, held: Changes = ()) -> None:
        self._experiments, self._base, self._held = experiments, base, held
        self._own = experiments.cell(base)
        self._tried = {self._own.arch.name}
        self.seen: dict[Changes, Match] = {base: "same"}

    def cells(self, match: Match) -> tuple[Cell, ...]:
        return tuple(self._experiments.cell(changes) for changes, found in self.seen.items() if found == match)

    def widen(self, arches: list[str]) -> None:
        waiting = {arch: self._ways_to(arch) for arch in dict.fromkeys(arches) if arch not in self._tried}
        self._tried.update(waiting)
        while waiting := {arch: ways for arch, ways in waiting.items() if ways}:
            batch = {arch: ways.pop(0) for arch, ways in waiting.items()}
            matches = self._experiments.matches(batch.values(), LIKELY)
            for (arch, changes), match in zip(batch.items(), matches, strict=True):
                if match != "untried" or self._experiments.result(changes).outcome == "build-failed":
                    del waiting[arch]
                    if match != "pass" or self._release_is_innocent(changes):
                        self.seen[changes] = match

    def infer(self) -> list[Conclusion]:
        self.widen([native_arch().name, *factor_table().panel])
        factors = [factor for factor in factor_table().factors if factor.stage == "pattern" and self._may_infer(factor)]
        for factor in filter(self._fits, factors):  # one architecture alone could differ in anything
            for side in (self.cells("same"), self.cells("pass")):
                if len(side) == 1:
                    value = getattr(side[0].arch, factor.fact)
                    arches = self._experiments.matrix.catalog.arches.values()
                    alike = [a.name for a in arches if getattr(a, factor.fact) == value and not a.cross_only]
                    self.widen([name for name in alike if name not in self._tried][:1])
        if self._experiments.result(self._base).outcome == "build-failed" and len(self.cells("same")) == 1:
            return []  # such as for intrinsics or assembly, which belong to the one architecture
        same, passing, fitting = self.cells("same"), self.cells("pass"), filter(self._fits, factors)
        basis: Basis = "pattern-of-one" if len(same) == 1 else "pattern"
        return [Conclusion(factor, basis, same + passing, passing=passing, changes=self._held) for factor in fitting]

    def infer_in_part(self) -> list[Conclusion]:
        """A reproducer for 32 bits may take the byte order for granted too, and so fail on s390x, or the other way."""
        for factor in (each for each in factor_table().factors if each.stage == "pattern" and each.fact in _OTHER_FACT):
            fact, other = factor.fact, _OTHER_FACT[factor.fact]
            own = getattr(self._own.arch, fact)
            if getattr(native_arch(), fact) == own or not self.cells("pass"):
                continue
            self.widen(["armhf"] * (fact == "word_size"))
            same, passing = (
                tuple(cell for cell in self.cells(match) if getattr(cell.arch, other) == getattr(self._own.arch, other))
                for match in ("same", "pass")
            )
            passes_elsewhere = len(passing) > 1 and own not in {getattr(cell.arch, fact) for cell in self.cells("pass")}
            if passes_elsewhere and {getattr(cell.arch, fact) for cell in same} == {own}:
                return [Conclusion(factor, "pattern-in-part", same + passing, passing=passing, changes=self._held)]
        return []

    def _may_infer(self, factor: Factor) -> bool:
        """A factor that an experiment can change is never guessed, nor one that the source has no part in."""
        experiments = self._experiments
        if factor.unless_possible and experiments.has_meaning((*self._base, factor.unless_possible)):
            return False
        if not factor.mentions or experiments.sources.mention(factor.mentions):
            return True
        if failure := experiments.build_failure:
            error = first_error(failure.log)
            return bool(error and factor.compiler_says and re.search(factor.compiler_says, error.text))
        return experiments.sources.dependencies_mention(factor.mentions, lambda each: each.name not in _BINDINGS)

    def _fits(self, factor: Factor) -> bool:
        value = getattr(self._own.arch, factor.fact)
        failing, passing = ({getattr(c.arch, factor.fact) for c in self.cells(match)} for match in ("same", "pass"))
        return failing == {value} and bool(passing) and value not in passing

    def _ways_to(self, arch: str) -> list[Changes]:
        """The releases to try it on: what is installed first, then what the matrix uses."""
        experiments, own = self._experiments, self._own.os
        systems = experiments.matrix.catalog.systems.values() if has_roots(own) else ()
        others = [system for system in systems if system.kind == own.kind and system != own and not system.on_request]
        ways = [
            (*self._base, *(() if system == own else (system.name,)), arch, *self._held)
            for system in (own, *others)
            if not system.arches or arch in system.arches
        ]
        if arch == native_arch().name:  # the one comparison that must differ in nothing else
            return ways
        listed = {cell.os.name for cell in experiments.matrix.cells if cell.arch.name == arch}
        return sorted(
            ways, key=lambda way: (not experiments.is_installed(way), experiments.cell(way).os.name not in listed)
        )

    def _release_is_innocent(self, changes: Changes) -> bool:
        """A pass on another release says nothing of the architecture if that release alone changes the result."""
        system = self._experiments.cell(changes).os
        if system == self._own.os:
            return True
        native = (*self._base, native_arch().name, *self._held)
        if self._experiments.match(native, LIKELY) == "pass":
            return True
        return self._experiments.match((*self._base, system.name, native_arch().name, *self._held), LIKELY) == "same"
