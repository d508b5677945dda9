"""Kills, a failing server and a full disk, around things that are quick to make. Roots are in test_cache_faults.py."""

import contextlib
import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import cells
import pytest
from docker_engine import api, containers_of, private_engine  # noqa: F401
from faults import Mirror, Started, commands_naming, eventually, leftovers

from xrepro.controller.cache import Cache

LOCAL = f"host-{cells.NATIVE}-gcc-debug"
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
MATRIX = {"matrix.yml": "version: 1\n"}


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "files") as mirror:
        yield mirror


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Local cells need no root, so they can have a cache of their own."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def env(cache):
    return {"XREPRO_CACHE": str(cache), "no_proxy": "127.0.0.1"}


@pytest.fixture
def sleep():
    """A command that tells this test's processes from all others."""
    return f"sleep 300.{random.SystemRandom().randrange(10**12)}"


def sleeping(sleep):
    return commands_naming(sleep.replace(" ", "\0"))


def case_of(folder, source):
    case = {"project": {"source": source, "build": "true"}, "run": 'cat "$SRC/word"'}
    return cells.write(folder, MATRIX | {"repro/a/case.yml": json.dumps(case)})


@pytest.mark.xdist_group("faults")
def test_a_download_survives_a_failing_server_and_every_signal(tmp_path, mirror, cache, env):
    project = cells.write(mirror.files / "demo", {"word": "whole"})
    archive = Path(shutil.make_archive(project, "gztar", project))
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    case_of(tmp_path, {"url": f"{mirror.url}/files/{archive.name}", "sha256": digest})
    for fault, cause in ((503, "503"), ("cut", "sha256"), ("corrupt", "sha256")):
        with mirror.failing(fault, ""):
            ran = cells.run(tmp_path, LOCAL, env=env)
        assert (ran.status, cause in ran.of()["reason"]) == (3, True), ran.stdout
    for number in SIGNALS:
        with mirror.failing("stall", ""), Started(tmp_path, LOCAL, env=env) as run:
            run.until(mirror.hit.is_set)
            run.stop(number)
        assert leftovers(cache) == []
    assert cells.run(tmp_path, LOCAL, env=env).of()["output"] == "whole"


