"""Green means that nothing happened but what was expected."""

import json
import shutil
import subprocess
import sys

import pytest
from cells import NATIVE, REPOSITORY, cell, run, write

pytestmark = pytest.mark.xdist_group("verdicts")
PROGRAMS = REPOSITORY / "tests/programs"
CELLS = sorted({cell(), cell("arm64"), f"host-{NATIVE}-gcc-debug"})
TOOL = """
    #include <assert.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void known(void) { *(volatile int *)0 = 1; }
    void alike(void) { *(volatile int *)0 = 2; }
    void spin(void) { for (;;) continue; }
    void stuck(void) { for (;;) pause(); }
    int main(int count, char **words) {
        char way = words[1][0], byte;
        if (way == 'l') sleep(4);
        if (way == 'k' || way == 'l') known();
        if (way == 's') spin();
        if (way == 'p') stuck();
        if (way == 'r') return read(0, &byte, 1);
        if (way == 'n') alike();
        if (way == 'd') { int ends[2]; return pipe(ends) || read(ends[0], &byte, 1); }
        if (way == 'h') signal(SIGSEGV, _exit), known();
        if (way == 'f') return fork() ? wait(0) < 0 : (known(), 0);
        assert(way != 'a');
        assert(way != 'b');
        return atoi(words[1]);
    }
    """
