"""`--like` for a preset in the Mac model. One cell gives the verdict, and only a failure there is taken apart."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from xrepro.config.preset_cells import PresetCells
from xrepro.model.cell import Cell
from xrepro.model.platform import ALL_RULES
from xrepro.model.preset import DifferenceOutcome, DifferenceResult
from xrepro.model.result import Result
from xrepro.operating_systems.mac_rules import Rule, mac_rules
from xrepro.readers.signatures.crash_signature import own_frames

Results = Mapping[str, Result]  # of one case, by cell


def further_cells(cells: PresetCells, results: Results) -> list[Cell]:
    """Switching a rule off needs no new build, so Linux comes last."""
    (cell,) = cells.combined
    result = results.get(cell.id)
    if not result or not result.failure:
        return []
    twin, home = cells.on_linux
    if met := _met(result):
        if not (lawless := results.get(cell.without_rules(ALL_RULES).id)):
            return [cell.without_rules(ALL_RULES)]
        if lawless.outcome == "pass":
            return [cell.without_rules(rule.name) for rule in met if len(met) > 1]
    return [home] if _fails(results.get(twin.id), result) else [twin]


def difference_results(cells: PresetCells, case: str, results: Results) -> Iterator[DifferenceResult]:
    (cell,) = cells.combined
    result = results.get(cell.id)

    def line(factor: str, says: str, outcome: DifferenceOutcome, reason: str | None = None) -> DifferenceResult:
        place = None if outcome in ("not-covered", "untouched") else cell.id
        return DifferenceResult(case=case, factor=factor, says=says, cell=place, result=outcome, reason=reason)

    arch, build = (each.difference for each in cells.covered)
    for each in cells.preset.differences:
        if each not in (arch, build):
            yield line(each.factor, each.says, "not-covered")
    if not result:
        yield line(build.factor, build.says, "skipped", "it was not run")
    elif result.outcome == "skipped" or result.outcome == "error":
        yield line(build.factor, build.says, result.outcome, result.reason)
    elif not result.failure:
        met = _met(result)
        yield from (line(each.factor, each.says, "pass") for each in (arch, build))
        for rule in met:
            passed = line(rule.factor, rule.says, "pass")
            yield partly_tried(passed) if rule.name in result.checks_ended else passed
        yield line("system-behaviour", f"{len(mac_rules()) - len(met)} further rules of macOS", "untouched")
        yield from (line("system-behaviour", "a part of the tests", "skipped", why) for why in result.not_modelled)
    elif _passes(results, cell.without_rules(ALL_RULES)):
        met = _met(result)
        blamed = [rule for rule in met if len(met) == 1 or _passes(results, cell.without_rules(rule.name))]
        yield from (line(rule.factor, rule.says, "exposed", _reason(result, rule)) for rule in blamed)
        if not blamed:
            yield line("combination", "several of macOS's rules together", "exposed", result.failure.signature)
    elif (twin := results.get(cells.on_linux[0].id)) and twin.outcome == "error":
        yield line(build.factor, build.says, "error", f"it fails, and could not be compared with Linux: {twin.reason}")
    elif not _fails(twin, result):
        yield line(build.factor, build.says, "exposed", result.failure.signature)
    elif _fails(results.get((home := cells.on_linux[1]).id), result):
        yield replace(line(arch.factor, arch.says, "masked", also_fails(home)), cell=home.id)
    else:
        yield line(arch.factor, arch.says, "exposed", result.failure.signature)


def also_fails(cell: Cell) -> str:
    return f"it also fails on {cell.arch.name} Linux{f' with {cell.models}' * bool(cell.models)}, in {cell.id}"


def partly_tried(passed: DifferenceResult) -> DifferenceResult:
    reason = "it passed while it was checked, but the checks reached their limit before the program ended"
    return replace(passed, says=f"{passed.says} (after the checks ended)", result="skipped", reason=reason)


def _met(result: Result) -> list[Rule]:
    return [rule for name, rule in mac_rules().items() if name in result.rules]


def _passes(results: Results, cell: Cell) -> bool:
    return cell.id in results and results[cell.id].outcome == "pass"


def _fails(other: Result | None, on_mac: Result) -> bool:
    """Code that is only for Macs does not build on Linux, or stops there in a way of its own."""
    return bool(other and other.failure and other.outcome == on_mac.outcome)


def _reason(result: Result, rule: Rule) -> str:
    assert result.failure
    refusal = next((each for each in result.refusals if each.rule == rule.name), None)
    frame = next((frame for frame in own_frames(refusal.frames) if frame.line), None) if refusal else None
    return result.failure.signature + (
        f", after {frame.file}:{frame.line}: {refusal.message}" if refusal and frame else ""
    )
