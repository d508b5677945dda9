"""Python projects through the real command."""

import json
import shutil
import threading
import uuid
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import cells
import pytest

from xrepro.controller.cache import Cache
from xrepro.model.project import PypiSource
from xrepro.steps.build.pypi import fetch_sdist

SAMPLES = cells.REPOSITORY / "tests/programs/languages/python"
HERE, ARM64, S390X = cells.cell(), cells.cell("arm64"), cells.cell("s390x")
FOUR = list(dict.fromkeys(map(cells.cell, ("x86_64", "arm64", "armhf", "s390x"))))
NOTHING = {"repro/nothing.sh": "exit 0"}

TESTS = """
    import unittest

    import oracle


    class Oracle(unittest.TestCase):
        def test_answer(self):
            self.assertEqual(oracle.answer(), 42)

        def test_bad_address(self):
            oracle.first_byte(8)

        def test_wrong(self):
            self.assertEqual(oracle.answer(), 43)
    """
DEADLOCK = """
    import threading

    first, second, both = threading.Lock(), threading.Lock(), threading.Barrier(2)

    def takes_first():
        with first:
            both.wait()
            second.acquire()

    def größer():
        with second:
            both.wait()
            first.acquire()

    threading.Thread(target=takes_first).start()
    größer()
    """


def oracle(folder, files):
    shutil.copytree(SAMPLES / "project", folder, dirs_exist_ok=True)
    return initialised(folder, files)


def initialised(folder, files):
    assert cells.xrepro("init", cwd=cells.write(folder, files)).returncode == 0
    return folder


def statuses(result):
    return {test["name"]: test["status"] for test in result["tests"]}


def places(frames):
    return [(frame["function"], frame["file"], frame["line"]) for frame in frames if frame["file"]]


def test_a_crash_in_an_extension_has_both_stacks_and_loses_no_other_test(tmp_path):
    result = cells.run(oracle(tmp_path, {"tests/test_oracle.py": TESTS}), HERE).of()
    assert statuses(result) == {"test_answer": "passed", "test_bad_address": "failed", "test_wrong": "failed"}
    assert (result["outcome"], result["crashes"][0]["signal"]) == ("crash", "SIGSEGV")
    stack = [("peek", "fast.c", 9), ("first_byte", "fast.c", 12), ("test_bad_address", "test_oracle.py", 11)]
    assert places(result["failure"]["frames"]) == stack
    assert "-O0" in result["build"]["producers"][0]


@pytest.mark.parametrize("cell", [HERE, *(pytest.param(cell, marks=pytest.mark.slow) for cell in FOUR if cell != HERE)])
def test_a_deadlock_has_each_threads_python_stack(tmp_path, cell):
    files = {"repro/stuck/stuck.py": DEADLOCK, "repro/stuck/case.yml": "run: python3 stuck.py\ntimeout: 3s"}
    (hang,) = cells.run(cells.write(tmp_path, files), cell).of()["crashes"]
    assert hang["signature"] == "hang in größer < <module>"
    assert ("takes_first", "stuck.py", 8) in places(hang["threads"][0]["frames"])


def package(name, version, *, requires=(), before=""):
    """A project with a backend of its own, so that it needs nothing from an index. `before` runs in the backend."""
    backend = (SAMPLES / "backend.py").read_text()
    project = f'[project]\nname = "{name}"\nversion = "{version}"\ndependencies = {list(requires)}\n'
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files = {"pyproject.toml": system + project, "backend.py": f"{before}\n{backend}"}
    return files | {f"{name}.py": f"VERSION = '{version}'", "PKG-INFO": f"Name: {name}\nVersion: {version}\n"}


