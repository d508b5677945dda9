"""Runs a Python case with the recorder: where it passes, where it fails, and where it passes again."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xrepro.controller.cache import key_of
from xrepro.controller.file_trees import regular_files
from xrepro.diagnosis.lines.clue import Clue, Contrast, NoClues
from xrepro.diagnosis.lines.python_values.events import Recording
from xrepro.diagnosis.lines.python_values.flow import Flow
from xrepro.diagnosis.lines.python_values.ranking import python_clues
from xrepro.diagnosis.lines.variant import build_variant, outcome_in, with_share
from xrepro.hosts.contract import Share
from xrepro.languages.python.programs import RECORDER
from xrepro.model.case import Collect, Outcome
from xrepro.steps.execute.reproducer import Reproducer

_PASSING_SECONDS = 60.0  # at native speed
_SHORTEST_DEADLINE = 2.0
_MOST_BYTES = 64 << 20
Tests = Sequence[tuple[str, str]]


def compare_python_values(contrast: Contrast, suspects: str) -> list[Clue]:
    passing, failing = (build_variant(contrast, cell, None) for cell in (contrast.passing, contrast.failing))
    contrast.say(f"comparing Python's values in {contrast.passing.id} and {contrast.failing.id}")
    with contrast.builder.cache.scratch() as folder:
        runs = _Runs(folder.resolve())
        # One test is quicker than the suite, but it may fail only after others.
        for tests in dict.fromkeys((contrast.failed_tests[:1], ())):
            first = runs.record(passing, tests, _PASSING_SECONDS, must_pass=True)
            timeout = max(_SHORTEST_DEADLINE, 3 * runs.seconds)
            tries = (runs.record(failing, tests, timeout, must_pass=False) for _ in range(contrast.runs))
            if first and (failed := next(filter(None, tries), None)):
                break
        else:
            cell, does = (contrast.failing, "passes") if first else (contrast.passing, "does not pass")
            raise NoClues(f"while its values are recorded, it {does} on {cell.arch.name}")
        if not failed.events:
            raise NoClues("none of its Python code could be recorded")
        if failed.is_cut:
            raise NoClues("it runs too much Python code before it fails. A shorter reproducer would help")
        has_crashed = runs.outcome == "crash"
        # This one comes last, so that whatever follows the clock differs between the two, as addresses do.
        shuffled = replace(passing, environment=passing.environment.with_random_addresses())
        again = runs.record(shuffled, tests, _PASSING_SECONDS, must_pass=True)
    return list(python_clues(Flow(failed, first, again or first), contrast.sources, suspects, has_crashed=has_crashed))


def record_whole_runs(*reproducers: Reproducer) -> list[Recording | None]:
    """None for one that does not pass."""
    with reproducers[0].cache.scratch() as folder:
        runs = _Runs(folder.resolve())
        return [runs.record(each, (), each.case.timeout + _PASSING_SECONDS, must_pass=True) for each in reproducers]


class _Runs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.seconds = 0.0  # of the last run
        self.outcome: Outcome = "pass"

    def record(self, reproducer: Reproducer, tests: Tests, timeout: float, *, must_pass: bool) -> Recording | None:
        case = replace(reproducer.case, timeout=timeout, collect=Collect() if tests else reproducer.case.collect)
        reproducer = replace(self._with_recorder(reproducer), case=case)
        with reproducer.run_tests([tests]) if tests else reproducer.run_once("none") as seen:
            self.seconds, self.outcome = seen.end.microseconds / 1e6, outcome_in(reproducer, seen)
            logs, recording, room = seen.folder / "logs/python-values", Recording(), _MOST_BYTES
            for name in regular_files(logs):
                if name.endswith(".code"):
                    shutil.copyfile(logs / name, self._folder / Path(name).name)
                elif (room := room - (logs / name).stat().st_size) >= 0:
                    with (logs / name).open(encoding="utf-8", errors="replace", newline="\n") as rows:
                        recording.add_process(rows)
            return recording if (self.outcome == "pass") == must_pass else None

    def _with_recorder(self, reproducer: Reproducer) -> Reproducer:
        environment, version = reproducer.environment, reproducer.built.env["XREPRO_PYTHON_VERSION"]
        shutil.copytree(RECORDER, self._folder / f"lib/python{version}/site-packages", dirs_exist_ok=True)
        share = Share("recorder", self._folder, "read", key_of(str(self._folder), regular_files(self._folder)))
        variables = {
            # With its own way of importing tests, pytest would pass the recorder by.
            "PYTEST_ADDOPTS": f"{environment.env.get('PYTEST_ADDOPTS', '')} --assert=plain --tb=no",
            "PYTHONHASHSEED": environment.env.get("PYTHONHASHSEED", "0"),  # so that sets have one order
        }
        return replace(reproducer, environment=with_share(environment, "PYTHONUSERBASE", share, variables))
