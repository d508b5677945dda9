"""A deadlock names the threads in its cycle and their locks."""

import pytest
from cells import MAC, REPOSITORY, cell, run, write

from xrepro.engine.failure_match import SoughtFailure
from xrepro.store.results import load_run

PROGRAMS = REPOSITORY / "tests/programs/deadlocks"
BUILDS = {"c": "$CC -pthread transfer.c -o t", "rs": "rustc transfer.rs -o t", "go": "go build -o t transfer.go"}


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


def case(name, suffix, command):
    build = f"build: {BUILDS[suffix]}\n" if suffix in BUILDS else ""
    return {
        f"repro/{name}/transfer.{suffix}": (PROGRAMS / f"transfer.{suffix}").read_text(),
        f"repro/{name}/case.yml": f"{build}run: {command}\ntimeout: 1",
    }


@pytest.mark.parametrize("where", [cell(), *slow(cell("arm64"), cell("armhf"), cell("i386"), cell("s390x"), MAC)])
def test_mutexes_name_their_holders(tmp_path, where):
    files = case("cycle", "c", "./t") | case("joins", "c", "./t joins") | case("dozes", "c", "./t dozes")
    ran = run(write(tmp_path, files), where)
    (cycle,), (joins,), (dozes,) = (ran.of(name)["crashes"] for name in ("cycle", "joins", "dozes"))

    assert cycle["signature"] == "hang in transfer < pay"
    pay, refund = cycle["deadlock"]  # and not the auditor, who only queues behind them
    assert (pay["lock"], pay["holder"], pay["frame"]["line"]) == ("accounts[1].lock", refund["thread_id"], 17)
    assert (refund["lock"], refund["holder"]) == ("accounts[0].lock", pay["thread_id"])
    assert f"waits for the lock accounts[1].lock, which thread {refund['thread_id']} holds" in ran.stdout

    waits = [(each["on"], each["frame"]["function"]) for each in joins["deadlock"]]
    assert waits == [("join", "main"), ("lock", "audit")]
    assert (dozes["signature"], dozes["deadlock"]) == ("hang in doze", [])

    result = next(each for each in load_run(tmp_path / "out").results if each.case == "cycle")
    assert SoughtFailure("hang", "hang in main", rules=2).match(result) == "same"  # as a bundle of 0.3.0 has it
    assert SoughtFailure("hang", "hang in audit", rules=2).match(result) == "different"


@pytest.mark.slow
@pytest.mark.parametrize("where", [cell(), cell("arm64"), MAC])
def test_locks_without_holders_name_the_threads_that_wait(tmp_path, where):
    files = case("rust", "rs", "./t") | case("go", "go", "./t") | case("python", "py", "python3 transfer.py")
    ran = run(write(tmp_path, files), where)
    for name, line in (("rust", 9), ("python", 10)):
        (hang,) = ran.of(name)["crashes"]
        assert hang["signature"].startswith("hang in transfer")
        assert [each["frame"]["line"] for each in hang["deadlock"]] == [line, line]
    assert ran.of("go")["failure"]["signature"] == "deadlock in main.transfer [accounts[to].Lock()]"
