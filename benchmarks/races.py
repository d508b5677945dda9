"""How often models of public races fail with `jitter`, beside plain runs and runs while stress-ng loads the machine."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.figures import Rate, Score
from benchmarks.project import CHECKOUT, XREPRO, Project

PROGRAMS = sorted(file for file in (CHECKOUT / "tests/programs/races").glob("*.*") if file.suffix != ".md")
# The ten that count, by the rule in their folder's README.
RARE = (
    "lost_wakeup",
    "slow_stream",
    "freed_worker",
    "send_after_close",
    "cleared_thread",
    "slow_handler",
    "lost_count",
    "flag_then_poll",
    "pending_writer",
    "slow_echo",
)
WITHIN = 30
_PLAIN = "debian13-x86_64-gcc-debug"
_JITTER = f"{_PLAIN}-jitter"
_BUILDS = {
    ".c": "$CC $CFLAGS -pthread {} -o race",
    ".cpp": "$CXX $CXXFLAGS -pthread {} -o race",
    ".rs": "rustc -g {} -o race",
    ".go": "go build -o race {}",
}


def race_cases() -> dict[str, str]:
    """A project with the cases NAME and NAME-fixed for each program."""
    files = {"matrix.yml": "version: 1\n"}
    for program in PROGRAMS:
        build = _BUILDS.get(program.suffix)
        case = f"build: {build.format(program.name)}\nrun: ./race" if build else f"run: python3 {program.name}"
        # Each hang of a C program costs its whole timeout. The others do not hang, and some sleep.
        racy = f"{case}\ntimeout: {1 if program.suffix == '.c' else 60}\n"
        for name, text in ((program.stem, racy), (f"{program.stem}-fixed", f"{case} fixed\n")):
            files |= {f"repro/{name}/case.yml": text, f"repro/{name}/{program.name}": program.read_text()}
    return files


def failures(result: dict[str, Any]) -> int:
    counts: dict[str, int] = result["counts"]
    if not counts or counts.keys() - {"pass", "fail", "crash", "hang"}:
        raise SystemExit(f"{result['case']} did not run: {result['reason']}")
    return sum(counts.values()) - counts.get("pass", 0)


def races(folder: Path, rounds: int) -> Iterator[Rate | Score]:
    project = Project(folder).write(race_cases())
    runs = 100 * rounds
    shown, again = [], []
    for name in RARE:
        plain = _run(project, _PLAIN, name, runs)
        with _load():
            loaded = _run(project, _PLAIN, name, runs)
        first, rest = _run(project, _JITTER, name, WITHIN), _run(project, _JITTER, name, runs - WITHIN)
        shown.append(failures(first) > 0)
        if seeds := (first["failing_seeds"] + rest["failing_seeds"])[:5]:
            again.append(_run(project, _JITTER, name, 4 * len(seeds), seeds))
        baselines = {"plain": (failures(plain), runs), "stress-ng": (failures(loaded), runs)}
        yield Rate(f"failures of {name}", (failures(first) + failures(rest), runs), baselines)
    yield Score(f"races that show within {WITHIN} runs", shown, 8)
    yield Rate(
        "failures with a seed that failed before", (sum(map(failures, again)), sum(r["runs"] for r in again)), {}
    )


def _run(project: Project, cell: str, name: str, runs: int, seeds: Iterable[int] = ()) -> dict[str, Any]:
    command = [str(XREPRO), "run", cell, "--case", name, f"--repeat={runs}", *(f"--seed={seed}" for seed in seeds)]
    done = subprocess.run([*command, "--json"], cwd=project.folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    result: dict[str, Any] = json.loads(done.stdout)["results"][0]
    return result


@contextmanager
def _load() -> Iterator[None]:
    """Two busy processes for each core, and a pair that wake each other."""
    command = ["stress-ng", "--quiet", "--cpu", "0", "--matrix", "0", "--switch", "0", "--timeout", "1h"]
    with subprocess.Popen(command) as load:
        try:
            yield
            if load.poll() is not None:
                raise SystemExit("stress-ng ended before the runs did")
        finally:
            load.terminate()