@pytest.mark.xdist_group("faults")
def test_a_killed_clone_or_fetch_does_not_hold_a_branch_back(tmp_path, mirror, cache, env):
    def publish(word):
        project = cells.write(mirror.files / "demo", {"word": word})
        git = ["git", "-C", project, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for words in ("init -qb main", "add .", "commit -qm Change", "update-server-info"):
            subprocess.run([*git, *words.split()], check=True, capture_output=True)

    case_of(tmp_path, {"git": f"{mirror.url}/files/demo/.git"})
    for word in ("cloned", "fetched"):
        publish(word)
        with mirror.failing("stall", "info/refs"), Started(tmp_path, LOCAL, env=env) as run:
            run.until(mirror.hit.is_set)
            run.stop(signal.SIGKILL)
        for heads in cache.glob("v1/mirrors/*/refs/heads"):
            (heads / "main.lock").touch()  # what a kill a moment later would leave
        assert cells.run(tmp_path, LOCAL, env=env).of()["output"] == word


@pytest.mark.xdist_group("faults")
def test_after_sigkill_resume_does_the_rest_and_sweeps_up(tmp_path, cache, env, sleep):
    cases = {
        "repro/a.sh": "echo first",
        "repro/b/case.yml": f"build: test -e {tmp_path}/go || setsid {sleep}\nrun: 'true'",
        "repro/c.sh": f"test -e {tmp_path}/go || {sleep}",
    }
    with Started(cells.write(tmp_path, MATRIX | cases), LOCAL, "-j", "3", env=env) as run:
        run.until(lambda: len(sleeping(sleep)) == 2 and '{"result"' in (run.out / "journal.jsonl").read_text())
        run.stop(signal.SIGKILL)
    assert eventually(lambda: not sleeping(sleep))
    assert list(cache.glob("v1/scratch/*"))
    cells.write(tmp_path, {"go": ""})
    resumed = cells.xrepro("run", "--resume", "out", "--json", cwd=tmp_path, env=env)
    results = json.loads(resumed.stdout)["results"]
    assert [(r["case"], r["outcome"]) for r in results] == [(name, "pass") for name in "abc"]
    assert "[2/2]" in resumed.stderr
    assert leftovers(cache) == []


def stop_each_way(folder, sleep, arguments, has_begun, is_left):
    for number in SIGNALS:
        with Started(folder, *arguments, "-j", "1") as run:
            run.until(has_begun)
            run.stop(number)
        assert eventually(lambda: not is_left() and not sleeping(sleep))
        assert str(Cache().root) not in Path("/proc/self/mountinfo").read_text()
        if number != signal.SIGKILL:
            report = json.loads((run.out / "results.json").read_text())
            assert (report["interrupted"], [result["verdict"] for result in report["results"]]) == (True, ["ok"])


@pytest.mark.slow
@pytest.mark.xdist_group("faults")
@pytest.mark.parametrize(("via", "step"), [("sandbox", "build"), ("docker", "build"), ("docker", "run")])
def test_no_signal_leaves_a_process_or_a_container(tmp_path, sleep, api, via, step):  # noqa: F811
    case = {"run": "true", "timeout": 600, step: f"trap '' TERM; setsid {sleep} & {sleep}"}
    cells.write(tmp_path, MATRIX | {"repro/a.sh": "true", "repro/b/case.yml": json.dumps(case)})
    arguments = (cells.cell(), "--via", via)
    stop_each_way(tmp_path, sleep, arguments, lambda: len(sleeping(sleep)) >= 2, lambda: containers_of(api, sleep))


@pytest.mark.slow
@pytest.mark.xdist_group("faults")
def test_an_image_whose_import_was_stopped_is_made_again(tmp_path):
    cells.write(tmp_path, MATRIX | {"repro/a.c": "int main(void) { return 0; }"})
    with private_engine():
        for number in (signal.SIGINT, signal.SIGKILL):
            with Started(tmp_path, cells.cell(), "--via", "docker") as run:
                run.until(lambda: "into the container engine" in run.said)
                time.sleep(0.5)
                run.stop(number)
        assert cells.run(tmp_path, cells.cell(), "--via", "docker").of()["outcome"] == "pass"


@pytest.mark.slow
@pytest.mark.xdist_group("faults")
def test_no_signal_leaves_a_virtual_machine(tmp_path, sleep):
    name = sleep.split()[1]
    case = {"run": f'trap "" TERM; touch "$XREPRO_LOGS/{name}"; {sleep}', "timeout": 600}
    cells.write(tmp_path, MATRIX | {"repro/a.sh": "true", "repro/b/case.yml": json.dumps(case)})
    seen, scratch = [], Cache().root / "scratch"

    def has_begun():
        """bubblewrap's command names the folder that the guest writes, and QEMU cannot outlive it."""
        with contextlib.suppress(FileNotFoundError):  # other runs' folders come and go
            for folder in (path.parents[3] for path in scratch.glob(f"*/*/out/logs/{name}")):
                if folder not in seen and any("qemu-system" in command for command in commands_naming(folder)):
                    seen.append(folder)
                    return True
        return False

    arguments = (cells.cell("arm64", "gcc", "debug", "page16k"),)
    stop_each_way(tmp_path, sleep, arguments, has_begun, lambda: commands_naming(seen[-1]))


@pytest.mark.parametrize("notes", ["notes.txt", pytest.param("crash-1/notes.txt", marks=pytest.mark.slow)])
def test_a_file_put_among_a_killed_cases_evidence_stays(tmp_path, sleep, notes):
    crashed, go = tmp_path / "crashed", tmp_path / "go"
    script = f"test -e {go} && exit; test -e {crashed} && exec {sleep}; touch {crashed}; kill -SEGV $$"
    cells.write(tmp_path, MATRIX | {"repro/a.sh": script})
    evidence = tmp_path / "out" / LOCAL / "a"
    with Started(tmp_path, LOCAL, "--repeat", "2") as run:
        run.until(lambda: sleeping(sleep))
        run.stop(signal.SIGKILL)
    assert (evidence / "crash-1").is_dir()
    cells.write(evidence, {notes: "mine"})
    go.touch()
    for arguments in ((LOCAL, "--out", "out"), ("--resume", "out")):
        done = cells.xrepro("run", *arguments, cwd=tmp_path)
        assert (done.returncode, f"{notes} is in the way" in done.stderr) == (2, True), done.stderr
    (evidence / notes).unlink()
    assert cells.xrepro("run", "--resume", "out", cwd=tmp_path).returncode == 0
    assert not (evidence / "crash-1").exists()


@pytest.fixture
def disk(tmp_path):
    """A small disk in namespaces of its own: its path there, its path from here, and the way in."""
    place = tmp_path / "disk"
    place.mkdir()
    hold = 'mount -t tmpfs -o size=24m disk "$0" && echo && exec cat'
    argv = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", hold, place]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        enter = ("nsenter", "--user", "--mount", "--preserve-credentials", f"--target={holder.pid}")
        # There it is root, whose own folder in /tmp may belong to the real one.
        yield place, Path(f"/proc/{holder.pid}/root{place}"), (*enter, "env", "-C", tmp_path, f"TMPDIR={tmp_path}")


def fill(folder, leaving=0):
    with (folder / "filler").open("ab") as file:
        os.posix_fallocate(file.fileno(), file.tell(), shutil.disk_usage(folder).free - leaving)


@pytest.mark.slow
def test_a_full_cache_is_an_error_keeps_nothing_and_can_be_trimmed(tmp_path, disk):
    place, outside, enter = disk
    options = {"env": {"XREPRO_CACHE": str(place)}, "prefix": enter}
    cells.write(tmp_path, {"repro/a.sh": "true"})
    assert cells.run(tmp_path, LOCAL, **options).status == 0
    too_big = cells.run(tmp_path, cells.cell(), **options)
    assert (too_big.status, "`xrepro gc`" in too_big.of()["reason"]) == (3, True), too_big.stdout
    assert [*outside.glob("v1/indexes/*"), *leftovers(outside)] == []
    case = "build: head -c 8000000 /dev/zero >data || true\nrun: wc -c <data\n"
    cells.write(tmp_path, {"repro/b/case.yml": case})
    for leaving in (6 << 20, 0):
        fill(outside, leaving)
        ran = cells.run(tmp_path, LOCAL, "--case", "b", **options)
        assert (ran.status, "`xrepro gc`" in ran.of()["reason"]) == (3, True), ran.stdout
        assert leftovers(outside) == []
    trimmed = cells.xrepro("gc", "--max-size", "0", "--recent", cwd=tmp_path, **options)
    assert (trimmed.returncode, shutil.disk_usage(outside).free > 0) == (0, True), trimmed.stderr
    (outside / "filler").unlink()
    assert cells.run(tmp_path, LOCAL, **options).of("b")["output"].strip() == "8000000"


@pytest.mark.xdist_group("faults")
def test_a_build_that_fills_its_disk_is_an_error_whatever_it_says_afterwards(tmp_path, disk, env):
    place, _, enter = disk
    case = "build: head -c 30M /dev/zero >data || { rm data; seq 30000; exit 1; }\nrun: 'true'\n"
    cells.write(tmp_path, {"repro/a/case.yml": case})
    result = cells.run(tmp_path, LOCAL, env=env, prefix=(*enter, f"TMPDIR={place}")).of()
    assert (result["outcome"], "the disk filled up" in result["reason"]) == ("error", True)


@pytest.mark.xdist_group("faults")
def test_a_run_whose_folder_fills_up_can_be_resumed(tmp_path, disk, env):
    place, outside, enter = disk
    fills = f"test -e {tmp_path}/go || cat /dev/zero >{place}/filler; seq 100000"
    cells.write(tmp_path, MATRIX | {"repro/a.sh": "true", "repro/b.sh": fills})
    done = cells.xrepro("run", LOCAL, "-j", "1", "--out", place / "out", cwd=tmp_path, env=env, prefix=enter)
    assert (done.returncode, "Traceback" in done.stderr, "No space left" in done.stderr) == (3, False, True)
    (outside / "filler").unlink()
    cells.write(tmp_path, {"go": ""})
    done = cells.xrepro("run", "--resume", place / "out", "--json", cwd=tmp_path, env=env, prefix=enter)
    results = json.loads(done.stdout)["results"]
    assert [result["case"] for result in results] == ["a", "b"]
    assert [result["outcome"] for result in results] == ["pass", "pass"]
    assert "[1/1]" in done.stderr
