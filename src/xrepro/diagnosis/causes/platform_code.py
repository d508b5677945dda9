"""The stages for a fault in code that only some targets have. Most projects have such code, and it does no harm."""

import re
from dataclasses import replace

from xrepro.diagnosis.causes import checkers
from xrepro.diagnosis.causes.arch_comparison import ArchComparison
from xrepro.diagnosis.causes.changes import NAMED
from xrepro.diagnosis.causes.conclusion import Basis, Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY
from xrepro.diagnosis.causes.factors import factor_table, unlisted
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.causes.locations import LineSearch
from xrepro.diagnosis.lines.own_code import lines_built

_FACTOR = unlisted("platform-code")
# What compilers say of another processor's header, flag, assembly or intrinsic.
_FOREIGN = re.compile(
    r"\.h'?(: No such file| file not found)|only meant to be used on|(option|argument) .-m|unknown (value|target CPU)"
    r"|\basm\b|build constraints|mnemonic|register name|no such instruction|bad instruction"
    r"|__builtin_ia32|\b_mm\d*_|\b__m(64|128|256|512)|\barch(::|`)|_feature_detected"
)
_NEARLY_ALL = 0.9


def switched_off(failing: FailingCell) -> list[Conclusion]:
    """The failing cell passes once it takes the portable code."""
    factors = failing.curable("code") if failing.neighbour_passes() else []
    # Code for 32 bits is often chosen by the processors' names, and its faults are still those of the word size.
    if factors and failing.cell.arch.word_size != failing.neighbour_cell.arch.word_size and failing.arches.infer():
        return []
    for factor in failing.cured(factors):
        cured = failing.cured_by(factor)
        contrast = failing.contrast(failing.cell, cured.cells[-1])
        lost = lines_built(contrast, failing.cell) - lines_built(contrast, contrast.passing)
        if lost and lost <= lines_built(contrast, failing.neighbour_cell):  # which may be the very check that fails
            if failing.arches.infer():
                return []
            cured = _may_skip_the_check(failing, cured)
        elif not lost and _asks_for_the_name(failing) and (other := behind_the_name(failing, cured)):
            return other
        # Other code also moves what lies in memory, which can hide an overrun elsewhere.
        if failing.has_c and (found := checkers.undefined_behaviour(failing)):
            return [replace(cured, basis="may-hide-finding", confirmed=False, finding=found)]
        return [cured]
    return []


def _asks_for_the_name(failing: FailingCell) -> bool:
    return failing.experiments.sources.mention(r"platform\.(machine|processor|uname)|os\.uname", also_python=True)


def behind_the_name(failing: FailingCell, cured: Conclusion) -> list[Conclusion]:
    """What takes the place of a cure that hides the machine's name from Python, and so may only skip a check.

    Under the failing machine's name, every machine runs the same code. If the neighbour passes it, that code is sound.
    """
    named = NAMED + failing.cell.arch.name
    if failing.facts["language"] != "Python" or failing.experiments.match((*failing.neighbour, named)) != "pass":
        return []
    return ArchComparison(failing.experiments, failing.base, (named,)).infer() or [_may_skip_the_check(failing, cured)]


def _may_skip_the_check(failing: FailingCell, cured: Conclusion) -> Conclusion:
    return replace(cured, basis="loses-common-code", confirmed=False, passing=(failing.neighbour_cell,))


def foreign_to_the_compiler(failing: FailingCell) -> list[Conclusion]:
    """It comes before the pattern of architectures, which such an error can fit by chance."""
    failure = failing.result.failure
    return does_not_build(failing) if failure and _FOREIGN.search(failure.message) else []


def does_not_build(failing: FailingCell) -> list[Conclusion]:
    if failing.result.outcome != "build-failed" or not failing.neighbour_passes():
        return []
    there = failing.neighbour_cell
    return [Conclusion(_FACTOR, "does-not-build", (failing.cell, there), passing=(there,))]


def in_the_fallback(failing: FailingCell) -> list[Conclusion]:
    """The neighbour fails too without its own code, provided that it then takes what the failing cell takes."""
    experiments, there = failing.experiments, failing.neighbour_cell
    for factor in failing.curable("code") if failing.neighbour_passes() else ():
        changes = (*failing.neighbour, factor.cure)
        if experiments.match(changes, LIKELY) != "same" or experiments.match(failing.neighbour) != "pass":
            continue
        contrast = failing.contrast(experiments.cell(changes), there)
        gained = lines_built(contrast, contrast.failing) - lines_built(contrast, there)
        shared = gained & lines_built(contrast, failing.cell)
        if shared or not gained:  # Python and a macro's value leave no trace in the line tables
            is_sure = len(shared) > _NEARLY_ALL * len(gained)
            basis: Basis = "shared-code" if is_sure else "perhaps-shared-code"
            return [Conclusion(factor, basis, (there, contrast.failing), confirmed=is_sure)]
    return []


def where_it_starts(failing: FailingCell) -> list[Conclusion]:
    """For code that cannot be switched off, as when a dependency has it or the build system chooses it."""
    if not failing.neighbour_passes():
        return []
    there = failing.neighbour_cell
    found = Conclusion(_FACTOR, "in-own-code", (failing.cell, there), passing=(there,))
    clues = LineSearch(failing, found, factor_table().guides[_FACTOR.name]).in_own_code()
    return [replace(found, clues=tuple(clues))] if clues else []
