"""A reproducer and what is expected of it. Paths are absolute unless a comment says otherwise."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from xrepro.model.cell import Cell, Selector
from xrepro.model.jitter import JitterPlan
from xrepro.model.package import Upgrade
from xrepro.model.platform import Packages
from xrepro.model.project import Project

Outcome = Literal["pass", "fail", "crash", "hang", "build-failed", "skipped", "error"]


@dataclass(frozen=True, kw_only=True)
class Symptom:
    outcome: Outcome
    signal: str | None = None
    frame: str | None = None
    output: str | None = None  # a regular expression
    tests: tuple[str, ...] = ()  # globs over the names of the tests that may fail


@dataclass(frozen=True, kw_only=True)
class Expectation:
    when: tuple[Selector, ...] = ()  # any one matches; empty means every cell
    any: tuple[Symptom, ...] = (Symptom(outcome="pass"),)
    flaky: bool = False
    also: tuple[Symptom, ...] = ()  # excused beside one of `any`

    @property
    def needs_every_stack(self) -> bool:
        """Only its own stack shows whether a crash is in the frame that is expected."""
        return any(each.outcome == "crash" and each.frame for each in (*self.any, *self.also))


@dataclass(frozen=True, kw_only=True)
class Collect:
    """Globs, relative to the case's private folder, or to the built tree after `$BUILD/`."""

    junit: tuple[str, ...] = ()
    tap: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Case:
    """Exactly one of `run`, `program` and `script` is set."""

    name: str
    path: Path  # the case's folder, or its only file
    title: str | None = None
    link: str | None = None
    project: Project | None = None  # the case's own, or else the matrix's
    own_project: bool = False
    is_implied: bool = False  # it stands for a project's folder, and nobody wrote it
    only: tuple[Selector, ...] = ()
    needs: tuple[str, ...] = ()
    packages: Packages = Packages()
    build: str | None = None
    run: str | None = None
    program: str | None = None  # one source file, relative to the case's folder
    script: str | None = None  # the name of a bare `.sh` case's file
    collect: Collect = Collect()
    ignore_crashes: tuple[str, ...] = ()
    stdout: Path | None = None
    timeout: float = 60
    repeat: int = 1
    expect: tuple[Expectation, ...] = ()
    jitter: JitterPlan = JitterPlan()  # from the command, and not from case.yml
    from_source: tuple[str, ...] = ()  # from a diagnosis: Python packages to build, even where they have a wheel
    upgrade: Upgrade | None = None  # an experiment of `explain`

    def with_seeds(self, *seeds: int) -> "Case":
        return replace(self, jitter=replace(self.jitter, seeds=seeds))

    def applies_to(self, cell: Cell) -> bool:
        return _selected(self.only, cell)

    def expectation(self, cell: Cell) -> Expectation:
        """The first entry that applies. Later ones with the same `when` name further failures that it allows."""
        first = next((entry for entry in self.expect if _selected(entry.when, cell)), Expectation())
        later = [entry for entry in self.expect if entry.when == first.when and entry is not first]
        return replace(first, also=tuple(symptom for entry in later for symptom in entry.any)) if later else first


def _selected(selectors: tuple[Selector, ...], cell: Cell) -> bool:
    return not selectors or any(selector.matches(cell) for selector in selectors)
