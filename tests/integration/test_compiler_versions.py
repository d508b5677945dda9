"""The compiler fits the project, or is the one that the cell names. Most of these download one."""

import json
import shutil
import subprocess

import cells
import pytest
from cells import cell, run, write
from docker_engine import api  # noqa: F401 - a fixture

slow = pytest.mark.slow
MATRIX = "version: 1\nproject: {source: {path: .}}\n"
NO_CHANNEL = {"XREPRO_CONDA_MIRROR": "http://127.0.0.1:9"}
CGO = 'package main\n// static int it() { return 42; }\nimport "C"\nfunc main() { println(C.it()) }\n'


def crate(folder, more="", files=()):
    manifest = f'[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n{more}\n'
    tests = {
        "src/lib.rs": '/// ```\n/// assert_eq!(app::BUILT, "yes");\n/// ```\n'
        'pub const BUILT: &str = env!("BUILT");\n#[test] fn unit() {}\n',
        "build.rs": 'fn main() { println!("cargo:rustc-env=BUILT=yes"); }\n',
        "repro/tests/case.yml": "run: xrepro-tests\n",
    }
    return write(folder, {"Cargo.toml": manifest, "matrix.yml": MATRIX, **tests, **dict(files)})


def module(folder, lines):
    case = {"repro/says/case.yml": "run: go env GOVERSION\n", "matrix.yml": MATRIX}
    return write(folder, {"go.mod": f"module example.com/app\n\n{lines}\n", "app.go": "package app\n", **case})


def used(result, name):
    assert result["outcome"] == "pass", (result["reason"], result["output"])
    return result["platform"][name], result["platform"].get(f"{name}_from")


def passed(result):
    return sum(test["status"] == "passed" for test in result["tests"])


def numbers(version):
    return tuple(map(int, version.split(".")))


def test_a_project_that_the_release_fits_asks_no_other_source(tmp_path):
    ran = run(crate(tmp_path, 'rust-version = "1.70"'), cell(), env=NO_CHANNEL)
    version, origin = used(ran.of(), "rust")
    assert (numbers(version) >= (1, 85), origin) == (True, None)


@slow
@pytest.mark.parametrize("arch", ["x86_64", "arm64", "s390x"])
def test_a_crate_gets_the_newer_rust_that_it_needs(tmp_path, arch):
    result = run(crate(tmp_path, 'rust-version = "1.97"'), cell(arch)).of()
    assert numbers(used(result, "rust")[0]) >= (1, 97)
    assert passed(result) == 2


@slow
def test_a_pin_is_followed_offline_too_unless_the_cell_names_a_version(tmp_path):
    project = crate(tmp_path, files={"rust-toolchain.toml": '[toolchain]\nchannel = "1.94.0"\n'})
    wanted = {cell(): "1.94.0", cell("arm64"): "1.94.0", cell(toolchain="rust1.90"): "1.90.0"}
    for out, env in (("../online", {}), ("../offline", NO_CHANNEL)):
        ran = run(project, *wanted, env=env, out=out)
        assert {r["cell"]: used(r, "rust") for r in ran.results} == {c: (v, "conda-forge") for c, v in wanted.items()}
        assert all(passed(result) == 2 for result in ran.results)


@slow
def test_a_macro_passes_its_own_tests_with_a_newer_releases_rust(tmp_path):
    files = {"src/lib.rs": "#[test] fn unit() {}\n"}
    project = crate(tmp_path, 'rust-version = "1.97"\n[lib]\nproc-macro = true', files)
    result = run(project, f"debian12-{cells.NATIVE}-gcc-debug").of()
    assert numbers(used(result, "rust")[0]) >= (1, 97)
    assert passed(result) == 1


@slow
def test_a_version_that_nobody_has_is_skipped_and_a_failed_download_is_an_error(tmp_path):
    result = run(crate(tmp_path / "a", 'rust-version = "1.999"'), cell()).of()
    assert result["outcome"] == "skipped"
    assert "the rust-version in Cargo.toml needs Rust 1.999 or later" in result["reason"]
    assert "rustup toolchain install" in result["reason"]
    result = run(crate(tmp_path / "b", 'rust-version = "1.998"'), cell(), env=NO_CHANNEL).of()
    assert result["outcome"] == "error"
    assert "needs Rust 1.998 or later, but cannot get" in result["reason"]


@slow
def test_a_crate_with_unstable_features_gets_the_users_nightly(tmp_path):
    if not shutil.which("rustup") or "nightly-x" not in subprocess.getoutput("rustup toolchain list"):
        pytest.skip("this machine has no nightly Rust")
    files = {"rust-toolchain": "nightly\n", "src/lib.rs": "#![feature(never_type)]\n#[test] fn unit() {}\n"}
    version, origin = used(run(crate(tmp_path, files=files), cell()).of(), "rust")
    assert (version.endswith("-nightly"), origin) == (True, "rustup")


