"""Plants a platform fault at a random place in a real project.

A place is a line that returns or assigns an integer. The fault sends the value through a conversion that keeps it on
x86_64 and spoils it elsewhere. One run with every such line watched shows which values each place has.
"""

import json
import random
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.diagnosis.answers import Truth
from benchmarks.plain import Plain
from benchmarks.project import XREPRO, Project
from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import copy_tree
from xrepro.model.project import DebianSource
from xrepro.steps.build.sources import fetch_source

_HERE = Path(__file__).parent
_HOME = "debian13-x86_64-gcc-debug"
_STATEMENT = re.compile(r"(\s+(?:return |[a-z_][\w.>\[\]-]* = ))([^;{}=]+)(;\s*(?:/\*.*\*/)?\s*)")
_TRIES = 4  # places, before the next project has its turn


@dataclass(frozen=True)
class Subject:
    package: str  # of Debian 13
    sources: str  # patterns, of the library's files in which a fault may go
    build: str  # makes `program`
    run: str  # prints the same on every platform


@dataclass(frozen=True)
class Fault:
    factor: str
    cell: str
    wrapping: str
    suits: Callable[[int, int], bool]  # the least and the greatest value of a place


@dataclass(frozen=True)
class Planted:
    name: str
    project: Project
    cell: str
    truth: Truth


SUBJECTS = (
    Subject("lua5.4", "src/l*.c", "$CC $CFLAGS $(ls src/l*.c | grep -v luac) -lm", '"$BUILD/program" "$SRC/work.lua"'),
    Subject(
        "zlib",
        "adler32.c crc32.c deflate.c inf*.c trees.c gz*.c",
        "$CC $CFLAGS -DZ_HAVE_UNISTD_H -I. *.c test/minigzip.c",
        '"$BUILD/program" <"$SRC/FAQ" >z && cksum z && "$BUILD/program" -d <z | cksum',
    ),
    Subject(
        "bzip2",
        "blocksort.c bzlib.c compress.c decompress.c huffman.c",
        "$CC $CFLAGS blocksort.c bzlib.c *compress.c huffman.c *table.c bzip2.c",
        '"$BUILD/program" -1 <"$SRC/README" >z && cksum z && "$BUILD/program" -d <z | cksum',
    ),
    Subject("cjson", "cJSON.c", "$CC $CFLAGS cJSON.c test.c -lm", '"$BUILD/program"'),
)
FAULTS = (
    Fault(
        "char-signedness", "debian13-arm64-gcc-debug", "(char)({})", lambda low, high: -128 <= low < 0 and high < 128
    ),
    Fault(
        "byte-order",
        "debian12-s390x-gcc-debug",
        "*(int *)&(long long){{{}}}",
        lambda low, high: low >= -(1 << 31) and 0 < high < 1 << 31,
    ),
    Fault(
        "word-size",
        "debian13-armhf-gcc-debug",
        "(long)({})",
        lambda low, high: low < -(1 << 32) or high > 1 << 32,
    ),
    Fault(
        "float-conversion",
        "debian13-arm64-gcc-debug",
        "(long long)(unsigned long long)(volatile double){{{}}}",
        lambda low, high: -(1 << 53) < low < 0 and high < 1 << 53,
    ),
)


def planted_faults(folder: Path, seed: int) -> Iterator[Planted]:
    """The kinds take turns. Only a fault that passes on x86_64 and fails in its own cell counts."""
    chance = random.Random(seed)
    gardens = [_Garden(subject, folder) for subject in SUBJECTS]
    while True:
        for fault in FAULTS:
            order = (chance.sample(gardens, len(gardens)) for _ in range(_TRIES))
            if not (planted := next(filter(None, (g.plant(fault, chance) for each in order for g in each)), None)):
                raise SystemExit(f"no place is left for a fault of {fault.factor}")
            yield planted


class _Garden:
    """One project, and the places that have not been used yet."""

    def __init__(self, subject: Subject, folder: Path) -> None:
        self._subject, self._folder = subject, folder
        self._source = fetch_source(Cache(), DebianSource(subject.package), suite="trixie").path
        files = sorted(file for pattern in subject.sources.split() for file in self._source.glob(pattern))
        self._texts = {str(file.relative_to(self._source)): file.read_text("latin-1").split("\n") for file in files}
        self._expected, self._ranges = self._watch()

    def plant(self, fault: Fault, chance: random.Random) -> Planted | None:
        suitable = [place for place, values in self._ranges.items() if fault.suits(*values)]
        for file, line in chance.sample(suitable, min(_TRIES, len(suitable))):
            del self._ranges[file, line]
            project = self._project(self._tree({(file, line): fault.wrapping}))
            outcomes = (_outcome(project, cell) for cell in (fault.cell, _HOME))
            if next(outcomes) in ("fail", "crash", "hang") and next(outcomes) == "pass":
                name = f"{self._subject.package} {file}:{line}"
                return Planted(name, project, fault.cell, Truth([fault.factor], file, [line]))
        return None

    def _watch(self) -> tuple[str, dict[tuple[str, int], tuple[int, int]]]:
        """What the sound program prints, and the range of each place's values."""
        places = [
            (file, number)
            for file, lines in self._texts.items()
            for number, text in enumerate(lines, 1)
            if _STATEMENT.fullmatch(text)
        ]
        tree = self._tree({place: f"WATCH({index}, ({{}}))" for index, place in enumerate(places)})
        (tree / "watch.h").write_bytes((_HERE / "watch.h").read_bytes())
        build = f"{self._subject.build} -w -fpermissive -include watch.h -o program"
        Plain().run(f"{build}; BUILD=$PWD SRC=$PWD; ({self._subject.run}) >expected", tree)
        values: dict[tuple[str, int], list[int]] = {}
        for index, *seen in (map(int, row.split()) for row in (tree / "ranges").read_text().splitlines()):
            values.setdefault(places[index], []).extend(seen)
        return (tree / "expected").read_text(), {place: (min(seen), max(seen)) for place, seen in values.items()}

    def _tree(self, wrappings: Mapping[tuple[str, int], str]) -> Path:
        tree = Path(tempfile.mkdtemp(dir=self._folder))
        copy_tree(self._source, tree)
        (tree / "work.lua").write_bytes((_HERE / "work.lua").read_bytes())
        for file, lines in self._texts.items():
            changed = (_wrapped(text, wrappings.get((file, number))) for number, text in enumerate(lines, 1))
            (tree / file).write_text("\n".join(changed), "latin-1")
        return tree

    def _project(self, tree: Path) -> Project:
        subject = self._subject
        matrix = {"project": {"source": {"path": str(tree)}, "build": f"{subject.build} -w -o program"}}
        case = {"run": f"({subject.run}) >printed && cmp -s printed expected", "timeout": 3}
        files = {"matrix.yml": json.dumps(matrix), "repro/work/case.yml": json.dumps(case)}
        return Project(Path(tempfile.mkdtemp(dir=self._folder))).write({**files, "repro/work/expected": self._expected})


def _wrapped(text: str, wrapping: str | None) -> str:
    parts = _STATEMENT.fullmatch(text) if wrapping else None
    return parts[1] + wrapping.format(parts[2]) + parts[3] if parts and wrapping else text


def _outcome(project: Project, cell: str) -> str:
    subprocess.run([XREPRO, "run", cell], cwd=project.folder, capture_output=True, check=False)
    [result] = project.results()
    if result["outcome"] in ("error", "skipped"):
        raise SystemExit(f"{cell} cannot run: {result['reason']}")
    return str(result["outcome"])
