"""`xrepro explain` on real cells."""

import json
import shlex
import shutil

import pytest
from cells import NATIVE, REPOSITORY, cell, write, xrepro

pytestmark = [
    pytest.mark.xdist_group("explain"),
    pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine"),
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("explain"), {"matrix.yml": (REPOSITORY / "matrix.yml").read_bytes()})
    shutil.copytree(REPOSITORY / "repro", folder / "repro")
    shutil.copytree(REPOSITORY / "tests/programs/explain", folder / "repro", dirs_exist_ok=True)
    return folder


def explain(project, out, *arguments):
    done = xrepro("explain", *arguments, "--no-lines", "--out", out, cwd=project)
    assert "Traceback" not in done.stderr, done.stderr
    return done, json.loads((out / "explanation.json").read_text())


def causes(found):
    return [(cause["factor"], cause["confirmed"]) for cause in found["causes"]]


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("case", "where", "expected"),
    [
        slow("char-sentinel", cell("arm64"), [("char-signedness", True)]),
        slow("length-prefix", cell("s390x"), [("byte-order", False)]),
        slow("size-wrap", cell("armhf"), [("word-size", False)]),
        slow("size-wrap", cell("i386"), [("word-size", False)]),
        slow("fused-multiply", cell("arm64", "gcc", "release"), [("fp-contraction", True)]),
        slow("fused-multiply", cell("arm64", "clang"), [("fp-contraction", True)]),
        slow("overflow-check", cell("x86_64", "gcc", "release"), [("signed-overflow", True)]),
        slow("work-in-assert", cell("x86_64", "gcc", "release"), [("assertions", True)]),
        slow("thread-stack", cell("x86_64", "musl"), [("thread-stack", True)]),
        slow("long-double", cell("x86_64", "gcc", "debug", "valgrind"), [("tracer", True)]),
        slow("table-index", cell("x86_64"), [("char-signedness", True)]),
        slow("magic-number", cell("s390x"), [("byte-order", False)]),
        slow("pointer-in-int", cell("x86_64"), [("word-size", False)]),
        slow("type-pun", cell("x86_64", "gcc", "release"), [("strict-aliasing", True)]),
        slow("doubling-loop", cell("x86_64", "gcc", "release"), [("signed-overflow", True)]),
        slow("longjmp-local", cell("x86_64", "gcc", "release"), [("optimisation", True)]),
        slow("argument-order", cell("x86_64", "clang"), [("evaluation-order", False)]),
        slow("two-faults", cell("arm64", "gcc", "release"), [("char-signedness", True), ("signed-overflow", True)]),
        slow("narrow-and-unsigned", cell("armhf"), [("char-signedness", True), ("word-size", False)]),
        slow("sometimes", cell("arm64"), [("char-signedness", True)]),
        slow("other-crash", cell("arm64"), [("none", False)]),
        slow("always", cell("x86_64"), [("none", False)]),
        slow("guard-page", cell("arm64", "gcc", "debug", "page16k"), [("page-size", True)]),
        slow("jemalloc-4k", cell("arm64", "gcc", "debug", "page16k"), [("page-size", True)]),
        slow("small-jit", cell("x86_64", "gcc", "debug", "wx"), [("write-xor-execute", True)]),
        slow("under-emulator", cell("arm64"), [("emulator", True)]),
    ],
)
def test_the_cause_is_named(project, tmp_path, case, where, expected):
    done, found = explain(project, tmp_path, where, case)
    assert (done.returncode, causes(found)) == (0, expected), done.stdout


@pytest.mark.slow
def test_every_rerun_command_gives_the_result_in_the_table(project, tmp_path):
    done, found = explain(project, tmp_path / "first", cell("i386"), "excess-precision")
    assert causes(found) == [("x87-precision", True)]
    assert found["format"] == 1
    assert {shlex.split(row["rerun"])[1] for row in found["experiments"]} == {"run", "explain"}
    for row in found["experiments"]:
        assert row["rerun"] in done.stdout
        assert row["rerun"] in (tmp_path / "first/explanation.md").read_text()
        again = xrepro(*shlex.split(row["rerun"])[1:], "--json", "--out", tmp_path / "again", cwd=project)
        [result] = json.loads(again.stdout)["results"]
        assert (result["cell"], result["outcome"]) == (row["cell"], row["outcome"])


def test_a_spent_budget_explains_nothing(project, tmp_path):
    done, found = explain(project, tmp_path, cell(), "pointer-in-int", "--budget", "0")
    assert (done.returncode, found["status"], found["causes"]) == (1, "not-explained", [])
    assert "Not explained" in done.stdout
    assert "--budget" in done.stdout


def test_a_cell_that_cannot_run_is_not_explained(project, tmp_path):
    done, found = explain(project, tmp_path, "debian12-riscv64-gcc-debug", "always")
    assert (done.returncode, found["status"], found["causes"]) == (3, "could-not-run", [])
    assert "there is no debian12 for riscv64" in done.stdout


@pytest.mark.slow
def test_a_case_that_passes_has_no_cause(project, tmp_path):
    done, found = explain(project, tmp_path, cell(), "magic-number")
    assert (done.returncode, found["status"], found["causes"]) == (1, "does-not-fail", [])
    assert found["experiments"][0]["runs"] == 100


def test_once_repeats_nothing(project, tmp_path):
    _, found = explain(project, tmp_path, cell(NATIVE, "gcc", "release"), "type-pun", "--once")
    assert causes(found) == [("strict-aliasing", True)]
    assert {row["runs"] for row in found["experiments"]} == {1}
