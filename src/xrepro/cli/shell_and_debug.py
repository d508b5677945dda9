"""`xrepro shell` and `xrepro debug`."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import completion, options
from xrepro.commands.interactive import live
from xrepro.commands.interactive.last_core import newest_first, stored_cores, stored_task
from xrepro.config import load_matrix
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.engine.builder import Builder
from xrepro.engine.debug_tools import CachedDebugTools
from xrepro.engine.prepared_cell import PreparedCell
from xrepro.engine.selection import select_cell, select_task
from xrepro.engine.unoptimised import unoptimised
from xrepro.errors import InfrastructureError, UsageError
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.hosting import Via
from xrepro.model.matrix import Matrix
from xrepro.operating_systems.table import system_of_core
from xrepro.reports.text import for_terminal
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.build.case import BuiltCase
from xrepro.store import load_run

OneCell = Annotated[
    str, typer.Argument(metavar="CELL", help="A cell id, or a glob that matches one.", autocompletion=completion.cells)
]


def shell(
    cell: OneCell,
    case: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start in this case's folder.", autocompletion=completion.cases)
    ] = None,
    via: options.ViaOption = None,
    file: options.MatrixFile = None,
) -> None:
    """Open a shell in a cell, with the project built. Changes are thrown away.

    Example: xrepro shell debian13-arm64-gcc-debug --case lua-5.4.4
    """
    matrix = load_matrix(file)
    with Cache().scratch() as empty:
        nothing = Case(name="shell", path=empty, run="", project=matrix.project)
        chosen = select_task(matrix, cell, case).case if case else nothing
        with _built(matrix, select_cell(matrix, cell), chosen, via) as (prepared, built):
            cwd = built.folder if case else built.env["BUILD"] or built.folder
            status = live.open_shell(prepared.environment, built, cwd)
    raise typer.Exit(status)


def debug(
    cell: OneCell,
    case: options.OneCase,
    is_live: Annotated[bool, typer.Option("--live", help="Run the case under the debugger instead.")] = False,
    source: Annotated[
        Path | None, typer.Option("--from", "--out", metavar="DIR", help="A run's folder. Default: the newest.")
    ] = None,
    number: Annotated[int, typer.Option("--crash", min=1, metavar="N", help="Which of the case's cores.")] = 1,
    via: options.ViaOption = None,
    file: options.MatrixFile = None,
) -> None:
    """Open a case's last core in gdb (a Mac's in lldb), with its sources, or run the case under gdb.

    Example: xrepro debug debian13-arm64-gcc-debug lua-5.4.4
    """
    if source and not is_live:  # a run's folder is enough, as when it was downloaded or came from `try`
        cores = stored_cores([source], *stored_task(load_run(source), cell, case))
    else:
        matrix = load_matrix(file)
        task = select_task(matrix, cell, case)
        runs = [source] if source else newest_first(options.reports_folder(matrix))
        cores = stored_cores(runs, task.cell.id, task.case.name)
        if is_live:
            live.require_terminal()
            with _built(matrix, task.cell, task.case, via, to_debug=True) as (prepared, built):
                if not (found := prepared.system.live_debugger(prepared.runner)):
                    raise UsageError(f"--live needs gdb. On a Mac, start lldb in: xrepro shell {cell} --case {case}")
                runner, gdb = found
                environment, crashed = replace(prepared.environment, runner=runner), cores[0].program if cores else None
                symbols = prepared.system.live_symbols(Cache(), prepared.runner, built.trees)
                raise typer.Exit(live.debug_live(environment, gdb, task.case, built, crashed, symbols))
    if len(cores) < number:
        have = f"only {len(cores)} cores" if cores else "no core"
        raise UsageError(f"there is {have} of {case} on {cell}. Run the case first, or use --live.")
    core = cores[number - 1]
    print(for_terminal(f"{core.crash.signature}\n{core.folder}"), file=sys.stderr)
    system, tools = system_of_core(core.folder), CachedDebugTools(Cache())
    with lease(Cache()):
        raise typer.Exit(system.open_core(core.folder, core.executable, core.crash, live.terminal_env(), tools))


@contextlib.contextmanager
def _built(
    matrix: Matrix, cell: Cell, case: Case, via: Via | None, *, to_debug: bool = False
) -> Iterator[tuple[PreparedCell, BuiltCase]]:
    with lease(Cache()), Builder(matrix, Cache(), via=via) as builder:
        try:
            prepared = builder.prepare_cell(cell, case)
            if to_debug:
                prepared = replace(prepared, environment=unoptimised(prepared.environment))
            built = builder.build(prepared.environment, case)
        except BuildFailed as failure:
            raise InfrastructureError(for_terminal(f"{failure}:\n{failure.output[-2000:]}")) from failure
        yield prepared, built
