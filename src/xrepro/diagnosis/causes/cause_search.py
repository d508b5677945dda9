"""The search for a cause. Each stage makes its experiments, and the first that concludes anything ends it."""

from dataclasses import replace
from functools import partial

from xrepro.diagnosis.causes import (
    checkers,
    emulation,
    go_conversions,
    last_resorts,
    mac_model,
    platform_code,
    prototypes,
    time_size,
    versions,
)
from xrepro.diagnosis.causes.arch_comparison import ArchComparison
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY
from xrepro.diagnosis.causes.factors import Stage, factor_table, first_argument
from xrepro.diagnosis.causes.failing_cell import FailingCell


def find_causes(failing: FailingCell) -> list[Conclusion]:
    """Best first, and none if the experiments do not tell."""
    if failing.result.outcome == "error":  # the emulator died
        return emulation.qemu_user(failing)
    if failing.result.checker:
        return checkers.only_a_finding(failing)
    if failing.cell.target.is_mac_model:  # or Linux would have shown the same failure, and be searched in its place
        return mac_model.rules(failing) or mac_model.mac_build(failing)
    stages = (
        emulation.slow_emulator,
        _modelled_trait,
        _named_by_a_tool,
        _one_cure,
        _several_cures,
        time_size.in_libc_crate,
        time_size.in_prebuilt_code,
        versions.version_alone,
        _machine_name,
        _provoked_on_the_neighbour,
        go_conversions.out_of_range,
        platform_code.switched_off,
        platform_code.foreign_to_the_compiler,
        _pattern_of_architectures,
        platform_code.does_not_build,
        platform_code.in_the_fallback,
        _pattern_in_part,
        _undefined_behaviour,
        prototypes.on_linux,
        _optimiser_or_compiler,
        platform_code.where_it_starts,
        partial(_machine_name, stage="name-as-data"),
        versions.version_in_part,
        last_resorts.other_trait,
        last_resorts.other_system,
        last_resorts.other_architecture,
        last_resorts.hiding_cure,
        last_resorts.everywhere,
    )
    return next(filter(None, (stage(failing) for stage in stages)), [])


def _modelled_trait(failing: FailingCell) -> list[Conclusion]:
    is_model = failing.result.host_kind.boots_guest or failing.cell.models
    return [failing.cured_by(factor) for factor in failing.trait_cures if is_model]


def _named_by_a_tool(failing: FailingCell) -> list[Conclusion]:
    """By the language's runtime, if the platform has a part in it, or by a checker."""
    if failing.trait_cures:
        return []
    if (factors := failing.factors("reported")) and failing.neighbour_passes():
        return [Conclusion(factors[0], "runtime-says", (failing.cell, failing.neighbour_cell))]
    return checkers.at_the_crash(failing)


def _one_cure(failing: FailingCell) -> list[Conclusion]:
    """Each cure is checked from the other side, and the search goes on if the architecture still matters."""
    experiments, flags = failing.experiments, failing.curable("narrow")
    # Each experiment builds a project again, so one with all the flags first shows whether any can help.
    if experiments.case.project and len(flags) > 2 and experiments.match(failing.cure(*flags), LIKELY) == "same":
        flags = []
    cured = failing.trait_cures + failing.cured(flags)
    found = [failing.cured_by(factor) for factor in cured]
    provoking = [factor for factor in cured if factor.provoke and factor.stage == "narrow" and not factor.near]
    changes = tuple(factor.provoke for factor in provoking)
    if not cured or (failing.at_home and not changes) or not failing.neighbour_passes():
        return found
    if changes:
        there = (*failing.neighbour, *changes)
        if (match := experiments.match(there, LIKELY)) == "same":
            return [
                replace(c, basis="cured-and-provoked", cells=(*c.cells, experiments.cell(there)), changes=changes)
                if c.factor in provoking
                else c
                for c in found
            ]
        if match != "pass" or any(factor_table().changes[name].arches for name in changes):
            return found
    return found + ArchComparison(experiments, failing.base, changes).infer()


