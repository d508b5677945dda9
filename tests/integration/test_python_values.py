"""Python's values, compared between real cells. Each program is one kind of fault, and marks the line to name first."""

from dataclasses import replace

import pytest
from cells import NATIVE, REPOSITORY, write

from xrepro.config import parse_cell, single_file_matrix
from xrepro.controller.cache import Cache
from xrepro.diagnosis.lines.clue import Contrast, NoClues
from xrepro.diagnosis.lines.python_values.runs import compare_python_values
from xrepro.diagnosis.lines.sources import Sources
from xrepro.engine.builder import Builder

pytestmark = pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine")
SYSTEMS = {"i386": "debian13", "s390x": "debian12"}  # with Python 3.13 and 3.11
QUICK = ("among_noise", "swallowed_error")
TESTS = {"in_a_test": (("in_a_test.py", "test_header"),)}


def clues(program, arch):
    system = SYSTEMS[arch]
    matrix = single_file_matrix(program, os=[system], arch=[arch], toolchain=["gcc"], profile=["debug"], traits=[])
    failing, passing = (parse_cell(f"{system}-{each}-gcc-debug", matrix.catalog) for each in (arch, NATIVE))
    case = replace(matrix.cases[0], only=())
    with Builder(matrix, Cache()) as builder:
        built = builder.build(builder.prepare_cell(failing, case).environment, case)
        contrast = Contrast(
            builder=builder,
            case=case,
            sources=Sources(built.trees, built.dependencies),
            failing=failing,
            passing=passing,
            runs=1,
            is_late=lambda: False,
            say=print,
            failed_tests=TESTS.get(program.stem, ()),
        )
        return compare_python_values(contrast, "narrowed" if arch == "i386" else "punned")


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(file, id=file.stem, marks=() if file.stem in QUICK else pytest.mark.slow)
        for file in sorted((REPOSITORY / "tests/programs/python_values").glob("*/*.py"))
    ],
)
def test_the_line_that_made_the_value_comes_first(program):
    found, lines = clues(program, program.parent.name), program.read_text().splitlines()
    named = [(lines[clue.line.number - 1].strip(), clue.evidence) for clue in found]
    assert named
    assert named[0][0].endswith("# first"), named
    if program.stem in ("among_noise", "agrees_in_the_end"):
        assert all(line.endswith("# first") or how.does == "follows" for line, how in named), named


@pytest.mark.slow
def test_a_failure_that_the_recorder_hides_gives_a_reason(tmp_path):
    hides = "import sys\nassert sys.maxsize > 2**32 or 'usercustomize' in sys.modules"
    write(tmp_path, {"shy.py": hides})
    with pytest.raises(NoClues, match="while its values are recorded, it passes on i386"):
        clues(tmp_path / "shy.py", "i386")
