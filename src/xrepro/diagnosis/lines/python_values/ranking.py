"""Follows a failure back to the values where the two runs began to differ, and names their lines."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import takewhile

from xrepro.diagnosis.lines.clue import Clue, PythonValue
from xrepro.diagnosis.lines.python_values.flow import Flow, Step
from xrepro.diagnosis.lines.sources import Sources

_OUTPUT = ("print", "write", "writelines", "exit", "_exit")
_LAST_STEPS = 50  # a difference that is still alive among these is there when the run ends
_MOST_ORIGINS = 5
_Place = tuple[Step, PythonValue]
_CHECKSUM = re.compile(r"\.\.\.#[0-9a-f]+")  # of the part of a value that was left out


def python_clues(flow: Flow, sources: Sources, suspects: str, *, has_crashed: bool) -> Iterator[Clue]:
    """Best first. A difference that does not reach the failure is never named."""
    printed = [step for step in flow.steps if step.causes and step.event.site.name in _OUTPUT]
    failed_checks = [step for step in flow.steps if step.is_off and step.event.value.startswith("AssertionError")]
    last = [step for step in flow.steps[-_LAST_STEPS:] if step.is_off]
    ends = [flow.unfinished()] if has_crashed else [flow.escapes, failed_checks, flow.unfinished(), printed, last]
    paths = next(filter(None, map(_paths_to, ends)), [])[:_MOST_ORIGINS]
    places = [(path, place) for path in paths for place in _places(path, suspects)]
    places += [(path, place) for path in paths[:1] for place in _uses(path, sources)]
    for path, (step, evidence) in places:
        if line := sources.line(step.event.site.path, step.event.line):
            value, twin = (_CHECKSUM.sub("...", text) for text in (evidence.value, evidence.twin))
            does = "differs-later" if twin and value == twin else evidence.does
            shown = evidence._replace(does=does, value=value, twin=twin)
            yield Clue(line, step.event.site.function, shown, fits=path[0].origin == "sure")


def _paths_to(ends: Sequence[Step]) -> list[list[Step]]:
    """From each origin that leads to one of them, best first."""
    following: dict[Step, Step | None] = dict.fromkeys(ends)
    waiting = deque(ends)
    while waiting:
        step = waiting.popleft()
        for cause in step.causes:
            if cause not in following:
                following[cause] = step
                waiting.append(cause)
    origins = [step for step in following if step.origin and not step.event.value.startswith("SystemExit")]
    origins = [step for step in origins if not step.causes or step.origin == "sure"] or origins
    best = {step.event.site.id: step for step in sorted(origins, key=_rank, reverse=True)}
    paths = [[step] for step in sorted(best.values(), key=_rank)]
    for path in paths:
        while later := following[path[-1]]:
            path.append(later)
    return paths


def _rank(origin: Step) -> tuple[bool, bool, int]:
    return origin.event.value.startswith("'/"), origin.origin != "sure", origin.clock  # paths often name the machine


def _places(path: list[Step], suspects: str) -> list[_Place]:
    origin = path[0]
    shown = origin.effect or origin
    is_foreign = not origin.calls_python and any("x" in each.event.marks for each in origin.operands)
    if origin.event.kind == "X":
        evidence = PythonValue("raises", origin.event.value, in_extension=is_foreign)
    elif shown.twin is None:
        evidence = PythonValue("only-here", origin.event.value, in_extension=is_foreign)
    else:
        evidence = PythonValue("changes" if origin.effect else "gives", shown.event.value, shown.twin, is_foreign)
    before, after = _declarations(origin, suspects)
    return [*_own_code(path), *before, (origin, evidence), *after]


def _declarations(origin: Step, suspects: str) -> tuple[list[_Place], ...]:
    """The lines that chose the layout which it works with: those that are more to blame than it, and the others."""
    before, after = list[_Place](), list[_Place]()
    for operand in origin.operands:
        event = operand.event
        is_layout = "l" in event.marks
        is_array = event.value.startswith(("array(", "ndarray(", "memoryview(", "c_"))
        if (birth := operand.birth) and birth is not operand and (is_layout or is_array):
            evidence = PythonValue("declares", f"{origin.event.site.path.rpartition('/')[2]}:{origin.event.line}")
            (before if is_layout or suspects == "narrowed" else after).append((birth, evidence))
    return before, after


def _uses(path: list[Step], sources: Sources) -> Iterator[_Place]:
    """Where the value leaves its package. For a fact about the machine, also the first line that computes with it."""
    lines = [(step, sources.line(step.event.site.path, step.event.line)) for step in path]
    start = lines[0][1]
    for step, line in lines[1:]:
        is_outside = line and (not start or line.package != start.package)
        is_first_use = "r" in path[0].event.site.marks and line != start and "c" in step.event.site.marks
        if step.state == "differs" and step.twin and (is_outside or is_first_use):
            yield step, PythonValue("follows", step.event.value, step.twin)
            return


def _own_code(path: list[Step]) -> list[_Place]:
    """If the origin only asks which machine this is, the fault is in the code that the answer chooses."""
    asking = list(takewhile(lambda step: step.state == "differs" and "b" not in step.event.site.marks, path))
    branch, *later = path[len(asking) :] or path[-1:]
    is_name = all(step.event.value.startswith(("'", "('", "True", "False")) for step in (*asking, branch))
    is_name &= "'" in path[0].event.value
    # A name may be looked up in a table, but any other meeting with the program's data makes it data too.
    meetings = (step for step in (*asking, branch) if not (is_name and step.event.value in ("True", "False")))
    is_data = any(sum(not each.event.value.startswith("<") for each in step.operands) > 1 for step in meetings)
    if "b" not in branch.event.site.marks or branch.state != "differs" or is_data:
        return []
    alone = list(takewhile(lambda step: step.state == "alone", later))
    raised = [step for step in alone if step.event.kind == "X"]
    if raised or not later:  # the runs never meet again
        own = [step for step in raised[:1] if step.operands]
        if not is_name:
            return []
    else:
        own = [_computed(step) for step in alone[-1:]]
    return [
        *((step, PythonValue("raises" if raised else "only-here", step.event.value)) for step in own),
        (branch, PythonValue("branches", "")),
    ]


def _computed(step: Step) -> Step:
    """Back from a copy of a value to where the same stretch of code made it."""
    while made := [c for c in step.causes if c.state == "alone" and c.event.value == step.event.value]:
        step = made[0]
    return step
