"""gc always gets a cache of its own."""

import json
import os
import subprocess
import time

import pexpect
import pytest
from cells import NATIVE, XREPRO, cell, write, xrepro

from xrepro.commands.housekeeping import cache as housekeeping
from xrepro.controller.cache import Cache, key_of
from xrepro.controller.leases import lease
from xrepro.model.result import Run
from xrepro.store import RunFolder


@pytest.fixture
def cache(tmp_path):
    write(tmp_path, {"matrix.yml": "version: 1\n"})
    return Cache(tmp_path / "cache")


def gc(cache, *arguments):
    folder = cache.root.parent
    done = xrepro("gc", "--json", *arguments, cwd=folder.parent, env={"XREPRO_CACHE": str(folder)})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def entry(cache, name, days):
    path = cache.entry("layers", key_of(name), lambda draft: (draft / "file").write_bytes(os.urandom(1 << 20)))
    (cache.folder("objects") / name).hardlink_to(path / "file")
    os.utime(path, (time.time() - days * 86400,) * 2)
    return path


def test_old_entries_go_and_then_the_least_recently_used(cache):
    entries = [entry(cache, name, days) for name, days in (("a", 40), ("b", 20), ("c", 10), ("d", 0.5))]
    assert gc(cache, "--dry-run")["cache"]["entries"] == 1
    assert all(path.exists() for path in entries)
    assert gc(cache)["cache"]["freed"] == pytest.approx(1 << 20, rel=0.1)
    gc(cache, "--max-size", "2.5 MB")
    assert [path.exists() for path in entries] == [False, False, True, True]
    assert gc(cache, "--max-size", "0")["cache"]["spared"] == 1
    assert [path.name for path in cache.folder("objects").iterdir()] == ["d"]


def test_what_a_live_run_uses_or_builds_stays(cache):
    used, unused = entry(cache, "used", 5), entry(cache, "unused", 5)
    abandoned = write(cache.folder("builds") / f".{key_of('killed')}.draft", {"half": "x"})
    with lease(cache):
        cache.entry("layers", key_of("used"), pytest.fail)
        built = cache.entry("builds", key_of("new"), lambda _: gc(cache, "--max-size", "0", "--recent"))
    assert [path.exists() for path in (used, built, unused, abandoned)] == [True, True, False, False]
    gc(cache, "--max-size", "0", "--recent")
    assert not used.exists()


def test_what_an_open_shell_uses_stays(cache, tmp_path):
    write(tmp_path, {"matrix.yml": "project: {source: {path: src}, build: touch built}\n", "src/a.c": ""})
    unused, env = entry(cache, "unused", 5), {**os.environ, "XREPRO_CACHE": str(cache.root.parent), "TERM": "dumb"}
    arguments = [*XREPRO[1:], "shell", f"host-{NATIVE}-gcc-debug"]
    with pexpect.spawn(XREPRO[0], arguments, cwd=tmp_path, env=env, timeout=600) as shell:
        shell.sendline("echo $((6 * 7))-open")
        shell.expect("42-open")
        assert (gc(cache, "--max-size", "0", "--recent")["cache"]["entries"], unused.exists()) == (1, False)
        shell.sendline("exit")
        shell.expect(pexpect.EOF)
    assert gc(cache, "--max-size", "0", "--recent")["cache"]["left"] == 0


def test_an_entry_stays_if_a_run_comes_to_it_after_gc_has_listed_it(cache, monkeypatch):
    first, second = entry(cache, "first", 50), entry(cache, "second", 40)
    drop = housekeeping._Usage.drop

    def meanwhile(usage, path):
        cache.entry("layers", key_of("second"), pytest.fail)
        drop(usage, path)

    monkeypatch.setattr(housekeeping._Usage, "drop", meanwhile)
    with lease(cache):
        housekeeping.trim_cache(cache, days=30, max_size=None, grace=0, dry_run=False)
    assert (first.exists(), second.exists()) == (False, True)


def test_a_build_may_take_its_objects_away_while_gc_looks(cache, monkeypatch):
    early, old, late = (entry(cache, name, days) for name, days in (("early", 60), ("old", 50), ("late", 40)))
    measure, drop = housekeeping._Usage._measure, housekeeping._Usage.drop

    def measuring(usage, path):
        if path == early:
            early.rename(cache.root.with_name("early"))
        return measure(usage, path)

    def dropping(usage, path):
        late.rename(cache.root.with_name("late"))
        drop(usage, path)

    monkeypatch.setattr(housekeeping._Usage, "_measure", measuring)
    monkeypatch.setattr(housekeeping._Usage, "drop", dropping)
    trimmed = housekeeping.trim_cache(cache, days=30, max_size=None, grace=0, dry_run=False)
    assert (trimmed.entries, trimmed.spared, old.exists()) == (1, 1, False)


def test_the_runs_of_other_commands_are_trimmed_each_on_their_own(cache, tmp_path):
    """Real ones, since each command writes files of its own."""
    write(tmp_path, {"matrix.yml": "version: 1\nproject: {build: 'true'}\n", "repro/a.sh": 'test -e "$SRC/good"'})
    git = ["git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    write(tmp_path, {"good": "", "other": "", ".gitignore": "reports\ncache\n*.xrepro\n"})
    for words in ("init -q", "add .", "commit -qm Good", "rm -q good", "commit -qm Bad"):
        subprocess.run([*git, *words.split()], check=True)
    commands = {
        "explain": ["explain", cell(), "a", "--budget", "1"],
        "bisect": ["bisect", cell(), "a", "--good", "HEAD~", "--bad", "HEAD"],
        "replay": ["replay", "a.xrepro"],
    }
    xrepro("run", cell(), cwd=tmp_path)
    bundled = xrepro("bundle", cell(), "a", "-o", "a.xrepro", cwd=tmp_path)
    assert bundled.returncode == 0, bundled.stderr
    older = {}
    for kind, words in commands.items():
        said = xrepro(*words, cwd=tmp_path).stderr
        assert (tmp_path / "reports" / kind / "latest/results.json").exists(), said
        older[kind] = (tmp_path / "reports" / kind / "latest").resolve()
        with RunFolder.create(None, older[kind].parent) as newer:
            newer.finish(Run())
    runs = gc(cache, "--keep-runs", "1")["runs"]
    assert runs == {"removed": [f"{kind}/{path.name}" for kind, path in older.items()], "stayed": {}}
    assert not any(path.exists() for path in older.values())


def test_old_runs_go_but_not_a_live_one_nor_the_user_s_files(cache, tmp_path):
    folders = [RunFolder.create(None, tmp_path / "reports") for _ in range(5)]
    live, plain, annotated, edited, newest = folders
    for folder in folders[1:]:
        write(folder.case_folder("cell", "case"), {"core": "x"})
        folder.finish(Run())
    write(annotated.path, {"notes.txt": "mine"})
    write(edited.path, {"cell/case/notes.txt": "mine"})
    with live:
        runs = gc(cache, "--keep-runs", "0")["runs"]
    assert (set(runs["removed"]), set(runs["stayed"])) == ({plain.id, annotated.id}, {live.id, edited.id})
    assert not plain.path.exists()
    assert [path.name for path in annotated.path.iterdir()] == ["notes.txt"]
    assert all((folder.path / "cell/case/core").exists() for folder in (edited, newest))
