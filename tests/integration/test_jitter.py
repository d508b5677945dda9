"""The trait jitter, its seeds, and the factor `timing`. The benchmark `jitter` gives its cost and its rates."""

import json
import shlex

import pytest
from cells import MAC, NATIVE, REPOSITORY, cell, run, write, xrepro

from xrepro.commands.bundle.archive import unpack_bundle, write_bundle

pytestmark = pytest.mark.xdist_group("jitter")

PROGRAMS = {path.stem: path.read_text() for path in (REPOSITORY / "tests/programs/timing").glob("*.c")}
JITTER = cell(NATIVE, "gcc", "debug", "jitter")
NAPS = "#include <unistd.h>\nint main(void) { for (int i = 0; i < 30; i++) usleep(1000); }\n"
DICE = """
    #include <pthread.h>
    #include <unistd.h>
    static void *roll(void *dice) { getentropy(dice, 1); return 0; }
    int main(void) {
        unsigned char dice;
        pthread_t thread;
        pthread_create(&thread, 0, roll, &dice), pthread_join(thread, 0);
        return dice % 5 == 0;
    }
"""
# It misses the signal as missed_wake.c does, but then looks again.
RETRIES = """
    #include <pthread.h>
    #include <stdatomic.h>
    #include <unistd.h>
    static atomic_int done;
    static void *work(void *unused) { done = 1; return unused; }
    int main(void) {
        pthread_t worker;
        pthread_create(&worker, 0, work, 0);
        for (usleep(30000); !done;) sleep(3);
    }
"""


def diagnose(folder, *arguments):
    done = xrepro("diagnose", *arguments, "--out", "out", cwd=folder)
    assert "Traceback" not in done.stderr, done.stderr
    found = json.loads((folder / "out/explanation.json").read_text())
    return found, [cause["factor"] for cause in found["causes"]], [each["line"] for each in found["locations"]]


def seeds(*numbers):
    return [word for number in numbers for word in ("--seed", str(number))]


def test_a_correct_program_passes_and_held_time_is_no_hang(tmp_path):
    files = {"repro/strict.c": PROGRAMS["strict"], "repro/naps/naps.c": NAPS}
    files["repro/naps/case.yml"] = "program: naps.c\ntimeout: 0.3\n"
    ran = run(write(tmp_path, files), JITTER, *seeds(2, 5, 6))
    for result in ran.results:
        assert (result["counts"], result["seed"], result["failing_seeds"]) == ({"pass": 3}, 2, [])
        assert "--seed" not in result["rerun"]
    assert ran.of("naps")["seconds"] > 3 * 0.3  # so some run outlasted its timeout


def test_a_crash_is_read_while_another_thread_is_held(tmp_path):
    source = PROGRAMS["late_worker"].replace('return printf("flushed %d of 6\\n", flushed), 1', "__builtin_trap()")
    result = run(write(tmp_path, {"repro/late.c": source}), JITTER, *seeds(2, 3)).of()
    assert (result["outcome"], result["crashes"][0]["frames"][0]["line"]) == ("crash", 12)


def test_diagnose_names_the_timing_its_lines_and_a_seed_that_fails_again(tmp_path):
    found, factors, lines = diagnose(write(tmp_path, {"bug.c": PROGRAMS["late_worker"]}), "bug.c", "--cell", JITTER)
    assert (factors, found["causes"][0]["confirmed"], lines) == (["timing"], True, [11, 10])
    assert "traits: jitter" in found["matrix_entry"]
    hunt, plain, seeded = found["experiments"]
    assert (hunt["cell"], plain["cell"], plain["match"]) == (JITTER, cell(), "pass")
    assert f"{seeded['failures']} of {seeded['runs']} runs" in found["answer"]

    command, *words = shlex.split(seeded["rerun"].replace("--repeat 6", "--repeat 2"))[1:]
    result = run(tmp_path, *words, command=command, out="again").of()
    assert result["failing_seeds"] == [result["seed"]] == [int(words[-1])]
    assert result["rerun"].endswith(f"--seed {words[-1]}")


