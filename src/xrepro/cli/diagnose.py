"""`xrepro diagnose`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import completion, explain, options
from xrepro.cli.printing import say
from xrepro.cli.triage import read_report_file
from xrepro.config import parse_cell, single_file_matrix
from xrepro.config.cases import PROGRAMS
from xrepro.config.preset_cells import PresetCells
from xrepro.controller.hardware import cpu_count, native_arch
from xrepro.diagnosis.causes.diagnosis import with_attempt, without_failure
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.explain_failure import explain_failure
from xrepro.diagnosis.causes.reproduction import Reproduction
from xrepro.diagnosis.causes.short_timeout import if_quick
from xrepro.diagnosis.causes.timing import Timing
from xrepro.diagnosis.causes.whats_left import with_whats_left
from xrepro.diagnosis.causes.with_jitter import with_jitter
from xrepro.engine.like.loop import presets_for
from xrepro.engine.project_version import Version
from xrepro.engine.selection import select_tasks, with_seeds
from xrepro.errors import Interrupted, UsageError
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.explanation import Explanation
from xrepro.model.matrix import Matrix, Task
from xrepro.readers.presets import suggested_presets
from xrepro.reports.explanation import as_summary

_USUAL_MACHINES = ("graviton", "ibm-z", "rpi32", "x86-32")  # for a file with no machine named


def diagnose(
    reproducer: Annotated[
        str,
        typer.Argument(
            metavar="FILE|CASE",
            help="A .c, .cpp, .rs, .go, .py or .sh file, a case's or a project's folder, or a case of the matrix.",
            autocompletion=completion.cases,
        ),
    ],
    like: options.Like = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the machine from this crash report.")
    ] = None,
    cell: Annotated[
        str | None, typer.Option("--cell", metavar="CELL", help="Start from this cell, in place of a machine.")
    ] = None,
    out: explain.Out = None,
    budget: explain.Budget = explain.BUDGET,
    timeout: explain.Timeout = None,
    repeat: explain.Repeat = None,
    seed: options.Seeds = None,
    once: explain.Once = False,
    only: explain.Only = None,
    via: options.ViaOption = None,
    jobs: options.Jobs = None,
    ref: options.Ref = None,
    source: options.SourcePath = None,
    patch: options.Patches = None,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Reproduce a bug as on the reporter's machine, and name its cause and its line.

    Example: xrepro diagnose bug.c --like m1
    """
    if sum(map(bool, (like, report, cell))) > 1:
        raise UsageError("--like, --report and --cell each choose where to start, so give only one")
    if only and not cell:
        raise UsageError("--only needs --cell, the cell that the experiment changes")
    started, version = time.monotonic(), Version(ref, source, tuple(patch or ()))
    matrix, tasks = _open(reproducer, file, inventory, repeat, has_start=bool(like or report or cell))
    task = version.apply(tasks)[0]
    task = replace(task, case=replace(task.case, timeout=timeout or task.case.timeout))
    preset = _preset(like, report, matrix, task.case)
    cells = [parse_cell(cell, matrix.catalog)] if cell else _usual_cells(matrix, tasks)
    if seed:
        [task] = with_seeds([replace(task, cell=cells[0])], seed)
    flags = version.arguments(file=file, inventory=inventory, via=via, timeout=timeout)
    jobs = jobs or cpu_count()

    def command(start: Cell) -> list[str]:
        return ["diagnose", reproducer, "--cell", start.id]

    def rerun(start: Cell, experiment: str = "baseline") -> list[str]:
        return ["xrepro", *command(start), "--only", experiment, *flags]

    if only:
        explain.run_experiment(matrix, replace(task, cell=cells[0]), only, rerun(cells[0], only), out, via, as_json)
    with explain.investigation(matrix, out, via, budget, once) as (builder, folder, trials):
        try:
            short = None if timeout else if_quick(trials, task, matrix.catalog)
            hurried = replace(task, case=short.case) if short else task
            search = Reproduction(hurried, trials, folder, jobs, rerun, say)
            attempt = search.like(preset) if preset else search.first_of(cells)
            start = attempt.failing or (cells[0] if cell else None)
            task = replace(task, cell=start or task.cell)
            experiments = Experiments(matrix, task, builder, folder, trials, jobs, command(task.cell), flags, say)
            if start:
                hangs = attempt.results[start].outcome == "hang"
                found = explain_failure(experiments, shorten=lambda: short if hangs else None)
            else:
                found = without_failure(task.case, attempt)
            at_home = {short.cell: short.sound} if short else {}
            tried = {start: attempt.results[start]} if start else attempt.results | at_home
            timed = with_jitter(found, Timing(experiments, rerun), tried)
            if timed.cell != found.cell:
                task = replace(task, cell=parse_cell(timed.cell, matrix.catalog))
            found = with_attempt(timed, matrix, task, preset, attempt)
            if preset and preset.on_linux and not found.reproduced:
                found = with_whats_left(found, builder, matrix, task.case, preset, attempt)
        except Interrupted:
            found = Explanation(cell=task.cell.id, case=task.case.name, status="interrupted", reproduced=False)
        found = replace(found, seconds=round(time.monotonic() - started, 3))
        explain.store_explanation(found, folder, trials)
    explain.show_explanation(found, as_summary(found), folder.path, as_json)


