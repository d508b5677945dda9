"""No flag, checker or trace reaches into a wheel that pip has downloaded. So one that is in question is built here."""

from dataclasses import replace

from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.diagnosis.lines.clue import NoClues, PythonValue
from xrepro.diagnosis.lines.python_values.runs import compare_python_values
from xrepro.languages.python.language import PYTHON
from xrepro.model.matrix import Task

_MOST_PACKAGES = 3


def build_from_source(failing: FailingCell) -> None:
    """For all later experiments, provided that the case then fails as it did."""
    experiments, result = failing.experiments, failing.result
    has_wheels = experiments.language is PYTHON and not failing.cell.target.is_apple
    if not has_wheels or result.outcome == "build-failed" or result.checker:
        return
    names = tuple(package.name for package in experiments.sources.prebuilt_packages)
    if 0 < len(names) <= _MOST_PACKAGES and (result.outcome == "crash" or _starts_in_an_extension(failing)):
        experiments.say(f"building {' and '.join(names)} from source, to look inside")
        case = replace(experiments.case, from_source=names)
        if experiments.match_of(Task(failing.cell, case)) == "same":
            experiments.go_on_with(case)


def _starts_in_an_extension(failing: FailingCell) -> bool:
    try:
        clues = compare_python_values(failing.contrast(failing.cell, failing.neighbour_cell), "")
    except NoClues:
        return False
    return any(isinstance(clue.evidence, PythonValue) and clue.evidence.in_extension for clue in clues[:2])
