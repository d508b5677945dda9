"""Every outcome, verdict and exit status, through the real command."""

import platform
import shutil
import subprocess
from pathlib import Path

import cells
import pytest
from lxml import etree

pytestmark = pytest.mark.xdist_group("outcomes")

FOREIGN = "x86_64" if cells.NATIVE == "arm64" else "arm64"
LOCAL = f"host-{cells.NATIVE}-gcc-debug"
MAC = "macos15-arm64-clang-debug"
CELLS = [cells.cell(), cells.cell(FOREIGN), LOCAL]
SCHEMA = cells.REPOSITORY.parent / "shared/samples/junit-10.xsd"
CRASH = '"$BUILD/tool" crash'
PROJECT = {
    "matrix.yml": "version: 1\nproject: {source: {path: src}}\n",
    "src/Makefile": "tool: tool.c\n",
    "src/data": "original\n",
    "src/tool.c": """
        static int read_it(int *p) { return *p; }
        int main(int argc, char **argv) { return argc > 1 ? read_it(0) : 0; }
    """,
}
# Each case's case.yml, outcome and verdict.
CASES = {
    "passes": ("run: $BUILD/tool", "pass", "ok"),
    "fails": ("run: printf '<b>&\\033[1m\\377\\000]]>'; exit 1", "fail", "unexpected"),
    "exit-139": ("run: sh -c 'exit 139'; exit $?\nexpect: [{outcome: crash}]", "fail", "unexpected"),
    "crash-in-script": (f"run: true; {CRASH}; exit 0", "crash", "unexpected"),
    "known-crash": (
        f"run: true; {CRASH}\nexpect: [{{outcome: crash, signal: SIGSEGV, frame: read_it}}]",
        "crash",
        "reproduced",
    ),
    "ignored-crash": (f"run: true; {CRASH}; exit 0\nignore_crashes: [tool]", "pass", "ok"),
    "hangs": ("run: sleep 600\ntimeout: 0.3\nexpect: [{outcome: hang}]", "hang", "reproduced"),
    "skips": ("run: echo no GPU here; exit 77", "skipped", "skipped"),
    "right-output": ("run: echo 42\nstdout: expected.txt", "pass", "ok"),
    "wrong-output": ("run: echo 41\nstdout: expected.txt", "fail", "unexpected"),
    "fixed": ("run: exit 0\nexpect: [{outcome: crash}]", "pass", "not-reproduced"),
    "flaky": ("run: exit 0\nexpect: [{outcome: crash, flaky: true}]", "pass", "not-reproduced"),
    "any": (
        "run: echo oops >&2; exit 1\nexpect: [{any: [{outcome: hang}, {outcome: fail, output: ^oo.s}]}]",
        "fail",
        "reproduced",
    ),
    "other-message": ("run: echo no; exit 1\nexpect: [{outcome: fail, output: oops}]", "fail", "unexpected"),
    "unbuildable": ("build: $CC missing.c\nrun: exit 0", "build-failed", "unexpected"),
    "quoted": ("build: echo 'char *a = \"cannot fork\" 1;' >a.c; $CC a.c\nrun: exit 0", "build-failed", "unexpected"),
    "known-unbuildable": (
        "build: $CC missing.c\nrun: exit 0\nexpect: [{outcome: build-failed, output: missing.c}]",
        "build-failed",
        "reproduced",
    ),
    "writes": ("run: cd $BUILD && grep -q original data && echo changed >data\nrepeat: 3", "pass", "ok"),
    "needs-gpu": ("run: exit 0\nneeds: [gpu]", "skipped", "skipped"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {f"repro/{name}/case.yml": f"{text}\n" for name, (text, _, _) in CASES.items()}
    files |= {f"repro/{name}-output/expected.txt": b"42\r\n" for name in ("right", "wrong")}
    return cells.write(tmp_path_factory.mktemp("outcomes"), {**PROJECT, **files})


@pytest.fixture(scope="module")
def ran(project):
    return cells.run(project, *CELLS)


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("case", CASES)
def test_outcome_and_verdict(ran, case, cell):
    result = ran.of(case, cell)
    assert (result["outcome"], result["verdict"]) == CASES[case][1:], (result["reason"], result["output"])


@pytest.mark.parametrize("cell", CELLS)
def test_results_say_why(ran, cell):
    assert (ran.of("exit-139", cell)["exit_code"], ran.of("exit-139", cell)["crashes"]) == (139, [])
    assert (ran.of("skips", cell)["skip_kind"], ran.of("skips", cell)["reason"]) == ("case", "no GPU here")
    assert ran.of("needs-gpu", cell)["skip_kind"] == "no-host"
    assert "'41'" in ran.of("wrong-output", cell)["reason"]
    assert "missing.c" in ran.of("unbuildable", cell)["output"]
    assert ran.of("writes", cell)["counts"] == {"pass": 3}
    assert ran.of("hangs", cell)["crashes"][0]["signal"] is None


@pytest.mark.parametrize("cell", CELLS)
def test_a_crash_in_a_script_has_a_core_and_a_backtrace(ran, cell):
    (crash,) = ran.of("crash-in-script", cell)["crashes"]
    top = crash["frames"][0]
    assert (crash["signal"], top["function"], Path(top["file"]).name, top["line"]) == (
        "SIGSEGV",
        "read_it",
        "tool.c",
        1,
    )
    for name in (crash["core"], crash["executable"]):
        assert not Path(name).is_absolute()
        assert (ran.folder / name).is_file()


def test_the_summary_has_frames_and_rerun_commands_in_plain_lines(ran):
    assert ran.status == 1
    assert "read_it" in ran.stdout
    assert f"xrepro run {CELLS[1]} --case crash-in-script" in ran.stdout
    assert f"[{len(ran.results)}/{len(ran.results)}]" in ran.stderr
    assert "\x1b" not in ran.stdout + ran.stderr


def test_junit_follows_the_verdicts(ran):
    tree = etree.parse(ran.folder / "junit.xml")
    marks = {"unexpected": ["failure"], "not-reproduced": ["failure"], "skipped": ["skipped"]}
    for cell in CELLS:
        for name, (_, _, verdict) in CASES.items():
            (case,) = tree.xpath("//testsuite[@name=$cell]/testcase[@name=$name]", cell=cell, name=name)
            found = [child.tag for child in case if child.tag in ("failure", "error", "skipped")]
            assert found == (["skipped"] if name == "flaky" else marks.get(verdict, [])), name


@pytest.mark.skipif(not SCHEMA.exists(), reason="needs Jenkins's JUnit schema")
def test_junit_is_valid(ran):
    etree.XMLSchema(etree.parse(SCHEMA)).assertValid(etree.parse(ran.folder / "junit.xml"))


@pytest.mark.parametrize(
    ("cases", "extra", "status"),
    [
        (["passes", "any", "flaky", "skips"], [MAC], 0),
        (["fixed"], [], 1),
        (["skips"], [], 3),
        (["passes"], [MAC, "--strict"], 3),
        (["fails"], [MAC, "--strict"], 1),
        (["passes", "skips"], ["debian12-riscv64-gcc-debug", "--strict"], 0),
    ],
    ids=["as-expected", "not-reproduced", "nothing-ran", "strict", "failure-wins", "strict-allows-impossible"],
)
@pytest.mark.skipif(platform.system() == "Darwin", reason="needs a cell that has no host")
def test_exit_status(project, tmp_path, cases, extra, status):
    chosen = [word for case in cases for word in ("--case", case)]
    ran = cells.run(project, cells.cell(), *extra, *chosen, out=tmp_path / "out")
    assert ran.status == status, ran.stdout
    if MAC in extra:
        assert ran.of(cases[0], MAC)["verdict"] == ("error" if "--strict" in extra else "skipped")


def test_a_program_of_the_wrong_architecture_is_an_error(tmp_path):
    files = {"case.yml": "run: ./stray\n", "stray.c": "int main(void) { return 0; }"}
    folder = cells.write(tmp_path / "repro/stray", files)
    subprocess.run([shutil.which("gcc"), "-static", "stray.c", "-o", "stray"], cwd=folder, check=True)
    ran = cells.run(tmp_path, cells.cell(FOREIGN), cells.cell())
    assert ran.of(cell=cells.cell())["verdict"] == "ok"
    stray = ran.of(cell=cells.cell(FOREIGN))
    assert (ran.status, stray["outcome"]) == (3, "error")
    assert f"for {cells.NATIVE}, not {FOREIGN}" in stray["reason"]


def test_a_project_that_does_not_build_fails_each_of_its_cases(tmp_path):
    cells.write(tmp_path, {**PROJECT, "src/tool.c": "#error broken here\n", "repro/a.sh": "", "repro/b.sh": ""})
    ran = cells.run(tmp_path, cells.cell())
    assert (ran.status, [result["outcome"] for result in ran.results]) == (1, ["build-failed"] * 2)
    assert any("broken here" in (ran.folder / name).read_text() for name in ran.of("a")["files"])


def test_a_bug_of_ours_costs_only_its_own_task(tmp_path):
    fault = """
        from xrepro.engine.builder import Builder
        build = Builder.build
        Builder.build = lambda self, where, case: {}["key"] if case.name == "a" else build(self, where, case)
    """
    cells.write(tmp_path, {"fault/sitecustomize.py": fault, "repro/a.sh": "true", "repro/b.sh": "true"})
    ran = cells.run(tmp_path, cells.cell(), "-j1", env={"PYTHONPATH": str(tmp_path / "fault")})
    assert (ran.status, ran.of("a")["verdict"], ran.of("b")["verdict"]) == (3, "error", "ok")
    assert "KeyError" in ran.of("a")["reason"]
    assert "sitecustomize.py" in ran.of("a")["output"]
