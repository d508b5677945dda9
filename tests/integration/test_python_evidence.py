"""The stacks of Python's crashes and hangs, through the real command."""

import shutil

import cells
import pytest
from python_projects import ARM64, FOUR, HERE, S390X, SAMPLES, initialised, oracle, places, statuses

TESTS = """
    import unittest

    import oracle


    class Oracle(unittest.TestCase):
        def test_answer(self):
            self.assertEqual(oracle.answer(), 42)

        def test_bad_address(self):
            oracle.first_byte(8)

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

    def größer():
        with second:
            both.wait()
            first.acquire()

    threading.Thread(target=takes_first).start()
    größer()
    """


def test_a_crash_in_an_extension_has_both_stacks_and_loses_no_other_test(tmp_path):
    result = cells.run(oracle(tmp_path, {"tests/test_oracle.py": TESTS}), HERE).of()
    assert statuses(result) == {"test_answer": "passed", "test_bad_address": "failed", "test_wrong": "failed"}
    assert (result["outcome"], result["crashes"][0]["signal"]) == ("crash", "SIGSEGV")
    stack = [("peek", "fast.c", 9), ("first_byte", "fast.c", 12), ("test_bad_address", "test_oracle.py", 11)]
    assert places(result["failure"]["frames"]) == stack
    assert "-O0" in result["build"]["producers"][0]


@pytest.mark.parametrize("cell", [HERE, *(pytest.param(cell, marks=pytest.mark.slow) for cell in FOUR if cell != HERE)])
def test_a_deadlock_has_each_threads_python_stack(tmp_path, cell):
    files = {"repro/stuck/stuck.py": DEADLOCK, "repro/stuck/case.yml": "run: python3 stuck.py\ntimeout: 3s"}
    (hang,) = cells.run(cells.write(tmp_path, files), cell).of()["crashes"]
    assert hang["signature"] == "hang in größer < <module>"
    assert ("takes_first", "stuck.py", 8) in places(hang["threads"][0]["frames"])


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "cell"), [("maturin", ARM64), ("setuptools-rust", S390X), ("maturin", cells.MAC)])
def test_a_panic_or_a_crash_in_rust_has_both_stacks(tmp_path, backend, cell):
    shutil.copytree(SAMPLES / "rust", tmp_path / ("." if backend == "maturin" else "src/crate"), dirs_exist_ok=True)
    settings = {
        "maturin": 'build-system = {requires = ["maturin"], build-backend = "maturin"}',
        "setuptools-rust": """
            build-system = {requires = ["setuptools", "setuptools-rust"], build-backend = "setuptools.build_meta"}
            tool.setuptools.packages = []
            tool.setuptools-rust.ext-modules = [{target = "counter", path = "src/crate/Cargo.toml"}]
            """,
    }
    files = {
        "pyproject.toml": f'project = {{name = "counter", version = "1"}}\n{settings[backend]}',
        "tests/test_a.py": "import counter\ndef test_one(): assert counter.after(1) == 2\n"
        "def test_last(): counter.after(255)",
        "repro/panic.py": "import counter\ncounter.after(255)",
        "repro/crash.py": "import counter\ncounter.peek(8)",
    }
    project = initialised(tmp_path, files)
    cells.write(project, {"repro/develop.sh": 'cd "$SRC" && maturin develop --release'} if backend == "maturin" else {})
    ran = cells.run(project, cell)
    assert backend != "maturin" or "Successfully installed counter" in ran.of("develop")["output"]
    assert statuses(ran.of("tests")) == {"test_one": "passed", "test_last": "failed"}
    stacks = {
        case: [place[1:] for place in places(ran.of(case)["failure"]["frames"])] for case in ("tests", "panic", "crash")
    }
    assert stacks == {
        "tests": [("lib.rs", 4), ("lib.rs", 9), ("test_a.py", 3)],
        "panic": [("lib.rs", 4), ("lib.rs", 9), ("panic.py", 2)],
        "crash": [("lib.rs", 14), ("crash.py", 2)],
    }
    assert ran.of("panic")["failure"]["message"] == "attempt to add with overflow"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "cell"), [("meson", S390X), ("cmake", ARM64), ("meson", cells.MAC), ("cmake", cells.MAC)]
)
def test_cython_is_built_natively_by_either_backend_and_its_frames_are_readable(tmp_path, backend, cell):
    shutil.copytree(SAMPLES / backend, tmp_path, dirs_exist_ok=True)
    shutil.copy(SAMPLES / "reader.pyx", tmp_path)
    project = initialised(tmp_path, {"repro/bad.py": "import reader\nreader.Reader().read_to_end(8)"})
    ran = cells.run(project, cell, "--case", "bad")
    stack = [("peek", "reader.pyx", 2), ("read_to_end", "reader.pyx", 7), ("<module>", "bad.py", 2)]
    assert places(ran.of()["failure"]["frames"]) == stack
    assert "starts again" not in next(ran.folder.rglob("project-build.log")).read_text()
    # clang does not record its flags
    assert ("clang" if cell == cells.MAC else "-O0") in ran.of()["build"]["producers"][0]
