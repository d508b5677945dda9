"""`xrepro bisect`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import options
from xrepro.cli.printing import say
from xrepro.controller.activities import Activity, overall
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.diagnosis.bisect.journal import Journal
from xrepro.diagnosis.bisect.search import Bisection, Search, make_request
from xrepro.engine.builder import Builder
from xrepro.engine.project_version import Version
from xrepro.engine.schedule import stopping_on_signals
from xrepro.engine.selection import select_task, with_seeds
from xrepro.engine.trials import Trials
from xrepro.errors import Interrupted, UsageError
from xrepro.reports.text import for_terminal, one_line
from xrepro.store import RunFolder
from xrepro.store.atomic import write_atomically
from xrepro.store.codec import encode


def bisect(
    cell: options.FailingCell,
    case: options.OneCase,
    good: Annotated[str, typer.Option(metavar="REV", help="A revision where the case passes.")],
    bad: Annotated[str, typer.Option(metavar="REV", help="A revision where it fails.")],
    fix: Annotated[bool, typer.Option("--fix", help="Find the commit that fixed it; --bad is the older.")] = False,
    repeat: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Clean runs that make a commit good. Default: by the rate.")
    ] = None,
    output: Annotated[
        str | None, typer.Option(metavar="REGEX", help="It is this failure only if the output matches too.")
    ] = None,
    seed: options.Seeds = None,
    restart: Annotated[bool, typer.Option("--restart", help="Do not resume an interrupted search.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: a new folder in reports/bisect/.")
    ] = None,
    via: options.ViaOption = None,
    source: options.SourcePath = None,
    patch: options.Patches = None,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Find the first commit with this failure. After an interrupt, the same command resumes.

    Example: xrepro bisect debian13-arm64-gcc-debug parser --good v1.2 --bad main
    """
    try:
        re.compile(output or "")
    except re.error as error:
        raise UsageError(f"--output is not a regular expression: {error}") from None
    matrix = options.open_matrix(file, inventory)
    version = Version(None, source, tuple(patch or ()))
    [task] = with_seeds(version.apply([select_task(matrix, cell, case)]), seed or ())
    flags = version.arguments(file=file, inventory=inventory, via=via)
    cache = Cache()
    with stopping_on_signals(), lease(cache):
        request = make_request(cache, task, good, bad, fix=fix, runs=repeat, output=output)
        key = request.key(via, matrix.hosts, matrix.network, matrix.compile)
        with (
            cache.lock(f"bisect-{key}", holder="making the same search"),
            cache.scratch() as scratch,
            RunFolder.create(out, options.reports_folder(matrix) / "bisect") as folder,
            Builder(matrix, cache, via=via) as builder,
            overall(Activity("commits", lambda: f"{len(folder.recorded)} tried")),
        ):
            data = folder.claim("bisection.json")
            journal = Journal(cache.folder("bisections") / f"{key}.jsonl")
            trials = Trials(builder, folder, once=repeat == 1)
            if restart:
                journal.forget()
            found = None
            try:
                found = Search(request, trials, folder, journal, flags, say).run(scratch)
                write_atomically(data, [encode(found), "\n"])
                journal.forget()
            except Interrupted:
                raise Interrupted("interrupted. The same command resumes.") from None
            finally:
                trials.finish(interrupted=found is None)
    print(encode(found) if as_json else for_terminal(f"{_conclusion(found)}\nReports: {folder.path / 'index.html'}"))
    raise typer.Exit(0 if found.commit else 1)


def _conclusion(found: Bisection) -> str:
    what = "The commit that fixed" if found.looked_for == "fix" else "The first commit with"
    lines = [f"{what} {one_line(found.signature)} on {found.cell} is"]
    if not found.commit:
        lines[0] += f" one of these {len(found.candidates)}, since skipped commits hide it"
    lines += [one_line(f"{c.commit} {c.subject} ({c.author}, {c.date[:10]})") for c in found.candidates]
    return ":\n  ".join([lines[0], "\n  ".join(lines[1:])])
