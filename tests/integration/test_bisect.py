"""`xrepro bisect` on generated histories."""

import json
import signal
import subprocess

import pytest
from cells import NATIVE, XREPRO, cell, write, xrepro

pytestmark = pytest.mark.xdist_group("bisect")

SOUND, NARROW_STORE = "length = value;", "memcpy(&length, &value, sizeof value);"
WRONG, SOMETIMES = "length = value + 1;", "unsigned dice; getentropy(&dice, 4); length = value + (dice % 3 == 0);"
UNBUILDABLE, OTHER_CRASH = "this is not C", "*(volatile int *)0 = 1;"
PROGRAM = """#include <assert.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>
{padding}
int main(void) {{
    uint32_t value = 512;
    uint64_t length = 0;
    {statement}
    assert(length == 512);
    return 0;
}}
"""


def git(folder, *arguments, **options):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, **options).stdout.decode()


def history(folder, statements):
    """A commit for each statement, in which every line has moved. Returns their ids."""
    git(folder.parent, "init", "--quiet", "--initial-branch=main", folder)
    stream = ""
    for number, statement in enumerate(statements):
        text, message = PROGRAM.format(padding="\n" * number, statement=statement), f"Change {number}"
        stream += f"commit refs/heads/main\ncommitter Test <test@example.org> {1_600_000_000 + number} +0000\n"
        stream += f"data {len(message)}\n{message}\nM 644 inline main.c\ndata {len(text)}\n{text}\n"
    git(folder, "fast-import", "--quiet", input=stream.encode())
    git(folder, "reset", "--quiet", "--hard")
    files = {
        "matrix.yml": "version: 1\nproject: {build: $CC main.c -o main}\n",
        "repro/store.sh": 'exec "$BUILD/main"\n',
    }
    write(folder, files)
    return git(folder, "rev-list", "--reverse", "main").split()


def bisect(folder, good, bad, *more, where=None):
    done = xrepro("bisect", where or cell(), "store", "--good", good, "--bad", bad, "--json", *more, cwd=folder)
    assert "Traceback" not in done.stderr, done.stderr
    return done, json.loads(done.stdout or "null")


@pytest.mark.slow
def test_an_s390x_regression_among_100_commits_is_found_and_the_checkout_is_left_alone(tmp_path):
    statements = [SOUND] * 61 + [NARROW_STORE] * 39
    statements[47:52] = [UNBUILDABLE] * 5
    statements[64:90] = [OTHER_CRASH] * 26
    statements[20:40] = [OTHER_CRASH] * 20
    folder = tmp_path / "project"
    commits = history(folder, statements)
    (folder / "main.c").write_text("work in progress")

    def state():
        return {path: path.read_bytes() for path in (folder / "main.c", *folder.glob(".git/**/*")) if path.is_file()}

    before = state()
    done, found = bisect(folder, commits[0], "main", where=cell("s390x"))
    assert (done.returncode, found["commit"]) == (0, commits[61]), done.stderr
    skips = " ".join(step["detail"] for step in found["steps"] if step["verdict"] == "skip")
    assert "build-failed: main.c: error" in skips
    assert "fails differently: SIGSEGV" in skips
    assert state() == before


def test_an_interrupted_search_for_the_fix_resumes(tmp_path):
    folder = tmp_path / "project"
    commits = history(folder, [WRONG] * 5 + [SOUND] * 3)
    command = [*XREPRO, "bisect", cell(), "store", "--good", "main", "--bad", commits[0], "--fix"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stderr if line.startswith("good "))
        first.send_signal(signal.SIGINT)
        assert "The same command resumes" in first.stderr.read()
    assert first.returncode == 130
    done, found = bisect(folder, "main", commits[0], "--fix")
    assert (found["commit"], found["looked_for"]) == (commits[5], "fix")
    assert "resuming" in done.stderr
    assert commits[0][:12] not in done.stderr


