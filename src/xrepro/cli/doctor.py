"""`xrepro doctor`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from xrepro.cli import options
from xrepro.cli.provision import open_any_matrix
from xrepro.commands.provision.readiness import CellReadiness, readiness_of
from xrepro.commands.provision.trial_run import TrialRun
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.engine.builder import Builder
from xrepro.engine.schedule import stopping_on_signals
from xrepro.engine.selection import select_cells
from xrepro.reports.text import for_terminal


def doctor(
    cells: options.Cells = None,
    suite: options.Suite = None,
    via: options.ViaOption = None,
    strict: options.Strict = False,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch the packages and images that cells lack, and try those cells too.")
    ] = False,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Try each cell, and say where it runs, or what is missing and how to fix it.

    Example: xrepro doctor '*-arm64-*'
    """
    matrix = open_any_matrix(file, inventory)
    selected = select_cells(matrix, cells or (), suite)
    with stopping_on_signals(), lease(Cache()), Builder(matrix, Cache(), via=via) as builder:
        findings = readiness_of(builder.hosts, matrix, selected, TrialRun(builder.cache, download))
    if as_json:
        print(json.dumps([{"cell": cell, **asdict(finding)} for cell, finding in findings.items()], indent=2))
    else:
        print(for_terminal(_table(findings)))
    states = {each.state for finding in findings.values() for each in (finding, *finding.cases.values())}
    raise typer.Exit(3 if "error" in states or (strict and "no-host" in states) else 0)


def _table(findings: "dict[str, CellReadiness]") -> str:
    rows = []
    for cell, finding in findings.items():
        rows.append((cell, finding))
        rows += [(f"  {case}", other) for case, other in finding.cases.items()]
    width = max((len(name) for name, _ in rows), default=0)
    lines = [f"{name:<{width}}  {finding.state:<10}  {_words(finding)}" for name, finding in rows]
    ready = sum(finding.state == "ready" for finding in findings.values())
    return "\n".join([*lines, "", f"{ready} of {len(findings)} cells can run."])


def _words(finding: CellReadiness) -> str:
    if finding.state != "ready":
        return " ".join(str(finding.reason).split())
    where = f"{finding.via} on {', '.join(finding.hosts)}" if finding.hosts else str(finding.via)
    return where + ", emulated" * finding.emulated + (f" ({finding.reason})" if finding.reason else "")
