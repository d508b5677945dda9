"""Puts the evidence for a line into words."""

import struct

from xrepro.controller.hardware import native_arch
from xrepro.diagnosis.causes.factors import Factor
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.causes.sentences import says, templates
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
from xrepro.model.crash import Crash
from xrepro.model.explanation import Location
from xrepro.model.result import Refusal, Result

_VERBS = {Kind.LOAD: "It reads", Kind.STORE: "It stores", Kind.CALL: "The call returns", Kind.RETURN: "It returns"}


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
        return f"on {bad.arch.name}" if is_the_arch else "otherwise", says(factor.cure)
    if good.arch != bad.arch:
        return f"on {bad.arch.name}", f"on {good.arch.name}"
    if bad.is_portable:
        return says(factor.cure), "by default"
    if factor.provoke and bad != failing.cell:
        return says(factor.provoke), "by default"
    return f"in {bad.id}", f"in {good.id}"


def _evidence(clue: Clue, failing: FailingCell, bad: str, good: str) -> str:
    match clue.evidence:
        case "innermost-frame":
            return f"The program {_ending(failing.result)} here on {failing.cell.arch.name}"
        case "calling-frame":
            return f"It calls the function that {_ending(failing.result)}"
        case "in-deadlock":
            return "Another thread of the deadlock waits here"
        case "calls-dependency":
            return "This line calls the dependency that fails"
        case "is-rejected":
            return "A dependency rejects what this line gives it"
        case "wrong-prototype":
            return "This call uses a prototype that does not match the function that it reaches"
        case "leaves-own-code":
            return "The build that passes does not have this code, and the wrong value comes out of it here"
        case "feeds-own-code":
            return "The build that passes does not have this code, and the wrong value is made from what it gives"
        case "own-code":
            return "The build that passes does not have the code that starts here"
        case "run-ends":
            return f"The program stops at this line {bad}, but gets past it {good}. No value differs before it"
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
            return f"It writes only a part of the value that `{read_at}` then reads as a whole"
        case PythonValue(does, value, twin):
            return templates()["python"][does].format(bad=bad, good=good, value=_quoted(value), twin=_quoted(twin))
        case ValuesDiffer(site, twin):
            return _values(site, twin, bad, good)


def _ending(result: Result) -> str:
    if panics(result):
        return "panics"
    if not result.crashes:
        return "stops with an error"
    return f"gets {signal}" if (signal := result.crashes[0].signal) else "hangs"


def _values(site: Site, twin: Site | None, bad: str, good: str) -> str:
    if not twin and site.flags & Flag.NARROWED:
        return f"It cuts a value down to {_shown(site, site.value)} {bad}, and keeps all 64 bits {good}"
    if site.flags & Flag.DORMANT:
        return f"It gives {site.value} {good}, which overflows 32 bits {bad} and becomes {site.value - (1 << 32)}"
    if not twin:
        return f"It runs {bad}, and never {good}"
    if site.kind == Kind.COPY and site.form == "i":
        return f"It converts between numbers and bytes, with one result {good} and another {bad}"
    if site.form == "a":
        return f"It makes a pointer that leads nowhere {bad}, and one that is sound {good}"
    if site.form == "\0" and site.flags & Flag.PUNNED:
        return f"It reads memory as another type than it was written as, and so gets other values {bad}"
    if site.form == "e":
        return f"The call gives an error {bad if site.value else good}, and none {good if site.value else bad}"
    if site.form == "t" or (site.form in "su" and not site.began):
        return f"It gives one result {good}, and another {bad}"
    if site.kind == Kind.BRANCH:
        return f"It branches one way {good}, and another {bad}"
    if site.kind == Kind.STEP and site.occurrence < len(twin.first):
        sizes = f"{twin.first[site.occurrence]} bytes {good} and by {site.value} {bad}"
        return f"It moves on by {sizes}, so what follows is out of place"
    verb, value = _VERBS.get(Kind(site.kind), "It gives"), _shown(site, site.value)
    if site.flags & Flag.IN_STEP and site.form == twin.form and site.occurrence < len(twin.first):
        return f"{verb} {_shown(twin, twin.first[site.occurrence])} {good} and {value} {bad}"
    return f"{verb} {value} {bad}, and another value {good}"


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
