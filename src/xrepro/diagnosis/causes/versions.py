"""The stages that name a version of Rust, Go or Python as the cause."""

from xrepro.diagnosis.causes import checkers
from xrepro.diagnosis.causes.changes import ANY_VERSION, Changes
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY
from xrepro.diagnosis.causes.factors import unlisted
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.lines.stacks import is_unparsed
from xrepro.distributions.table import has_roots

_NEWEST = "debian13"  # whose Python may know syntax that the cell's does not


def version_alone(failing: FailingCell) -> list[Conclusion]:
    """It fails with this version on another architecture too, and passes with another version."""
    experiments, own = failing.experiments, _version(failing, failing.base)
    if not own:
        return []
    there, named = failing.neighbour, _named(failing, own)
    if failing.neighbour_passes():
        # Not every version exists for every architecture, so the neighbour may have had another.
        if _version(failing, there) == own or experiments.match((*there, named), LIKELY) != "same":
            return []
        pair = (*there, named), there
    elif cure := _cure(failing):
        pair = failing.base, cure
    else:
        return []
    if checkers.undefined_behaviour(failing):  # which another compiler may only hide
        return []
    return [Conclusion(unlisted("toolchain"), "other-version", tuple(map(experiments.cell, pair)), confirmed=True)]


def version_in_part(failing: FailingCell) -> list[Conclusion]:
    """Another version passes, but something else has a part in it."""
    if not (cure := _cure(failing)):
        return []
    return [Conclusion(unlisted("toolchain"), "perhaps-version", (failing.cell, failing.experiments.cell(cure)))]


def _named(failing: FailingCell, version: str) -> str:
    return f"{failing.experiments.language.toolchain}{version.partition('-')[0]}"


def _cure(failing: FailingCell) -> Changes | None:
    """The versions to try are those that the matrix names, and the one that the project gets unasked."""
    experiments, own = failing.experiments, failing.cell.toolchain
    toolchains = [cell.toolchain for cell in experiments.matrix.cells]
    others = [each.language_version for each in toolchains if each.language == experiments.language.toolchain]
    changes = [_named(failing, version) for version in dict.fromkeys(others) if version != own.language_version]
    if is_unparsed(failing.result) and has_roots(failing.cell.os) and failing.passes_with(_NEWEST):
        changes.append(_named(failing, _version(failing, (*failing.base, _NEWEST))))
    for change in (*changes, *[ANY_VERSION] * bool(own.language)):
        tried = (*failing.base, change)
        if failing.passes_with(change) and _version(failing, tried) != _version(failing, failing.base):
            return tried
    return None


def _version(failing: FailingCell, changes: Changes) -> str:
    return failing.experiments.versions()[failing.experiments.cell(changes)]
