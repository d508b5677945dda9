from dataclasses import replace

import pytest
from unit.reports.sample_runs import ARM, ASSERTION, SEGFAULT, crashed, not_run, result, run_of

from xrepro.errors import UsageError
from xrepro.model.crash import Crash, Frame
from xrepro.model.result import BuildRecord, ProjectTest
from xrepro.readers.signatures import failures
from xrepro.readers.signatures.crash_signature import signature
from xrepro.reports.history.compare import Baseline, load_runs, slim
from xrepro.reports.history.timeline import appearances
from xrepro.reports.markdown import markdown
from xrepro.reports.timeline import timeline
from xrepro.steps.verdict.failure_rates import rate
from xrepro.store import dump_run


def at(commit, how, **fields):
    build = BuildRecord(cached=False, seconds=1, source={"commit": commit}, producers=("GNU C17 14.2.0 -g",))
    fields = {"build": build, "case_digest": "case"} | fields
    if how == "skip":
        return not_run(ARM, "bug", "skipped", "no host")
    if how == "pass":
        return result(ARM, "bug", **fields)
    return crashed(ARM, "bug", {"abort": ASSERTION, "segv": SEGFAULT}[how], **fields)


def nights(*results):
    return [replace(run_of(each), id=f"night-{n}", started=f"2026-01-{n:02}") for n, each in enumerate(results, 1)]


def compared(*results):
    *earlier, last = nights(*results)
    return Baseline(earlier, "new").compare(last)


@pytest.mark.parametrize(
    ("story", "change", "status"),
    [
        ("a:pass b:pass", None, 0),
        ("a:pass b:abort", "new", 1),
        ("a:pass a:abort", "new", 1),
        ("a:skip a:abort", "new", 1),
        ("a:abort b:abort", "still-failing", 0),
        ("a:abort b:skip c:abort", "still-failing", 0),
        ("a:abort b:segv", "changed-signature", 1),
        ("a:abort b:pass", "fixed", 0),
        ("a:abort a:pass", "flaky", 0),
        ("a:abort a:pass b:abort", "flaky", 0),
        ("a:abort a:pass b:segv", "new", 1),
        ("a:abort b:pass c:abort", "new", 1),
        ("a:abort b:skip", None, 3),
    ],
)
def test_each_result_is_held_against_its_past(story, change, status):
    run = compared(*(at(*word.split(":")) for word in story.split()))
    assert (run.results[0].change, run.exit_code) == (change, status)


def test_a_known_surprise_still_fails_by_default():
    earlier, last = nights(at("a", "abort"), at("b", "abort"))
    assert Baseline([earlier]).compare(last).exit_code == 1
    assert "Nothing new, and 1 known surprise" in markdown(Baseline([earlier], "new").compare(last))


def test_an_empty_baseline_excuses_nothing():
    run = compared(at("a", "abort"))
    assert (run.results[0].change, run.exit_code) == (None, 1)


def test_a_fix_of_an_expected_crash_is_fixed_and_a_new_surprise():
    run = compared(at("a", "abort", verdict="reproduced"), at("b", "pass", verdict="not-reproduced"))
    assert (run.results[0].change, run.exit_code) == ("fixed", 1)


def test_a_rare_failure_is_fixed_only_when_enough_runs_say_so():
    rare = at("a", "abort", runs=100, failures=10, failure_rate=rate(10, 100))
    clean = [at("b", "pass", runs=runs, failure_rate=rate(0, runs)) for runs in (5, 1000)]
    assert [compared(rare, now).results[0].change for now in clean] == ["flaky", "fixed"]


@pytest.mark.parametrize(("failures", "status"), [(2, 0), (100, 1)])
def test_a_rare_failure_that_becomes_common_is_not_excused(failures, status):
    def failing(count):
        return replace(crashed(ARM, "a", SEGFAULT), runs=100, failures=count, failure_rate=rate(count, 100))

    baseline = Baseline([replace(run_of(failing(1)), id="old")], "new")
    assert baseline.compare(replace(run_of(failing(failures)), id="new")).exit_code == status