@slow
def test_a_module_gets_the_go_that_it_or_a_dependency_needs_on_s390x(tmp_path):
    own = module(tmp_path / "own", "go 1.25.0")
    line = module(tmp_path / "line", "go 1.21\ntoolchain go1.25.1")
    other = module(tmp_path / "other", "go 1.21\nrequire example.com/new v0.0.0\nreplace example.com/new => ./new")
    write(other, {"new/go.mod": "module example.com/new\n\ngo 1.25.0\n"})
    for number, project in enumerate((own, line, other, other)):  # again, with the modules fetched
        result = run(project, cell("s390x"), out=f"reports/{number}").of()
        version, _ = used(result, "go")
        assert (numbers(version) >= (1, 25, 1), result["output"]) == (True, f"go{version}\n")


EXTENSION = {
    "pyproject.toml": '[project]\nname = "app"\nversion = "1"\nrequires-python = "<3.13,>=3.12"\n',
    "setup.py": "from setuptools import *\nsetup(ext_modules=[Extension('app', ['app.c'])], py_modules=[])\n",
    "app.c": """
        #include <Python.h>
        static PyObject *boom(PyObject *self, PyObject *unused) { return *(PyObject *volatile *)0; }
        static PyMethodDef methods[] = {{"boom", boom, METH_NOARGS}, {0}};
        static PyModuleDef module = {PyModuleDef_HEAD_INIT, "app", 0, -1, methods};
        PyMODINIT_FUNC PyInit_app(void) { return PyModule_Create(&module); }
    """,
    "repro/says.py": "import app, platform, sqlite3, ssl\nprint(platform.python_version(), platform.machine())\n",
    "repro/boom.py": "import app\ndef outer():\n    app.boom()\nouter()\n",
    "matrix.yml": MATRIX,
}


@slow
@pytest.mark.parametrize(("arch", "machine"), [("x86_64", "x86_64"), ("arm64", "aarch64")])
def test_an_extension_is_built_for_the_python_that_it_requires(tmp_path, arch, machine):
    ran = run(write(tmp_path, EXTENSION), cell(arch))
    version, origin = used(ran.of("says"), "python")
    assert (version[:5], origin, ran.of("says")["output"]) == ("3.12.", "conda-forge", f"{version} {machine}\n")
    assert {"boom", "outer"} <= set(cells.functions(ran.of("boom")["crashes"][0]))


@slow
def test_a_script_gets_the_python_that_it_requires(tmp_path):
    script = '# /// script\n# requires-python = "==3.12.*"\n# ///\nraise SystemExit(3)'
    result = run(write(tmp_path, {"repro/a.py": script}), cell()).of()
    assert result["platform"]["python"].startswith("3.12.")
    assert result["failure"]["frames"] == []  # and none of the interpreter's own


@slow
def test_a_sanitizer_works_in_a_python_from_elsewhere(tmp_path):
    ran = run(write(tmp_path, EXTENSION), cell(profile="ubsan"), "--case", "says")
    assert used(ran.of(), "python")[1] == "conda-forge"


@slow
def test_a_version_is_named_as_the_cause(tmp_path):
    files = {
        "matrix.yml": f"version: 1\nmatrix: {{arch: {cells.NATIVE}, toolchain: [python3.12, python3.13]}}\n",
        "repro/old.py": "import cgi\n",  # which 3.13 removed
    }
    failing = cell(toolchain="python3.13")
    done = cells.xrepro("explain", failing, "old", "--out", "out", cwd=write(tmp_path, files))
    assert "it uses Python 3.13." in " ".join(done.stdout.split()), done.stdout + done.stderr
    (cause,) = json.loads((tmp_path / "out/explanation.json").read_text())["causes"]
    assert (cause["factor"], cause["confirmed"]) == ("toolchain", True)
    assert cause["cells"] == [failing, cell(toolchain="python3.12")]


@slow
def test_a_newer_releases_go_builds_in_an_older_one(tmp_path):
    """With conda-forge out of reach, and a version that no other test has asked it for."""
    project = module(tmp_path, "go 1.24.77")
    write(project, {"repro/says/case.yml": "run: go run $SRC/cmd/main.go\n", "cmd/main.go": CGO})
    result = run(project, f"debian12-{cells.NATIVE}-gcc-debug", env=NO_CHANNEL).of()
    assert (used(result, "go")[1], result["output"]) == ("sid", "42\n")


@slow
def test_a_bundle_keeps_the_named_version(tmp_path):
    write(tmp_path, {"matrix.yml": "version: 1\n", "repro/new.py": "import sys\nassert sys.version_info < (3, 12)\n"})
    named = cell(toolchain="python3.12")
    made = cells.xrepro("bundle", named, "new", "-o", "new.xrepro", cwd=tmp_path)
    assert made.returncode == 0, made.stderr
    result = run(tmp_path, "new.xrepro", command="replay").of()
    assert (result["cell"], result["outcome"], result["platform"]["python"][:5]) == (named, "fail", "3.12.")


@slow
@pytest.mark.xdist_group("docker")
@pytest.mark.parametrize(
    ("toolchain", "name", "version"), [("rust1.94", "rust", "1.94."), ("python3.12", "python", "3.12.")]
)
def test_a_container_gets_the_named_version(api, tmp_path, toolchain, name, version):  # noqa: F811
    project = crate(tmp_path) if name == "rust" else write(tmp_path, EXTENSION)
    case = "tests" if name == "rust" else "says"
    result = run(project, cell("arm64", toolchain), "--via", "docker", "--case", case).of()
    assert (result["via"], used(result, name)[0][:5]) == ("docker", version)
