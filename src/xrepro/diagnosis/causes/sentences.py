"""Puts conclusions and clues into words, for explanation.json. Nothing reads these sentences again."""

import struct
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from xrepro.controller.hardware import native_arch
from xrepro.diagnosis.causes.checkers import innermost
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.control import Control
from xrepro.diagnosis.causes.experiments import SURE, Experiments
from xrepro.diagnosis.causes.factors import Factor, factor_table
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.causes.short_timeout import ShortTimeout
from xrepro.diagnosis.lines.clue import (
    Clue,
    CompilerSays,
    Contrast,
    Declares,
    LineCure,
    PartialWrite,
    PythonValue,
    ValuesDiffer,
)
from xrepro.diagnosis.lines.stacks import CHECKERS, panics
from xrepro.diagnosis.lines.trace_file import Flag, Kind, Site
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash
from xrepro.model.explanation import Cause, Explanation, Location
from xrepro.model.preset import DifferenceOutcome, DifferenceResult
from xrepro.model.result import Refusal, Result

UNSTEADY = (
    "The failure comes and goes with nothing changed, so no difference between platforms is to blame. "
    "Look for chance, the clock, or something outside the program."
)
_VERBS = {Kind.LOAD: "It reads", Kind.STORE: "It stores", Kind.CALL: "The call returns", Kind.RETURN: "It returns"}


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
        "cure": found.factor.cure and _says(found.factor.cure),
        "changes": _says(*found.changes),
        "it": f"Built {_says(*found.changes)}, it" if found.changes else "It",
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


def _says(*changes: str) -> str:
    known = factor_table().changes
    return " and ".join(known[name].says if name in known else f"without the rule `{name[3:]}`" for name in changes)


def location(clue: Clue, failing: FailingCell, factor: Factor, contrast: Contrast | None) -> Location:
    bad, good = _sides(contrast, failing, factor) if contrast else ("", "")
    evidence = _evidence(clue, failing, bad, good)
    if isinstance(cure := clue.cure, LineCure):
        lines = f"only this line and {cure.others} more are" if cure.others else "this line alone is"
        evidence += templates()["line-cure"][cure.how].format(lines=lines, good=good)
    elif cure:
        given = f"only this function and {cure.others} more are" if cure.others else "this function alone is"
        evidence += f", and the case passes when {given} built with `{cure.flags}`"
    return Location(
        file=clue.line.file,
        line=clue.line.number,
        package=clue.line.package,
        function=clue.function,
        evidence=f"{evidence}.",
        confirmed=bool(cure),
        source=failing.experiments.sources.around(clue.line),
    )


def _sides(contrast: Contrast, failing: FailingCell, factor: Factor) -> tuple[str, str]:
    """Where it fails and where it passes, such as "on arm64" and "with `-fsigned-char`"."""
    bad, good = contrast.failing, contrast.passing
    if failing.is_cured_in(good, factor):
        is_the_arch = bad.arch != native_arch() and factor.stage != "trait"
        return f"on {bad.arch.name}" if is_the_arch else "otherwise", _says(factor.cure)
    if good.arch != bad.arch:
        return f"on {bad.arch.name}", f"on {good.arch.name}"
    if bad.is_portable:
        return _says(factor.cure), "by default"
    if factor.provoke and bad != failing.cell:
        return _says(factor.provoke), "by default"
    return f"in {bad.id}", f"in {good.id}"


def _evidence(clue: Clue, failing: FailingCell, bad: str, good: str) -> str:
    match clue.evidence:
        case "innermost-frame":
            return f"The program {_ending(failing.result)} here on {failing.cell.arch.name}"
        case "calling-frame":
            return f"It calls the function that {_ending(failing.result)}"
        case "calls-dependency":
            return "This line calls the dependency that fails"
        case "is-rejected":
            return "A dependency rejects what this line gives it"
        case "wrong-prototype":
            return "This call takes the function to have other parameters, or another result, than it really has"
        case "leaves-own-code":
            return "The build that passes does not have this code, and the wrong value comes out of it here"
        case "feeds-own-code":
            return "The build that passes does not have this code, and the wrong value is made from what it gives"
        case "own-code":
            return "The build that passes does not have the code that starts here"
        case "run-ends":
            return f"With the same values so far, the program stops at this line {bad}, but gets past it {good}"
        case "instructions-differ":
            return "The flag changes the machine code of this line"
        case "is-fused":
            return f"The compiler fuses a multiplication and an addition here {bad}"
        case Declares(used_at, "narrow"):
            return f"It declares the type of what `{used_at}` computes, and that type has only 32 bits {bad}"
        case Declares(used_at):
            return f"This field is not aligned to 8 bytes {bad}, which the atomic operation at `{used_at}` needs"
        case Crash(reader=reader, message=message, kind=kind):
            first_line = (message or kind or "").partition("\n")[0]
            return f"{CHECKERS[reader]} says: {_quoted(first_line)}"
        case CompilerSays(text, level):
            verb = {"error": "says", "warning": "warns", "warning-only-here": f"warns {bad}, and not {good}"}[level]
            return f"The compiler {verb}: {_quoted(text)}"
        case Refusal(message=message):
            return f"A Mac differs here: {message}"
        case PartialWrite(read_at):
            return f"It writes a part of what `{read_at}` then reads whole"
        case PythonValue(does, value, twin):
            return templates()["python"][does].format(bad=bad, good=good, value=_quoted(value), twin=_quoted(twin))
        case ValuesDiffer(site, twin):
            return _values(site, twin, bad, good)


