"""Runs the real command on a fault, and holds its answer against the truth."""

import json
import subprocess
import sys
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.project import XREPRO


@dataclass(frozen=True)
class Truth:
    factors: Sequence[str]  # any of them is right
    file: str
    lines: Collection[int]  # none, if the program is right


@dataclass(frozen=True)
class Answer:
    factors: list[str]
    confirmed: list[str]
    places: list[tuple[str, int]]
    seconds: float

    def has_factor(self, truth: Truth) -> bool:
        return any(factor in truth.factors for factor in self.factors[:1])

    def confirms_nothing_wrong(self, truth: Truth) -> bool:
        return all(factor in truth.factors for factor in self.confirmed)

    def has_line(self, truth: Truth, among: int) -> bool:
        if not truth.lines:
            return not self.places
        return any(file == truth.file and line in truth.lines for file, line in self.places[:among])


def ask(name: str, arguments: Sequence[str | Path], folder: Path, truth: Truth | None = None) -> Answer:
    """Each answer goes to the standard error, so that a miss can be looked into."""
    started = time.perf_counter()
    done = subprocess.run([XREPRO, *arguments, "--json"], cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode not in (0, 1) or not done.stdout:
        raise SystemExit(f"{name} gave status {done.returncode}:\n{done.stderr[-3000:]}")
    found = json.loads(done.stdout)
    places = [(each["file"], each["line"]) for each in found["locations"]]
    confirmed = [cause["factor"] for cause in found["causes"] if cause["confirmed"]]
    answer = Answer([cause["factor"] for cause in found["causes"]], confirmed, places, seconds)
    print(f"{name}: {answer}; the truth is {truth}", file=sys.stderr, flush=True)
    return answer
