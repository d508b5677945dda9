"""`xrepro check-model`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import options
from xrepro.cli.provision import open_any_matrix
from xrepro.commands import model_check
from xrepro.config import parse_cell
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.engine.builder import Builder
from xrepro.engine.schedule import stopping_on_signals
from xrepro.reports.text import for_terminal


def check_model(
    cell: Annotated[
        str | None,
        typer.Argument(metavar="[CELL]", help="A Mac's cell. Default: this Mac, or on Linux the model itself."),
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the built probes in this new folder.")] = None,
    programs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Run the probes that --save kept, and build none.")
    ] = None,
    via: options.ViaOption = None,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Run the Mac model's probes on a real Mac, and list where the two differ.

    Example: xrepro check-model macos-arm64-clang-debug
    """
    matrix = open_any_matrix(file, inventory)
    default = f"{'macos' if sys.platform == 'darwin' else 'macmodel'}-arm64-clang-debug"
    with stopping_on_signals(), lease(Cache()), Builder(matrix, Cache(), via=via) as builder:
        check = model_check.check_model(
            builder, parse_cell(cell or default, matrix.catalog), programs=programs, save=save
        )
    print(json.dumps(asdict(check), indent=2) if as_json else for_terminal(_listing(check)))
    raise typer.Exit(1 if check.differences else 0)


def _listing(check: model_check.ModelCheck) -> str:
    lines = [
        f"{each.probe}\n  model: {each.model or '(nothing)'}\n  found: {each.found or '(nothing)'}"
        for each in check.differences
    ]
    if not lines:
        return f"{check.cell} gives all {check.facts} of the model's answers."
    said = [f"\nThe probes also printed:\n{check.stderr.rstrip()}"] if check.stderr.strip() else []
    return "\n".join(
        [*lines, *said, f"\n{check.cell} differs from the model in {len(lines)} of {check.facts} answers."]
    )
