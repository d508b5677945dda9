import re

import cells
import pytest

from xrepro.config import load_matrix
from xrepro.config.scaffold import write_scaffold


@pytest.mark.parametrize(
    ("files", "collected"),
    [
        ({"configure.ac": "", "Makefile.am": "", "t/Makefile.am": "TESTS += a"}, "tests.tap"),
        ({"configure": "", "Makefile.in": "check: all"}, "tests.tap"),
        ({"CMakeLists.txt": "INCLUDE( CTest )", "configure.ac": ""}, "junit.xml"),
        ({"meson.build": "", "t/meson.build": "  test('a', a)"}, "junit.xml"),
        ({"Makefile": "test check: a"}, "tests.tap"),
        ({"Makefile": "test := 1\ntest.o: test.c\n"}, None),
        ({"CMakeLists.txt": "# enable_testing()"}, None),
        ({"configure": "", "Makefile.am": "", "Makefile.in": "check: check-am"}, None),
    ],
)
def test_a_project_with_tests_gets_a_case_for_them(tmp_path, files, collected):
    write_scaffold(cells.write(tmp_path, files))
    found = {case.name: (*case.collect.junit, *case.collect.tap) for case in load_matrix(tmp_path).cases}
    assert found == {"smoke": (), **({"tests": (collected,)} if collected else {})}


def test_a_case_of_that_name_is_kept(tmp_path):
    write_scaffold(cells.write(tmp_path, {"Makefile": "check:", "repro/tests.sh": "true"}))
    assert not (tmp_path / "repro/tests").exists()


def test_the_suggested_settings_load(tmp_path):
    for path in write_scaffold(cells.write(tmp_path, {"meson.build": "test('a', a)"})):
        path.write_text(re.sub(r"(?m)^( *)# (?=(packages|build|cflags|libs|ignore_crashes):)", r"\1", path.read_text()))
    matrix = load_matrix(tmp_path)
    assert matrix.project.build == "xrepro-build -Ddocs=false"
    assert matrix.cases[1].ignore_crashes == ("test_abort",)
