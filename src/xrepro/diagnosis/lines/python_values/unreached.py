"""Finds the statements that a run left out of the blocks that it entered and another run did not."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from xrepro.controller.file_trees import inside
from xrepro.diagnosis.lines.python_values.events import Recording


def unreached(run: Recording, other: Recording, trees: Mapping[str, Path]) -> Iterator[tuple[str, int, bool]]:
    """The path and line of each statement in those of the trees' files that were loaded, and whether it is one."""
    here, there = _lines_run(run), _lines_run(other)
    for key, path in {event.site.id[0]: event.site.path for event in run.events if event.kind == "E"}.items():
        copies = (inside(tree, path.removeprefix(place)) for place, tree in trees.items() if path.startswith(place))
        if copy := next(copies, None):
            with suppress(SyntaxError, RecursionError):  # it may be for a newer Python than this one
                for number, is_left in _block(ast.parse(copy.read_bytes()).body, here[key], there[key], is_own=False):
                    yield path, number, is_left


def _lines_run(run: Recording) -> defaultdict[str, set[int]]:
    """By each file's key. A function's end is recorded at its last line, whether or not that ran."""
    lines = defaultdict[str, set[int]](set)
    for event in run.events:
        if event.kind != "E" and not (event.site.marks == "h" and event.value == "None"):
            lines[event.site.id[0]].add(event.line)
    return lines


def _block(block: list[ast.stmt], here: set[int], there: set[int], *, is_own: bool) -> Iterator[tuple[int, bool]]:
    is_own = is_own or (_has_run(block, here) and not _has_run(block, there))
    for statement in block:
        parts = (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ()))
        inner = [getattr(part, name, []) for part in parts for name in ("body", "orelse", "finalbody")]
        if _is_recorded(statement) and not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield statement.lineno, is_own and not _has_run([statement], here)
        for each in filter(None, inner):
            yield from _block(each, here, there, is_own=is_own)


def _has_run(block: list[ast.stmt], lines: set[int]) -> bool:
    return bool(block) and not lines.isdisjoint(range(block[0].lineno, (block[-1].end_lineno or 0) + 1))


def _is_recorded(statement: ast.stmt) -> bool:
    """Of `pass`, an import or a docstring, the recording cannot tell."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Return):
        value = statement.value
        return value is not None and not (isinstance(value, ast.Constant) and value.value is None)
    return any(isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) for node in ast.walk(statement))
