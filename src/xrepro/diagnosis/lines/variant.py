"""Builds and runs the case in a variant of a cell, without the cost of reading its crashes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from xrepro.controller.file_trees import read_tail, regular_files
from xrepro.diagnosis.lines.clue import Contrast, NoClues
from xrepro.errors import InfrastructureError, Unavailable, UsageError
from xrepro.hosts.contract import Share
from xrepro.model.case import Outcome
from xrepro.model.cell import Cell
from xrepro.model.platform import Trait
from xrepro.steps.build.cached_build import BuildFailed, logs_of
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.evidence.suite_record import TestRecord, events_in
from xrepro.steps.evidence.suite_reports import TestReports, read_test_reports
from xrepro.steps.execute.events import Observation
from xrepro.steps.execute.reproducer import Reproducer
from xrepro.steps.verdict.outcome import outcome_of

_LOG_BYTES = 64 << 20


def build_variant(
    contrast: Contrast,
    cell: Cell,
    trait: Trait | None,
    adapt: Callable[[CellEnvironment], CellEnvironment] = lambda environment: environment,
) -> Reproducer:
    if contrast.is_late():
        raise NoClues("the time budget was spent")
    builder, case = contrast.builder, contrast.case
    if trait:  # which cannot reach into a wheel that the other cell only downloads
        case = replace(case, from_source=tuple(package.name for package in contrast.sources.compiled_packages))
    try:
        prepared = builder.prepare_cell(replace(cell, traits=(*cell.traits, trait)) if trait else cell, case)
        environment = adapt(prepared.environment)
        return Reproducer(builder.cache, environment, prepared.supervisor, case, builder.build(environment, case))
    except BuildFailed as failure:  # its errors are about our instrumentation, and not about the user's code
        raise NoClues(f"the special build that this takes does not work for this case on {cell.id}") from failure
    except (Unavailable, InfrastructureError, UsageError) as error:
        raise NoClues(str(error).partition("\n")[0]) from error


def with_share(environment: CellEnvironment, variable: str, share: Share, more: Mapping[str, str]) -> CellEnvironment:
    env = {**environment.env, variable: environment.place(share), **more}
    return replace(environment, shares=(*environment.shares, share), env=env)


def outcome_in(reproducer: Reproducer, seen: Observation) -> Outcome:
    if seen.excess or any(not event.ignored for event in seen.of("crash", "death")):
        return "crash"
    case, cell = reproducer.case, reproducer.environment.cell
    return outcome_of(seen, case, cell, (), reports_in(reproducer, seen), reproducer.deadline).outcome


def reports_in(reproducer: Reproducer, seen: Observation) -> TestReports:
    record = TestRecord(events_in(seen.folder / "logs", reproducer.environment.languages))
    return read_test_reports(seen, reproducer.case, record)


def build_logs(reproducer: Reproducer, ending: str) -> str:
    folders = dict.fromkeys((*reproducer.built.logs, *map(logs_of, reproducer.built.shares.values())))
    files = (logs / name for logs in folders for name in regular_files(logs) if name.endswith(ending))
    return "\n".join(read_tail(file, _LOG_BYTES) for file in files)
