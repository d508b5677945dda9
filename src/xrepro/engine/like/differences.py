"""Which of a preset's differences a failure is due to, from the results of its cells."""

from collections.abc import Collection, Mapping, Sequence

from xrepro.config.preset_cells import DifferenceCells, PresetCells, is_checker, is_within
from xrepro.engine.like import mac_rules
from xrepro.engine.like.mac_rules import also_fails, partly_tried
from xrepro.engine.like.unfit_cells import unfit_cells
from xrepro.model.cell import Cell
from xrepro.model.preset import Difference, DifferenceOutcome, DifferenceResult
from xrepro.model.result import Result

Results = Mapping[str, Result]  # of one case, by cell
_Judged = tuple[str | None, DifferenceOutcome, str | None]  # the cell, the outcome and the reason
_NOT_COVERED: _Judged = (None, "not-covered", None)
_FAILURES = ("fail", "crash", "hang", "build-failed")


def further_cells(cells: PresetCells, results: Results) -> list[Cell]:
    """A combined cell that did not pass is taken apart, the plainest cells first."""
    if cells.on_linux:
        return mac_rules.further_cells(cells, results)
    wanted: list[Cell] = []
    unfit = unfit_cells(cells, results)
    results = {**results, **unfit}
    for each in cells.covered:
        combined = results.get(each.combined.id)
        if not combined or combined.outcome == "pass" or combined.skip_kind in ("no-host", "case"):
            continue
        if combined.cell in unfit:
            continue
        within = _within(each)
        if any(_fails(results, cell) for cell in within):
            continue
        untried = [cell for cell in within if cell.id not in results]
        wanted += untried[:1] or [each.own, *(_comparisons(each, results) if _fails(results, each.own) else ())]
    return [cell for cell in dict.fromkeys(wanted) if cell.id not in results]


def difference_results(cells: PresetCells, case: str, results: Results) -> list[DifferenceResult]:
    if cells.on_linux:
        return list(mac_rules.difference_results(cells, case, results))
    unfit = unfit_cells(cells, results)
    results = {**results, **unfit}
    found: dict[Difference, _Judged] = {each.difference: _judged(each, results, unfit) for each in cells.covered}
    found |= {difference: (None, "skipped", why) for difference, why in cells.refused.items()}
    own_traits = {each.difference: each.own.traits for each in cells.covered}
    lines = []
    for difference in cells.preset.differences:
        cell, outcome, reason = found.get(difference, _NOT_COVERED)
        says, factor = difference.says, difference.factor
        line = DifferenceResult(case=case, factor=factor, says=says, cell=cell, result=outcome, reason=reason)
        ended = results[cell].checks_ended if cell and outcome == "pass" else ()
        is_cut_short = any(trait.name in ended for trait in own_traits.get(difference, ()))
        lines.append(partly_tried(line) if is_cut_short else line)
    for combined in cells.combined:
        parts = [each for each in cells.covered if each.combined == combined]
        if _fails(results, combined) and (whole := _blame_on_the_whole(parts, results, unfit)):
            reason = _failure(results[combined.id])
            lines.append(
                DifferenceResult(
                    case=case, factor="combination", says=whole, cell=combined.id, result="exposed", reason=reason
                )
            )
    return lines


def _blame_on_the_whole(parts: list[DifferenceCells], results: Results, unfit: Collection[str]) -> str | None:
    if any(_has_no_comparison(each, results, unfit) for each in parts):
        return "the model as a whole, since the program builds in no simpler cell"
    if all(_passes(results, each.own) or each.own.id in unfit for each in parts):
        return "several of these together, or chance"
    # A case's `only` can rule out the cells that would have taken the failure apart.
    if not any(cell.id in results or is_checker(cell) for each in parts for cell in (each.own, *each.simpler)):
        return "the model as a whole, since no simpler cell was run"
    return None


def _has_no_comparison(cells: DifferenceCells, results: Results, unfit: Collection[str]) -> bool:
    """Any bug at all would look like this difference's doing."""
    return _fails(results, cells.own) and bool(cells.simpler) and all(cell.id in unfit for cell in cells.simpler)


def _judged(cells: DifferenceCells, results: Results, unfit: Collection[str]) -> _Judged:
    combined = results.get(cells.combined.id)
    result = combined if combined and combined.outcome == "pass" else results.get(cells.own.id)
    shared = next((cell for cell in _comparisons(cells, results) if _fails(results, cell)), None)
    if shared and (not result or result.outcome in _FAILURES):
        return shared.id, "masked", also_fails(shared)
    if not result:
        if combined and combined.outcome == "skipped":
            return combined.cell, "skipped", combined.reason
        return None, "skipped", "it was not run"
    if result.outcome == "pass" or result.outcome == "skipped" or result.outcome == "error":
        return result.cell, result.outcome, result.reason
    if is_checker(cells.own):
        if result.checker:
            return result.cell, "flagged", _failure(result)
        return result.cell, "masked", "it fails there, but not through the checker"
    if _has_no_comparison(cells, results, unfit):
        return result.cell, "skipped", f"it fails with {_failure(result)}, but builds in no simpler cell"
    for cell in (cell for cell in cells.simpler if cell.id not in unfit):
        # That cell may have failed in the same way, for a reason that it does not trust.
        if is_within(cell, cells.own) and (part := results.get(cell.id)) and part.skip_kind == "impossible":
            return result.cell, "skipped", f"it fails, but so may {cell.id}, which was skipped: {part.reason}"
    return result.cell, "exposed", _failure(result)


def _within(cells: DifferenceCells) -> list[Cell]:
    return [cell for cell in cells.simpler if cell != cells.own and is_within(cell, cells.own)]


def _comparisons(cells: DifferenceCells, results: Results) -> Sequence[Cell]:
    """After a pass on the machine's own architecture, x86_64 has no say: the program may never have run there."""
    within = _within(cells)
    return within if any(_passes(results, cell) for cell in within) else cells.simpler


def _fails(results: Results, cell: Cell) -> bool:
    return cell.id in results and results[cell.id].outcome in _FAILURES


def _passes(results: Results, cell: Cell) -> bool:
    return cell.id in results and results[cell.id].outcome == "pass"


def _failure(result: Result) -> str:
    return result.failure.signature if result.failure else result.outcome
