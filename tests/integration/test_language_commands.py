"""`--like`, `diagnose`, `bisect`, bundles and the workflows, on Rust, Go and Python."""

import json
import shutil
import subprocess

import pytest
from cells import NATIVE, REPOSITORY, cell, run, write, xrepro
from language_projects import PROJECTS
from workflow_runner import Actions, repository

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine"),
]
BUGS = REPOSITORY / "tests/programs/language_bugs"
CORRECT = {
    "rs": 'fn main() { println!("{}", std::thread::spawn(|| 6 * 7).join().unwrap()); }',
    "go": "package main\nfunc main() { done := make(chan int); go func() { done <- 42 }(); println(<-done) }",
    "py": "import threading\nthreading.Thread(target=print).start()",
}
NARROW = cell("i386")


def diagnose(folder, *arguments):
    done = xrepro("diagnose", *arguments, "--out", "found", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "found/explanation.json").read_text())


@pytest.mark.parametrize(
    ("name", "machine", "factor"),
    [
        ("narrow_int.go", "rpi32", "word-size"),
        ("unaligned_counter.go", "x86-32", "alignment"),
        ("fused_product.go", "rpi4", "fp-contraction"),
        ("small_pages.go", "m1", "page-size"),
        ("native_order.py", "ibm-z", "byte-order"),
    ],
)
def test_diagnose_names_the_factor_and_the_failing_line(tmp_path, name, machine, factor):
    shutil.copy(BUGS / name, tmp_path)
    found = diagnose(tmp_path, name, "--like", machine)
    assert [cause["factor"] for cause in found["causes"]] == [factor]
    first = found["locations"][0]
    assert first["file"] == name
    assert "fails here" in (BUGS / name).read_text().splitlines()[first["line"] - 1]


@pytest.mark.parametrize("suffix", CORRECT)
def test_a_correct_program_passes_like_an_m1_with_its_pages_tried(tmp_path, suffix):
    write(tmp_path, {f"fine.{suffix}": CORRECT[suffix]})
    ran = run(tmp_path, f"fine.{suffix}", "--like", "m1", command="try")
    assert ran.status == 0, ran.stdout
    differences = {
        each["factor"]: each for each in json.loads((ran.folder / "results.json").read_text())["differences"]
    }
    assert differences["page-size"]["result"] == differences["architecture"]["result"] == "pass"
    assert differences["platform-code"]["result"] == "pass"
    assert "calling-convention" not in differences  # which the program never met


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in PROJECTS])
def project(request, tmp_path_factory):
    """Three commits, of which the second brings the bug. Gives the folder, the faulty file and the commits."""
    folder, (files, (name, wide, narrow, _)) = tmp_path_factory.mktemp(request.param), PROJECTS[request.param]
    git(folder, "init", "-q")
    for number, kind in enumerate((wide, narrow, narrow)):
        write(folder, {**files, name: files[name].replace("WIDE", kind), "NEWS": str(number)})
        git(folder, "add", ".")
        git(folder, "commit", "-qm", f"Change {number}")
    assert xrepro("init", cwd=folder).returncode == 0
    return folder, name, git(folder, "rev-list", "--reverse", "HEAD").split()


def test_diagnose_names_a_projects_file(project):
    found = diagnose(project[0], "tests", "--like", "x86-32")
    assert found["causes"][0]["factor"] == "word-size"
    assert found["locations"][0]["file"] == project[1]
    shutil.rmtree(project[0] / "found")


def test_bisect_finds_the_commit(project):
    folder, _, commits = project
    done = xrepro("bisect", NARROW, "tests", "--good", commits[0], "--bad", "HEAD", "--json", cwd=folder)
    assert (done.returncode, json.loads(done.stdout)["commit"]) == (0, commits[1]), done.stderr


def test_a_bundle_replays_elsewhere(project, tmp_path):
    made = xrepro("bundle", NARROW, "tests", "-o", tmp_path / "bug.xrepro", cwd=project[0])
    assert made.returncode == 0, made.stderr
    replayed = xrepro("replay", "bug.xrepro", "--out", "out", cwd=tmp_path)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr
    assert json.loads((tmp_path / "out/replay.json").read_text())["match"] == "same"


def test_a_night_on_github_lists_the_tests_and_fails_the_narrow_cell(project, tmp_path):
    shutil.copytree(project[0], tmp_path / "repo", ignore=shutil.ignore_patterns(".git", "reports"))
    files = {"matrix.yml": "version: 1\nproject: {source: {path: .}}\nmatrix: {arch: [x86_64, i386]}\n"}
    actions = Actions(repository(tmp_path / "repo", "github", files=files), tmp_path / "runs", install=False)
    results = {result["cell"]: result for result in actions.workflow("nightly", {})}
    assert (results[cell()]["verdict"], results[NARROW]["verdict"]) == ("ok", "unexpected"), actions.logs
    assert [test["status"] for test in results[cell()]["tests"]] == ["passed"]
    assert actions.failed == {NARROW, "report"}, actions.logs
