"""`--like` with a matrix's own preset, through the real command."""

import json
import shutil

import cells
import pytest

pytestmark = pytest.mark.xdist_group("like")
PROGRAMS = cells.REPOSITORY / "tests/programs/like"
MATRIX = f"""
    traits: {{short: {{cflags: -fshort-enums}}}}
    presets:
      board:
        machine: a <small> board
        cell: {cells.cell()}
        differences:
          [{{factor: enums, traits: short}}, {{factor: bus, says: its slow bus}}]
    """
# Each program, and the differences that do not simply pass.
EXPECTED = {
    "correct": {},
    "wide-enum": {"enums": "exposed"},
    "fails-anywhere": dict.fromkeys(("platform", "enums"), "masked"),
}


def differences(ran, case):
    found = json.loads((ran.folder / "results.json").read_text())["differences"]
    return {each["factor"]: each["result"] for each in found if each["case"] == case and each["result"] != "pass"}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = cells.write(tmp_path_factory.mktemp("like"), {"matrix.yml": MATRIX})
    shutil.copytree(PROGRAMS, folder / "repro")
    return cells.run(folder, "--like", "board")


@pytest.mark.parametrize("case", EXPECTED)
def test_each_difference_gets_its_result(ran, case):
    assert differences(ran, case) == EXPECTED[case] | {"bus": "not-covered"}, ran.stdout


def test_a_correct_program_takes_one_cell(ran):
    assert ran.of("correct")["cell"] == cells.xrepro("list", "--like", "board", cwd=ran.folder).stdout.strip()


def test_the_reports_have_the_table_and_progress_has_the_finding(ran):
    for text in (ran.stdout, (ran.folder / "summary.md").read_text()):
        assert "wide-enum, on Linux cells that model a <small> board:" in text
        assert "Reproduced by: enums (enums)." in text
        assert "No difference is to blame" in text
    assert ran.of("wide-enum", f"{cells.cell()}-short")["failure"]["signature"] in ran.stderr


def test_try_uses_the_matrixs_preset_and_its_rerun_command_works(ran):
    home = ran.folder.parent
    tried = cells.run(home, "repro/wide-enum.c", "--like", "board", command="try", out="tried")
    assert differences(tried, "wide-enum") == {"enums": "exposed", "bus": "not-covered"}
    again = cells.xrepro(*tried.of(cell=f"{cells.cell()}-short")["rerun"].split()[1:], cwd=home)
    assert again.returncode == tried.status == 1, again.stderr


def test_a_failure_that_has_gone_when_its_cell_runs_again_blames_no_difference(tmp_path):
    """Only its very first run fails, which is in the joined cell."""
    seen = tmp_path / "seen"
    case = f"run: 'test -e {seen} || {{ touch {seen}; exit 1; }}'\n"
    matrix = MATRIX.replace(cells.cell(), cells.cell().replace("debian13", "host"))
    cells.write(tmp_path, {"matrix.yml": matrix, "repro/passing/case.yml": case})
    ran = cells.run(tmp_path, "--like", "board", "--via", "local")
    assert differences(ran, "passing") == {"enums": "masked", "bus": "not-covered"}, ran.stdout
    assert "No difference is to blame: when the cells ran again" in ran.stdout


def test_each_case_gets_the_cells_for_its_own_language(tmp_path):
    matrix = MATRIX.replace("{factor: bus, says: its slow bus}", "{factor: timing, traits: jitter}")
    programs = {"repro/a.c": "int main(void) { return 0; }", "repro/b.go": "package main\nfunc main() {}\n"}
    cells.write(tmp_path, {"matrix.yml": matrix, **programs})
    ran = cells.run(tmp_path, "--like", "board")
    assert [(result["case"], result["cell"], result["outcome"]) for result in ran.results] == [
        ("a", f"{cells.cell()}-jitter-short", "pass"),
        ("b", f"{cells.cell()}-jitter", "pass"),
    ]
    assert (differences(ran, "a"), differences(ran, "b")) == ({}, {"enums": "skipped"})


def test_like_chooses_the_cells(tmp_path):
    refused = cells.xrepro("try", PROGRAMS / "correct.c", "--like", "m1", "--arch", "arm64", cwd=tmp_path)
    assert (refused.returncode, "--like chooses the cells" in refused.stderr) == (2, True)


def test_a_program_only_for_the_machine_is_skipped_by_a_checker_that_runs_alone(tmp_path):
    machine, checker = cells.cell("arm64"), cells.cell(cells.NATIVE, "gcc", "tsan")
    preset = {"machine": "a board", "cell": machine, "differences": [{"factor": "races", "cell": checker}]}
    preset["differences"].append({"factor": "char", "cell": machine})
    matrix = {"presets": {"board": preset}, "matrix": {"include": [{"like": "board"}]}}
    files = {
        "matrix.yml": json.dumps(matrix),
        "repro/fussy.c": "#ifdef __SANITIZE_THREAD__\n#error not here\n#endif\nint main(void) { return 0; }",
        "repro/broken.c": "#error nowhere",
    }

    def outcomes(*arguments):
        results = cells.run(tmp_path, *arguments).results
        return {result["case"]: result["outcome"] for result in results if result["cell"] == checker}

    cells.write(tmp_path, files)
    assert outcomes(checker) == {"fussy": "skipped", "broken": "build-failed"}
    shards = [outcomes("--like", "board", "--case", "fussy", "--shard", f"{n}/2") for n in (1, 2)]
    assert shards[0] | shards[1] == {"fussy": "skipped"}

    matrix["matrix"]["include"].append({"arch": cells.NATIVE, "profile": "tsan"})  # now wanted for its own sake
    cells.write(tmp_path, {"matrix.yml": json.dumps(matrix)})
    assert outcomes(checker, "--case", "fussy") == {"fussy": "build-failed"}
