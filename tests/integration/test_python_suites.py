"""Python's test suites, through the real command."""

import shutil
from xml.etree import ElementTree

import cells
import pytest
from python_projects import FOUR, HERE, S390X, initialised, oracle, places, statuses

from xrepro.controller.cache import Cache
from xrepro.model.project import PypiSource
from xrepro.steps.build.pypi import fetch_sdist


@pytest.mark.slow
def test_pytest_goes_on_after_a_crash_and_after_a_hang(tmp_path):
    files = {
        "tests/test_a_import.py": "import oracle\noracle.first_byte(16)",
        "tests/test_b_broken.py": "import no_such_module",
        "tests/test_c.py": """
            import os, pytest, oracle

            def test_exits(): os._exit(0)
            @pytest.mark.skip(reason="not today")
            def test_skipped(): pass
            @pytest.mark.parametrize("number", [42, 43])
            def test_answer(number): assert oracle.answer() == number
            """,
        "tests/test_d.py": "import time\ndef test_hangs(): time.sleep(999)\ndef test_after(): pass",
        "repro/tests/case.yml": "run: xrepro-tests\ncollect: {junit: junit.xml}\ntimeout: 15s",
        "repro/one/case.yml": "run: xrepro-tests tests/test_c.py::test_answer\ncollect: {junit: junit.xml}",
    }
    ran = cells.run(oracle(tmp_path, files), HERE)
    assert statuses(ran.of("tests")) == {
        **dict.fromkeys(("tests/test_b_broken.py", "test_hangs"), "error"),
        **dict.fromkeys(("tests/test_a_import.py", "test_exits", "test_answer[43]"), "failed"),
        **dict.fromkeys(("test_answer[42]", "test_after"), "passed"),
        "test_skipped": "skipped",
    }
    assert ran.of("tests")["crashes"][-1]["signature"] == "hang in test_hangs"
    assert statuses(ran.of("one")) == {"test_answer[42]": "passed", "test_answer[43]": "failed"}
    failure = ran.of("one")["failure"]
    assert "assert 42 == 43" in failure["message"]
    assert places(failure["frames"]) == [("test_answer", "test_c.py", 7)]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["signal", "thread"])
def test_a_test_that_pytest_timeout_ends_is_a_hang_with_its_stack(tmp_path, method):
    tests = f"""
        # /// script
        # dependencies = ["pytest-timeout"]
        # ///
        import pytest, time
        def wait(): time.sleep(999)
        @pytest.mark.timeout(1, method="{method}")
        def test_hangs(): wait()
        def test_after(): pass
        """
    result = cells.run(cells.write(tmp_path, {"repro/slow.py": tests}), HERE).of()
    assert (result["outcome"], statuses(result)) == ("hang", {"test_hangs": "error", "test_after": "passed"})
    assert [crash["signature"] for crash in result["crashes"]] == ["hang in wait < test_hangs"]


@pytest.mark.slow
def test_an_expected_crash_in_a_class_fixture_hides_no_later_failure(tmp_path):
    tests = """
        import ctypes, unittest
        class B(unittest.TestCase):
            @classmethod
            def setUpClass(_): ctypes.string_at(0)
            def test_b(self): pass
        class C(unittest.TestCase):
            def test_c(self): self.fail("real")
        unittest.main()
        """
    case = "program: suite.py\nexpect: [{outcome: crash, signal: SIGSEGV}]"
    ran = cells.run(cells.write(tmp_path, {"repro/a/suite.py": tests, "repro/a/case.yml": case}), HERE)
    assert (ran.status, statuses(ran.of())) == (1, {"test_b": "failed", "test_c": "failed"})


@pytest.mark.slow
def test_a_lone_file_may_be_tests_or_name_its_dependencies(tmp_path):
    files = {
        "repro/only_tests.py": "def test_sum():\n    assert 1 + 1 == 3",
        "repro/by-name/case.yml": "run: pytest test_a.py",
        "repro/by-name/test_a.py": "def test_a(): pass",
        "repro/inline.py": "# /// script\n# dependencies = ['six==1.16.0']\n# ///\nimport six\nprint(six.__version__)",
    }
    ran = cells.run(cells.write(tmp_path, files), HERE)
    failure = ran.of("only_tests")["failure"]
    assert failure["signature"] == "test test_sum failed"
    assert places(failure["frames"]) == [("test_sum", "only_tests.py", 2)]
    assert statuses(ran.of("only_tests")) == {"test_sum": "failed"}
    assert ran.of("by-name")["outcome"] == "pass"
    assert ran.of("inline")["output"].strip() == "1.16.0"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "version", "sha256", "least"),
    [
        ("markupsafe", "3.0.2", "ee55d3edf80167e48ea11a923c7386f4669df67d7994554387f84e7d8b0a2bf0", 70),
        ("simplejson", "3.20.1", "e64139b4ec4f1f24c142ff7dcafe55a22b811a74d86d66560c8815687143037d", 130),
    ],
)
def test_a_real_project_goes_from_init_to_listed_tests(tmp_path, name, version, sha256, least):
    project = shutil.copytree(fetch_sdist(Cache(), PypiSource(name, version, sha256)), tmp_path / name)
    ran = cells.run(initialised(project, {}), *FOUR, out="reports/suite")
    assert ran.status == 0, ran.stdout
    for cell in FOUR:
        result = ran.of("tests", cell)
        assert sum(test["status"] == "passed" for test in result["tests"]) >= least
        assert "-O0" in result["build"]["producers"][0]
    assert len(list(ElementTree.parse(ran.folder / "junit.xml").iter("testcase"))) >= least * len(FOUR)


@pytest.mark.slow
def test_bitarrays_bug_shows_on_a_big_endian_machine_until_its_fix(tmp_path):
    ran = cells.run(cells.REPOSITORY, HERE, S390X, "--case", "bitarray-*", out=tmp_path)
    failed = [(result["case"], result["cell"]) for result in ran.results if result["outcome"] != "pass"]
    assert (ran.status, len(ran.results), failed) == (0, 4, [("bitarray-2.3.4", S390X)])