def _ending(result: Result) -> str:
    if panics(result):
        return "panics"
    if not result.crashes:
        return "gives up"
    return f"gets {signal}" if (signal := result.crashes[0].signal) else "hangs"


def _values(site: Site, twin: Site | None, bad: str, good: str) -> str:
    if not twin and site.flags & Flag.NARROWED:
        return f"It cuts a value down to {_shown(site, site.value)} {bad}, and keeps all 64 bits {good}"
    if site.flags & Flag.DORMANT:
        return f"It gives {site.value} {good}, which overflows 32 bits {bad} and becomes {site.value - (1 << 32)}"
    if not twin:
        return f"It runs {bad}, and never {good}"
    if site.kind == Kind.COPY and site.form == "i":
        return f"It converts between numbers and bytes, and the result {bad} is not the one {good}"
    if site.form == "a":
        return f"It makes a pointer that leads nowhere {bad}, and one that is sound {good}"
    if site.form == "\0" and site.flags & Flag.PUNNED:
        return f"It casts memory to other units than it has, and the values that follow differ {bad}"
    if site.form == "e":
        return f"The call gives an error {bad if site.value else good}, and none {good if site.value else bad}"
    if site.form == "t" or (site.form in "su" and not site.began):
        return f"What it gives {bad} is not what it gives {good}"
    if site.kind == Kind.BRANCH:
        return f"It branches one way {good}, and another {bad}"
    if site.kind == Kind.STEP and site.occurrence < len(twin.first):
        sizes = f"{twin.first[site.occurrence]} bytes {good} and by {site.value} {bad}"
        return f"It moves on by {sizes}, so what follows is out of place"
    verb, value = _VERBS.get(Kind(site.kind), "It gives"), _shown(site, site.value)
    if site.flags & Flag.IN_STEP and site.form == twin.form and site.occurrence < len(twin.first):
        return f"{verb} {_shown(twin, twin.first[site.occurrence])} {good} and {value} {bad}"
    return f"{verb} {value} {bad}, which is not what it does at that point {good}"


def _shown(site: Site, value: int) -> str:
    if site.form == "p":
        return "a pointer" if value else "null"
    if site.form == "f":
        return repr(struct.unpack("<d", value.to_bytes(8, "little"))[0])
    if site.form == "b":
        return "true" if value else "false"
    if site.form in "su":  # Go says which integers have a sign
        number = value - (1 << 64) * (site.form == "s" and value >> 63)
        return hex(number) if site.flags & Flag.PUNNED else str(number)
    signed = value - (1 << site.bits) if site.bits > 8 and value >> (site.bits - 1) else value
    return str(signed) if abs(signed) < 1 << 16 else hex(value)


def _quoted(message: str) -> str:
    return "`" + message.replace("`", "'")[:200] + "`"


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
    models = " and ".join(trait.models for trait in cell.traits if trait.models)
    under = result.executor.place
    return f"Reproduced on {cell.arch.name} {system}{under}{f', with a model of {models}' * bool(models)}."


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
    inside = f", in `{best.function}`" if best.function else ""
    place = f"`{best.file.replace('`', chr(39))}:{best.line}`{f' of {best.package}' if best.package else ''}{inside}"
    # The experiment confirms a function, and so a line only if no other line of it is in question.
    has_rival = any((other.file, other.function) == (best.file, best.function) for other in others)
    return f"{'The line is' if best.confirmed and not has_rival else 'Look first at'} {place}. {best.evidence}"
