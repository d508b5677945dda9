import json
import subprocess
import sys

import pytest

from xrepro.config import load_matrix


@pytest.fixture
def xrepro(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "xrepro", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    return run


@pytest.mark.parametrize("build_file", ["CMakeLists.txt", "notes.txt"])
def test_init(xrepro, tmp_path, build_file):
    (tmp_path / build_file).touch()
    assert xrepro("init").returncode == 0
    matrix = load_matrix(tmp_path)
    assert [cell.id for cell in matrix.cells] == [
        f"{platform}-gcc-debug" for platform in ("debian13-x86_64", "debian13-arm64", "debian12-s390x")
    ]
    assert [case.name for case in matrix.cases] == ["smoke"]
    assert (matrix.project is None) == (build_file == "notes.txt")


@pytest.mark.parametrize(("mine", "status"), [("matrix.yml", 2), ("matrix.yaml", 2), ("repro/smoke.c", 0)])
def test_init_keeps_what_is_there(xrepro, tmp_path, mine, status):
    (tmp_path / "repro").mkdir()
    (tmp_path / mine).write_text("mine")
    assert xrepro("init").returncode == status
    assert (tmp_path / mine).read_text() == "mine"
    assert not (tmp_path / "repro/smoke").exists()


def test_list(xrepro, load):
    load("matrix: {arch: [arm64, s390x]}\nsuites: {default: {cells: {arch: s390x}}}")
    assert xrepro("list").stdout == "debian13-arm64-gcc-debug\ndebian13-s390x-gcc-debug\n"
    (cell,) = json.loads(xrepro("list", "--suite", "default", "--json").stdout)
    assert (cell["id"], cell["arch"], cell["traits"]) == ("debian13-s390x-gcc-debug", "s390x", [])
    refused = xrepro("list", "*-s309x-*")
    assert refused.returncode == 2
    assert refused.stderr == "xrepro: '*-s309x-*' matches no cell of the matrix. Did you mean '*-s390x-*'?\n"


def test_selectors_that_match_nothing_are_named(xrepro, load):
    case = "run: x\nonly: [{arch: arm64}, {arch: i386}]\nexpect: [{outcome: fail}, {when: {traits: wx}, outcome: hang}]"
    load("matrix: {arch: arm64}\nhosts: {when: {os: macos}, via: ssh}", case)
    listed = xrepro("list")
    assert (listed.returncode, listed.stdout) == (0, "debian13-arm64-gcc-debug\n")
    unmatched = "the selector matches no cell. For"
    assert listed.stderr.splitlines() == [
        f"xrepro: warning: matrix.yml: hosts, entry 1: {unmatched} os, the cells have debian13.",
        f"xrepro: warning: repro/c: only: {unmatched} arch, the cells have arm64.",
        f"xrepro: warning: repro/c: expect, entry 2: {unmatched} traits, the cells have none.",
    ]
