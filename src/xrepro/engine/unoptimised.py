"""Gets the variables that an optimiser has removed from a crash, by one more run of a build without it."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xrepro.controller.activities import doing
from xrepro.engine.builder import Builder
from xrepro.engine.prepared_cell import PreparedCell
from xrepro.errors import InfrastructureError
from xrepro.languages.contract import CrashFiles
from xrepro.model.case import Case
from xrepro.model.crash import Crash, Frame
from xrepro.model.result import Result
from xrepro.readers.signatures.crash_signature import own_frames
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.evidence.crashes import CrashFinder
from xrepro.steps.evidence.file_store import FileStore
from xrepro.steps.evidence.lost_tests import SuiteRuns
from xrepro.steps.evidence.panics import RuntimeReports
from xrepro.steps.evidence.source_lines import SourceFinder
from xrepro.steps.execute.reproducer import Reproducer


def unoptimised(environment: CellEnvironment) -> CellEnvironment:
    more = {
        name: value
        for each in environment.languages
        for name, value in each.settings.unoptimised(environment.cell).items()
    }
    return replace(environment, env={**environment.env, **more})


def with_variables(result: Result, builder: Builder, prepared: PreparedCell, case: Case) -> Result:
    """The outcome, the stacks and the cores stay those of the first run."""
    cell, languages = prepared.environment.cell, prepared.environment.languages
    suffixes = tuple(suffix for each in languages if each.settings.unoptimised(cell) for suffix in each.suffixes)
    frames = (frame for crash in result.crashes if crash.signal for frame in own_frames(crash.frames))
    if not any((frame.file or "").endswith(suffixes) for frame in frames):
        return result
    try:
        with doing(f"running {case.name} on {cell.id} again, without optimisation"):
            twins = _crashes_again(builder, prepared, case.with_seeds(result.seed) if result.seed else case)
    except (BuildFailed, InfrastructureError) as error:
        return replace(result, notes=(*result.notes, f"a rerun for the variables failed: {error}"))
    return replace(result, crashes=tuple(_with_variables_of(twins, crash) for crash in result.crashes))


def _crashes_again(builder: Builder, prepared: PreparedCell, case: Case) -> list[Crash]:
    environment = unoptimised(prepared.environment)
    built = builder.build(environment, case)
    case = replace(case, expect=())  # this run is not judged, so its first stacks will do
    reproducer = Reproducer(builder.cache, environment, prepared.supervisor, case, built, builder.budget)
    with builder.cache.scratch() as scratch, reproducer.run_once() as seen:
        sources = SourceFinder(built.trees)
        finder = CrashFinder(
            prepared.system.crash_reader(prepared.runner, built.trees, builder.debug_tools),
            sources,
            FileStore(scratch),
            lambda: Path(tempfile.mkdtemp(dir=scratch)) / "crash",
            case.ignore_crashes,
            sanitized=False,
            runtime=RuntimeReports(environment.languages, sources, CrashFiles(scratch, built.env, sources.find)),
        )
        return SuiteRuns(finder, reproducer).complete(seen, finder.find(seen))[1]


def _with_variables_of(twins: Sequence[Crash], crash: Crash) -> Crash:
    own = own_frames(crash.frames)
    for twin in twins:
        theirs = own_frames(twin.frames)
        if crash.signal and twin.signal == crash.signal and _lines(theirs) == _lines(own):
            richer = {
                id(frame): replace(frame, arguments=other.arguments, locals=other.locals)
                for frame, other in zip(own, theirs, strict=True)
            }
            frames = tuple(richer.get(id(frame), frame) for frame in crash.frames)
            return replace(crash, frames=frames, notes=(*crash.notes, "the variables are from an unoptimised rerun"))
    return crash


def _lines(frames: Sequence[Frame]) -> list[tuple[str | None, int | None]]:
    return [(frame.file, frame.line) for frame in frames]