def test_one_more_failed_project_test_is_not_excused():
    def failing(*names):
        tests = tuple(ProjectTest(suite="s", name=name, status="failed") for name in names)
        return result(ARM, "bug", outcome="fail", verdict="unexpected", exit_code=2, tests=tests)

    assert compared(failing("a"), failing("a", "b")).exit_code == 1
    assert compared(failing("a", "b"), failing("a")).exit_code == 0


def test_the_timeline_names_what_changed_when_a_signature_came():
    old, new = ({"qemu": version, "packages": "same"} for version in ("10.0", "10.1"))
    runs = nights(at("a", "pass", platform=old), at("b", "abort", platform=new), at("b", "skip"), at("c", "pass"))
    (found,) = appearances(runs)
    assert (found.before, found.first, found.gone, found.seen, found.runs) == ("night-1", "night-2", "night-4", 1, 2)
    assert found.changed == {"qemu": ("10.0", "10.1"), "source": ("a", "b")}
    text = timeline(runs, Baseline(runs[:-1]).compare(runs[-1]), [found])
    assert "qemu: 10.0 -> 10.1" in text
    assert f"fixed (1): bug on {ARM}" in text


def test_a_folder_gives_its_newest_readable_runs_in_order(tmp_path, caplog):
    for name, run in zip("cab", nights(*[at("a", "pass")] * 3), strict=True):
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(dump_run(run))
    (tmp_path / "latest").symlink_to("b")
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/results.json").write_text("{")
    assert [run.id for run in load_runs([tmp_path], last=2)] == ["night-2", "night-3"]
    assert len(caplog.messages) == 1
    for path, complaint in ((tmp_path / "bad", "damaged"), (tmp_path / "typo", "no such folder")):
        with pytest.raises(UsageError, match=complaint):
            load_runs([path])


def broken(output):
    return result(
        ARM, "bug", outcome="build-failed", verdict="unexpected", output=f"cc -c a.c\n{output}\nmake: Error 1\n"
    )


def wrong(value, line=1):
    reason = f"line {line} of the output is {value!r}, and in expected.txt it is '42'"
    return result(ARM, "bug", outcome="fail", verdict="unexpected", exit_code=0, reason=reason)


LINKER = "ld: /tmp/{}.o: in function `f':\na.c:(.text+{}): undefined reference to `{}'\ncollect2: error: ld returned 1"


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        (broken("/x/a.c:3:1: error: no 'a'"), broken("/y/a.c:9:5: error: no 'a'"), True),
        (broken("a.c:3:1: error: no 'a'"), broken("a.c:3:1: error: no 'b'"), False),
        (broken("a.c:3:1: error: no 'a'"), broken("b.c:3:1: error: no 'a'"), False),
        (broken(LINKER.format("ccAbCdEf", "0x1", "g")), broken(LINKER.format("cc123456", "0x9", "g")), True),
        (broken(LINKER.format("ccAbCdEf", "0x1", "g")), broken(LINKER.format("ccAbCdEf", "0x1", "h")), False),
        (broken("sh: 1: bison: not found"), broken("sh: 1: flex: not found"), False),
        (wrong("41"), wrong("41"), True),
        (wrong("at 0x7ffd12345678"), wrong("at 0x7ffe87654321"), True),
        (wrong("41"), wrong("40"), False),
        (wrong("41"), wrong("41", line=2), False),
    ],
)
def test_builds_and_outputs_fail_in_more_than_one_way(old, new, same):
    earlier, last = nights(old, new)
    run = Baseline([slim(slim(earlier))], "new").compare(last)
    assert (run.results[0].change, run.exit_code) == (("still-failing", 0) if same else ("changed-signature", 1))


def printed(night):
    """`commit:value,value`. Of the commit `old`, as xrepro 0.2.0 recorded it."""
    commit, _, values = night.partition(":")
    found = [failures.of_wrong_line(failures.WrongLine(1, each, "42", "expected.txt")) for each in values.split(",")]
    failure = None if commit == "old" else replace(found[0], parts=tuple(each.parts[0] for each in found))
    inputs = at(commit, "pass")
    return replace(wrong(values), failure=failure, build=inputs.build, case_digest=inputs.case_digest)