def _several_cures(failing: FailingCell) -> list[Conclusion]:
    """Several faults, of which each is enough: every cure at once, then without each in turn."""
    match, cure = failing.experiments.match, failing.cure
    needed = failing.curable("trait", "narrow")
    if len(needed) > 1 and match(cure(*needed), LIKELY) == "untried":
        needed = [factor for factor in needed if match(cure(factor)) != "untried"]
    if len(needed) < 2 or match(cure(*needed)) != "pass":
        return []
    needed = failing.fewest(needed, needed)
    if len(needed) == 1 and needed[0].control:  # it was tried alone, and its control spoke against it
        return []
    # The factor whose cure alone changes how it fails is the one behind this very failure.
    found = sorted(failing.cured_together(needed), key=lambda each: match(cure(each.factor)) != "different")
    return [replace(each, confirmed=match(cure(*each.together_with)) != "untried") for each in found]


def _machine_name(failing: FailingCell, stage: Stage = "name") -> list[Conclusion]:
    found = [failing.cured_by(factor) for factor in failing.cured(failing.curable(stage))]
    return found and (platform_code.behind_the_name(failing, found[0]) or found)


def _provoked_on_the_neighbour(failing: FailingCell) -> list[Conclusion]:
    if not failing.neighbour_passes():
        return []
    there = failing.neighbour
    found = [factor for factor in failing.factors("checked") if factor.provoke and checkers.findings(failing, factor)]
    return failing.provoked(there, found) or failing.provoked(there, failing.factors("trait", "narrow"))


def _pattern_of_architectures(failing: FailingCell) -> list[Conclusion]:
    if failing.neighbour_passes():
        # An architecture that treats the finding alike, and differs in the rest, keeps it from a wrong pattern.
        checked = failing.factors("checked")
        failing.arches.widen([f.witness for f in checked if f.witness and checkers.findings(failing, f)])
    if not (inferred := failing.arches.infer()):
        return []
    if named := _machine_name(failing, "name-as-data"):  # a table that lacks some names makes a pattern too
        return named
    # The compiler decides how undefined behaviour shows, so a pass with another one adds nothing.
    optimised = [factor for factor in failing.curable("broad") if factor.name != "toolchain"]
    return inferred + [failing.cured_by(factor) for factor in failing.cured(optimised)]


def _pattern_in_part(failing: FailingCell) -> list[Conclusion]:
    return failing.arches.infer_in_part()


def _undefined_behaviour(failing: FailingCell) -> list[Conclusion]:
    """The checkers that cost a compiler or a build of their own come only after the shared one."""
    if not (failing.broad_cures or failing.arches.cells("pass")):
        return []
    is_flaky = failing.experiments.observed and failing.experiments.observed.is_flaky
    costly = [factor for factor in failing.factors("costly") if is_flaky or factor.checker != "tsan"]
    checked = failing.factors("checked")
    return checkers.suspects(failing, checked) or checkers.suspects(failing, costly) or _argument_order(failing)


def _argument_order(failing: FailingCell) -> list[Conclusion]:
    """No flag changes the order of evaluation, so it must fail with just the compilers that share the cell's."""
    if not (factors := failing.factors("compilers")):
        return []
    experiments = failing.experiments
    panel = [(*failing.base, arch, family) for arch in ("x86_64", "arm64") for family in ("gcc", "clang")]
    for changes in panel:
        wanted = "same" if first_argument(experiments.cell(changes)) == first_argument(failing.cell) else "pass"
        if experiments.match(changes, LIKELY) != wanted:
            return []
    if checkers.undefined_behaviour(failing):  # such as an overrun, since gcc on x86 also lays out its stack apart
        return []
    return [Conclusion(factors[0], "argument-order", tuple(map(experiments.cell, panel)))]


def _optimiser_or_compiler(failing: FailingCell) -> list[Conclusion]:
    found = map(failing.cured_by, failing.broad_cures)
    return [_doubted(failing, each) if each.factor.name == "toolchain" else each for each in found]


def _doubted(failing: FailingCell, cured: Conclusion) -> Conclusion:
    """Another compiler passes. That confirms the compiler only if it hides nothing, and the machine is no part."""
    if finding := checkers.undefined_behaviour(failing):
        return replace(cured, basis="may-hide-finding", confirmed=False, finding=finding)
    if failing.neighbour_passes():
        return replace(cured, basis="may-hide-fault", confirmed=False, passing=(failing.neighbour_cell,))
    return cured
