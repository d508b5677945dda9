"""Finds the lines that a Mac build has and a Linux build lacks, and that the case never reached."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from xrepro.diagnosis.lines.line_tables import code_lines, compiled_lines, own_files
from xrepro.diagnosis.lines.python_values.runs import record_whole_runs
from xrepro.diagnosis.lines.python_values.unreached import unreached
from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.engine.builder import Builder
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import Share
from xrepro.languages.python.language import PYTHON
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.operating_systems.macmodel.code_log import addresses_run, logging_variables
from xrepro.operating_systems.macmodel.debug_files import DebugFiles, is_loadable
from xrepro.steps.build.cached_build import BuildFailed
from xrepro.steps.build.case import BuiltCase
from xrepro.steps.execute.reproducer import Reproducer


def never_run(builder: Builder, case: Case, mac: Cell, linux: Cell) -> tuple[str, ...]:
    """As `file:first-last`. It runs the case once more."""
    reproducer = builder.reproducer(mac, case)
    sources = Sources(reproducer.built.trees, reproducer.built.dependencies)
    ways = (_compiled, _python) if builder.language(mac, case) is PYTHON else (_compiled,)
    return tuple(lines for way in ways for lines in way(builder, reproducer, linux, sources))


def _python(builder: Builder, mac: Reproducer, linux: Cell, sources: Sources) -> tuple[str, ...]:
    """Python builds everything, so code counts as the Mac's own if it is in a block that only the Mac's run enters."""
    try:
        other = builder.reproducer(linux, mac.case)
    except BuildFailed as failure:
        raise InfrastructureError("it does not build on Linux, which its Python is compared with") from failure
    here, there = record_whole_runs(mac, other)
    if not (here and there) or here.is_cut or there.is_cut:
        raise InfrastructureError("the runs that record Python's lines did not both pass, or were too long")
    own = {place: tree for place, tree in mac.built.trees.items() if place not in mac.built.dependencies}
    found = unreached(here, there, own)
    lines = {line: is_left for path, number, is_left in found if (line := sources.line(path, number))}
    return tuple(_stretches(lines, {line for line in lines if lines[line]}))


def _compiled(builder: Builder, reproducer: Reproducer, linux: Cell, sources: Sources) -> tuple[str, ...]:
    built, case, environment = reproducer.built, reproducer.case, reproducer.environment
    debug_files = DebugFiles(builder.cache, environment.runner, built.trees)
    code = [
        (program.name, line, addresses)
        for program in own_files(built)
        if is_loadable(program)
        for line, addresses in _lines(debug_files.of(program), built, sources)
    ]
    built_lines = {line for _, line, _ in code}
    if not (left := built_lines and built_lines - _on_linux(builder, case, linux)):
        return ()
    out = environment.place(Share("out", Path(), "write", built.shares[built.folder].key))
    logged = replace(built, env=built.env | logging_variables(f"{out}/logs"))
    with replace(reproducer, built=logged).run_once("none") as seen:
        ran = addresses_run(seen.folder / "logs")
        if seen.end.code != 0 or not any(ran.values()):
            raise InfrastructureError("the run that logs each instruction did not pass")
    left -= {line for name, line, at in code if not ran.get(name, set()).isdisjoint(at[::4])}
    return tuple(
        _stretches(built_lines, {line for line in left if sources.around(line).get(line.number, "").strip("{}); \t")})
    )


def _on_linux(builder: Builder, case: Case, cell: Cell) -> set[Line]:
    try:
        built = builder.reproducer(cell, case).built
    except BuildFailed:  # then all of it is for a Mac
        return set()
    return compiled_lines(built, Sources(built.trees, built.dependencies))


def _lines(program: Path, built: BuiltCase, sources: Sources) -> Iterator[tuple[Line, range]]:
    for path, number, addresses in code_lines(
        program, tuple(place for place in built.trees if place not in built.dependencies)
    ):
        if (line := sources.line(path, number)) and not line.package:
            yield line, addresses


def _stretches(built: Iterable[Line], left: set[Line]) -> Iterator[str]:
    """Lines are joined where no other code lies between them."""
    for (file, is_left), group in groupby(sorted(built), lambda line: (line.file, line in left)):
        first, *rest = (line.number for line in group)
        if is_left:
            yield f"{file}:{first}" + (f"-{rest[-1]}" if rest else "")