@pytest.mark.parametrize(
    ("story", "status"),
    [
        ("a:n=1 a:n=2", 0),
        ("a:n=1 b:n=2", 1),
        ("a:n=1 b:n=2,n=3", 0),
        ("a:n=1,n=2 b:n=3", 0),
        ("a:n=1 a:n=2 b:n=3", 0),
        ("old:n=1 b:n=1", 0),
        ("old:n=1 b:n=2,n=3", 0),
        ("a:n=1,n=2 b:lost", 1),
        ("a:xyz,zyx b:yzx", 0),
    ],
)
def test_a_wrong_value_that_varies_by_itself_is_one_failure(story, status):
    results = list(map(printed, story.split()))
    run = compared(*results)
    assert (run.exit_code, run.results[0].failure) == (status, results[-1].failure)
    assert len(appearances(nights(*results))) == 1 + status


def test_nights_that_kept_no_build_output_still_excuse_the_failed_build():
    """As `ci remember` of xrepro 0.1.0 wrote them."""
    error, other = broken("a.c:3:1: error: no 'a'"), broken("a.c:3:1: error: no 'b'")
    forgotten = replace(error, output="", files=())
    assert compared(forgotten, forgotten, error).exit_code == 0
    assert compared(forgotten, error, other).exit_code == 1
    assert compared(forgotten, at("a", "pass"), error).exit_code == 1
    (entry,) = appearances([slim(run) for run in nights(forgotten, forgotten, error)])
    assert (entry.first, entry.seen, entry.gone) == ("night-1", 3, None)


def check(said=None):
    """Without words, as xrepro 0.2.0 recorded it."""
    failure = said and failures.of_exit("exit status 2", None, said, "")
    return result(ARM, "bug", outcome="fail", verdict="unexpected", exit_code=2, failure=failure)


def test_an_upgrade_makes_no_failure_new_and_then_tells_checks_apart():
    old, width, height = check(), check("bad width"), check("bad height")
    assert compared(old, old, width).results[0].change == "still-failing"
    assert compared(old, width, width).exit_code == 0
    assert compared(old, width, height).results[0].change == "changed-signature"
    assert compared(replace(old, exit_code=3), width).exit_code == 1
    (entry,) = appearances([slim(run) for run in nights(old, old, width)])
    assert (entry.signature, entry.first, entry.seen) == ("exit status 2: bad width", "night-1", 3)


def test_a_second_crash_that_0_2_0_excused_is_not_new():
    old = replace(at("a", "abort", verdict="reproduced"), crashes=(ASSERTION, SEGFAULT))
    now = replace(old, verdict="unexpected", failure=failures.of_crashes(old.crashes, "crash"))
    assert compared(old, now).exit_code == 0
    assert compared(replace(old, crashes=(ASSERTION,)), now).exit_code == 1


def test_a_crash_that_0_2_0_named_by_the_interpreters_frames_is_not_new():
    frames = (
        Frame(function="parse", module="/ext.so"),
        Frame(function="PyEval_EvalCode", module="/usr/bin/python3.13"),
    )
    crash = Crash(signal="SIGSEGV", frames=frames)
    crash = replace(crash, signature=signature(crash))
    assert crash.signature == "SIGSEGV in parse"
    now = replace(at("a", "abort"), crashes=(crash,), failure=failures.of_crashes([crash], "crash"))

    def old(name):
        return replace(now, crashes=(replace(crash, signature=f"SIGSEGV in {name} < PyEval_EvalCode"),), failure=None)

    assert (compared(old("parse"), now).exit_code, compared(old("print"), now).exit_code) == (0, 1)


def test_a_build_that_failed_in_silence_excuses_no_error():
    error = broken("a.c:3:1: error: no 'a'")
    silent = replace(error, output="", files=("case-build.log",))
    earlier, same, other = nights(silent, silent, error)
    baseline = Baseline([slim(slim(earlier))], "new")
    assert (baseline.compare(same).exit_code, baseline.compare(other).exit_code) == (0, 1)
