"""`xrepro triage`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import options
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.engine.debug_tools import CachedDebugTools
from xrepro.errors import UsageError
from xrepro.model.crash import Crash
from xrepro.operating_systems.linux.gdb import COMMANDS
from xrepro.operating_systems.linux.imported_core import read_core
from xrepro.platforms import builtin_catalog
from xrepro.readers import nearest_cell, read_report, read_sample
from xrepro.readers.presets import suggested_presets
from xrepro.reports.terminal import describe_crash
from xrepro.reports.text import for_terminal
from xrepro.steps.evidence.crash_folder import SYSROOT

_LARGEST_REPORT = 64 << 20


def triage(
    report: Annotated[Path, typer.Argument(metavar="FILE", help="A crash report or a core.")],
    program: Annotated[
        Path | None, typer.Argument(metavar="[EXECUTABLE]", help="A core's executable.", show_default=False)
    ] = None,
    executable: Annotated[
        Path | None, typer.Option("--executable", "--exe", metavar="FILE", help="The same as EXECUTABLE.")
    ] = None,
    sysroot: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Holds a core's libraries. Default: this machine's.")
    ] = None,
    file: options.UnusedFile = None,
    as_json: options.Json = False,
) -> None:
    """Read a sanitizer, Valgrind, JVM, macOS or iOS report, `sample` output or a core, and name the nearest cell.

    Example: xrepro triage lua-2026-03-01-101500.ips
    """
    crashes, text = read_report_file(report, program or executable, sysroot)
    cells = nearest_cell(crashes[0], builtin_catalog())
    presets = suggested_presets(crashes[0], text, builtin_catalog())
    if as_json:
        found = {"crashes": [asdict(crash) for crash in crashes], "cells": cells, "presets": presets}
        print(json.dumps({"format": 1, **found}, indent=2))
        return
    for crash in crashes:
        print(describe_crash(crash, full=True), end="\n\n")
    origin = ", ".join(f"{name} {value}" for name, value in crashes[0].origin.items())
    print(for_terminal(f"It came from: {origin or 'a platform that it does not name'}"))
    print(f"Nearest cells: {', '.join(cells) or 'none; xrepro does not have that architecture'}")
    if presets:
        others = f" (or {', '.join(presets[1:])})" if presets[1:] else ""
        print(f"To reproduce it: xrepro try FILE --like {presets[0]}{others}")


def read_report_file(
    report: Path, executable: Path | None = None, sysroot: Path | None = None
) -> tuple[tuple[Crash, ...], str]:
    """Its crashes, of which there is at least one, and its text unless it is a core."""
    text = ""
    try:
        with report.open("rb") as opened:
            start = opened.read(_LARGEST_REPORT)
        if start.startswith(b"\x7fELF"):
            crashes: tuple[Crash, ...] = (_core(report, executable, sysroot),)
        else:
            encoding = "utf-16" if start.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
            text = start.decode(encoding, errors="replace")
            crashes = read_report(text, errors=True) or read_sample(text)
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from error
    if not crashes:
        raise UsageError(f"{report} is no core, and no report of a sanitizer, Valgrind, the JVM or macOS")
    return crashes, text


def _core(path: Path, executable: Path | None, sysroot: Path | None) -> Crash:
    if not executable:
        raise UsageError(f"a core needs its executable: xrepro triage {path} EXECUTABLE")
    ours = path.with_name(SYSROOT) if path.with_name(COMMANDS).exists() else None
    try:
        with lease(Cache()):
            return read_core(CachedDebugTools(Cache()), path, executable, sysroot or ours or Path("/"))
    except ValueError as error:
        raise UsageError(str(error)) from error
