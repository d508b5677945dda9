"""`xrepro explain`, and what `xrepro diagnose` shares with it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from xrepro.cli import options
from xrepro.cli.printing import conclude, say
from xrepro.controller.activities import Activity, overall
from xrepro.controller.cache import Cache
from xrepro.controller.hardware import cpu_count
from xrepro.controller.leases import lease
from xrepro.diagnosis.causes.changes import changed, parse_changes
from xrepro.diagnosis.causes.experiments import Experiments
from xrepro.diagnosis.causes.explain_failure import explain_failure
from xrepro.diagnosis.causes.short_timeout import ShortTimeout, if_hanging
from xrepro.engine.builder import Builder
from xrepro.engine.project_version import Version
from xrepro.engine.schedule import stopping_on_signals
from xrepro.engine.selection import select_task, with_seeds
from xrepro.engine.session import RunSettings, run_matrix
from xrepro.engine.trials import Trials
from xrepro.model.explanation import Explanation
from xrepro.model.hosting import Via
from xrepro.model.matrix import Matrix, Task
from xrepro.reports.explanation import as_markdown, as_text
from xrepro.reports.text import for_terminal
from xrepro.store import RunFolder
from xrepro.store.atomic import write_atomically
from xrepro.store.codec import encode
from xrepro.store.explanation import EXPLANATION

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write. Default: a new folder in reports/explain/.")
]
Budget = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Start no experiment after this long.")]
Timeout = Annotated[
    float | None, typer.Option(min=0.01, metavar="SECONDS", help="The case's timeout, at native speed.")
]
Repeat = Annotated[int | None, typer.Option(min=1, metavar="N", help="Look for a rare failure in this many runs.")]
Once = Annotated[bool, typer.Option("--once", help="The case is not flaky: run each experiment once.")]
Only = Annotated[str | None, typer.Option(metavar="EXPERIMENT", help="Just run this experiment of the table.")]
BUDGET = 900
_TEXT = "explanation.md"


def explain(
    cell: options.FailingCell,
    case: options.OneCase,
    out: Out = None,
    budget: Budget = BUDGET,
    timeout: Timeout = None,
    repeat: Repeat = None,
    seed: options.Seeds = None,
    once: Once = False,
    only: Only = None,
    no_lines: Annotated[bool, typer.Option("--no-lines", help="Name the cause, and do not look for its line.")] = False,
    via: options.ViaOption = None,
    jobs: options.Jobs = None,
    ref: options.Ref = None,
    source: options.SourcePath = None,
    patch: options.Patches = None,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Name the cause of a failure and its line, by changing one thing at a time.

    Example: xrepro explain debian13-arm64-gcc-debug char-sentinel
    """
    matrix = options.open_matrix(file, inventory)
    version = Version(ref, source, tuple(patch or ()))
    [task] = version.apply([select_task(matrix, cell, case, repeat)])
    [task] = with_seeds([task], seed or ())
    task = replace(task, case=replace(task.case, timeout=timeout or task.case.timeout))
    command = ["explain", task.cell.id, task.case.name]
    flags = version.arguments(file=file, inventory=inventory, via=via, timeout=timeout)
    if only:
        run_experiment(matrix, task, only, ["xrepro", *command, "--only", only, *flags], out, via, as_json)
    with investigation(matrix, out, via, budget, once) as (builder, folder, trials):
        experiments = Experiments(matrix, task, builder, folder, trials, jobs or cpu_count(), command, flags, say)

        def shorten() -> ShortTimeout | None:
            return None if timeout else if_hanging(trials, replace(task, case=experiments.case), matrix.catalog)

        found = explain_failure(experiments, shorten=shorten, locates=not no_lines)
        store_explanation(found, folder, trials)
    show_explanation(found, as_text(found), folder.path, as_json)


def run_experiment(
    matrix: Matrix, task: Task, name: str, rerun: Sequence[str], out: Path | None, via: Via | None, as_json: bool
) -> NoReturn:
    there = changed(task.cell, parse_changes(name), matrix.catalog)
    experiment = Task(there, replace(task.case, only=(), expect=()), task.repeat)
    with RunFolder.create(out, options.reports_folder(matrix) / "explain") as folder:
        run = run_matrix(matrix, [experiment], folder, RunSettings(via=via, rerun=lambda _: rerun))
    conclude(run, folder.path, as_json)


@contextmanager
def investigation(
    matrix: Matrix, out: Path | None, via: Via | None, budget: float, once: bool
) -> Iterator[tuple[Builder, RunFolder, Trials]]:
    with (
        stopping_on_signals(),
        lease(Cache()),
        RunFolder.create(out, options.reports_folder(matrix) / "explain") as folder,
        Builder(matrix, Cache(), via=via, outputs=[folder.path]) as builder,
        overall(Activity("experiments", lambda: f"{len(folder.recorded)} done")),
    ):
        folder.claim(EXPLANATION)
        folder.claim(_TEXT)
        yield builder, folder, Trials(builder, folder, time.monotonic() + budget, once=once)


def store_explanation(found: Explanation, folder: RunFolder, trials: Trials) -> None:
    write_atomically(folder.path / EXPLANATION, [encode(found), "\n"])
    write_atomically(folder.path / _TEXT, [as_markdown(found)])
    trials.finish(interrupted=found.status == "interrupted")


def show_explanation(found: Explanation, text: str, folder: Path, as_json: bool) -> NoReturn:
    files = f"For a bug tracker: {folder / _TEXT}\nIn a browser: {folder / 'index.html'}"
    print(encode(found) if as_json else f"{text}\n\n{for_terminal(files)}")
    raise typer.Exit(found.exit_code)
