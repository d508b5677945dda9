"""The benchmarks of diagnosis. Each fault is tried once, in cells that are ready but have never built it."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from benchmarks.diagnosis.answers import Answer, Truth, ask
from benchmarks.diagnosis.planting import planted_faults
from benchmarks.figures import Row, Score

_REPOSITORY = Path(__file__).parents[2]
_PROGRAMS = _REPOSITORY / "tests/programs"
_PLANTED, _BLAMELESS = 20, 200
_STARTS = ("--like m1", "--cell debian13-x86_64-gcc-debug", "--cell debian13-arm64-gcc-debug")


def real_bugs(folder: Path, rounds: int) -> Iterator[Row | Score]:
    yield from _real_bugs(folder, "real bugs that were tuned on", held_out=False)


def held_out_bugs(folder: Path, rounds: int) -> Iterator[Row | Score]:
    yield from _real_bugs(folder, "real bugs that were held out", held_out=True)


def _real_bugs(folder: Path, work: str, *, held_out: bool) -> Iterator[Row | Score]:
    shutil.copytree(_PROGRAMS / "real_bugs", folder, dirs_exist_ok=True)
    answers = []
    for name, known in json.loads((folder / "truth.json").read_text()).items():
        if known.get("held_out", False) != held_out:
            continue
        truth, case = Truth(known["factors"], known["file"], known["lines"]), folder / "repro" / name
        new = uuid.uuid4().hex  # so that no cache has the case or its project
        (case / new).touch()
        if (settings := case / "case.yml").exists():
            settings.write_text(settings.read_text().replace("  build: ", f'  build: CFLAGS="$CFLAGS -DRUN_{new}"; '))
        answers.append((ask(name, ["diagnose", name, "--cell", known["cell"]], folder, truth), truth))
    scores = {
        "the factor": ([answer.has_factor(truth) for answer, truth in answers], 14),
        "a true line in the first three": ([answer.has_line(truth, 3) for answer, truth in answers], 12),
        "a true line first": ([answer.has_line(truth, 1) for answer, truth in answers], 10),
        "no wrong cause confirmed": ([answer.confirms_nothing_wrong(truth) for answer, truth in answers], 15),
    }
    for what, (hits, of_fifteen) in scores.items():
        yield Score(f"{work}, {what}", hits, of_fifteen * len(hits) // 15)
    seconds = [answer.seconds for answer, _ in answers]
    yield Row(f"{work}, the median", seconds, "a minute", [60], "times", 1)
    yield Row(f"{work}, the slowest", [max(seconds)], "five minutes", [300], "times", 1)


def small_programs(folder: Path, rounds: int) -> Iterator[Row | Score]:
    answers = []
    for path, known in json.loads((_PROGRAMS / "small_bugs.json").read_text()).items():
        truth = Truth([known["factor"]], Path(path).name, known["lines"])
        answers.append((_diagnose(_REPOSITORY / path, known["start"].split(), folder, truth), truth))
    hits = [answer.has_factor(truth) and answer.has_line(truth, 1) for answer, truth in answers]
    yield Score("small programs, the factor and the first line", hits, -(-9 * len(hits) // 10))
    yield Row("small programs, the slowest", [max(a.seconds for a, _ in answers)], "60 s", [60], "times", 1)


def planted(folder: Path, rounds: int) -> Iterator[Row | Score]:
    answers = [
        (ask(each.name, ["diagnose", "work", "--cell", each.cell], each.project.folder, each.truth), each.truth)
        for each in islice(planted_faults(folder, int(os.environ.get("XREPRO_BENCH_SEED", "2026"))), _PLANTED)
    ]
    yield Score("planted faults, the factor", [answer.has_factor(truth) for answer, truth in answers], 16)
    yield Score("planted faults, the line in the first three", [a.has_line(truth, 3) for a, truth in answers], 16)


def blameless(folder: Path, rounds: int) -> Iterator[Row | Score]:
    """Programs that pass, fail everywhere, or fail by chance. Two run at once, which also unsettles their timing."""
    files = [file for kind in ("blameless", "everywhere", "correct") for file in sorted((_PROGRAMS / kind).iterdir())]
    runs = [(file, start) for start in _STARTS for file in files if file.name != "macos-calls.c" or "m1" in start]

    def is_silent(number: int, run: tuple[Path, str]) -> bool:
        file, start = run
        (place := folder / str(number)).mkdir()
        answer = ask(f"{file.name} {start}", ["diagnose", file, *start.split()], place)
        return not answer.places and answer.factors in ([], ["none"])

    with ThreadPoolExecutor(2) as pool:
        silent = list(pool.map(is_silent, range(_BLAMELESS), cycle(runs)))
    yield Score("passing, flaky and everywhere-failing programs, no cause and no line", silent, len(silent))


def _diagnose(file: Path, start: list[str], folder: Path, truth: Truth | None = None) -> Answer:
    (folder / file.name).write_text(f"{file.read_text()}\n/* {folder} */\n")  # which no cache has
    return ask(file.stem, ["diagnose", file.name, *start], folder, truth)
