"""The failure that is being explained, and the questions that every stage of the search asks of it."""

import re
from collections.abc import Iterable
from functools import cached_property

from xrepro.controller.hardware import native_arch
from xrepro.diagnosis.causes.arch_comparison import ArchComparison
from xrepro.diagnosis.causes.changes import Changes
from xrepro.diagnosis.causes.conclusion import Basis, Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY, Experiments
from xrepro.diagnosis.causes.factors import Factor, Stage, factor_table, facts_of
from xrepro.diagnosis.lines.by_language import WAYS
from xrepro.diagnosis.lines.clue import Contrast
from xrepro.model.cell import Cell
from xrepro.model.platform import ALL_RULES, switch_of
from xrepro.steps.build.portable_code import SYSTEM_CRATES


def _on_linux(experiments: Experiments) -> Changes:
    """The changes that bring a failure from the Mac model to Linux, where more can be tried. Empty if none do."""
    cell, result = experiments.cell(()), experiments.result(())
    if not cell.target.is_mac_model or (result.rules and experiments.match((switch_of(ALL_RULES).name,)) == "pass"):
        return ()
    if experiments.match(("linux",), LIKELY) == "same":
        return ("linux",)
    is_cxx = experiments.sources.mention(r"\bstd::") and experiments.has_meaning(("linux", "libcxx"))
    return ("linux", "libcxx") if is_cxx and experiments.match(("linux", "libcxx"), LIKELY) == "same" else ()


