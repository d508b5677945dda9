"""No process outlives its reproducer or its run, however either ends."""

import contextlib
import json
import random
import signal
import subprocess
import time
from pathlib import Path

import cells
import pytest
from lxml import etree

FOREIGN = "x86_64" if cells.NATIVE == "arm64" else "arm64"
LOCAL = f"host-{cells.NATIVE}-gcc-debug"


@pytest.fixture
def mark():
    """Seconds to sleep, which tell this test's processes from all others."""
    return f"300.{random.SystemRandom().randrange(10**12)}"


def sleepers(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (path / "cmdline").read_bytes().endswith(f"sleep\0{mark}\0".encode()):
                found.append(path.name)
    return found


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()


def stubborn(mark):
    return f"trap '' TERM INT HUP; setsid sleep {mark} & sleep {mark}"


@contextlib.contextmanager
def running(folder, cell, mark):
    """A run that has got as far as its two sleepers."""
    cells.write(folder, {"matrix.yml": "version: 1\n"})
    argv = ["env", "--default-signal", *cells.XREPRO, "run", cell, "-j1", "--out", "out"]
    with subprocess.Popen(argv, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        try:
            eventually(lambda: len(sleepers(mark)) == 2 or run.poll() is not None, 900)
            assert run.poll() is None, run.stdout.read()
            yield run
        finally:
            run.kill()


def test_reproducers_leave_no_process(tmp_path, mark):
    files = {
        "repro/daemon.sh": f"trap '' TERM; (setsid sleep {mark} &); sleep 0.3",
        "repro/hang/case.yml": f"run: {stubborn(mark)}\ntimeout: 0.5\n",
        "repro/built/case.yml": f"build: (setsid sleep {mark} &); sleep 0.3\nrun: exit 0\n",
    }
    ran = cells.run(cells.write(tmp_path, files), cells.cell(), cells.cell(FOREIGN), LOCAL)
    outcomes = {(result["case"], result["outcome"]) for result in ran.results}
    assert outcomes == {("daemon", "pass"), ("hang", "hang"), ("built", "pass")}
    assert eventually(lambda: not sleepers(mark))


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        (cells.cell(), signal.SIGINT),
        (cells.cell(FOREIGN), signal.SIGTERM),
        (LOCAL, signal.SIGINT),
        (LOCAL, signal.SIGHUP),
    ],
)
def test_a_signal_gives_130_and_reports_of_what_finished(tmp_path, mark, cell, number):
    cells.write(tmp_path, {"repro/a.sh": "true", "repro/b.sh": stubborn(mark), "repro/c.sh": "true"})
    with running(tmp_path, cell, mark) as run:
        while run.poll() is None and not (tmp_path / "out/junit.xml").exists():  # an impatient user
            run.send_signal(number)
            time.sleep(0.1)
        said = run.communicate(timeout=120)[0]
    assert run.returncode == 130, said
    assert "Traceback" not in said
    report = json.loads((tmp_path / "out/results.json").read_text())
    assert report["interrupted"]
    assert [(result["case"], result["verdict"]) for result in report["results"]] == [("a", "ok")]
    assert etree.parse(tmp_path / "out/junit.xml").xpath("//error/@type") == ["interrupted"]
    assert eventually(lambda: not sleepers(mark))


def test_notes_beside_a_killed_runs_finished_evidence_are_never_deleted(tmp_path, mark):
    cells.write(tmp_path, {"repro/a.sh": "echo done", "repro/b.sh": stubborn(mark)})
    with running(tmp_path, LOCAL, mark) as run:
        assert eventually(lambda: '"result"' in (tmp_path / "out/journal.jsonl").read_text())
        run.kill()
    notes = cells.write(tmp_path / "out" / LOCAL / "a", {"notes.txt": "mine"}) / "notes.txt"
    assert eventually(lambda: not sleepers(mark))
    again = cells.xrepro("run", LOCAL, "--case", "a", "--out", "out", cwd=tmp_path)
    assert (again.returncode, notes.read_text()) == (2, "mine")
    assert "notes.txt is in the way" in again.stderr


def test_an_interrupted_build_is_not_cached(tmp_path, mark):
    cells.write(tmp_path, {"repro/a/case.yml": f"build: {stubborn(mark)}\nrun: exit 0\n"})
    for _ in range(2):
        with running(tmp_path, cells.cell(), mark) as run:
            run.terminate()
            assert run.wait(120) == 130
        assert eventually(lambda: not sleepers(mark))


@pytest.mark.parametrize("cell", [cells.cell(), LOCAL])
def test_killing_xrepro_ends_its_reproducers(tmp_path, mark, cell):
    cells.write(tmp_path, {"repro/a.sh": stubborn(mark)})
    with running(tmp_path, cell, mark) as run:
        run.kill()
    assert eventually(lambda: not sleepers(mark))
