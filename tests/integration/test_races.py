"""The trait jitter shows models of public races, and raises no alarm over correct programs and real suites."""

import shutil

import cells
import pytest

from benchmarks.races import PROGRAMS, failures, race_cases

pytestmark = pytest.mark.slow

JITTER = cells.cell(cells.NATIVE, "gcc", "debug", "jitter")
ELSEWHERE = [cells.cell("arm64", "gcc", "debug", "jitter"), f"{cells.MAC}-jitter"]
SAMPLES = cells.REPOSITORY / "tests/programs"
CORRECT = sorted(SAMPLES.glob("correct/*.c*"))
# The races that jitter shows, each with a part of its report. docs/performance.md names those that it misses.
SHOWN = {
    "lost_wakeup": "hang in main",
    "lost_count": "destroyed == 2",
    "slow_stream": "panic in slow_stream::main",
    "freed_worker": "SIGABRT in serve",
    "send_after_close": "send on closed channel",
    "flag_then_poll": "hang in serve",
    "pending_writer": "!acquired",
    "slow_echo": "panic in slow_echo::main",
}


def assert_all_pass(folder, where, case):
    result = cells.run(folder, where, "--case", case, "--repeat", 100).of()
    assert result["counts"] == {"pass": 100}, (result["reason"], result["failing_seeds"], result["output"])
    return result


@pytest.mark.parametrize(("name", "sign"), SHOWN.items())
def test_a_rare_race_shows(tmp_path, name, sign):
    """The rarest shows once in about 50 runs. How soon each does is left to the benchmark."""
    cells.write(tmp_path, race_cases())
    batches = (cells.run(tmp_path, JITTER, "--case", name, "--repeat", 30, out=f"out{n}") for n in range(30))
    ran = next((ran for ran in batches if failures(ran.of())), None)
    assert ran
    assert sign in ran.stdout
    assert ran.of()["failing_seeds"]


@pytest.mark.parametrize("name", [program.stem for program in PROGRAMS])
def test_a_corrected_twin_passes(tmp_path, name):
    assert_all_pass(cells.write(tmp_path, race_cases()), JITTER, f"{name}-fixed")


@pytest.mark.parametrize("where", ELSEWHERE)
@pytest.mark.parametrize("name", ["lost_wakeup", "flag_then_poll", "send_after_close", "unread_stdin"])
def test_a_corrected_twin_passes_under_emulation(tmp_path, name, where):
    assert_all_pass(cells.write(tmp_path, race_cases()), where, f"{name}-fixed")


@pytest.mark.parametrize(
    ("name", "where"),
    [(file.name, JITTER) for file in CORRECT]
    + [(name, where) for name in ("signals.c", "threads.c") for where in ELSEWHERE],
)
def test_a_correct_program_passes(tmp_path, name, where):
    assert_all_pass(cells.write(tmp_path, {f"repro/{name}": (SAMPLES / "correct" / name).read_bytes()}), where, "*")


@pytest.mark.parametrize(("project", "least"), [("go-sync", 30), ("once-cell", 50), ("pigz", 1)])
def test_a_real_suite_with_threads_passes(tmp_path, project, least):
    shutil.copytree(SAMPLES / "debian_projects" / project, tmp_path / "repro" / project)
    assert len(assert_all_pass(tmp_path, JITTER, project)["tests"]) >= least