class FailingCell:
    """`base` is the changes that keep the failure as it is, and that every experiment starts from."""

    def __init__(self, experiments: Experiments) -> None:
        base = _on_linux(experiments)
        # Traits make experiments slow or impossible, so they go if the failure does not need them.
        may_go = experiments.cell(base).traits and not experiments.result(base).checker
        base += ("plain",) if may_go and experiments.match((*base, "plain"), LIKELY) == "same" else ()
        self.experiments, self.base = experiments, base
        self.cell, self.result = experiments.cell(base), experiments.result(base)
        self.arches = ArchComparison(experiments, base)
        language = experiments.language
        self.facts = facts_of(self.cell, self.result)
        self.facts |= {"language": language.title, "c_compiler": language.uses_c_compiler}
        case = experiments.case
        self.facts["has_packages"] = bool(case.packages.apt or (case.project and case.project.packages.apt))
        native = native_arch().name
        self.at_home = self.cell.arch.name == native
        other = next(arch for arch in (native, *factor_table().panel) if arch != self.cell.arch.name)
        is_tied = any(trait.arches and other not in trait.arches for trait in self.cell.traits)
        self.neighbour = (*base, *["portable"] * is_tied, other)
        self.neighbour_cell = experiments.cell(self.neighbour)

    @property
    def has_c(self) -> bool:
        """Whether it has been built, and from C or C++, if only for an extension."""
        is_built = self.facts["c_compiler"] and self.facts["built"] and self.result.build
        return bool(is_built and self.experiments.sources.has_compiled_code)

    def neighbour_passes(self) -> bool:
        return self.experiments.match(self.neighbour, LIKELY) == "pass"

    def passes_with(self, change: str) -> bool:
        return self.experiments.match((*self.base, change)) == "pass"

    def factors(self, *stages: Stage) -> list[Factor]:
        return [
            factor
            for factor in factor_table().factors
            if factor.stage in stages and factor.applies(self.facts)
            if self._can_test(factor)
            if not factor.mentions
            or self.experiments.sources.mention(factor.mentions, also_python=factor.stage in ("mac", "code"))
            or (factor.cure == "generic" and self._crates_mention(factor.mentions))
        ]

    def _crates_mention(self, pattern: str) -> bool:
        """Of all dependencies, only Rust's can have their platforms' code switched off."""
        return self.facts["language"] == "Rust" and self.experiments.sources.dependencies_mention(
            pattern, lambda package: not re.fullmatch(SYSTEM_CRATES, package.name)
        )

    def _can_test(self, factor: Factor) -> bool:
        """Most changes are flags of the C compiler, which other languages ignore."""
        changes = list(filter(None, (factor.cure, factor.provoke, factor.checker)))
        meant = ((*self.base, change) for change in changes if not self._changes_nothing(change))
        return not changes or any(map(self.experiments.has_meaning, meant))

    def _changes_nothing(self, change: str) -> bool:
        """As a C flag does where all that the cell has built is Python."""
        experiments = self.experiments
        if not WAYS[experiments.language.title].interpreted or self.result.outcome == "build-failed":
            return False
        added = (trait for trait in experiments.cell((*self.base, change)).traits if trait not in self.cell.traits)
        is_flag = any(trait.cflags and not trait.links_code for trait in added)
        return is_flag and not experiments.sources.has_compiled_code

    def cure(self, *factors: Factor) -> Changes:
        return (*self.base, *(factor.cure for factor in factors))

    def curable(self, *stages: Stage) -> list[Factor]:
        return [f for f in self.factors(*stages) if f.cure and self.experiments.cell(self.cure(f)) != self.cell]

    def cured(self, factors: list[Factor]) -> list[Factor]:
        """Those whose cure alone makes it pass, less any that a narrower one accounts for."""
        matches = zip(factors, self.experiments.matches(map(self.cure, factors)), strict=True)
        cured = [f for f, match in matches if match == "pass" and (not f.control or self.passes_with(f.control))]
        cured = [factor for factor in cured if not self.experiments.dodges_test(self.cure(factor))]
        return [factor for factor in cured if not any(other.name in factor.unless for other in cured)]

    @cached_property
    def trait_cures(self) -> list[Factor]:
        return self.cured(self.curable("trait"))

    @cached_property
    def broad_cures(self) -> list[Factor]:
        return self.cured(self.curable("broad"))

    def contrast(self, failing: Cell, passing: Cell) -> Contrast:
        experiments, observed = self.experiments, self.experiments.observed
        assert observed
        return Contrast(
            builder=experiments.builder,
            case=experiments.case,
            sources=experiments.sources,
            failing=failing,
            passing=passing,
            runs=1 if experiments.trials.once else observed.runs_to_clear(LIKELY) if observed.is_flaky else 2,
            is_late=lambda: experiments.trials.is_late,
            say=experiments.say,
            failed_tests=tuple((test.suite, test.name) for test in experiments.result(()).tests if test.has_failed),
        )

    def is_cured_in(self, cell: Cell, factor: Factor) -> bool:
        return bool(factor.cure) and cell == self.experiments.cell(self.cure(factor))

    def cured_by(self, factor: Factor) -> Conclusion:
        return self.confirmed(factor, "cured", factor.cure)

    def fewest(self, needed: list[Factor], order: Iterable[Factor]) -> list[Factor]:
        """It passes with all their cures. Each is left out in turn, and stays out if it still passes."""
        for factor in order:
            rest = [other for other in needed if other is not factor]
            needed = rest if self.experiments.match(self.cure(*rest)) == "pass" else needed
        return needed

    def cured_together(self, needed: list[Factor]) -> list[Conclusion]:
        cells, cures = (self.cell, self.experiments.cell(self.cure(*needed))), tuple(factor.cure for factor in needed)
        others = [tuple(other for other in needed if other is not factor) for factor in needed]
        return [
            Conclusion(factor, "cured-together", cells, confirmed=True, changes=cures, together_with=rest)
            for factor, rest in zip(needed, others, strict=True)
        ]

    def confirmed(self, factor: Factor, basis: Basis, change: str) -> Conclusion:
        return Conclusion(factor, basis, (self.cell, self.experiments.cell((*self.base, change))), confirmed=True)

    def provoked(self, neighbour: Changes, factors: list[Factor]) -> list[Conclusion]:
        """Brings the failure to a cell that passes. That works where a cure is impossible, or meets a second fault."""
        experiments, found = self.experiments, []
        for factor in (factor for factor in factors if factor.provoke):
            start = (*neighbour, *factor.near)
            there, changes = experiments.cell(start), (*start, factor.provoke)
            if experiments.cell(changes) == there or not experiments.has_meaning(changes):
                continue
            if experiments.match(start, LIKELY) != "pass":
                continue
            is_moot = not factor_table().changes[factor.provoke].arches and not factor.near
            if is_moot and factor.applies(facts_of(there, experiments.result(start))):
                continue
            if experiments.match(changes, LIKELY) == "same" and experiments.match(start) == "pass":
                basis: Basis = "provoked-not-cured" if factor.cure else "provoked"
                cells = (there, experiments.cell(changes))
                found.append(Conclusion(factor, basis, cells, confirmed=True, changes=(factor.provoke,)))
        return found
