"""Samples, their medians, and how a pair of them stands against its target."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal

Samples = Sequence[float]


@dataclass(frozen=True)
class Row:
    work: str
    ours: Samples
    against: str = ""  # what a user would use instead, if there is anything
    theirs: Samples = ()
    kind: Literal["times", "faster", "seconds more"] = "times"
    target: float | None = None
    unit: str = "s"

    @property
    def figure(self) -> float:
        ours, theirs = median(self.ours), median(self.theirs)
        return {"times": ours / theirs, "faster": theirs / ours, "seconds more": ours - theirs}[self.kind]

    def cells(self) -> list[str]:
        if not self.theirs:
            return [self.work, self._shown(self.ours), "", "", "", ""]
        suffix = {"times": "\u00d7", "faster": "\u00d7 faster", "seconds more": " s more"}[self.kind]
        ratio, target = f"{self.figure:.2f}{suffix}", ""
        if self.target is not None:
            is_met = self.figure >= self.target if self.kind == "faster" else self.figure <= self.target
            bound = "at least" if self.kind == "faster" else "at most"
            target = f"{bound} {self.target:g}{suffix}" + ("" if is_met else ": **missed**")
        return [self.work, self._shown(self.ours), self.against, self._shown(self.theirs), ratio, target]

    def _shown(self, samples: Samples) -> str:
        def rounded(value: float) -> str:
            return f"{value:.0f}" if value >= 100 else f"{value:.3g}"

        spread = f" ({rounded(min(samples))} to {rounded(max(samples))})" if len(samples) > 1 else ""
        return f"{rounded(median(samples))} {self.unit}{spread}"


@dataclass(frozen=True)
class Score:
    work: str
    hits: Sequence[bool]
    target: int

    def cells(self) -> list[str]:
        target = f"at least {self.target}" + ("" if sum(self.hits) >= self.target else ": **missed**")
        return [self.work, f"{sum(self.hits)} of {len(self.hits)}", "", "", "", target]


@dataclass(frozen=True)
class Rate:
    """How many runs failed, out of how many."""

    work: str
    ours: tuple[int, int]
    baselines: Mapping[str, tuple[int, int]]

    def cells(self) -> list[str]:
        ours, *theirs = (f"{failed} of {runs}" for failed, runs in (self.ours, *self.baselines.values()))
        return [self.work, ours, "; ".join(self.baselines), "; ".join(theirs), "", ""]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process
    output: str


def cost_of(
    argv: Sequence[str | Path], *, cwd: Path | None = None, env: Mapping[str, str] | None = None, status: int = 0
) -> Cost:
    """A command that ends in another way did not do the work, and stops the benchmark."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        with subprocess.Popen(
            argv, cwd=cwd, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        ) as child:
            _, ended, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
            child.returncode = os.waitstatus_to_exitcode(ended)
        output.seek(0)
        said = output.read().decode(errors="replace")
    if child.returncode != status:
        raise SystemExit(f"{' '.join(map(str, argv))[-300:]} gave status {child.returncode}:\n{said[-3000:]}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6, said)


def in_turns(rounds: int, *works: Callable[[], float]) -> list[Samples]:
    """Each work's samples. Taking turns spreads the machine's moods over all of them."""
    return list(zip(*([work() for work in works] for _ in range(rounds)), strict=True))