def test_a_seed_needs_the_trait_and_a_real_mac_is_skipped(tmp_path):
    write(tmp_path, {"matrix.yml": "version: 1\n", "repro/naps.c": NAPS})
    done = xrepro("run", cell(), "--seed", "5", cwd=tmp_path)
    assert (done.returncode, "no selected cell has it" in done.stderr) == (2, True)
    result = run(tmp_path, "macos15-arm64-clang-debug-jitter").of()
    assert (result["outcome"], "macmodel has it" in result["reason"]) == ("skipped", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "outcome", "right"), [("late_worker", "exit", {10, 11}), ("missed_wake", "hang", {14})]
)
def test_diagnose_tries_jitter_when_the_mac_model_passes(tmp_path, name, outcome, right):
    found, factors, lines = diagnose(write(tmp_path, {"bug.c": PROGRAMS[name]}), "bug.c", "--like", "m1")
    assert (factors, found["reproduced"], lines[0] in right) == (["timing"], True, True)
    assert found["signature"].startswith(outcome)
    assert "exposed" not in [each["result"] for each in found["differences"]]


@pytest.mark.slow
@pytest.mark.parametrize("start", [cell(), JITTER])
@pytest.mark.parametrize("source", [DICE, RETRIES, "int main(void) { return 1; }"], ids=["dice", "retries", "always"])
def test_timing_is_not_blamed_for_chance_slowness_or_a_plain_failure(tmp_path, source, start):
    found, factors, _ = diagnose(write(tmp_path, {"bug.c": source}), "bug.c", "--cell", start)
    assert factors in ([], ["none"])
    assert found["reproduced"] == (source != RETRIES)


@pytest.mark.slow
@pytest.mark.parametrize("where", [cell(), cell("arm64"), cell("i386"), cell("arm64", "gcc", "debug", "vm"), MAC])
def test_each_kind_of_cell_shows_a_race_and_passes_correct_programs(tmp_path, where):
    correct = {name: (REPOSITORY / f"tests/programs/correct/{name}.c").read_text() for name in ("threads", "signals")}
    correct |= {"strict": PROGRAMS["strict"]} if where != MAC else {}
    files = {f"repro/{name}.c": text for name, text in (correct | {"late": PROGRAMS["late_worker"]}).items()}
    ran = run(write(tmp_path, files), f"{where}-jitter", "--repeat", "30")
    assert [ran.of(name)["counts"] for name in correct] == [{"pass": 30}] * len(correct)
    assert len(ran.of("late")["failing_seeds"]) == min(ran.of("late")["failures"], 20) > 0


@pytest.mark.slow
def test_a_window_with_no_system_call_is_found(tmp_path):
    signal_race = (REPOSITORY / "repro/signal-race/signal-race.c").read_text()
    write(tmp_path, {"repro/lazy.c": PROGRAMS["lazy_start"], "repro/signal.c": signal_race})
    ran = run(tmp_path, cell(), JITTER, "--repeat", "100")
    assert ran.of("lazy", JITTER)["failures"] > ran.of("lazy", cell())["failures"]
    # About 62 and 30 runs fail, and chance moves their difference by about 7.
    assert ran.of("signal", JITTER)["failures"] > ran.of("signal", cell())["failures"] + 10


@pytest.mark.slow
def test_a_bundle_and_a_recorded_run_keep_their_seeds(tmp_path):
    first = run(write(tmp_path, {"repro/late.c": PROGRAMS["late_worker"]}), JITTER, "--repeat", "30").of()
    again = run(tmp_path, "--from", "out", "--repeat", "4", out="again").of()
    assert again["failing_seeds"]
    assert set(again["failing_seeds"]) <= set(first["failing_seeds"])

    made = xrepro("bundle", JITTER, "late", "-o", "late.xrepro", "--json", cwd=tmp_path)
    kept = json.loads(made.stdout)["sighting"]["seeds"]
    replayed = run(tmp_path, "late.xrepro", command="replay", out="replayed")
    assert (replayed.status, replayed.of()["cell"]) == (0, JITTER)
    assert replayed.of()["seed"] in kept


@pytest.mark.slow
def test_a_replay_keeps_trying_the_seed_whose_rate_it_knows(tmp_path):
    """How often that seed failed says nothing of how soon a new one would."""
    write(tmp_path, {"matrix.yml": "version: 1\n", "repro/late.c": PROGRAMS["late_worker"]})
    assert xrepro("bundle", JITTER, "late", *seeds(2), "-o", "late.xrepro", cwd=tmp_path).returncode == 0
    (tree := tmp_path / "tree").mkdir()
    manifest = unpack_bundle(tmp_path / "late.xrepro", tree)
    next(tree.rglob("late.c")).write_text(NAPS)
    write_bundle(tree, manifest, tmp_path / "fixed.xrepro")
    result = run(tmp_path, "fixed.xrepro", command="replay", out="replayed").of()
    assert (result["outcome"], result["seed"]) == ("pass", 2)
