from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree
from unit.reports.sample_runs import ARM, AWKWARD, S390, X86, crashed, every_verdict, result, run_of, saying

from xrepro.model.result import ProjectTest
from xrepro.reports import junit, write_reports

SCHEMA = Path(__file__).parents[4] / "shared" / "samples" / "junit-10.xsd"
TESTS = tuple(
    ProjectTest(suite="unit", name="add", status=status, seconds=0.1 / 3)
    for status in ("passed", "failed", "error", "skipped")
)


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.delenv("CI_PROJECT_DIR", raising=False)

    def write(run):
        write_reports(run, tmp_path)
        return etree.parse(tmp_path / "junit.xml").getroot()

    return write


def state(case):
    return next((child.tag for child in case if child.tag != "system-out"), "passed")


def attachments(root):
    return [line for line in "\n".join(root.itertext()).splitlines() if "[[ATTACHMENT|" in line]


@pytest.mark.parametrize(
    "run", [run_of(), every_verdict(), saying(AWKWARD), run_of(result(tests=TESTS), interrupted=True)]
)
def test_valid_against_the_schema(report, run):
    if not SCHEMA.exists():
        pytest.skip("junit-10.xsd is not here")
    etree.XMLSchema(file=SCHEMA).assertValid(report(run))


def test_verdicts(report):
    root = report(every_verdict())
    assert {suite.get("name"): [state(case) for case in suite.iter("testcase")] for suite in root} == {
        X86: ["passed", "passed", "error"],
        ARM: ["passed", "failure", "failure", "skipped"],
        S390: ["failure", "failure", "skipped", "skipped"],
    }
    assert [root.get(name) for name in ("tests", "failures", "errors")] == ["11", "4", "1"]


@pytest.mark.parametrize("reason", [None, "", " ", "\x1b[0m"])
@pytest.mark.parametrize(("verdict", "expected"), [("unexpected", "failure"), ("error", "error")])
def test_a_failure_with_nothing_to_say_is_no_pass(report, reason, verdict, expected):
    root = report(run_of(result(outcome="fail", verdict=verdict, reason=reason)))
    assert state(root.find(".//testcase")) == expected


def test_an_interrupted_run_is_not_green(report):
    assert report(run_of(result(), interrupted=True)).get("errors") == "1"


@pytest.mark.parametrize(("verdict", "tag"), [("reproduced", "system-out"), ("unexpected", "failure")])
def test_evidence_is_in_the_body(report, verdict, tag):
    root = report(run_of(crashed(verdict=verdict)))
    for part in ("push at stack.c:41", "spare = -1", "sandbox, qemu-user", "xrepro run", "reading input"):
        assert part in root.findtext(f".//{tag}")
    assert attachments(root) == [f"[[ATTACHMENT|{ARM}/deep-nesting/{name}]]" for name in ("output.log", "core")]


def test_gitlab_gets_attachments_relative_to_its_checkout(report, tmp_path, monkeypatch):
    monkeypatch.setenv("CI_PROJECT_DIR", str(tmp_path.parent))
    assert f"[[ATTACHMENT|{tmp_path.name}/{ARM}/deep-nesting/core]]" in attachments(report(run_of(crashed())))


def test_output_and_file_names_attach_nothing_of_their_own(report):
    names = ("../outside", "/absolute", "a]]b", "a\nb", AWKWARD)
    run = run_of(crashed(crashes=(), files=names, output=AWKWARD, reason=AWKWARD, verdict="reproduced"))
    root = report(run)
    assert attachments(root) == []
    assert "<b id=injected>bold</b>" in root.findtext(".//system-out")


@pytest.mark.parametrize(
    ("verdict", "states"),
    [
        ("unexpected", ["failure", "passed", "failure", "error", "skipped"]),
        ("reproduced", ["passed", "passed", "passed", "passed", "skipped"]),
    ],
)
def test_project_tests_are_merged(report, verdict, states):
    cases = report(run_of(result(outcome="fail", verdict=verdict, tests=TESTS))).findall(".//testcase")
    assert [state(case) for case in cases] == states


def test_names_are_unique(report):
    tests = (replace(TESTS[0], name="add (2)"), *TESTS)
    names = report(run_of(result(tests=tests), result(case="smoke / unit / add"))).xpath("//testcase/@name")
    assert len(set(names)) == 7


def test_past_the_budget_failures_lose_only_their_evidence(report, monkeypatch):
    monkeypatch.setattr(junit, "_FAILURE_BUDGET", 1)
    first, second = report(run_of(crashed(ARM), crashed(S390))).xpath("//failure/text()")
    assert "spare = -1" in first
    assert "spare = -1" not in second
    assert f"xrepro run {S390}" in second


def test_past_the_budget_passes_keep_their_names(report, monkeypatch):
    monkeypatch.setattr(junit, "_OK_BUDGET", 1)
    written = report(run_of(result(case="first"), result(case="second")))
    assert written.xpath("//testcase/@name") == ["first", "second"]
    assert written.xpath("//testcase[system-out]/@name") == ["first"]
