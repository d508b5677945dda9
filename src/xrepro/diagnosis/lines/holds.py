"""The holds that a seed makes, and the lines on both sides of one of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.engine.builder import Builder
from xrepro.languages.contract import CrashFiles
from xrepro.model.matrix import Task
from xrepro.readers.signatures.crash_signature import function_name
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.panics import RuntimeReports
from xrepro.steps.evidence.source_lines import SourceFinder

# The held thread, the one that had started it, one that slept meanwhile, and one that went on in another way.
Role = Literal["held", "creator", "woke", "went-on"]
_SIDES: tuple[tuple[Role, ...], ...] = (("woke", "went-on"), ("held", "creator"))


@dataclass(frozen=True)
class Witness:
    role: Role
    line: Line
    function: str | None


def holds_of(builder: Builder, task: Task) -> list[str]:
    """Their names, the longest first."""
    with builder.reproducer(task.cell, task.case).run_once("none") as seen:
        return [hold.name for hold in sorted(seen.of("held"), key=lambda hold: -hold.microseconds)]


def witnesses(builder: Builder, task: Task, sources: Sources) -> Iterator[Witness]:
    """Of a task with one hold: the line that did not wait, and then the line that was late, as far as they show."""
    case = replace(task.case, jitter=replace(task.case.jitter, saves_stacks=True))
    prepared, reproducer = builder.prepare_cell(task.cell, case), builder.reproducer(task.cell, case)
    environment, built = prepared.environment, reproducer.built
    reader = prepared.system.crash_reader(
        prepared.runner, {**built.trees, **environment.toolchain_trees}, builder.debug_tools
    )
    with builder.cache.scratch() as scratch, reproducer.run_once("none") as seen:
        finder, store = SourceFinder(built.trees), FileStore(scratch)
        runtime = RuntimeReports(environment.languages, finder, CrashFiles(scratch, built.env, finder.find))

        def in_role(role: Role) -> Iterator[Witness]:
            for event in (event for event in seen.of("witness") if event.name == role):
                crash = runtime.complete(seen, reader.examine(seen, event, store, scratch / str(event.snapshot)).crash)
                found = (
                    Witness(role, line, function_name(frame) if frame.function else None)
                    for frame in crash.frames
                    if (line := sources.line(frame.path or frame.file, frame.line))
                )
                yield from sorted(found, key=lambda witness: bool(witness.line.package))[:1]

        for roles in _SIDES:
            if witness := next((each for role in roles for each in in_role(role)), None):
                yield witness