@pytest.mark.slow
def test_a_flaky_failure_is_repeated(tmp_path):
    commits = history(tmp_path / "project", [SOUND] * 3 + [SOMETIMES] * 6)
    done, found = bisect(tmp_path / "project", commits[0], "main")
    assert found["commit"] == commits[3], done.stderr


@pytest.mark.slow
def test_skipped_commits_at_the_edge_leave_a_range(tmp_path):
    commits = history(tmp_path / "project", [SOUND, SOUND, UNBUILDABLE, OTHER_CRASH, WRONG, WRONG])
    done, found = bisect(tmp_path / "project", commits[0], "main")
    assert (done.returncode, found["commit"]) == (1, None)
    assert [candidate["commit"] for candidate in found["candidates"]] == commits[2:5]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statements", "good", "bad", "message"),
    [
        ([WRONG, WRONG], "main~", "main", "does not pass at --good"),
        ([SOUND, SOUND], "main~", "main", "does not fail at --bad"),
        ([SOUND, UNBUILDABLE], "main~", "main", "does not build at --bad"),
        ([WRONG, SOUND], "main", "main~", "add --fix"),
        ([SOUND, WRONG], "v9", "main", "has no revision 'v9'"),
    ],
)
def test_wrong_ends_are_refused(tmp_path, statements, good, bad, message):
    history(tmp_path / "project", statements)
    done, _ = bisect(tmp_path / "project", good, bad)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.slow
def test_a_failure_that_one_branch_fixed_is_not_blamed_on_the_other(tmp_path):
    folder = tmp_path / "project"
    commits = history(folder, [WRONG, WRONG, WRONG])
    git(folder, "checkout", "--quiet", "-b", "fixed", commits[0])
    (folder / "main.c").write_text(PROGRAM.format(padding="", statement=SOUND))
    git(folder, "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--quiet", "-am", "Fix")
    done, _ = bisect(folder, "fixed", "main")
    assert done.returncode == 2
    assert f"merge base {commits[0][:12]} is already bad" in done.stderr


@pytest.mark.slow
def test_a_regression_in_the_mac_model_is_found_bundled_and_replayed(tmp_path):
    folder, mac = tmp_path / "project", "macmodel-arm64-clang-debug"
    commits = history(folder, [SOUND] * 3 + ["length = getpagesize() / 8;"] * 3)
    done, found = bisect(folder, commits[0], "main", where=mac)
    assert (done.returncode, found["commit"]) == (0, commits[3]), done.stderr
    assert xrepro("bundle", mac, "store", "--with-source", "-o", "../bug.xrepro", cwd=folder).returncode == 0
    replayed = json.loads(xrepro("replay", "bug.xrepro", "--json", cwd=tmp_path).stdout)
    assert (replayed["cell"], replayed["seen"], replayed["matches"]) == (mac, "SIGABRT in main [length==512]", True)


@pytest.mark.slow
def test_jitter_finds_the_commit_that_sleeps_in_place_of_joining(tmp_path):
    start = "int pthread_create(long *, void *, void *, void *), pthread_join(long, void *);\n"
    start += "long thread; static _Atomic int done; "
    start += "void *work(void *unused) { done = 1; return unused; } pthread_create(&thread, 0, work, 0); "
    joins, sleeps = (f"{start}{wait}; length = done * value;" for wait in ("pthread_join(thread, 0)", "usleep(50000)"))
    commits = history(tmp_path / "work", [joins, joins, sleeps, sleeps])
    where = cell(NATIVE, "gcc", "debug", "jitter")
    assert bisect(tmp_path / "work", commits[0], commits[-1], where=where)[1]["commit"] == commits[2]
    ran = xrepro("run", where, "--case", "store", "--repeat", "60", "--json", cwd=tmp_path / "work")
    seed = str(json.loads(ran.stdout)["results"][0]["failing_seeds"][0])
    found = bisect(tmp_path / "work", commits[0], commits[-1], "--seed", seed, where=where)[1]
    assert found["commit"] == commits[2]
    assert min(step["runs"] for step in found["steps"] if step["verdict"] == "good") >= 100
