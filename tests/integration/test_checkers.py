"""Checkers flag faults, say that they did, and do not blame what they cannot judge."""

import json
import shutil

import pytest
from cells import NATIVE, REPOSITORY, cell, functions, run, write, xrepro

NOT_REPRODUCED = "objected; the failure itself was not reproduced"


def run_programs(folder, cell_id, *names):
    shutil.copytree(REPOSITORY / "tests/programs/checkers", folder / "repro", dirs_exist_ok=True)
    return run(folder, cell_id, *(word for name in names for word in ("--case", name)))


@pytest.mark.parametrize("toolchain", ["gcc", pytest.param("clang", marks=pytest.mark.slow)])
def test_a_race_is_a_labelled_finding_with_both_stacks(tmp_path, toolchain):
    checked = cell(NATIVE, toolchain, "tsan", "aligncheck", "floatcheck")
    case = "build: $CC $CFLAGS p.c -o p -pthread\nrun: env -i ./p\n"
    source = (REPOSITORY / "tests/programs/checkers/fenced-flag.c").read_text()
    write(tmp_path, {"repro/cleared/case.yml": case, "repro/cleared/p.c": source})
    ran = run_programs(tmp_path, checked, "relaxed-flag", "released-flag", "fenced-flag", "cleared", "negative-size")
    race = ran.of("relaxed-flag")
    (crash,) = race["crashes"]
    assert (race["checker"], crash["signature"]) == ("data races", "data-race in main [int got=message]")
    assert functions(crash["threads"][0])[0] == "produce"
    assert "produce at relaxed-flag.c:12" in ran.stdout
    for text in (ran.stdout, *((ran.folder / name).read_text() for name in ("summary.md", "index.html"))):
        assert f"data races {NOT_REPRODUCED}" in text

    assert ran.of("released-flag")["outcome"] == "pass"
    for name in ("fenced-flag", "cleared"):
        assert ran.of(name)["outcome"] == "skipped" and "fences" in ran.of(name)["reason"]
    assert [crash["kind"] for crash in ran.of("negative-size")["crashes"]] == ["float-cast-overflow"]
    assert "integer type" in ran.of("negative-size")["checker"]


@pytest.mark.slow
def test_only_a_finding_is_labelled_and_never_as_reproduced(tmp_path):
    case = "build: $CC $CFLAGS p.c -o p\nrun: ./p\nexpect: {outcome: crash}\n"
    source = (REPOSITORY / "tests/programs/checkers/odd-address.c").read_text()
    write(tmp_path, {"repro/known/case.yml": case, "repro/known/p.c": source})
    ran = run_programs(tmp_path, cell(NATIVE, "gcc", "debug", "aligncheck"), "known", "null-write")
    assert (ran.of("known")["checker"], ran.of("null-write")["checker"]) == ("misaligned pointers", None)
    assert "flagged: a checker objected: misaligned-pointer" in ran.stdout
    assert "reproduced" not in " ".join(ran.stdout.split()).replace(NOT_REPRODUCED, "")


@pytest.mark.slow
def test_msan_names_the_origin_and_does_not_blame_the_cxx_library(tmp_path):
    ran = run_programs(tmp_path, cell(NATIVE, "clang", "msan"), "unset-field", "futures")
    (crash,) = ran.of("unset-field")["crashes"]
    assert (crash["kind"], ran.of("unset-field")["checker"]) == ("use-of-uninitialized-value", "uninitialised values")
    assert "defaults" in functions(crash["threads"][0])
    assert ran.of("futures")["outcome"] == "skipped" and "libstdc++" in ran.of("futures")["reason"]


def test_msan_is_skipped_with_gcc(tmp_path):
    result = run_programs(tmp_path, cell(NATIVE, "gcc", "msan"), "unset-field").of()
    assert (result["outcome"], result["reason"]) == ("skipped", "msan needs the toolchain clang")


def test_triage_gives_a_race_one_signature_in_either_order(tmp_path):
    accesses = ["write of size 4 at 0x10 by thread T1:\n #0 put q.c:9 (q+0x1)"]
    accesses += ["read of size 4 at 0x10 by main thread:\n #0 get /src/q.c:4:7 (q+0x2)\n #1 <null> <null> (q+0x3)"]
    for first, second in (accesses, accesses[::-1]):
        text = f"WARNING: ThreadSanitizer: data race (pid=7)\n{first.capitalize()}\n\nPrevious {second}\n\nSUMMARY: x\n"
        write(tmp_path, {"report.txt": text})
        said = json.dumps(json.loads(xrepro("triage", "report.txt", "--json", cwd=tmp_path).stdout))
        assert "data-race in get [line 4]" in said and "-tsan" in said
