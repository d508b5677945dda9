"""What `diagnose` adds to an explanation: the machine's differences, and how to keep the bug fixed."""

from dataclasses import replace

from xrepro.config.preset_cells import PresetCells
from xrepro.diagnosis.causes.reproduction import Attempt
from xrepro.diagnosis.causes.sentences import UNSTEADY, not_reproduced
from xrepro.engine.like.control import without_blame
from xrepro.model.case import Case
from xrepro.model.explanation import Explanation
from xrepro.model.matrix import Matrix, Task
from xrepro.reports.wording import listing


def without_failure(case: Case, attempt: Attempt) -> Explanation:
    results = attempt.results.values()
    passed = [result.cell for result in results if result.outcome == "pass"]
    return Explanation(
        cell=next(iter(attempt.results)).id,
        case=case.name,
        status="does-not-fail" if passed else "could-not-run",
        reproduced=False,
        answer=f"Not reproduced: it passes in {listing(passed, 8)}. Name the reporter's machine with `--like`."
        * bool(passed),
        notes=tuple(f"{each.cell} could not be tried: {each.reason}" for each in results if each.cell not in passed),
    )


def with_attempt(
    found: Explanation, matrix: Matrix, task: Task, preset: PresetCells | None, attempt: Attempt
) -> Explanation:
    is_everywhere = "none" in (cause.factor for cause in found.causes)
    is_race = task.cell.has_jitter and "timing" in (cause.factor for cause in found.causes)
    if preset:
        is_unsteady = found.comes_and_goes or found.status == "does-not-fail" or is_everywhere or is_race
        differences = without_blame(attempt.differences, [task.case.name] * is_unsteady)
        found = replace(found, machine=preset.preset.machine, differences=differences)
        if found.status == "does-not-fail" and not attempt.failing:
            found = replace(found, answer=not_reproduced(preset.preset.machine, attempt.differences))
    if found.status == "does-not-fail" and attempt.failing:
        found = replace(
            found, comes_and_goes=True, answer=f"It failed in {task.cell.id}, and then passed there. {UNSTEADY}"
        )
    is_kept = matrix.path and task.cell in matrix.cells and task.case.applies_to(task.cell)
    is_emulators = not is_race and any(cause.factor in ("timing", "emulator") for cause in found.causes)
    if found.signature and not (is_kept or found.comes_and_goes or is_everywhere or is_emulators):
        found = replace(found, matrix_entry=_entry(matrix, task))
    return found


def _entry(matrix: Matrix, task: Task) -> str:
    cell = task.cell
    axes = f"os: {cell.os.name}, arch: {cell.arch.name}, toolchain: {cell.toolchain.name}, profile: {cell.profile.name}"
    traits = "+".join(trait.name for trait in cell.traits) or "none"
    keep = "Run `xrepro init` in the project." if task.case.is_implied else "Copy the case into repro/."
    steps = [keep if not matrix.path else ""]
    steps += ["Add the same entry to the case's `only`." if not task.case.applies_to(cell) else ""]
    return "".join(f"# {step}\n" for step in steps if step) + f"matrix:\n  include:\n    - {{{axes}, traits: {traits}}}"
