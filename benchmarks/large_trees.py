"""A rerun after one edit, in a project of 2,000 compiled files and in a tree of 50,000 files."""

import uuid
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.figures import Row, cost_of, in_turns
from benchmarks.plain import Plain
from benchmarks.project import ARM64, PASSES, Project
from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import copy_tree, remove_tree

_TREES = ((4_000, 2_000), (50_000, 20))  # files, and those of them that are compiled
_MAKEFILE = """\
demo: $(patsubst %.c,%.o,$(wildcard c/*.c))
\t$(CC) $^ -o $@
%.o: %.c
\t$(CC) $(CFLAGS) -MMD -I. -c $< -o $@
"""
_COMMIT = (
    "git init -q && git add . && git -c user.name=Bench -c user.email=bench@example.org -c gc.auto=0 commit -qm All"
)


def large(folder: Path, rounds: int) -> Iterator[Row]:
    mark, plain = uuid.uuid4().hex, Plain(ARM64)
    try:
        for files, units in _TREES:
            now = _tree(folder / str(files), files, units, mark)
            copy_tree(now.folder / "source", own := folder / f"{files}-own")
            edits = [partial(_edit, now), partial(plain.run, 'touch c/main.c; make -j"$XREPRO_JOBS" CC="$CC"', own)]
            in_turns(1, *edits)
            ours, theirs = in_turns(rounds, *edits)
            work = f"an edit in a checkout of {files:,} files, {units:,} compiled"
            yield Row(work, ours, "incremental `make`", theirs)
    finally:  # they take gigabytes
        for pattern, depth in ((f"sources/*/tree/{mark}", 1), (f"builds/*/tree/src/{mark}", 2)):
            for found in list(Cache().root.glob(pattern)):
                remove_tree(found.parents[depth])


def _edit(project: Project) -> float:
    word = uuid.uuid4().hex
    project.write({"source/c/main.c": f'int puts(const char *);\nint main(void) {{ puts("{word}"); }}\n'})
    seconds = project.run(ARM64, cached=False)
    if project.results()[0]["output"].strip() != word:
        raise SystemExit("the program is not that of the last edit")
    return seconds


def _tree(folder: Path, files: int, units: int, mark: str) -> Project:
    """Files of 3 KB: C sources, and headers at a hundred to a folder."""
    project = Project(folder).write({"matrix.yml": "project: {source: {path: source}}", "repro/run.sh": "$BUILD/demo"})
    project.write({"source/Makefile": _MAKEFILE, f"source/{mark}": "", "source/c/main.c": PASSES})
    for number in range(files - units):
        header, padding = f"d{number // 100}/f{number}.h", f"/* {number:8} */\n" * 200
        project.write({f"source/{header}": f"#define VALUE {number}\n{padding}"})
        if number < units:
            text = f'#include "{header}"\nint f{number}(int x) {{ return x * VALUE; }}\n{padding}'
            project.write({f"source/c/f{number}.c": text})
    cost_of(["sh", "-c", _COMMIT], cwd=folder / "source")
    return project
