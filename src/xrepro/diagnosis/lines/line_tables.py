"""The lines that a built program has code for, from its DWARF."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from xrepro.controller.file_trees import regular_files
from xrepro.diagnosis.lines.sources import Line, Sources
from xrepro.steps.build.case import BuiltCase
from xrepro.steps.build.dwarf import is_linked


def own_files(built: BuiltCase) -> Iterator[Path]:
    """Those of the case and the project, among which are their programs."""
    for place, tree in built.trees.items():
        if place not in built.dependencies:
            yield from (tree / name for name in regular_files(tree) if "CMakeFiles/" not in name)


def compiled_lines(built: BuiltCase, sources: Sources) -> set[Line]:
    """All that the ELF programs and libraries have code for, in dependencies too."""
    places: set[tuple[str, int]] = set()
    for program in filter(is_linked, own_files(built)):
        with suppress(Exception):  # a project's test data can be any bytes, and pyelftools raises any error on them
            places |= {(path, number) for path, number, _ in code_lines(program, tuple(built.trees))}
    return {line for place in places if (line := sources.line(*place))}


def code_lines(program: Path, folders: tuple[str, ...]) -> Iterator[tuple[str, int, range]]:
    """Each stretch of an ELF file's code that comes from a file in `folders`: that file, its line and the addresses."""
    from elftools.elf.elffile import ELFFile  # slow to load

    with program.open("rb") as file:
        elf = ELFFile(file)
        if not elf.has_dwarf_info(strict=True):
            return
        dwarf = elf.get_dwarf_info(follow_links=False)
        for unit in dwarf.iter_CUs():
            table = dwarf.line_program_for_CU(unit)
            paths = _paths(table, unit) if table else {}
            if table and (wanted := {number: path for number, path in paths.items() if path.startswith(folders)}):
                rows = (entry.state for entry in table.get_entries() if entry.state)
                for row, following in pairwise(rows):
                    if row.line and row.file in wanted and not row.end_sequence:
                        yield wanted[row.file], row.line, range(row.address, following.address)


def _paths(table: Any, unit: Any) -> dict[int, str]:
    """Before DWARF 5, files count from 1, and folder 0 is the compiler's own."""
    home = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
    first = int(table["version"] < 5)
    folders = [b""] * first + list(table["include_directory"])
    joined = (posixpath.join(home.value if home else b"", folders[f.dir_index], f.name) for f in table["file_entry"])
    return {number: posixpath.normpath(path).decode(errors="replace") for number, path in enumerate(joined, first)}
