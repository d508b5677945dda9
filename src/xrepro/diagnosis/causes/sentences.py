"""Puts conclusions into words, for explanation.json. Nothing reads these sentences again."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from xrepro.diagnosis.causes.changes import NAMED
from xrepro.diagnosis.causes.checkers import innermost
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.control import Control
from xrepro.diagnosis.causes.experiments import SURE, Experiments
from xrepro.diagnosis.causes.factors import factor_table
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.causes.short_timeout import ShortTimeout
from xrepro.model.cell import Cell
from xrepro.model.explanation import Cause, Explanation, Location
from xrepro.model.preset import DifferenceOutcome, DifferenceResult
from xrepro.model.result import Result

UNSTEADY = (
    "The failure comes and goes with nothing changed, so no difference between platforms is to blame. "
    "Look for chance, the clock, or something outside the program."
)


@cache
def templates() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("sentences.toml").read_text(encoding="utf-8"))


def cause(found: Conclusion, failing: FailingCell) -> Cause:
    cell, there, family = failing.cell, found.cells[-1], failing.cell.toolchain.family
    versions = failing.experiments.versions()
    words = {
        **failing.facts,
        "cell": cell,
        "start": found.cells[0],
        "there": there,
        "failing": ", ".join(each.arch.name for each in found.cells if each not in found.passing),
        "passing": ", ".join(each.arch.name for each in found.passing),
        "cure": found.factor.cure and says(found.factor.cure),
        "changes": says(*found.changes),
        "it": f"Built {says(*found.changes)}, it" if found.changes else "It",
        "trait": next((trait.name for trait in cell.traits if trait not in there.traits), ""),
        "version": cell.os.compilers.get(family, f"as {cell.os.name} has it"),
        "version_here": versions.get(cell),
        "version_there": versions.get(there),
        "checker": failing.result.checker,
        "finding": found.finding,
        "function": (found.finding and innermost(found.finding)) or "the program",
    }
    because = templates()["because"].get(found.basis, found.factor.because).format_map(words)
    return Cause(
        factor=found.factor.name,
        confirmed=found.confirmed,
        text=templates()["reasoning"][found.basis].format_map(words | {"because": because}),
        cells=tuple(each.id for each in found.cells),
        together_with=tuple(factor.name for factor in found.together_with),
        because=because,
    )


def says(*changes: str) -> str:
    return " and ".join(map(_says, changes))


def _says(change: str) -> str:
    if change.startswith(NAMED):
        return f"so that every machine calls itself {change.removeprefix(NAMED)}"
    known = factor_table().changes
    return known[change].says if change in known else f"without the rule `{change[3:]}`"


def answer(found: Explanation, cell: Cell, result: Result, *, located: bool) -> str:
    """A few sentences that can stand alone in a bug's thread."""
    sentences = [reproduction(cell, result), *(_verdict(each, cell) for each in found.causes)]
    if not found.causes:
        sentences.append(UNSTEADY if found.comes_and_goes else "The experiments do not name a cause.")
    elif found.locations:
        sentences.append(_best_line(*found.locations))
    elif located and found.causes[0].factor not in ("none", "timing", "emulator"):
        sentences.append("No line stands out.")
    if newer := found.newer_release:
        sentences.append(f"It passes with {newer.name} {newer.version} in place of {newer.replaces}.")
    return " ".join(sentences)


def notes(experiments: Experiments, short: ShortTimeout | None, checked: Control, gaps: Sequence[str]) -> Iterator[str]:
    if short:
        yield (
            f"The timeout was cut from {experiments.task.case.timeout:g} s to {short.case.timeout:g} s "
            f"at native speed, since the case takes {short.sound.seconds:.2f} s on {short.sound.cell}. "
            "If it is only slow in the failing cell, give --timeout."
        )
    if names := experiments.case.from_source:
        yield (
            f"The experiments built {' and '.join(names)} from source, and the failure is the same as with the wheel. "
            f"To repeat them, add `--no-binary {','.join(names)}` to a requirements.txt in the case's folder."
        )
    if (observed := experiments.observed) and observed.is_flaky:
        yield (
            f"The failure is flaky: it showed in {observed.count} of {observed.runs} runs. "
            f"A change counts as a cure after {observed.runs_to_clear(SURE)} clean runs."
        )
    if checked != "holds":
        yield templates()["control"][checked]
    yield from gaps
    if experiments.cut_short:
        yield "The time budget ran out before every experiment was made. Raise --budget."


def not_reproduced(machine: str, differences: Sequence[DifferenceResult]) -> str:
    def listed(*outcomes: DifferenceOutcome) -> str:
        return "; ".join(each.says for each in differences if each.result in outcomes)

    parts = {
        "It passes where": listed("pass"),
        "Not touched": listed("untouched"),
        "Not tried": listed("skipped", "error", "not-covered"),
    }
    return " ".join(
        [f"Not reproduced on Linux cells that model {machine}.", *(f"{k}: {v}." for k, v in parts.items() if v)]
    )


def reproduction(cell: Cell, result: Result) -> str:
    if result.checker:
        return f"Not reproduced, but a checker for {result.checker} objects."
    system = "macOS" if cell.target.is_apple else "Linux"
    if result.outcome == "build-failed":  # nothing ran, under an emulator or otherwise
        return f"It does not build for {cell.arch.name} {system}."
    if cell.target.is_mac_model:
        return f"Reproduced with a real {cell.arch.name} Mac program, on Linux against a model of macOS."
    under = result.executor.place
    return f"Reproduced on {cell.arch.name} {system}{under}{f', with a model of {cell.models}' * bool(cell.models)}."


def _verdict(found: Cause, cell: Cell) -> str:
    if found.factor == "none":
        return "It fails on every platform that was tried, so no difference between them is to blame."
    if found.confirmed:
        return f"It fails because {found.because} (confirmed)."
    if found.factor == "architecture":
        return (
            f"It passes on another architecture, but the experiments do not show what about {cell.arch.name} matters."
        )
    return f"The likely reason is that {found.because}."


def _best_line(best: Location, *others: Location) -> str:
    inside = f", in `{best.function}`" if best.is_in_function else ""
    place = f"`{best.file.replace('`', chr(39))}:{best.line}`{f' of {best.package}' if best.package else ''}{inside}"
    # The experiment confirms a function, and so a line only if no other line of it is in question.
    has_rival = any((other.file, other.function) == (best.file, best.function) for other in others)
    return f"{'The line is' if best.confirmed and not has_rival else 'Look first at'} {place}. {best.evidence}"
