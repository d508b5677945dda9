"""The Mac model and the trait icache expose the bugs of generated code, and pass correct programs."""

import json
from pathlib import Path

import pytest
from cells import REPOSITORY, cell, functions, run, write

PROGRAMS = REPOSITORY / "tests/programs/generated_code"
MAC = "macmodel-arm64-clang-debug"
STALE = ("SIGILL", "without a flush of the instruction cache")
LOST = ("SIGABRT", "Assertion")
# For each trait and its program, how each of its buggy scenarios ends.
BUGS = {
    "applejit": {
        "write_while_protected": ("SIGBUS", "wrote to MAP_JIT memory while it was write-protected"),
        "write_in_new_thread": ("SIGBUS", "wrote to MAP_JIT memory while it was write-protected"),
        "run_while_writable": ("SIGBUS", "ran code in MAP_JIT memory while it was writable"),
    },
    "icache": dict.fromkeys(
        (
            "never_flushed",
            "rewritten",
            "flush_too_short",
            "behind_a_branch",
            "protected_again",
            "run_by_another_thread",
        ),
        STALE,
    ),
    "x18": dict.fromkeys(("in_assembly", "in_a_thread", "in_generated_code", "across_a_wait"), LOST),
}


def run_scenarios(folder: Path, where: str, scenarios: dict[str, list[str]], under: str = ""):
    """One case for each scenario of each program. The scenario "" is all the correct ones."""
    for program, names in scenarios.items():
        for name in names:
            case = f"build: $CC $CFLAGS {program}.c -o program -pthread\nrun: {under} ./program {name}\ntimeout: 60\n"
            sources = {file: (PROGRAMS / file).read_bytes() for file in ("jit.h", f"{program}.c")}
            write(folder / "repro" / (name or program), {"case.yml": case, **sources})
    return run(folder, where)


def assert_exposed(ran, name, signal, words):
    result = ran.of(name)
    assert result["outcome"] == "crash", ran.stdout
    crash = result["crashes"][0]
    assert crash["signal"] == signal
    assert words in crash["message"]
    assert {name, "write_unasked", "run", "use_x18"} & set(functions(crash))


def assert_passed(ran, *names):
    assert [ran.of(name)["outcome"] for name in names] == ["pass"] * len(names), ran.stdout


def test_the_models_of_a_mac_work_together(tmp_path):
    scenarios = {"applejit": ["", "run_while_writable", "flush_only_data"], "x18": ["another_register"]}
    ran = run_scenarios(tmp_path, MAC, scenarios)
    assert_passed(ran, "applejit", "another_register")
    assert_exposed(ran, "run_while_writable", *BUGS["applejit"]["run_while_writable"])
    assert_exposed(ran, "flush_only_data", *STALE)


@pytest.mark.slow
def test_the_mac_model_exposes_the_bugs_of_generated_code(tmp_path):
    bugs = {"applejit": BUGS["applejit"] | {"flush_only_data": STALE}, "x18": BUGS["x18"]}
    ran = run_scenarios(tmp_path, "macmodel-arm64-clang-debug", {name: ["", *its] for name, its in bugs.items()})
    assert_passed(ran, *bugs)
    for name, ending in (bugs["applejit"] | bugs["x18"]).items():
        assert_exposed(ran, name, *ending)


def test_stale_code_fails_and_nothing_else_is_blamed_on_the_model(tmp_path):
    scenarios = {"icache": ["", "behind_a_branch", "fails_for_another_reason"]}
    ran = run_scenarios(tmp_path, cell("arm64", "gcc", "debug", "icache"), scenarios)
    assert_passed(ran, "icache")
    assert_exposed(ran, "behind_a_branch", *STALE)
    assert ran.of("fails_for_another_reason")["failure"]["kind"] == "exit"


@pytest.mark.parametrize(
    ("preset", "program", "ended", "factors"),
    [
        ("board", "icache", ["icache"], {"instruction-cache"}),
        pytest.param(
            "m1",
            "applejit",
            ["icache", "jitprotect"],
            {"instruction-cache", "jit-write-protect"},
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_pass_after_the_checks_have_ended_says_so_even_with_no_environment(tmp_path, preset, program, ended, factors):
    write(tmp_path, {"matrix.yml": f"presets: {{board: {{cell: {cell('arm64')}, differences: [icache]}}}}"})
    ran = run_scenarios(tmp_path, f"--like={preset}", {program: ["after_the_checks"]}, under="env -i")
    assert (ran.of()["outcome"], ran.of()["checks_ended"]) == ("pass", ended)
    assert "so a later fault would have passed" in " ".join(ran.stdout.split())
    lines = json.loads((ran.folder / "results.json").read_text())["differences"]
    assert {line["factor"] for line in lines if line["result"] == "skipped"} == factors


@pytest.mark.slow
@pytest.mark.parametrize("trait", BUGS)
def test_each_model_exposes_its_bugs(tmp_path, trait):
    ran = run_scenarios(
        tmp_path, cell("arm64", "gcc", "debug", trait) if trait == "icache" else MAC, {trait: ["", *BUGS[trait]]}
    )
    assert_passed(ran, trait)
    for name, ending in BUGS[trait].items():
        assert_exposed(ran, name, *ending)


@pytest.mark.slow
def test_stale_code_fails_in_the_vm(tmp_path):
    ran = run_scenarios(tmp_path, cell("arm64", "gcc", "debug", "page16k", "icache"), {"icache": ["never_flushed"]})
    assert_exposed(ran, "never_flushed", *STALE)


@pytest.mark.slow
def test_the_small_jit_shows_lightnings_third_stage(tmp_path):
    ran = run(REPOSITORY, MAC, "--case=small-jit*", out=tmp_path)
    verdicts = [ran.of(f"small-jit{name}")["verdict"] for name in ("", "-map-jit", "-toggled")]
    assert verdicts == ["reproduced", "reproduced", "ok"], ran.stdout
