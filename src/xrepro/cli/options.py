"""Options that several commands share."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import completion
from xrepro.config import load_matrix
from xrepro.config.find_files import nearest_matrix
from xrepro.config.matrix_file import load_catalog
from xrepro.config.unused_selectors import idle_selectors
from xrepro.controller.warning import warn
from xrepro.errors import UsageError
from xrepro.model.hosting import Via
from xrepro.model.jitter import MOST_SEED
from xrepro.model.matrix import Matrix
from xrepro.model.platform import Catalog
from xrepro.platforms import builtin_catalog

MatrixFile = Annotated[
    Path | None,
    typer.Option("--file", "-f", metavar="FILE", help="The matrix file. Default: the nearest matrix.yml."),
]
# Every command takes -f, so that a script can always pass it.
UnusedFile = Annotated[Path | None, typer.Option("--file", "-f", hidden=True)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Cells = Annotated[
    list[str] | None,
    typer.Argument(metavar="[CELL]...", help="Cell ids or globs.", show_default=False, autocompletion=completion.cells),
]
Suite = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this suite of the matrix.", autocompletion=completion.suites)
]
Like = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Use the cells that model this machine, such as m1.", autocompletion=completion.presets
    ),
]
FailingCell = Annotated[
    str, typer.Argument(metavar="CELL", help="The cell where the case fails.", autocompletion=completion.cells)
]
OneCase = Annotated[str, typer.Argument(metavar="CASE", help="A case's name.", autocompletion=completion.cases)]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder. Default: a new one under reports/.")]
ViaOption = Annotated[
    Via | None, typer.Option("--via", case_sensitive=False, help="Where cells run. Default: what each needs.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Jobs at once, for tasks and make. Default: the cores."),
]
Repeat = Annotated[int | None, typer.Option(min=1, metavar="N", help="Run each case this many times.")]
Seeds = Annotated[
    list[int] | None,
    typer.Option(
        "--seed", min=1, max=MOST_SEED, metavar="N", help="Give jitter this seed, and not a new one. Repeatable."
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Make it an error when a cell has no host.")]
Ref = Annotated[str | None, typer.Option(metavar="REV", help="Build this git revision of the project.")]
SourcePath = Annotated[Path | None, typer.Option("--source", metavar="PATH", help="Build this folder as the project.")]
Patches = Annotated[
    list[Path] | None, typer.Option("--patch", metavar="FILE", help="Apply this patch too. Repeatable.")
]
Inventory = Annotated[
    Path | None,
    typer.Option("--inventory", "-i", metavar="FILE", help="An Ansible inventory, in place of the matrix's."),
]


def open_matrix(file: Path | None, inventory: Path | None = None) -> Matrix:
    matrix = load_matrix(file)
    if inventory and not inventory.exists():
        raise UsageError(f"{inventory}: no such inventory")
    return replace(matrix, inventory=inventory.absolute()) if inventory else matrix


def known_catalog(file: Path | None) -> Catalog:
    """For commands that need no matrix.yml, but use the presets of one that is there."""
    return load_catalog(file) if file or nearest_matrix() else builtin_catalog()


def warn_of_idle_selectors(matrix: Matrix) -> None:
    for sentence in idle_selectors(matrix):
        warn(f"warning: {sentence}")


def reports_folder(matrix: Matrix) -> Path:
    return (matrix.path.parent if matrix.path else Path.cwd()) / "reports"
