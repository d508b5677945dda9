"""The last stages of the search, which say only where the difference lies."""

from xrepro.diagnosis.causes import emulation
from xrepro.diagnosis.causes.changes import WITHOUT
from xrepro.diagnosis.causes.conclusion import Basis, Conclusion
from xrepro.diagnosis.causes.factors import unlisted
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.distributions.table import has_roots


def other_trait(failing: FailingCell) -> list[Conclusion]:
    found = []
    for trait in failing.cell.traits:
        if failing.passes_with(change := WITHOUT + trait.name):
            # qemu-user hides what the kernel does, so the virtual machine is the one to believe.
            there = failing.experiments.result((*failing.base, change))
            left_kernel = there.executor != (own := failing.result.executor) and own.emulates and own.has_own_kernel
            basis: Basis = "without-kernel" if left_kernel else "without-trait"
            found.append(
                failing.confirmed(
                    unlisted("timing" if trait.holds_threads else "toolchain" if trait.cflags else "os"), basis, change
                )
            )
    return found


def other_system(failing: FailingCell) -> list[Conclusion]:
    own, toolchain = failing.cell.os, failing.cell.toolchain
    for system in reversed(failing.experiments.matrix.catalog.systems.values()):
        has_arch = not system.arches or failing.cell.arch.name in system.arches
        is_candidate = has_roots(system) and system != own and has_arch and not system.on_request
        if not is_candidate or not failing.passes_with(system.name):
            continue
        if not has_roots(own):
            if found := failing.provoked((*failing.base, system.name), failing.factors("trait", "narrow")):
                return found
        elif toolchain.name == toolchain.family:  # another release brings another compiler
            version = f"{toolchain.family}{system.compilers[toolchain.family]}"
            if failing.passes_with(version):
                return [failing.confirmed(unlisted("toolchain"), "other-compiler", version)]
        return [failing.confirmed(unlisted("os"), "other-system", system.name)]
    return []


def other_architecture(failing: FailingCell) -> list[Conclusion]:
    """Never confirmed, since another architecture changes many things at once."""
    experiments, arches = failing.experiments, failing.arches
    if not arches.cells("pass"):
        arches.widen([cell.arch.name for cell in experiments.matrix.cells])
    if not (passing := arches.cells("pass")):
        return []
    if found := emulation.any_emulator(failing) or emulation.qemu_user(failing):
        return found
    if experiments.cut_short:
        return []
    lacks_vm = failing.result.executor.in_process and experiments.match((*failing.base, "vm")) == "untried"
    basis: Basis = "arch-or-qemu" if lacks_vm else "other-arch"
    return [Conclusion(unlisted("architecture"), basis, (*arches.cells("same"), *passing), passing=passing)]


def hiding_cure(failing: FailingCell) -> list[Conclusion]:
    """These cures hide many faults, so they count only if no architecture passes."""
    factors = [] if failing.arches.cells("pass") else failing.curable("last")
    return [failing.cured_by(factor) for factor in failing.cured(factors)]


def everywhere(failing: FailingCell) -> list[Conclusion]:
    experiments, cells = failing.experiments, failing.arches.cells("same") + failing.arches.cells("different")
    matches = {each.match for cell, each in experiments.done.items() if cell.sanitizers == failing.cell.sanitizers}
    if "pass" in matches or experiments.cut_short or len(cells) < 2:
        return []
    basis: Basis = "everywhere-differently" if "different" in matches else "everywhere"
    return [Conclusion(unlisted("none"), basis, cells)]
