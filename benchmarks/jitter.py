"""What the trait jitter costs, how much more often it shows a race, and how often a seed fails again."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.figures import Row, Score, cost_of, in_turns
from benchmarks.plain import Plain
from benchmarks.project import CHECKOUT, XREPRO, Project
from xrepro.controller.hardware import native_arch

_PLAIN = f"debian13-{native_arch().name}-gcc-debug"
_JITTER = f"{_PLAIN}-jitter"
_RACES = ("late_worker", "lazy_start")
_THREADS = """#include <pthread.h>
#include <unistd.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *work(void *unused) {{
    for (int i = 0; i < {turns}; i++) pthread_mutex_lock(&lock), getppid(), pthread_mutex_unlock(&lock);
    return unused;
}}
int main(void) {{
    pthread_t threads[{threads}];
    for (int round = 0; round < {rounds}; round++) {{
        for (int i = 0; i < {threads}; i++) pthread_create(&threads[i], 0, work, 0);
        for (int i = 0; i < {threads}; i++) pthread_join(threads[i], 0);
    }}
}}
"""
_WORKS = {
    "two threads that end at once": ("short.c", _THREADS.format(threads=2, rounds=1, turns=1)),
    "2 million system calls in 4 threads": ("calls.c", _THREADS.format(threads=4, rounds=1, turns=500_000)),
    "6,000 threads": ("threads.c", _THREADS.format(threads=300, rounds=20, turns=20)),
    "600 processes": ("processes.sh", "for n in $(seq 300); do echo $n | cat; done\n"),
}
_RUNS, _RERUNS, _SEEDS = 100, 5, 6


def jitter(folder: Path, rounds: int) -> Iterator[Row]:
    files = {"matrix.yml": "version: 1\n"} | {f"repro/{name}": text for name, text in _WORKS.values()}
    project = Project(folder).write(files)
    for work, (name, _) in _WORKS.items():
        held, plain = in_turns(
            rounds, *(partial(_seconds, project, cell, Path(name).stem) for cell in (_JITTER, _PLAIN))
        )
        allowed = [3 * each + 1 for each in plain]
        yield Row(f"{work}, the longest run", [max(held)], "3 times a plain run, and 1 s", allowed, "times", 1)
    (system := Plain()).run("$CC $CFLAGS -pthread repro/calls.c -o calls", folder)
    plain, bare = in_turns(rounds, partial(_seconds, project, _PLAIN, "calls"), partial(system.run, "./calls", folder))
    yield Row("the system calls without jitter", plain, "the program alone", bare)


def jitter_rates(folder: Path, _: int) -> Iterator[Score]:
    files = {f"repro/{name}.c": (CHECKOUT / f"tests/programs/timing/{name}.c").read_text() for name in _RACES}
    files["repro/signal-race.c"] = (CHECKOUT / "repro/signal-race/signal-race.c").read_text()
    project = Project(folder).write({"matrix.yml": "version: 1\n", **files})
    for case in (*_RACES, "signal-race"):
        plain, held = (_result(project, cell, case, "--repeat", str(_RUNS)) for cell in (_PLAIN, _JITTER))
        work = f"`{case}` fails with jitter, against {plain['failures']} of {_RUNS} plain runs"
        yield Score(work, _hits(held), max(2 * plain["failures"], 1))
        seeds = [word for seed in held["failing_seeds"][:_SEEDS] for word in ("--seed", str(seed))]
        again = _hits(_result(project, _JITTER, case, *seeds, "--repeat", str(_RERUNS * len(seeds) // 2)))
        yield Score(f"a seed that made `{case}` fail does so again", again, len(again) // 2)


def _hits(result: dict[str, Any]) -> list[bool]:
    return [number < result["failures"] for number in range(result["runs"])]


def _seconds(project: Project, cell: str, case: str) -> float:
    """Of the reproducer alone."""
    project.run(cell, "--case", case)
    return float(project.results()[0]["seconds"])


def _result(project: Project, cell: str, case: str, *more: str) -> dict[str, Any]:
    """Of a case that may pass or fail."""
    cost_of(["sh", "-c", '"$@"; test $? -le 1', "sh", XREPRO, "run", cell, "--case", case, *more], cwd=project.folder)
    return project.results()[0]
