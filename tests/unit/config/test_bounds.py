"""What a case may name on this machine."""

import subprocess
from pathlib import Path

import pytest
from cells import write

from xrepro.config import load_matrix, single_file_matrix
from xrepro.controller.cache import Cache
from xrepro.errors import UsageError
from xrepro.model.project import PathSource
from xrepro.steps.build.sources import fetch_source

SHA = "ab" * 32
AXES = {"os": ["debian13"], "arch": ["arm64"], "toolchain": ["gcc"], "profile": ["debug"], "traits": ["none"]}


@pytest.fixture
def top(tmp_path, monkeypatch):
    """A checkout with a matrix in ci/, beside a private folder."""
    files = {"private/key": "", "private/case.yml": "run: x", "top/.git/config": "", "top/src/a.c": ""}
    write(tmp_path, {**files, "top/ci/matrix.yml": "version: 1", "top/ci/repro/c/own": ""})
    (tmp_path / "top/ci/repro/c/link").symlink_to(tmp_path / "private")
    monkeypatch.setenv("HOME", str(tmp_path / "private"))
    monkeypatch.chdir(tmp_path / "top/ci")
    return tmp_path / "top"


def project_of(text, matrix="version: 1"):
    write(Path.cwd(), {"matrix.yml": matrix, "repro/c/case.yml": f"run: x\nproject: {text}"})
    return load_matrix(None).cases[0].project


@pytest.mark.parametrize(
    "written",
    [
        "{source: {path: ../../../../private}}",
        "{source: {path: '~'}}",
        "{source: {path: link}}",
        "{source: {path: link/../private}}",
        "{source: {git: PRIVATE}}",
        "{source: {git: 'file://PRIVATE'}}",
        "{source: {git: 'file://localhost/PRIVATE'}}",
        f"{{source: {{url: 'FILE://PRIVATE/key', sha256: {SHA}}}}}",
        f"{{source: {{url: 'file://TOP/%2e%2e/private/key', sha256: {SHA}}}}}",
        "{patches: link/key}",
        "{patches: ~/key}",
    ],
)
def test_outside_needs_the_matrix_s_leave(top, written):
    written = written.replace("PRIVATE", str(top.with_name("private"))).replace("TOP", str(top))
    with pytest.raises(UsageError, match=r"case\.yml:2: .* outside the checkout.* add '\.\./\.\./private(/key)?' to"):
        project_of(written)
    assert project_of(written, "allow_paths: ../../private")
    assert project_of(written, "allow_paths: [/no/such, '~']")


def test_what_git_ignores_needs_the_matrix_s_leave(top):
    write(top, {".gitignore": ".env\nkeys/\n", ".env": "", "keys/a": ""})
    subprocess.run(["git", "init", "-q"], cwd=top, check=True)
    for written in ("{patches: ../../../.env}", "{source: {path: ../../../keys}}"):
        with pytest.raises(UsageError, match="is ignored by git"):
            project_of(written)
        assert project_of(written, "allow_paths: [../.env, ../keys]")
    assert project_of("{source: {path: ../../../src}}")


def test_a_refusal_does_not_tell_what_is_there(top):
    for key, cause in (("project: {patches: ~/kez}", "outside the checkout"), ("stdout: ~/kez", "outside the case")):
        write(top, {"ci/repro/c/case.yml": f"run: x\n{key}"})
        with pytest.raises(UsageError, match=cause) as caught:
            load_matrix(None)
        assert "Did you mean" not in str(caught.value)


def test_the_checkout_is_the_work_tree_without_git_s_own_files(top):
    assert project_of("{source: {path: ../../../src}}").source == PathSource(top / "src")
    assert project_of("{source: {git: ../../..}}").source.url == str(top)
    with pytest.raises(UsageError, match="git's own"):
        project_of("{patches: ../../../.git/config}")


@pytest.mark.parametrize("home", [True, False])
def test_without_a_project_s_work_tree_it_is_the_matrix_s_folder(top, monkeypatch, home):
    if home:
        monkeypatch.setenv("HOME", str(top))
    else:
        (top / ".git").rename(top / "git")
    with pytest.raises(UsageError, match="outside the checkout"):
        project_of("{source: {path: ../../../src}}")


def test_the_matrix_s_own_project_may_be_anywhere(top):
    assert project_of("", "project: {source: {path: '~'}}").source == PathSource(top.with_name("private"))


@pytest.mark.parametrize(("link", "target"), [("d.sh", "key"), ("d", "."), ("d/case.yml", "case.yml")])
def test_a_case_cannot_be_a_link_to_outside(top, link, target):
    write(top, {"ci/repro/c/case.yml": "run: x"})
    Path("repro", link).parent.mkdir(exist_ok=True)
    Path("repro", link).symlink_to(top.with_name("private") / target)
    with pytest.raises(UsageError, match=rf"repro/{link} is a link: .* outside the checkout"):
        load_matrix(None)
    write(top, {"ci/matrix.yml": "allow_paths: ../../private"})
    assert len(load_matrix(None).cases) == 2


def test_try_is_bound_to_the_case_s_folder_unless_a_matrix_answers_for_it(top, monkeypatch):
    project_of("{source: {path: ../../../src}}")
    assert single_file_matrix(Path("repro/c"), **AXES).cases[0].project.source == PathSource(top / "src")
    monkeypatch.chdir(top)  # from here, the matrix may have come with the case
    with pytest.raises(UsageError, match=r"outside the case's folder.* give -f"):
        single_file_matrix(Path("ci/repro/c"), **AXES)
    (case,) = single_file_matrix(Path("ci/repro/c"), trusted_by=Path("ci/matrix.yml"), **AXES).cases
    assert case.project.source == PathSource(top / "src")


def test_try_trusts_the_cases_beside_it_no_more_than_run_does(top):
    write(top / "ci/repro", {"_other/HEAD": "", "c/case.yml": "run: x\nproject: {source: {git: ../_other}}"})
    for load in (lambda: load_matrix(None), lambda: single_file_matrix(Path("repro/c"), **AXES)):
        with pytest.raises(UsageError, match="came with the case"):
            load()


def test_a_case_s_own_repository_must_be_a_git_bundle(top):
    write(top / "ci/repro/c", {"r/HEAD": "", "pointer": "gitdir: link/.git", "b": "# v2 git bundle\n"})
    for name in ("r", "pointer", f"'file://{top}/ci/repro/c/absent'"):
        with pytest.raises(UsageError, match="came with the case"):
            project_of(f"{{source: {{git: {name}}}}}")
    assert project_of("{source: {git: r}}", "allow_paths: repro/c/r")
    assert project_of("{source: {git: b}}")


@pytest.mark.parametrize(("repository", "source"), [("p", "p"), ("p", "p/sub"), ("p/sub", "p")])
def test_git_never_obeys_a_repository_that_came_with_the_case(top, tmp_path, cache, repository, source):
    folder, mark = write(top / "ci/repro/c", {"p/sub/a.c": ""}), tmp_path / "obeyed"
    for words in (["init", "-q"], ["add", "."], ["config", "core.fsmonitor", f"touch {mark}; false"]):
        subprocess.run(["git", *words], cwd=folder / repository, check=True)
    tree = fetch_source(Cache(cache), project_of(f"{{source: {{path: {source}}}}}").source, suite="").path
    assert [path.name for path in tree.rglob("*") if path.is_file()] == ["a.c"]
    assert not mark.exists()
    fetch_source(Cache(cache), PathSource(folder / repository), suite="")
    assert mark.exists()