def _open(
    reproducer: str, file: Path | None, inventory: Path | None, repeat: int | None, *, has_start: bool
) -> tuple[Matrix, list[Task]]:
    """A case of the matrix goes before a folder of that name, and a file before both."""
    path = Path(reproducer)
    if not (path.is_file() or "/" in reproducer or (path.suffix in (*PROGRAMS, ".sh") and not file)):
        try:
            matrix = options.open_matrix(file, inventory)
            # A machine or a cell that the user names need not be in the matrix.
            anywhere = replace(matrix, cases=tuple(replace(case, only=()) for case in matrix.cases))
            found = select_tasks(anywhere if has_start else matrix, cells=["*"], cases=[reproducer], repeat=repeat)
            cases = {case.name: case for case in matrix.cases}
            tasks = [replace(task, case=cases[task.case.name]) for task in found]
        except UsageError:
            if not path.is_dir():
                raise
        else:
            if len(names := sorted({task.case.name for task in tasks})) > 1:
                raise UsageError(f"'{reproducer}' matches {len(names)} cases, such as {names[0]}; name one")
            return matrix, tasks
    axes = {"os": ["debian13"], "arch": [native_arch().name], "toolchain": ["gcc"], "profile": ["debug"]}
    matrix = single_file_matrix(path, **axes, traits=["none"], trusted_by=file, catalog=options.known_catalog(file))
    return matrix, [Task(matrix.cells[0], matrix.cases[0], repeat or matrix.cases[0].repeat)]


def _preset(like: str | None, report: Path | None, matrix: Matrix, case: Case) -> PresetCells | None:
    if report:
        crashes, text = read_report_file(report)
        presets = suggested_presets(crashes[0], text, matrix.catalog)
        if not presets:
            origin = ", ".join(crashes[0].origin.values()) or "a platform that it does not name"
            raise UsageError(f"no preset fits {report}, which came from {origin}. Name the machine with --like.")
        like = presets[0]
        say(f"{report} suggests --like {like}" + f" (or {', '.join(presets[1:])})" * (len(presets) > 1))
    return presets_for(like, matrix, [case])[case.name] if like else None


def _usual_cells(matrix: Matrix, tasks: list[Task]) -> list[Cell]:
    """The matrix's, of which those where the case is expected to fail come first."""
    if not matrix.path:
        cells = [parse_cell(matrix.catalog.presets[name].cell, matrix.catalog) for name in _USUAL_MACHINES]
        return [*cells, *matrix.cells]
    return [task.cell for task in sorted(tasks, key=lambda t: t.case.expectation(t.cell).any[0].outcome == "pass")]
