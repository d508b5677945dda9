"""Real Mac programs in the cell macmodel: their verdicts, their evidence, `--like m1` and `diagnose`."""

import json
import re
import shutil

import pexpect
import pytest
from cells import REPOSITORY, XREPRO, functions, run, write, xrepro

pytestmark = pytest.mark.xdist_group("macmodel")
MAC = "macmodel-arm64-clang-debug"
PROGRAMS = REPOSITORY / "tests/programs/mac"
# Each case's outcome, and words of its signature or reason. The quick tier has those of the first table.
QUICK = {
    "apple-varargs-by-hand": ("pass", ""),
    "page-constant": ("pass", ""),
    "strerror-r": ("pass", ""),
    "arm-features": ("crash", "SIGABRT in main [~crc"),
    "deep-thread": ("crash", "stack-overflow in work"),
    "fortify": ("crash", "in main"),
    "library-assertion": ("crash", "SIGABRT in check < main [size<limit]"),
    "mac-compile-errors": ("build-failed", ""),
    "spins": ("hang", "hang in wait_for < main"),
    "unmodelled": ("skipped", "cannot model unmount"),
    "zero-mutex": ("crash", "SIGABRT in main [!failed]"),
}
FURTHER = {
    **dict.fromkeys(("abi-cxx", "asks-for-stack", "asks-with-mach", "correct", "cxx-strcpy", "modules"), ("pass", "")),
    **dict.fromkeys(("jail-options-fixed", "node-label-fixed", "loads-framework"), ("pass", "")),
    **dict.fromkeys(("locks-heap", "protects-heap"), ("pass", "")),
    **dict.fromkeys(("applebranch", "jail-options", "node-label"), ("build-failed", "")),
    **dict.fromkeys(("nanoseconds", "one-missing-header", "short-string", "waits-unnamed"), ("fail", "")),
    **dict.fromkeys(("mprotect-line", "wrong-for-macos"), ("fail", "")),
    **dict.fromkeys(("floatcheck-build-tool", "system-gtest"), ("pass", "")),
    "ctest-no-16k": ("fail", "test t failed"),
    "darwin-build-branch": ("crash", "SIGABRT in main [workers()>0]"),
    "logger": ("crash", "measure"),
}


def with_cases(folder, *names):
    for source in (path for path in PROGRAMS.iterdir() if path.stem in names):
        (folder / "repro").mkdir(exist_ok=True)
        (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / "repro" / source.name)
    return write(folder, {"matrix.yml": "matrix: {include: [{like: m1}]}\n"})


def assert_outcomes(ran, expected):
    def words(result):
        return result["failure"]["signature"] if result["failure"] else result["reason"] or ""

    found = {result["case"]: (result["outcome"], words(result)) for result in ran.results}
    wrong = {
        name: found[name]
        for name, (outcome, part) in expected.items()
        if found[name][0] != outcome or part not in found[name][1]
    }
    assert wrong == {}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return run(with_cases(tmp_path_factory.mktemp("mac"), *QUICK), out="reports/first")


def test_each_program_ends_as_on_a_mac(ran):
    assert_outcomes(ran, QUICK)


@pytest.mark.slow
def test_further_programs_end_as_on_a_mac(tmp_path):
    assert_outcomes(run(with_cases(tmp_path, *FURTHER)), FURTHER)


def test_a_crash_has_its_lines_and_variables_and_the_library_is_folded(ran):
    result = ran.of("library-assertion")
    (crash,) = result["crashes"]
    check = crash["frames"][functions(crash).index("check")]
    assert (check["line"], check["arguments"], check["locals"]) == (4, {"size": "7"}, {"limit": "5"})
    assert check["module"].endswith("/libcheck.dylib")
    assert crash["operands"] == {"size": "7", "limit": "5"}
    assert [frame["function"] for frame in result["failure"]["frames"]] == ["check", "main"]
    assert (ran.folder / crash["executable"]).read_bytes().startswith(b"\xcf\xfa\xed\xfe")