TAP = "collect: {tap: ['-']}\nrun: printf '1..3\\nok 1 - a\\nnot ok 2 - sum[1]\\n%s 3 - c\\n' "
PASSES = "collect: {tap: ['-']}\nrun: printf '1..1\\nok 1 - a\\n'"
KNOWN = "expect: [{outcome: crash, frame: known}]"
SPINS = "timeout: 0.4\nexpect: [{outcome: hang, frame: spin}]"
# Each case.yml, its verdict, and words of its reason.
CASES = {
    "twice": (f"run: ./t k; ./t k\n{KNOWN}", "reproduced", ""),
    "both-named": (
        "run: ./t k; ./t a\nexpect: [{outcome: crash, frame: known}, {outcome: crash, signal: SIGABRT}]",
        "reproduced",
        "",
    ),
    "later-status": (f"run: ./t k; exit 5\n{KNOWN}", "unexpected", "exit status 5 that came later"),
    "later-check": (f"run: ./t k; echo wrong; exit 1\n{KNOWN}", "unexpected", "exit status 1"),
    "later-program": (f"run: ./t k; ./t 1\n{KNOWN}", "unexpected", "exit status 1"),
    "later-than-script": (f"run: sh -c './t k; exit $?'; exit 5\n{KNOWN}", "unexpected", "exit status 5"),
    "later-silent-script": (f"run: ./t k; sh -c 'test -f x' || exit 1\n{KNOWN}", "unexpected", "exit status 1"),
    "later-in-timeout": (f"run: timeout 99 sh -c './t k; ./t 3 || exit 1'\n{KNOWN}", "unexpected", "exit status 1"),
    "passed-on-by-subshell": (f"run: ./t k || (rm -f x; exit 1)\n{KNOWN}", "reproduced", ""),
    "earlier-question": (f"run: if grep -q absent t.c; then exit; fi; ./t k || exit 1\n{KNOWN}", "reproduced", ""),
    "earlier-program": (f"run: ./t 1; status=$?; ./t k; exit $status\n{KNOWN}", "unexpected", "exit status 1"),
    "later-allowed": ("run: ./t k; exit 5\nexpect: [{outcome: crash}, {outcome: fail}]", "reproduced", ""),
    "passed-on": (f"run: ./t k || exit 1\n{KNOWN}", "reproduced", ""),
    "passed-on-by-reader": (f"run: ./t k | grep -q right\n{KNOWN}", "reproduced", ""),
    "passed-on-by-runner": (f"run: echo k | xargs ./t; exit $?\n{KNOWN}", "reproduced", ""),
    "other-assertion": ("run: ./t a; ./t b\nexpect: [{outcome: crash, output: way != .a.}]", "unexpected", "way!='b'"),
    "second-hang": (f"run: ./t p & ./t s\n{SPINS}", "unexpected", "hang in stuck"),
    "own-waiter": (f"run: ./t s | ./t r\n{SPINS}", "reproduced", ""),
    "known-tests": (f"{TAP} ok\nexpect: [{{outcome: fail, tests: ['sum[1]']}}]", "reproduced", ""),
    "new-test": (f"{TAP} 'not ok'\nexpect: [{{tests: su*}}]", "unexpected", "the failed test c"),
    "crash-and-test": (f"{TAP} ok; ./t k\n{KNOWN}", "unexpected", "the failed test sum[1]"),
    "no-tests": ("run: echo '<testsuite/>' >a.xml\ncollect: {junit: a.xml}", "error", "a.xml lists no test"),
    "empty-report": ("run: touch a.xml\ncollect: {junit: a.xml}", "error", "a.xml"),
    "typo-hidden": ("run: typo 2>/dev/null\nexpect: [{outcome: fail}]", "error", "does not exist"),
    "typo-in-pipe": ("run: ./typo | grep x\nexpect: [{outcome: fail}]", "error", "./typo does not exist"),
    "typo-before": ("run: timeout 9 ./typo; ./t 1\nexpect: [{outcome: fail}]", "error", "./typo does not exist"),
    "typo-awaited": ("run: ./typo & sleep 99\ntimeout: 0.4\nexpect: [{outcome: hang}]", "error", "./typo"),
    "not-runnable": ("run: ./t.c\nexpect: [{outcome: fail}]", "error", "cannot be run"),
    "own-127": ("run: ./t 127; exit $?\nexpect: [{outcome: fail}]", "reproduced", ""),
    "typo-logged": ("run: ./typo >log 2>&1 || exit 1\nexpect: [{outcome: fail}]", "error", "does not exist"),
    "no-input": ("run: cat <absent.txt\nexpect: [{outcome: fail}]", "reproduced", ""),
    "second-report-missing": (
        "run: (echo 1..1; echo 'not ok 1 - a') >a.tap; exit 1\ncollect: {tap: [a.tap, b.tap]}\nexpect: [{tests: a}]",
        "error",
        "b.tap never came",
    ),
    "test-and-caught-fault": (f"{TAP} ok; ./t h\nexpect: [{{tests: su*}}]", "unexpected", "caught SIGSEGV in known"),
    "test-about-timeouts": (
        f"collect: {{tap: ['-']}}\nrun: ./t k; printf '1..1\\nnot ok 1 - a\\n%s wanted timeout 30\\n' '#'\n{KNOWN}",
        "unexpected",
        "the failed test a",
    ),
    "either-order": (f"{TAP} ok; ./t k\nexpect: [{{tests: su*}}, {{outcome: crash, frame: known}}]", "reproduced", ""),
    "own-pipe": (f"run: ./t d & ./t s\n{SPINS}", "unexpected", "hang in main"),
    "death-test": (f"{PASSES}; ./t f", "ok", ""),
    "death-test-expected": (f"{PASSES}; ./t f\n{KNOWN}", "reproduced", ""),
    "death-without-tests": ("run: ./t f", "unexpected", ""),
    "death-under-a-script": (f"{PASSES}; ./t k; true", "unexpected", ""),
    "straggler": ("run: ./t late &", "ok", ""),
}
SAMPLES = {
    "second-crash": ("unexpected", "SIGABRT in newbug"),
    "crash-then-hang": ("unexpected", "hang in sleep"),
    **dict.fromkeys(("junit-colour", "junit-latin1", "junit-cut"), ("unexpected", "tests failed, first a")),
    "junit-missing": ("error", "out.xml never came"),
    "tap-empty": ("error", "stdout is not TAP"),
    "typo": ("error", "./typo does not exist"),
    "lost-line": ("ok", ""),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verdicts")
    shutil.copytree(PROGRAMS / "verdicts", folder / "repro")
    for name, (text, _, _) in CASES.items():
        write(folder / "repro" / name, {"case.yml": f"build: $CC t.c -o t\n{text}\n", "t.c": TOOL})
    return run(folder, *CELLS)


@pytest.mark.parametrize("where", CELLS)
@pytest.mark.parametrize("case", [*CASES, *SAMPLES])
def test_the_verdict_and_its_reason(ran, case, where):
    verdict, words = SAMPLES.get(case) or CASES[case][1:]
    result = ran.of(case, where)
    assert result["verdict"] == verdict, (result["reason"], result["output"])
    assert words in (result["reason"] or "")


def test_the_summary_warns_of_a_missing_program_and_of_a_process_that_was_ended(ran):
    summary = " ".join(ran.stdout.split())
    assert "warning: the case tried to use what does not exist: ./no-such-program" in summary
    assert "warning: t was still running in the background" in summary


@pytest.mark.parametrize("where", [cell(), pytest.param(cell("arm64"), marks=pytest.mark.slow)])
def test_a_crash_after_many_expected_ones_is_held_against_the_frame_too(tmp_path, where):
    for name, last in (("same", "k"), ("other", "n")):
        case = f"build: $CC t.c -o t\nrun: for n in $(seq 8); do ./t k; done; ./t {last}\n{KNOWN}\n"
        write(tmp_path / "repro" / name, {"case.yml": case, "t.c": TOOL})
    ran = run(tmp_path, where)
    assert (ran.of("same")["verdict"], ran.of("other")["verdict"]) == ("reproduced", "unexpected")
    assert "nothing expects SIGSEGV in alike" in ran.of("other")["reason"]


@pytest.mark.slow
def test_a_crash_that_was_not_read_is_a_repeat_but_has_no_expected_frame(tmp_path):
    for name, expect in (("frame", KNOWN), ("signal", "expect: [{outcome: crash, signal: SIGSEGV}]")):
        case = f"build: $CC t.c -o t\nrun: for n in $(seq 8); do ./t k; done; ./t n\n{expect}\n"
        write(tmp_path / "repro" / name, {"case.yml": case, "t.c": TOOL})
    write(tmp_path, {"matrix.yml": "version: 1\n"})
    lowered = "import xrepro.steps.execute.supervisor as s, xrepro.__main__ as m; s.SNAPSHOTS_TO_CHECK = 4; m.main()"
    subprocess.run([sys.executable, "-c", lowered, "run", cell(), "--out", "out"], cwd=tmp_path, timeout=600)
    results = {each["case"]: each for each in json.loads((tmp_path / "out/results.json").read_text())["results"]}
    assert (results["frame"]["verdict"], results["signal"]["verdict"]) == ("unexpected", "reproduced")
    assert results["frame"]["crashes"][-1]["notes"] == ["no backtrace: the run had already kept 4 processes"]
    assert len(results["signal"]["failure"]["parts"]) == 1


def test_a_pass_that_owes_to_the_longer_deadline_says_so(tmp_path):
    write(tmp_path, {"repro/a/case.yml": "run: sleep 1.5\ntimeout: 1"})
    foreign = cell("x86_64" if NATIVE == "arm64" else "arm64")
    assert any("would call it a hang" in note for note in run(tmp_path, foreign).of()["notes"])


def test_a_tracer_attaches_or_the_result_is_an_error(tmp_path):
    shutil.copytree(PROGRAMS / "late-attach", tmp_path / "repro/late-attach")
    write(tmp_path, {"repro/too-late.sh": "sleep 0 & wait; $ATTACH $! & wait; true"})
    write(tmp_path, {"repro/and-crash.sh": "$ATTACH 999999; sh -c 'kill -SEGV $$'"})
    ran = run(tmp_path, cell(NATIVE, "gcc", "debug", "strace"))
    logs = [ran.folder / name for name in ran.of("late-attach")["files"] if "/logs/" in name]
    assert any(" events" in log.read_text() for log in logs)
    assert ran.of("too-late")["verdict"] == ran.of("and-crash")["verdict"] == "error"
    assert "strace did not attach" in ran.of("too-late")["reason"]


def test_a_build_is_named_by_the_first_error_of_its_whole_log(tmp_path):
    build = "build: $CC a.c || true; seq 30000; exit 1\nrun: 'true'\n"
    for name in ("foo", "bar"):
        write(tmp_path / "repro" / name, {"case.yml": build, "a.c": f"int {name}(); int main() {{ {name}(); }}"})
    ran = run(tmp_path, cell(), cell("arm64"))
    signatures = {(result["case"], result["failure"]["signature"]) for result in ran.results}
    assert signatures == {(name, f"build-failed: undefined reference to {name}") for name in ("foo", "bar")}


def test_long_output_is_compared_whole(tmp_path):
    wanted = "".join(f"{number}\n" for number in range(1, 3_000_001))
    for name, more in (("right", ""), ("wrong", "; echo more")):
        write(tmp_path / "repro" / name, {"case.yml": f"run: seq 3000000{more}\nstdout: want.txt"})
        (tmp_path / "repro" / name / "want.txt").write_text(wanted)
    ran = run(tmp_path, cell())
    assert ran.of("right")["verdict"] == "ok"
    assert "line 3000001 of the output is 'more'" in ran.of("wrong")["reason"]


@pytest.mark.slow
def test_a_rare_fault_does_not_hide_behind_many_expected_failures(tmp_path):
    """Only a cell without isolation can count its runs."""
    cases = {"crash": ("n", "{outcome: fail}, {outcome: crash, frame: known}"), "caught": ("h", "{tests: su*}")}
    for name, (rare, expect) in cases.items():
        count = f"echo >>{tmp_path}/{name}; [ $(wc -l <{tmp_path}/{name}) = 23 ] && w={rare} || w=1"
        case = f"build: $CC t.c -o t\n{TAP} ok; {count}; ./t $w\nexpect: [{expect}]\n"
        write(tmp_path / "repro" / name, {"case.yml": case, "t.c": TOOL})
    ran = run(tmp_path, f"host-{NATIVE}-gcc-debug", "--repeat", "24")
    assert ran.of("crash")["verdict"] == ran.of("caught")["verdict"] == "unexpected"
    assert ran.of("crash")["crashes"][0]["frames"][0]["function"] == "alike"
    assert "nothing expects caught SIGSEGV in known" in ran.of("caught")["reason"]


def test_a_script_is_run_by_bash_and_an_input_keeps_its_lines(tmp_path):
    case = "run: ./run.sh && timeout 9 ./run.sh && test $(wc -l <input.sh) = 1"
    write(tmp_path / "repro/a", {"case.yml": case, "run.sh": "[[ a == a* ]]\n", "input.sh": "echo $1\n"})
    assert run(tmp_path, cell()).of()["verdict"] == "ok"


def test_a_wrong_value_is_new_only_if_it_does_not_vary_by_itself(tmp_path):
    for night in (1, 2):
        for name, value in (("varying", "$(od -An -N4 -tu4 /dev/urandom)"), ("steady", "")):
            case = f"run: echo got {night} {value}\nstdout: want.txt"
            write(tmp_path / "repro" / name, {"case.yml": case, "want.txt": "got 0"})
        ran = run(tmp_path, cell(), *["--baseline", tmp_path / "1"] * (night - 1), out=str(night))
    changes = {result["case"]: (result["change"], result["runs"]) for result in ran.results}
    assert changes == {"varying": ("still-failing", 1), "steady": ("changed-signature", 1)}


def test_an_expected_failed_test_excuses_only_the_status_of_its_suite(tmp_path):
    cases = {"alone": "xrepro-tests", "passed-on": "xrepro-tests || exit 1", "later": "xrepro-tests; exit 5"}
    write(tmp_path, {"Makefile": "all:\ncheck:\n\tfalse\n", "matrix.yml": "project: {source: {path: .}}\n"})
    for name, command in cases.items():
        write(tmp_path / "repro" / name, {"case.yml": f"run: {command}\nexpect: [{{tests: make*}}]"})
    verdicts = {result["case"]: result["verdict"] for result in run(tmp_path, cell()).results}
    assert verdicts == {"alone": "reproduced", "passed-on": "reproduced", "later": "unexpected"}
