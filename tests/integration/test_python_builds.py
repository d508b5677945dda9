"""Builds of Python projects, through the real command."""

import shutil
import subprocess

import cells
import pytest
from python_projects import HERE, NOTHING, S390X, SAMPLES, initialised, package, put_wheel


def test_what_python_cannot_honour_is_skipped(tmp_path):
    files = package("app", "0.1")
    files["pyproject.toml"] += 'requires-python = ">=3.99"'
    musl, tsan = cells.cell(toolchain="musl"), cells.cell(profile="tsan")
    ran = cells.run(initialised(tmp_path, files | NOTHING), musl, tsan, "--case", "nothing")
    assert {result["outcome"] for result in ran.results} == {"skipped"}
    assert "glibc" in ran.of(cell=musl)["reason"]
    assert "instrumented" in ran.of(cell=tsan)["reason"]


@pytest.mark.slow
@pytest.mark.parametrize("allowed", ["<3.9", "<=3.8", "==3.8.*", "~=3.8.0"])
def test_too_new_a_python_is_skipped(tmp_path, allowed):
    files = package("app", "0.1")
    files["pyproject.toml"] += f'requires-python = "{allowed}"'
    result = cells.run(initialised(tmp_path, files | NOTHING), HERE, "--case", "nothing").of()
    assert (result["outcome"], allowed in result["reason"]) == ("skipped", True)


@pytest.mark.slow
def test_too_old_a_python_names_a_cell_that_has_a_newer_one(tmp_path):
    files = package("app", "0.1")
    files["pyproject.toml"] += 'requires-python = ">=3.12"'
    result = cells.run(initialised(tmp_path, files | NOTHING), S390X, "--case", "nothing").of()
    assert result["outcome"] == "skipped"
    assert "needs Python 3.12" in result["reason"]
    assert "debian13-s390x-gcc-debug has 3.13" in result["reason"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arch", "question", "answer", "is_emulated"),
    [
        ("arm64", "platform.machine(), sys.byteorder", "aarch64 little", False),
        ("arm64", "__import__('markupsafe._speedups')._speedups.__file__[-20:],", "aarch64-linux-gnu.so", True),
        ("s390x", "sysconfig.get_config_var('MULTIARCH'),", "s390x-linux-gnu", False),
        ("s390x", "sys.byteorder,", "big", True),
        ("armhf", "__import__('struct').calcsize('P'), sys.maxsize", "4 2147483647", True),
    ],
)
def test_a_build_gets_the_targets_answers(tmp_path, arch, question, answer, is_emulated):
    asks = f"import platform, sys, sysconfig\nprint(*({question}), file=open('answer', 'w'))"
    files = package("app", "0.1", before=asks) | {"repro/answer.sh": 'cat "$SRC/answer"'}
    if "markupsafe" in question:
        files["pyproject.toml"] = files["pyproject.toml"].replace("requires = []", 'requires = ["markupsafe==3.0.2"]')
    ran = cells.run(initialised(tmp_path, files), cells.cell(arch), "--case", "answer")
    assert ran.of()["output"].strip() == answer
    assert ("starts again" in next(ran.folder.rglob("project-build.log")).read_text()) == is_emulated


@pytest.mark.slow
def test_the_commands_of_a_bug_report_work_and_sanitizers_see_the_extension(tmp_path):
    files = {
        "matrix.yml": "project: {source: {path: .}, build: 'pip install -e .[test]'}",
        "repro/freed.py": "import oracle\ntext = bytes(9999)\nat = id(text) + 50\ndel text\noracle.first_byte(at)",
        "repro/in-place.sh": 'cd "$SRC" && python -m pip install . && python setup.py build_ext -i && answer',
        "setup.py": "import os, setuptools\nassert os.environ['SETUPTOOLS_SCM_PRETEND_VERSION']\nsetuptools.setup()",
    }
    shutil.copytree(SAMPLES / "project", tmp_path, dirs_exist_ok=True)
    ran = cells.run(cells.write(tmp_path, files), cells.cell(profile="asan"))
    assert (ran.of("in-place")["outcome"], "42" in ran.of("in-place")["output"].split()) == ("pass", True)
    assert ran.of("freed")["crashes"][0]["signature"].startswith("heap-use-after-free in peek < first_byte < <module>")


@pytest.mark.slow
@pytest.mark.parametrize("build", ["xrepro-build", "python setup.py build_ext -i"])
def test_an_extension_that_does_not_compile_is_no_pass(tmp_path, build):
    files = {
        "setup.py": "from setuptools import *\n"
        "setup(name='app', packages=[], ext_modules=[Extension(n, [n + '.c'], optional=True) for n in ('a', 'b')])",
        "a.c": "int a;",
        "b.c": "#error",
        "matrix.yml": f"project: {{source: {{path: .}}, build: {build}}}",
    }
    result = cells.run(cells.write(tmp_path, files | NOTHING), HERE).of()
    assert (result["outcome"], "the extension b did not compile" in result["output"]) == ("build-failed", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "settings"),
    [
        (
            S390X,
            'build-system = {requires = ["setuptools", "setuptools-scm"], build-backend = "setuptools.build_meta"}\n'
            'tool = {setuptools.packages = ["tagged"], setuptools_scm = {}}',
        ),
        (
            HERE,
            'build-system = {requires = ["hatchling", "hatch-vcs"], build-backend = "hatchling.build"}\n'
            'tool.hatch.version.source = "vcs"',
        ),
    ],
    ids=["setuptools-scm", "hatch-vcs"],
)
def test_a_checkout_has_the_version_of_its_tag(tmp_path, cell, settings):
    def git(*arguments):
        as_anyone = ("-c", "user.name=a", "-c", "user.email=a@example.org")
        return subprocess.check_output(["git", *as_anyone, *arguments], cwd=project, text=True).strip()

    def version(*options):
        result = cells.run(project, cell, *options, out=tmp_path / f"out-{len(runs)}", env=env).of()
        runs.append(result)
        return result["output"].strip() or result["reason"]

    put_wheel(tmp_path, "taggedplugin", "1.0", ["tagged>=1"])
    env, runs = {"PIP_FIND_LINKS": str(tmp_path / "taggedplugin")}, []
    files = {
        "pyproject.toml": f'project = {{name = "tagged", dynamic = ["version"]}}\n{settings}',
        "tagged/__init__.py": "",
        "matrix.yml": "project: {source: {path: .}}",
        "repro/says.py": "# /// script\n# dependencies = ['taggedplugin']\n# ///\n"
        "import importlib.metadata as about, taggedplugin\nprint(about.version('tagged'))",
    }
    project = cells.write(tmp_path / "app", files)
    for command in ("init -q", "add .", "commit -qm first", "tag v1.2.3"):
        git(*command.split())
    assert version() == "1.2.3"
    git("commit", "-qm", "second", "--allow-empty")
    assert version() == f"1.2.4.dev1+g{git('rev-parse', 'HEAD')[:9]}"
    assert version("--ref", "HEAD~") == "1.2.3"
