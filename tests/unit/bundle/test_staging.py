"""A staged task is the task that it was made from."""

import re
from dataclasses import replace

import pytest
from cells import write

from xrepro.commands.bundle.staging import BundleFolder
from xrepro.commands.bundle.unpacked import load_task
from xrepro.config import load_matrix
from xrepro.errors import UsageError
from xrepro.model.project import GitSource, PathSource
from xrepro.steps.build.sources import SourceTree


def staged(folder, files, include=(), private=()):
    matrix = load_matrix(write(folder / "project", files))
    record = {"commit": "c" * 40, "path": str(write(folder / "working", {"untracked/.env": "A=b"}))}
    source = SourceTree(write(folder / "fetched", {"a.c": "", ".env": ""}), "digest", record, private=private)
    stage = BundleFolder(folder / "tree", include)
    stage.tree.mkdir()
    stage.fill(matrix, matrix.cells[0], matrix.cases[0], source, with_source=False)
    return matrix, load_task(stage.tree)[1], stage


def test_the_matrixs_own_definitions_and_the_case_survive(tmp_path):
    files = {
        "matrix.yml": """
            matrix: {os: alpine, arch: arm64, toolchain: mine, profile: bare, traits: quiet+schar+empty}
            systems: {alpine: {image: "alpine:3.22"}}
            toolchains: {mine: {packages: [ghc], env: {LEVEL: "010"}}}
            profiles: {bare: {assertions: false}}
            traits: {quiet: {under: nice -n 1, env: {LANG: ""}}, empty: {}}
        """,
        "repro/é x/case.yml": "run: \"echo 'a: b' # c\\nexit 1\"\nstdout: out.txt\ntimeout: 2.5\ncollect: {tap: t}\n",
        "repro/é x/out.txt": "",
    }
    matrix, task, _ = staged(tmp_path, files)
    cell, case = matrix.cells[0], matrix.cases[0]
    for axis in ("os", "arch", "toolchain", "profile", "traits"):
        assert getattr(task.cell, axis) == getattr(cell, axis)
    assert replace(task.case, path=case.path, stdout=case.stdout) == case
    assert task.case.stdout == task.case.path / "out.txt"


@pytest.mark.parametrize(
    ("url", "is_reference"),
    [("https://example.org/a.git", True), ("https://me:pw@example.org/a.git", False), ("git@example.org:a", False)],
)
def test_only_a_public_source_is_a_reference(tmp_path, url, is_reference):
    files = {"matrix.yml": f"project: {{source: {{git: '{url}', ref: main}}}}\n", "repro/a.sh": "false\n"}
    _, task, stage = staged(tmp_path, files)
    assert task.case.project.source == (GitSource(url, "c" * 40) if is_reference else PathSource(stage.tree / "source"))
    assert (url in (stage.tree / "matrix.yml").read_text()) == is_reference


@pytest.mark.parametrize(("include", "kept"), [((), False), ((".env",), True)])
def test_what_looks_secret_goes_in_only_when_asked_for(tmp_path, include, kept):
    files = {"matrix.yml": "project: {build: make}\n", "repro/a.sh": "false\n"}
    _, _, stage = staged(tmp_path, files, include, private=("untracked/.env",))
    for name in ("source/.env", "source/untracked/.env"):
        assert (stage.tree / name).exists() == kept == (name not in stage.left_out)


KEY = ["-----BEGIN RSA " + "PRIVATE KEY-----", "A" * 64]
PATCHED = {"matrix.yml": "project: {patches: p.diff}\n", "repro/a.sh": "false\n"}


@pytest.mark.parametrize(
    ("member", "files"),
    [
        ("patches/1/p.diff", {**PATCHED, "p.diff": "+x\n" * 40_000 + "".join(f"+{line}\n" for line in KEY)}),
        ("patches/1/p.diff", {**PATCHED, "p.diff": "--- /dev/null\n+++ b/deploy/.env\t2026\n@@ -0,0 +1 @@\n+A=1\n"}),
        ("repro/a.c", {"repro/a.c": "char *key =\n" + "".join(f'  "{line}\\n"\n' for line in KEY)}),
        ("repro/a/case.yml", {"repro/a/case.yml": "run: |\n  cat <<E\n" + "".join(f"  {line}\n" for line in KEY)}),
    ],
)
def test_a_secret_in_a_file_that_cannot_be_left_out_stops_the_bundle(tmp_path, member, files):
    files = {"matrix.yml": "version: 1\n", **files}
    with pytest.raises(UsageError, match=f"give --include {member}"):
        staged(tmp_path / "refused", files)
    stage = staged(tmp_path / "asked", files, [member, "*.typo"])[2]
    assert (stage.tree / member).is_file()
    assert stage.idle_globs == ["*.typo"]


def test_a_key_far_into_a_file_is_found(tmp_path):
    write(tmp_path / "fetched", {"notes": "x\n" * 40_000 + "\n".join(KEY)})
    stage = staged(tmp_path, {"matrix.yml": "project: {build: make}\n", "repro/a.sh": "false\n"})[2]
    assert "private key" in stage.left_out["source/notes"]


def test_code_that_only_names_a_key_s_header_is_no_secret(tmp_path):
    stage = staged(tmp_path, {"matrix.yml": "version: 1\n", "repro/a.c": f'char *header = "{KEY[0]}";\n'})[2]
    assert (stage.tree / "repro/a.c").is_file()


def test_a_bundle_cannot_allow_itself_more(tmp_path):
    with pytest.raises(UsageError, match="allow_paths"):
        load_task(write(tmp_path, {"matrix.yml": "allow_paths: /\n", "repro/a.sh": "false\n"}))


def test_no_tools_credentials_go_in_and_source_with_such_names_does(tmp_path):
    gone = (".cargo/credentials", ".cargo/credentials.toml", ".cargo/credentials.toml.bak", "_netrc", "auth.toml")
    secret = dict.fromkeys(gone, 'token = "MadeUp"') | {"notes": "MadeUp ghp_" + "a" * 36}
    cleaned = {
        ".cargo/config.toml": '[registries.a]\ntoken = "MadeUp"\nindex = "sparse+https://a.invalid/"\n',
        "pip.conf": "index-url = https://me:MadeUp@a.invalid/simple\n",
        "requirements/dev.txt": "a @ git+https://MadeUp@a.invalid/a\nb @ git+ssh://git@a.invalid/b\n",
    }
    same = {"credentials/credentials.go": 'u := "http://me:pw@a.invalid"', "Cargo.toml": '[dependencies]\ntoken = "1"'}
    files = {f"repro/a/{name}": text for name, text in (secret | cleaned | same).items()}
    folder = staged(tmp_path, files | {"matrix.yml": "version: 1", "repro/a/case.yml": "run: 'false'"})[1].case.path
    assert not [name for name in secret if (folder / name).exists()]
    assert {name: (folder / name).read_text() for name in same} == same
    for name, text in cleaned.items():
        assert (folder / name).read_text() == re.sub("(me:)?MadeUp@?", "", text)
        assert (tmp_path / "project/repro/a" / name).read_text() == text


def test_a_password_in_a_command_stops_the_bundle(tmp_path):
    files = {"matrix.yml": "project: {build: 'curl https://me:MadeUp@a.invalid'}", "repro/a.sh": "false"}
    with pytest.raises(UsageError, match="a URL with a password"):
        staged(tmp_path, files)