def put_wheel(index, name, version, requires=()):
    (index / name).mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(index / name / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = '{version}'")
        about = f"{name}-{version}.dist-info"
        needs = "".join(f"Requires-Dist: {line}\n" for line in requires)
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{about}/RECORD", "")


@pytest.fixture
def index(tmp_path):
    """Its folder, pip's settings for it, and the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(getattr(self, "path", ""))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "index")) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"PIP_CONFIG_FILE": "/dev/null", "PIP_FIND_LINKS": "", "PIP_EXTRA_INDEX_URL": ""}
        settings |= {"PIP_NO_INDEX": "0", "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
        yield tmp_path / "index", {**settings, "PIP_INDEX_URL": f"http://127.0.0.1:{server.server_port}"}, asked
        server.shutdown()


def test_wheels_are_fetched_as_locked_and_an_sdist_is_built_without_the_network(tmp_path, index):
    folder, env, asked = index
    locked, source = (f"{kind}{uuid.uuid4().hex}" for kind in ("locked", "source"))
    put_wheel(folder, locked, "1.0")
    put_wheel(folder, locked, "2.0")
    calls = f"import urllib.request as u\ntry: u.urlopen('{env['PIP_INDEX_URL']}/backend')\nexcept OSError: pass"
    cells.write(tmp_path / f"{source}-3.0", package(source, "3.0", requires=[locked], before=calls))
    shutil.make_archive(folder / source / f"{source}-3.0", "gztar", tmp_path, f"{source}-3.0")
    files = {
        **package("app", "0.1", requires=[source, "absent; sys_platform == 'win32'"], before=calls),
        "uv.lock": f'[[package]]\nname = "{locked}"\nversion = "1.0"',
        "repro/versions.py": f"import app, {locked} as a, {source} as b\nprint(app.VERSION, a.VERSION, b.VERSION)",
    }
    project = initialised(tmp_path / "app", files)
    assert cells.run(project, HERE, "--case", "versions", env=env).of()["output"].strip() == "0.1 1.0 3.0"
    assert "/backend" not in asked

    asked.clear()
    cells.write(project, {"app.py": "VERSION = 'edited'"})
    again = cells.run(project, HERE, "--case", "versions", env=env, out="reports/again").of()
    assert (again["output"].strip(), asked) == ("edited 1.0 3.0", [])


def test_a_package_whose_wheel_the_case_refuses_is_built(tmp_path, index):
    folder, env, _ = index
    name = f"both{uuid.uuid4().hex}"
    put_wheel(folder, name, "1.0")
    cells.write(tmp_path / f"{name}-1.0", package(name, "1.0") | {f"{name}.py": "VERSION = 'built'"})
    shutil.make_archive(folder / name / f"{name}-1.0", "gztar", tmp_path, f"{name}-1.0")
    files = {
        "repro/a/requirements.txt": f"--no-binary {name}\n{name}==1.0",
        "repro/a/case.yml": f"run: python3 -c 'import {name} as a; print(a.VERSION)'",
    }
    assert cells.run(cells.write(tmp_path / "app", files), HERE, env=env).of()["output"].strip() == "built"


def test_the_projects_own_folders_and_index_win_over_the_users_index(tmp_path, index):
    folder, env, asked = index
    inner, private = (f"{kind}{uuid.uuid4().hex}" for kind in ("inner", "private"))
    put_wheel(folder / "more", inner, "9.0")
    for name in ("member", private):
        put_wheel(folder, name, "9.0")
    put_wheel(folder / "own", private, "1.0")
    put_wheel(tmp_path / "app", "packed", "3.0")
    settings = f"""
        project = {{name = "app", version = "0", dependencies = ["member", "packed", "{private}"]}}
        [tool.uv]
        workspace.members = ["libs/*"]
        index = [
            {{name = "own", url = "{env["PIP_INDEX_URL"]}/own", explicit = true}},
            {{name = "more", url = "{env["PIP_INDEX_URL"]}/more"}},
        ]
        sources.member.workspace = true
        sources.packed.path = "packed/packed-3.0-py3-none-any.whl"
        sources.{private}.index = "own"
        """
    cells.write(tmp_path / "app/libs/a b", package("member", "2.0", requires=[inner]))
    script = f"for name in {['member', inner, 'packed', private]}: print(__import__(name).VERSION)"
    project = initialised(tmp_path / "app", {"pyproject.toml": settings, "repro/versions.py": script})
    result = cells.run(project, HERE, "--case", "versions", env=env).of()
    assert result["output"].split() == ["2.0", "9.0", "3.0", "1.0"], result["reason"]
    assert not {"/member/", f"/{private}/"} & set(asked)


@pytest.mark.slow
def test_overrides_reach_the_requirements_of_dependencies(tmp_path, index):
    folder, env, asked = index
    outer, old = (f"{kind}{uuid.uuid4().hex}" for kind in ("outer", "old"))
    put_wheel(folder, outer, "1.0", [f"{old}>=2", "absent", "fork>=9"])
    for name, version in ((old, "1.0"), (old, "2.0"), ("fork", "9.0")):
        put_wheel(folder, name, version)
    settings = f"""
        project = {{name = "app", version = "0", dependencies = ["{outer}"]}}
        [tool.uv]
        override-dependencies = ["{old}==1.0", "absent; os_name == 'nt'", "fork", "unused==1"]
        sources.fork.path = "libs/fork"
        """
    cells.write(tmp_path / "app/libs/fork", package("fork", "3.0"))
    script = f"import {old} as a, fork\nprint(a.VERSION, fork.VERSION)"
    project = initialised(tmp_path / "app", {"pyproject.toml": settings, "repro/versions.py": script})
    result = cells.run(project, HERE, "--case", "versions", env=env).of()
    assert result["output"] == "1.0 3.0\n", result["reason"]
    assert not {"/absent/", "/fork/", "/unused/"} & set(asked)


@pytest.mark.slow
def test_a_dependency_in_rust_is_built_from_its_archive(tmp_path, index):
    folder, env, _ = index
    settings = """
        project = {name = "counter", version = "1"}
        build-system = {requires = ["maturin"], build-backend = "maturin"}
        """
    cells.write(shutil.copytree(SAMPLES / "rust", tmp_path / "counter-1"), {"pyproject.toml": settings})
    shutil.make_archive(folder / "counter-1", "gztar", tmp_path, "counter-1")
    wanted = f"counter @ {env['PIP_INDEX_URL']}/counter-1.tar.gz"
    script = f"# /// script\n# dependencies = ['{wanted}']\n# ///\nimport counter\nprint(counter.after(1))"
    result = cells.run(cells.write(tmp_path / "app", {"repro/a.py": script}), ARM64).of()
    assert result["output"] == "2\n", result["reason"]


@pytest.mark.slow
def test_poetry_gives_its_dependencies_its_folders_and_its_groups(tmp_path):
    settings = """
        project = {name = "shop", version = "1.0"}
        build-system = {requires = ["poetry-core>=2"], build-backend = "poetry.core.masonry.api"}
        [tool.poetry]
        dependencies = {python = "^3.9", six = "~1.15", till = {path = "till"}}
        group.checks.dependencies = {idna = "^2.8", pywin32 = {version = "*", platform = "win32"}}
        """
    tests = """
        import idna, six, till
        def test_versions(): assert (idna.__version__, six.__version__, till.VERSION) == ("2.10", "1.15.0", "2.0")
        """
    cells.write(tmp_path / "till", package("till", "2.0"))
    project = initialised(tmp_path, {"pyproject.toml": settings, "shop/__init__.py": "", "tests/test_a.py": tests})
    assert statuses(cells.run(project, HERE).of()) == {"test_versions": "passed"}


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "cell"), [("maturin", ARM64), ("setuptools-rust", S390X), ("maturin", cells.MAC)])
def test_a_panic_or_a_crash_in_rust_has_both_stacks(tmp_path, backend, cell):
    shutil.copytree(SAMPLES / "rust", tmp_path / ("." if backend == "maturin" else "src/crate"), dirs_exist_ok=True)
    settings = {
        "maturin": 'build-system = {requires = ["maturin"], build-backend = "maturin"}',
        "setuptools-rust": """
            build-system = {requires = ["setuptools", "setuptools-rust"], build-backend = "setuptools.build_meta"}
            tool.setuptools.packages = []
            tool.setuptools-rust.ext-modules = [{target = "counter", path = "src/crate/Cargo.toml"}]
            """,
    }
    files = {
        "pyproject.toml": f'project = {{name = "counter", version = "1"}}\n{settings[backend]}',
        "tests/test_a.py": "import counter\ndef test_one(): assert counter.after(1) == 2\n"
        "def test_last(): counter.after(255)",
        "repro/panic.py": "import counter\ncounter.after(255)",
        "repro/crash.py": "import counter\ncounter.peek(8)",
    }
    project = initialised(tmp_path, files)
    cells.write(project, {"repro/develop.sh": 'cd "$SRC" && maturin develop --release'} if backend == "maturin" else {})
    ran = cells.run(project, cell)
    assert backend != "maturin" or "Successfully installed counter" in ran.of("develop")["output"]
    assert statuses(ran.of("tests")) == {"test_one": "passed", "test_last": "failed"}
    stacks = {
        case: [place[1:] for place in places(ran.of(case)["failure"]["frames"])] for case in ("tests", "panic", "crash")
    }
    assert stacks == {
        "tests": [("lib.rs", 4), ("lib.rs", 9), ("test_a.py", 3)],
        "panic": [("lib.rs", 4), ("lib.rs", 9), ("panic.py", 2)],
        "crash": [("lib.rs", 14), ("crash.py", 2)],
    }
    assert ran.of("panic")["failure"]["message"] == "attempt to add with overflow"


def test_a_failed_fetch_names_the_package_and_no_requirement_can_read_the_settings(tmp_path, index):
    _, env, asked = index
    spy = f"spy @ {env['PIP_INDEX_URL']}/${{PIP_INDEX_URL}}/spy-1-py3-none-any.whl"
    files = {f"repro/{name}/case.yml": "run: python3 -c ''" for name in ("lone", "spy", "git")}
    files["repro/git/requirements.txt"] = f"spy @ git+{env['PIP_INDEX_URL']}/spy"
    files |= {"repro/lone/requirements.txt": "no-such-thing", "repro/spy/requirements.txt": spy}
    ran = cells.run(cells.write(tmp_path, files), HERE, env=env)
    for case, named in (("lone", "no-such-thing"), ("spy", "spy @"), ("git", "for a repository")):
        assert (ran.of(case)["outcome"], named in ran.of(case)["reason"]) == ("error", True)
    assert not any("spy" in path for path in asked)


def test_a_failed_fetch_shows_no_token_of_the_index(tmp_path, index):
    folder, env, _ = index
    page = '<a href="gone-1.0-py3-none-any.whl">gone-1.0-py3-none-any.whl</a>'
    cells.write(folder, {"secret-t0ken/gone/index.html": page})
    url = env["PIP_INDEX_URL"].replace("://", "://me:secret@") + "/secret-t0ken/"
    files = {"repro/a/case.yml": "run: python3 -c ''", "repro/a/requirements.txt": "gone"}
    ran = cells.run(cells.write(tmp_path / "app", files), HERE, env=env | {"PIP_INDEX_URL": url})
    assert "/.../gone/gone-1.0-py3-none-any.whl" in ran.of()["reason"]
    assert "secret" not in (ran.folder / "results.json").read_text() + ran.stdout + ran.stderr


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
def test_pytest_goes_on_after_a_crash_and_after_a_hang(tmp_path):
    files = {
        "tests/test_a_import.py": "import oracle\noracle.first_byte(16)",
        "tests/test_b_broken.py": "import no_such_module",
        "tests/test_c.py": """
            import os, pytest, oracle

            def test_exits(): os._exit(0)
            @pytest.mark.skip(reason="not today")
            def test_skipped(): pass
            @pytest.mark.parametrize("number", [42, 43])
            def test_answer(number): assert oracle.answer() == number
            """,
        "tests/test_d.py": "import time\ndef test_hangs(): time.sleep(999)\ndef test_after(): pass",
        "repro/tests/case.yml": "run: xrepro-tests\ncollect: {junit: junit.xml}\ntimeout: 15s",
        "repro/one/case.yml": "run: xrepro-tests tests/test_c.py::test_answer\ncollect: {junit: junit.xml}",
    }
    ran = cells.run(oracle(tmp_path, files), HERE)
    assert statuses(ran.of("tests")) == {
        **dict.fromkeys(("tests/test_b_broken.py", "test_hangs"), "error"),
        **dict.fromkeys(("tests/test_a_import.py", "test_exits", "test_answer[43]"), "failed"),
        **dict.fromkeys(("test_answer[42]", "test_after"), "passed"),
        "test_skipped": "skipped",
    }
    assert ran.of("tests")["crashes"][-1]["signature"] == "hang in test_hangs"
    assert statuses(ran.of("one")) == {"test_answer[42]": "passed", "test_answer[43]": "failed"}
    failure = ran.of("one")["failure"]
    assert "assert 42 == 43" in failure["message"]
    assert places(failure["frames"]) == [("test_answer", "test_c.py", 7)]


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
def test_a_requirement_that_setup_py_reads_from_any_file_is_never_stale(tmp_path):
    files = {
        "setup.py": "import setuptools\nsetuptools.setup(name='app', packages=[], install_requires=[*open('a/b/c')])",
        "repro/version.py": "import six\nprint(six.__version__)",
        "matrix.yml": "project: {source: {path: .}}",
    }
    for version in ("1.15.0", "1.16.0"):
        project = cells.write(tmp_path, files | {"a/b/c": f"six=={version}"})
        assert cells.run(project, HERE, out=f"reports/{version}").of()["output"].strip() == version


@pytest.mark.slow
@pytest.mark.parametrize("method", ["signal", "thread"])
def test_a_test_that_pytest_timeout_ends_is_a_hang_with_its_stack(tmp_path, method):
    tests = f"""
        # /// script
        # dependencies = ["pytest-timeout"]
        # ///
        import pytest, time
        def wait(): time.sleep(999)
        @pytest.mark.timeout(1, method="{method}")
        def test_hangs(): wait()
        def test_after(): pass
        """
    result = cells.run(cells.write(tmp_path, {"repro/slow.py": tests}), HERE).of()
    assert (result["outcome"], statuses(result)) == ("hang", {"test_hangs": "error", "test_after": "passed"})
    assert [crash["signature"] for crash in result["crashes"]] == ["hang in wait < test_hangs"]


@pytest.mark.slow
def test_an_expected_crash_in_a_class_fixture_hides_no_later_failure(tmp_path):
    tests = """
        import ctypes, unittest
        class B(unittest.TestCase):
            @classmethod
            def setUpClass(_): ctypes.string_at(0)
            def test_b(self): pass
        class C(unittest.TestCase):
            def test_c(self): self.fail("real")
        unittest.main()
        """
    case = "program: suite.py\nexpect: [{outcome: crash, signal: SIGSEGV}]"
    ran = cells.run(cells.write(tmp_path, {"repro/a/suite.py": tests, "repro/a/case.yml": case}), HERE)
    assert (ran.status, statuses(ran.of())) == (1, {"test_b": "failed", "test_c": "failed"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "cell"), [("meson", S390X), ("cmake", ARM64), ("meson", cells.MAC), ("cmake", cells.MAC)]
)
def test_cython_is_built_natively_by_either_backend_and_its_frames_are_readable(tmp_path, backend, cell):
    shutil.copytree(SAMPLES / backend, tmp_path, dirs_exist_ok=True)
    shutil.copy(SAMPLES / "reader.pyx", tmp_path)
    project = initialised(tmp_path, {"repro/bad.py": "import reader\nreader.Reader().read_to_end(8)"})
    ran = cells.run(project, cell, "--case", "bad")
    stack = [("peek", "reader.pyx", 2), ("read_to_end", "reader.pyx", 7), ("<module>", "bad.py", 2)]
    assert places(ran.of()["failure"]["frames"]) == stack
    assert "starts again" not in next(ran.folder.rglob("project-build.log")).read_text()
    # clang does not record its flags
    assert ("clang" if cell == cells.MAC else "-O0") in ran.of()["build"]["producers"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "version", "sha256", "least"),
    [
        ("markupsafe", "3.0.2", "ee55d3edf80167e48ea11a923c7386f4669df67d7994554387f84e7d8b0a2bf0", 70),
        ("simplejson", "3.20.1", "e64139b4ec4f1f24c142ff7dcafe55a22b811a74d86d66560c8815687143037d", 130),
    ],
)
def test_a_real_project_goes_from_init_to_listed_tests(tmp_path, name, version, sha256, least):
    project = shutil.copytree(fetch_sdist(Cache(), PypiSource(name, version, sha256)), tmp_path / name)
    ran = cells.run(initialised(project, {}), *FOUR, out="reports/suite")
    assert ran.status == 0, ran.stdout
    for cell in FOUR:
        result = ran.of("tests", cell)
        assert sum(test["status"] == "passed" for test in result["tests"]) >= least
        assert "-O0" in result["build"]["producers"][0]
    assert len(list(ElementTree.parse(ran.folder / "junit.xml").iter("testcase"))) >= least * len(FOUR)


@pytest.mark.slow
def test_bitarrays_bug_shows_on_a_big_endian_machine_until_its_fix(tmp_path):
    ran = cells.run(cells.REPOSITORY, HERE, S390X, "--case", "bitarray-*", out=tmp_path)
    failed = [(result["case"], result["cell"]) for result in ran.results if result["outcome"] != "pass"]
    assert (ran.status, len(ran.results), failed) == (0, 4, [("bitarray-2.3.4", S390X)])


@pytest.mark.slow
def test_a_lone_file_may_be_tests_or_name_its_dependencies(tmp_path):
    files = {
        "repro/only_tests.py": "def test_sum():\n    assert 1 + 1 == 3",
        "repro/by-name/case.yml": "run: pytest test_a.py",
        "repro/by-name/test_a.py": "def test_a(): pass",
        "repro/inline.py": "# /// script\n# dependencies = ['six==1.16.0']\n# ///\nimport six\nprint(six.__version__)",
    }
    ran = cells.run(cells.write(tmp_path, files), HERE)
    failure = ran.of("only_tests")["failure"]
    assert failure["signature"] == "test test_sum failed"
    assert places(failure["frames"]) == [("test_sum", "only_tests.py", 2)]
    assert statuses(ran.of("only_tests")) == {"test_sum": "failed"}
    assert ran.of("by-name")["outcome"] == "pass"
    assert ran.of("inline")["output"].strip() == "1.16.0"


@pytest.mark.slow
@pytest.mark.skipif(cells.NATIVE != "x86_64", reason="the extension must compile here")
def test_an_extension_that_does_not_compile_gets_its_line_and_the_newest_release_that_fits(tmp_path, index):
    folder, env, _ = index
    name = f"fast{uuid.uuid4().hex}"
    compiles = "import subprocess\nsubprocess.run(['cc', '-fsyntax-only', 'src/fast.c'], check=True)"
    source = {"src/fast.c": 'int a;\n_Static_assert((char)-1 < 0, "signed");\n'}
    cells.write(tmp_path / f"{name}-1.0", package(name, "1.0", before=compiles) | source)
    shutil.make_archive(folder / name / f"{name}-1.0", "gztar", tmp_path, f"{name}-1.0")
    put_wheel(folder, name, "1.1")
    put_wheel(folder, name, "2.0")
    script = f'# /// script\n# dependencies = ["{name}==1.0"]\n# ///\nimport {name} as m\nassert m.VERSION < "2"\n'
    cells.write(tmp_path, {"bug.py": script})
    done = cells.xrepro("diagnose", "bug.py", "--cell", ARM64, "--out", "out", cwd=tmp_path, env=env)
    found = json.loads((tmp_path / "out/explanation.json").read_text())
    best = found["locations"][0]
    assert (best["package"], best["file"], best["line"]) == ({"name": name, "version": "1.0"}, "src/fast.c", 2)
    assert found["newer_release"] == {"name": name, "version": "1.1", "replaces": "1.0"}, done.stdout
