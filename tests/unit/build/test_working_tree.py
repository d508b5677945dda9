"""Which files of a folder are built, and which of them make takes for newer."""

import subprocess

import pytest
from cells import write

from xrepro.controller.cache import Cache
from xrepro.controller.file_times import is_newer
from xrepro.controller.file_trees import walk
from xrepro.model.project import PathSource
from xrepro.steps.build.sources import fetch_source

COMMIT = "git init -q; git add -A; git commit -qm All"
NAMED = [f"{name}/a.go" for name in ("reports", "build", "target", "node_modules", "repro/library", ".venv")]
MADE = ["reports/1/.xrepro-files", "reports/1/log", "cargo/CACHEDIR.TAG", "cargo/a", "out/CMakeCache.txt", "out/a.h"]


def snapshot(tmp_path, names, commands, cases=()):
    files = names if isinstance(names, dict) else dict.fromkeys(names, "")
    source = write(tmp_path / "source", files)
    git = 'git() { command git -c user.name=Test -c user.email=test@example.org "$@"; }'
    subprocess.run(["sh", "-ec", f"{git}; {commands}"], cwd=source, check=True)
    cases = [source / case for case in cases]
    return fetch_source(Cache(tmp_path / "cache"), PathSource(source), suite="", cases=cases).path


def listed(tree):
    return {name for name, entry in walk(tree) if not entry.is_dir(follow_symlinks=False)}


@pytest.mark.parametrize("commands", ["true", "git init -q", "git init -q; git add */a.go"])
def test_a_folder_is_left_out_for_what_made_it_and_never_for_its_name(tmp_path, commands):
    names = [*NAMED, *MADE, "repro/crash.c", "repro/tests/case.yml"]
    tree = snapshot(tmp_path, names, f"ln -s 1 reports/latest; {commands}", ["repro/crash.c", "repro/tests"])
    assert listed(tree) == set(NAMED)


def test_a_list_of_headers_is_left_out_and_a_source_with_its_ending_is_not(tmp_path):
    sources = {"a.d": "module a;\n", "probes.d": "syscall::open:entry {}\n"}
    assert listed(snapshot(tmp_path, {**sources, "b.d": "out/b.o out/b.d: b.c \\\n b.h\n"}, "true")) == set(sources)


def test_a_release_keeps_the_objects_that_its_tests_read(tmp_path):
    inputs = {"elf/testdata/a.o", "tests/fixtures/libb.so"}
    assert listed(snapshot(tmp_path, [*inputs, "tests/a.o"], "true")) == inputs


KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\n"
OWN = {".env": "A=b", "web/.env": "A=b", ".ssh/config": "Host a", "id_rsa": KEY, "deploy.pem": KEY}
SHIPPED = {"main.c": '"demo.pem"', "README": "id_rsa", "tests/server.key": KEY, "tests/a.p12": "a", "a.go": KEY}
DOUBTFUL = {"demo.pem": KEY, "certs/ca.key": KEY, "tests/fixtures/.env": "A=b"}


@pytest.mark.parametrize(
    ("commands", "kept"),
    [("true", DOUBTFUL), ("git init -q", DOUBTFUL), ("git init -q; git add main.c", {}), (COMMIT, OWN | DOUBTFUL)],
)
def test_untracked_credentials_are_left_out_and_test_data_is_not(tmp_path, caplog, commands, kept):
    assert listed(snapshot(tmp_path, OWN | SHIPPED | DOUBTFUL, commands)) == {*SHIPPED, *kept}
    caplog.clear()
    assert listed(snapshot(tmp_path, [], "true")) == {*SHIPPED, *kept}
    assert all((repr(name) in caplog.text) == (name not in kept) for name in OWN | DOUBTFUL)


@pytest.mark.parametrize(
    ("file", "text", "stays"),
    [
        ("Makefile", "include .env\n", True),
        ("Makefile", "include $(top)/.env", True),
        ("Makefile", "include .env.example", False),
        ("setup.py", "os.environ, self.env", False),
        ("app.py", "load('.env')", False),
    ],
)
def test_outside_git_a_hidden_file_stays_if_the_build_names_it(tmp_path, file, text, stays):
    assert (".env" in listed(snapshot(tmp_path, {file: text, ".env": "A=b"}, "true"))) == stays


def test_a_credential_comes_back_once_git_tracks_it(tmp_path):
    assert listed(snapshot(tmp_path, {"a.c": "", ".env": "A=b"}, "git init -q; git add a.c")) == {"a.c"}
    assert listed(snapshot(tmp_path, [], "git add .env")) == {"a.c", ".env"}


def test_no_tracked_file_is_left_out(tmp_path):
    assert listed(snapshot(tmp_path, [*NAMED, *MADE, "a.o"], COMMIT)) == {*NAMED, *MADE, "a.o"}


@pytest.mark.parametrize(
    "files",
    [
        {"repro/a.c": "", "Makefile": "app: repro/a.c"},
        {"repro/a.c": "", "repro/Makefile.am": ""},
        {"repro/a.py": "", "repro/__init__.py": ""},
        {"repro/a.go": "package repro\n"},
    ],
)
def test_what_passes_for_a_case_stays_if_the_project_is_built_from_it(tmp_path, files):
    assert listed(snapshot(tmp_path, files, COMMIT, list(files)[:1])) == set(files)


@pytest.mark.parametrize(
    ("commands", "is_stale"),
    [
        ("touch -d '1 hour ago' made", True),
        ("touch -d '1 hour ago' input", False),
        (f"{COMMIT}; touch -d '1 hour' input", False),
        (f"{COMMIT}; echo 2 >input; touch -d '1 hour ago' input", True),
        (f"{COMMIT}; echo 2 >input; echo 2 >made; touch -d '1 hour' input", True),
        (f"{COMMIT}; echo 2 >input; touch -d '1 hour' input; {COMMIT}", True),
        (f"{COMMIT}; echo 2 >input; {COMMIT}; touch -d '1 hour' made", False),
        (f"rm made; {COMMIT}; touch -d '1 hour' made", True),
    ],
)
def test_a_generated_file_is_older_than_an_input_that_changed(tmp_path, commands, is_stale):
    tree = snapshot(tmp_path, ["input", "made"], commands)
    assert is_newer(tree / "input", tree / "made") == is_stale


@pytest.mark.parametrize(("later", "is_stale"), [("100.02", False), ("160", True)])
def test_a_copy_of_a_release_needs_no_autotools_until_it_is_edited(tmp_path, later, is_stale):
    tree = snapshot(tmp_path, ["configure", "configure.ac"], f"touch -d @100 configure; touch -d @{later} configure.ac")
    assert is_newer(tree / "configure.ac", tree / "configure") == is_stale


def test_a_folder_that_became_a_link_is_not_followed(tmp_path):
    write(tmp_path / "outside", {"one": "theirs"})
    assert listed(snapshot(tmp_path, ["a/one", "top"], f"{COMMIT}; rm -r a; ln -s ../outside a")) == {"a", "top"}


def test_a_submodule_that_was_never_checked_out_is_left_out(tmp_path):
    commands = f"git init -q; mkdir library; git update-index --add --cacheinfo 160000,{'1' * 40},library"
    assert listed(snapshot(tmp_path, ["top"], commands)) == {"top"}
