"""`diagnose` on Go: the line that makes a wrong value, among others that differ and do no harm."""

import json
import shutil

import pytest
from cells import NATIVE, REPOSITORY, write, xrepro

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine"),
]
PROGRAMS = REPOSITORY / "tests/programs/go_values"
MATRIX = "version: 1\nproject: {source: {path: .}}\nmatrix: {arch: [x86_64]}\n"
I386, S390X, ARM64 = "debian13-i386-gcc-debug", "debian12-s390x-gcc-debug", "debian13-arm64-gcc-debug"


def diagnose(folder, *arguments):
    done = xrepro("diagnose", *arguments, "--out", folder.parent / "found", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder.parent / "found/explanation.json").read_text())


def text_of(location):
    return location["source"][str(location["line"])]


def diagnose_store(tmp_path, tests, cell):
    folder = shutil.copytree(PROGRAMS / "store", tmp_path / "store")
    case = f"build: xrepro-tests --compile -run '{tests}' ./app\nrun: xrepro-tests\n"
    write(folder, {"matrix.yml": MATRIX, "repro/tests/case.yml": case})
    return diagnose(folder, "tests", "--cell", cell)


@pytest.mark.parametrize(
    ("name", "cell", "factor", "is_proved"),
    [
        ("Checksum", S390X, "byte-order", True),
        ("Encode", S390X, "byte-order", True),
        ("Decode", S390X, "byte-order", False),
        ("Percent", ARM64, "float-conversion", True),
        ("Submit", I386, "alignment", False),
    ],
)
def test_the_fault_comes_before_harmless_differences(tmp_path, name, cell, factor, is_proved):
    found = diagnose_store(tmp_path, f"Test{name}", cell)
    assert [cause["factor"] for cause in found["causes"]] == [factor]
    first = found["locations"][0]
    assert text_of(first).endswith(f"the fault: {name}")
    assert first["confirmed"] == is_proved
    assert not found["notes"]


def test_an_overflowing_sum_gets_its_declaration_too(tmp_path):
    overflow, declaration, *_ = diagnose_store(tmp_path, "TestTotal", I386)["locations"]
    assert text_of(overflow).endswith("the fault: Total") and overflow["confirmed"]
    assert text_of(declaration).endswith("the declaration: Total")


def test_of_two_failing_tests_the_line_is_that_of_the_one_that_is_explained(tmp_path):
    found = diagnose_store(tmp_path, "TestTotal|TestParse", I386)
    assert "TestParse" in found["signature"]
    assert text_of(found["locations"][0]).endswith("the fault: Parse") and found["locations"][0]["confirmed"]


def test_a_conversion_that_saturates_on_an_m1_is_confirmed_at_its_line(tmp_path):
    write(tmp_path / "case", {"bug.go": (PROGRAMS / "bucket_filter.go").read_text()})
    found = diagnose(tmp_path / "case", "bug.go", "--like", "m1")
    assert [(cause["factor"], cause["confirmed"]) for cause in found["causes"]] == [("float-conversion", True)]
    assert (found["locations"][0]["line"], found["locations"][0]["confirmed"]) == (17, True)


def test_a_cast_inside_a_dependency_is_named_with_its_module(tmp_path):
    folder = shutil.copytree(PROGRAMS / "murmur", tmp_path / "murmur")
    first = diagnose(folder, ".", "--cell", S390X)["locations"][0]
    assert first["package"]["name"] == "github.com/spaolacci/murmur3"
    assert "unsafe.Pointer" in text_of(first)


def test_a_program_that_the_trace_disturbs_gets_one_note_and_its_stack(tmp_path):
    write(tmp_path / "case", {"shy.go": (PROGRAMS / "shy.go").read_text()})
    found = diagnose(tmp_path / "case", "shy.go", "--cell", I386)
    assert [cause["factor"] for cause in found["causes"]] == ["word-size"]
    assert len(found["notes"]) == 1 and found["notes"][0].startswith("xrepro could not compare values: ")
    assert text_of(found["locations"][0]).endswith("fails here") and not found["locations"][0]["confirmed"]