@pytest.mark.parametrize("live", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_debugger_shows_the_programs_own_frames(ran, live):
    words = [*XREPRO[1:], "debug", MAC, "library-assertion", *["--live"] * live]
    with pexpect.spawn(XREPRO[0], words, cwd=ran.folder.parents[1], encoding="utf-8", timeout=90) as gdb:
        for command in (*["break check", "continue", "next"] * live, "print size * limit"):
            gdb.expect_exact("(gdb) ")
            gdb.sendline(command)
        gdb.expect_exact("= 35")


def test_what_is_not_modelled_is_said_last_and_fails_a_strict_run(tmp_path):
    with_cases(tmp_path, "unmodelled", "page-constant")
    lenient, strict = run(tmp_path), run(tmp_path, "--like", "m1", "--strict", out="strict")
    assert (lenient.status, strict.status) == (0, 3)
    assert "Not tried: cannot model unmount of libSystem" in " ".join(lenient.stdout.split())
    assert "unmount" in (lenient.folder / "junit.xml").read_text()


def test_a_stopped_test_hides_no_failure_and_a_crash_beside_a_stop_is_never_green(tmp_path):
    tests = "add_executable(u unmodelled.c)\nadd_test(stops u)\nadd_test(passes true)\nadd_test(fails false)\n"
    tests += 'add_test(shrugs sh -c "./u 2>/dev/null; true")\n'
    files = {
        "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.16)\nproject(p C)\nenable_testing()\n{tests}",
        "unmodelled.c": (PROGRAMS / "unmodelled.c").read_text(),
        "matrix.yml": "project: {source: {path: .}}\n",
        "repro/all/case.yml": "run: xrepro-tests",
        "repro/others/case.yml": "run: xrepro-tests -R 'stops|passes'",
        "repro/child/case.yml": "run: xrepro-tests -R shrugs",
        "repro/cleared/case.yml": "run: env -i $BUILD/u",
        "repro/crash/case.yml": "run: $BUILD/u; sh -c 'kill -SEGV $$'",
    }
    ran = run(write(tmp_path, files), MAC)
    assert {result["case"]: result["outcome"] for result in ran.results} == {
        "all": "fail",
        "others": "pass",
        "child": "pass",
        "cleared": "skipped",
        "crash": "error",
    }
    assert {test["name"]: test["status"] for test in ran.of("others")["tests"]} == {
        "stops": "skipped",
        "passes": "passed",
    }
    assert re.findall(r'name="(.*) / not tried"', (ran.folder / "junit.xml").read_text()) == ["child"]


def test_like_m1_names_the_rule_and_passes_only_what_was_touched(tmp_path):
    ran = run(with_cases(tmp_path, "deep-thread", "page-constant"), "--like", "m1")
    lines = json.loads((ran.folder / "results.json").read_text())["differences"]

    def factors(case, result):
        return [line["factor"] for line in lines if (line["case"], line["result"]) == (case, result)]

    assert (ran.status, factors("deep-thread", "exposed")) == (1, ["thread-stack"])
    assert "page-size" in factors("page-constant", "pass")
    assert "thread-stack" not in factors("page-constant", "pass")
    assert ran.of("page-constant")["cell"] == MAC
    assert all(result["build"]["cached"] for result in ran.results if "-no_" in result["cell"])


@pytest.mark.parametrize(
    ("program", "factor", "line"),
    [
        ("mac/mprotect-line.c", "jit-write-protect", 18),
        *(
            pytest.param(*row, marks=pytest.mark.slow)
            for row in [
                ("mac/jail-options.c", "platform-code", 15),
                ("mac/node-label.cpp", "cxx-library", 21),
                ("mac/plain-call.c", "calling-convention", 26),
                ("known_bugs/fixed-prototype.c", "calling-convention", 12),
            ]
        ),
    ],
)
def test_diagnose_names_the_cause_and_its_line(tmp_path, program, factor, line):
    done = xrepro("diagnose", PROGRAMS.parent / program, "--like", "m1", "--json", cwd=tmp_path)
    found = json.loads(done.stdout)
    assert (found["causes"][0]["factor"], found["locations"][0]["line"]) == (factor, line), found["answer"]


def test_diagnose_lists_the_mac_code_that_never_ran_and_the_way_to_a_real_mac(tmp_path):
    project = with_cases(tmp_path, "unreached")
    (project / ".github/workflows").mkdir(parents=True)
    (project / ".github/workflows/xrepro-nightly.yml").touch()
    found = json.loads(xrepro("diagnose", "unreached", "--like", "m1", "--json", cwd=project).stdout)
    assert (found["status"], found["never_run"]) == ("does-not-fail", ["unreached.c:12-13", "unreached.c:18-20"])

    inputs = dict(word.split("=") for word in found["on_real_mac"][0].split() if "=" in word)
    plan = xrepro("ci", "plan", "--for", "nightly", "--json", "--case", inputs["case"], inputs["cell"], cwd=project)
    assert [job["runner"] for job in json.loads(plan.stdout)["include"]] == [["macos-15"]]


def test_a_misspelt_rule_is_refused(tmp_path):
    done = xrepro("run", f"{MAC}-no_fortfy", cwd=with_cases(tmp_path, "correct"))
    assert (done.returncode, "Did you mean 'fortify'" in done.stderr) == (2, True)
