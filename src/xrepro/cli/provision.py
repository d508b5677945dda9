"""`xrepro provision`."""

import getpass
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from xrepro.cli import options
from xrepro.commands.provision.plan import CellAndCase, cells_and_cases, plan_provisioning
from xrepro.commands.provision.playbook import PlaybookStep, run_playbook
from xrepro.config.find_files import existing, nearest_matrix
from xrepro.controller import activities
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.distributions.pinned_tools import native_cell
from xrepro.engine.builder import Builder
from xrepro.engine.schedule import stopping_on_signals
from xrepro.engine.selection import select_cells
from xrepro.hosts.ssh.inventory import working_folder
from xrepro.model.hosting import Via
from xrepro.model.matrix import Matrix, Task
from xrepro.platforms import builtin_catalog
from xrepro.reports.text import for_terminal


def provision(
    cells: options.Cells = None,
    suite: options.Suite = None,
    check: Annotated[bool, typer.Option("--check", help="Say what would change, and change nothing.")] = False,
    via: options.ViaOption = None,
    runners: Annotated[
        str | None,
        typer.Option(metavar="GROUP", help="Give this inventory group the sandbox or Docker, not this machine."),
    ] = None,
    ask_password: Annotated[bool, typer.Option("--ask-become-pass", "-K", help="Ask for sudo's password.")] = False,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Install what cells need on the machines where they run, with Ansible.

    Example: xrepro provision 'farm-*' --check
    """
    matrix = open_any_matrix(file, inventory)
    work = cells_and_cases(matrix, select_cells(matrix, cells or (), suite))
    with activities.display.aside():
        password = getpass.getpass("sudo's password: ") if ask_password else None
    out = sys.stderr if as_json else sys.stdout
    done = _provision(matrix, work, via, out, check=check, runners=runners, password=password)
    if as_json:
        print(json.dumps(done, indent=2))
    raise typer.Exit(3 if done["failed"] else 0)


def provision_tasks(matrix: Matrix, tasks: Sequence[Task], via: Via | None) -> None:
    """For `run --provision`. A host that fails here costs its own cells their results, and no others."""
    _provision(matrix, [(task.cell, task.case) for task in tasks], via, sys.stderr)


def open_any_matrix(file: Path | None, inventory: Path | None) -> Matrix:
    """Outside a project, one cell for each architecture stands in for the matrix."""
    if file or nearest_matrix():
        return options.open_matrix(file, inventory)
    catalog = builtin_catalog()
    cells = tuple(replace(native_cell(), arch=arch) for arch in catalog.arches.values() if not arch.cross_only)
    found = existing(inventory, "file or folder") if inventory else None
    return Matrix(path=None, catalog=catalog, cells=cells, cases=(), inventory=found)


def _provision(
    matrix: Matrix,
    work: "Sequence[CellAndCase]",
    via: Via | None,
    out: TextIO,
    *,
    check: bool = False,
    runners: str | None = None,
    password: str | None = None,
) -> dict[str, Any]:
    steps: list[PlaybookStep] = []

    def say(state: str, text: str) -> None:
        print(for_terminal(f"{state:<13}{text}".replace("\n", "\n" + " " * 13)), file=out, flush=True)

    def report(step: PlaybookStep) -> None:
        steps.append(step)
        state = "would change" if check and step.state == "changed" else step.state
        say(state, f"{step.host}: {step.task}" + (f"\n{step.detail}" if step.detail else ""))

    with stopping_on_signals():
        with lease(Cache()), Builder(matrix, Cache(), via=via) as builder:
            plan = plan_provisioning(builder, matrix, work, runners)
        for cell, reason in plan.left_out.items():
            say("left out", f"{cell}: {reason}")
        for failure in plan.failures:
            say("failed", failure)
        cwd = working_folder(matrix)
        for playbook_run, hosts in plan.requirements.items():
            requirements = {host: wanted.as_variables() for host, wanted in hosts.items()}
            run_playbook(
                playbook_run.playbook,
                playbook_run.inventory,
                requirements,
                cwd=cwd,
                check=check,
                report=report,
                password=password,
            )
    changed = sum(step.state == "changed" for step in steps)
    failed = sum(step.state == "failed" for step in steps) + len(plan.failures)
    machines = len({step.host for step in steps})
    counts = f"{changed} {'would change' if check else 'changed'}, {failed} failed"
    print(f"{machines} machine{'s' * (machines != 1)}: {counts}", file=out)
    return {
        "check": check,
        "changed": changed,
        "failed": failed,
        "steps": [asdict(step) for step in steps],
        "errors": plan.failures,
        "left_out": plan.left_out,
    }
