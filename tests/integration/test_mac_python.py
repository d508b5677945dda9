"""Python in the Mac model: conda-forge's interpreter for Macs, with Mac wheels and extensions that are built here."""

import json
import shutil
import sys

import cells
import pytest
from cells import MAC

pytestmark = [
    pytest.mark.xdist_group("mac-python"),
    pytest.mark.skipif(sys.platform != "linux", reason="the model runs on Linux"),
]

SAMPLES = cells.REPOSITORY / "tests/programs/languages/python"
ONLY_ON_A_MAC = """
    import sys

    folders = {"linux": ".config"}
    print(folders["mac"] if sys.platform == "darwin" else folders["linux"])
    """
PARTLY_RUN = """
    import sys

    def unused():
        return sys.argv

    if sys.platform == "darwin":
        def folder(name):
            if name.startswith("/"):
                name = name[1:]
                print(name)
            return "Library/" + name

        def trash():
            return folder(".Trash")
    else:
        def folder(name):
            return ".config/" + name

    print(folder("app"))
    """
TWO_FILES = """
    import pathlib, tempfile

    folder = pathlib.Path(tempfile.mkdtemp())
    (folder / "notes").write_text("first")
    (folder / "Notes").write_text("second")
    assert (folder / "notes").read_text() == "first"
    """
TESTS = """
    import ctypes
    import unittest

    import oracle


    class Oracle(unittest.TestCase):
        def test_answer(self):
            self.assertEqual(oracle.answer(), 42)

        def test_bad_address(self):
            oracle.first_byte(8)

        def test_framework(self):
            ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation").CFRunLoopRun()

        def test_wrong(self):
            self.assertEqual(oracle.answer(), 43)
    """
DEADLOCK = """
    import threading

    first, second, both = threading.Lock(), threading.Lock(), threading.Barrier(2)

    def takes_first():
        with first:
            both.wait()
            second.acquire()

    def takes_second():
        with second:
            both.wait()
            first.acquire()

    threading.Thread(target=takes_first).start()
    takes_second()
    """
WHEELS = """
    # /// script
    # dependencies = ["numpy", "psutil==7.0.0"]
    # ///
    import numpy, psutil

    assert psutil.MACOS and psutil.virtual_memory().total == 16 << 30
    assert numpy.linalg.solve(2 * numpy.eye(2), [2, 4]).tolist() == [1, 2]
    assert numpy.dtype(numpy.longdouble).itemsize == 8
    """


def places(frames):
    return [(frame["function"], frame["file"], frame["line"]) for frame in frames if frame["file"]]


def initialised(folder):
    assert cells.xrepro("init", cwd=folder).returncode == 0
    return folder


def test_a_program_takes_its_branch_for_macs(tmp_path):
    failure = cells.run(cells.write(tmp_path, {"repro/bug.py": ONLY_ON_A_MAC}), MAC).of()["failure"]
    assert failure["signature"].startswith("KeyError")
    assert places(failure["frames"]) == [("<module>", "bug.py", 4)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "factor", "line"),
    [(ONLY_ON_A_MAC, "platform-code", 4), (TWO_FILES, "system-behaviour", 5)],
    ids=["branch", "case"],
)
def test_diagnose_names_the_python_line(tmp_path, program, factor, line):
    cells.write(tmp_path, {"bug.py": program})
    done = cells.xrepro("diagnose", "bug.py", "--like", "m1", "--out", "found", cwd=tmp_path)
    found = json.loads((tmp_path / "found/explanation.json").read_text())
    assert [cause["factor"] for cause in found["causes"]] == [factor], done.stdout
    assert (found["locations"][0]["file"], found["locations"][0]["line"]) == ("bug.py", line), done.stdout


@pytest.mark.slow
def test_diagnose_lists_the_python_for_a_mac_that_never_ran(tmp_path):
    cells.write(tmp_path, {"fine.py": PARTLY_RUN})
    done = cells.xrepro("diagnose", "fine.py", "--like", "m1", "--out", "found", cwd=tmp_path)
    found = json.loads((tmp_path / "found/explanation.json").read_text())
    assert found["never_run"] == ["fine.py:9-10", "fine.py:14"], done.stdout


@pytest.mark.slow
def test_the_usual_modules_and_real_wheels_work(tmp_path):
    files = {"repro/modules.py": (SAMPLES / "mac_modules.py").read_text(), "repro/wheels.py": WHEELS}
    for result in cells.run(cells.write(tmp_path, files), MAC).results:
        assert (result["outcome"], result["not_modelled"]) == ("pass", []), (result["reason"], result["output"])


@pytest.mark.slow
def test_a_suite_goes_on_after_a_crash_in_an_extension_and_after_a_framework(tmp_path):
    shutil.copytree(SAMPLES / "project", tmp_path, dirs_exist_ok=True)
    result = cells.run(initialised(cells.write(tmp_path, {"tests/test_oracle.py": TESTS})), MAC).of()
    tests = {test["name"]: test for test in result["tests"]}
    statuses = {"answer": "passed", "bad_address": "failed", "framework": "skipped", "wrong": "failed"}
    assert {name.removeprefix("test_"): test["status"] for name, test in tests.items()} == statuses, result["reason"]
    assert "CFRunLoopRun" in tests["test_framework"]["message"]
    stack = [("peek", "fast.c", 9), ("first_byte", "fast.c", 12), ("test_bad_address", "test_oracle.py", 12)]
    assert places(result["failure"]["frames"]) == stack


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "-n1"])
def test_a_test_that_is_stopped_hides_no_failure(tmp_path, options):
    files = {
        "pyproject.toml": 'project = {name = "app", version = "1"}\ndependency-groups.test = ["pytest-xdist"]\n'
        f'tool.pytest.ini_options.addopts = "{options}"',
        "tests/test_it.py": """
            import ctypes
            def test_wrong(): assert False
            def test_stopped(): ctypes.CDLL(None).mach_msg()
            def test_right(): pass
            """,
    }
    result = cells.run(initialised(cells.write(tmp_path, files)), MAC).of()
    statuses = {test["name"]: test["status"] for test in result["tests"]}
    assert statuses == {"test_wrong": "failed", "test_stopped": "skipped", "test_right": "passed"}, result["reason"]
    assert result["outcome"] == "fail"


@pytest.mark.slow
def test_a_deadlock_has_each_threads_python_stack(tmp_path):
    files = {"repro/stuck/stuck.py": DEADLOCK, "repro/stuck/case.yml": "run: python3 stuck.py\ntimeout: 1s"}
    (hang,) = cells.run(cells.write(tmp_path, files), MAC).of()["crashes"]
    assert hang["signature"] == "hang in takes_second < <module>"
    assert ("takes_first", "stuck.py", 8) in places(hang["threads"][0]["frames"])
