"""`xrepro diagnose` on bugs in dependencies, failed builds, `time_t` and musl's thread stack."""

import json

import pytest
from cells import NATIVE, cell, write, xrepro

pytestmark = pytest.mark.skipif(NATIVE != "x86_64", reason="the right answers are those of an x86_64 machine")

BIG_FRAME = """
    #include <pthread.h>
    #include <string.h>

    static void *work(void *unused) {
        char buffer[400000];
        return memset(buffer, 1, sizeof buffer) ? unused : 0;
    }

    int main(void) {
        pthread_t worker;
        return pthread_create(&worker, 0, work, 0) || pthread_join(worker, 0);
    }
"""
FAR_DATE = """
    # /// script
    # dependencies = ["croniter==3.0.3"]
    # ///
    from datetime import datetime
    from croniter import croniter
    print(croniter("0 0 * * *", datetime(2050, 1, 1)).get_next(datetime))
"""
FAR_YEAR = """
    fn main() {
        let when = 2_400_000_000_i64 as libc::time_t;
        let mut parts: libc::tm = unsafe { std::mem::zeroed() };
        unsafe { libc::gmtime_r(&when, &mut parts) };
        assert_eq!(parts.tm_year, 146);
    }
"""


def crate(dependency, main):
    return {
        "case/Cargo.toml": f'[package]\nname = "bug"\nversion = "0.1.0"\nedition="2021"\n[dependencies]\n{dependency}',
        "case/case.yml": "build: cargo build\nrun: $UNDER target/debug/bug\n",
        "case/src/main.rs": main,
    }


def diagnose(folder, files, *arguments):
    """Also checks that the user's files stay as they were."""
    write(folder, files)
    before = {name: (folder / name).read_bytes() for name in files}
    done = xrepro("diagnose", *arguments, "--out", "out", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {name: (folder / name).read_bytes() for name in files} == before
    return json.loads((folder / "out/explanation.json").read_text())


def cause(found):
    return found["causes"][0]["factor"], found["causes"][0]["confirmed"]


def place(location):
    return location["package"] and tuple(location["package"].values()), location["file"], location["line"]


def test_musls_thread_stack_is_confirmed(tmp_path):
    found = diagnose(tmp_path, {"bug.c": BIG_FRAME}, "bug.c", "--like", "alpine")
    assert [cause(found), len(found["causes"])] == [("thread-stack", True), 1]
    assert "char buffer" in found["locations"][0]["source"][str(found["locations"][0]["line"])]
    assert "pthread_attr_setstacksize" in found["remedy"]


@pytest.mark.slow
@pytest.mark.parametrize("start", [("--like", "rpi32"), ("--cell", "debian12-armhf-gcc-debug")])
def test_a_narrow_time_t_is_found_inside_a_python_package(tmp_path, start):
    found = diagnose(tmp_path, {"bug.py": FAR_DATE}, "bug.py", *start)
    assert cause(found) == ("time-size", False)
    assert place(found["locations"][0]) == (("croniter", "3.0.3"), "croniter/croniter.py", 277)
    assert found["locations"][-1]["file"] == "bug.py"


@pytest.mark.slow
def test_a_narrow_time_t_is_confirmed_in_rust(tmp_path):
    found = diagnose(tmp_path, crate('libc = "=0.2.182"', FAR_YEAR), "case", "--cell", cell("armhf"))
    assert cause(found) == ("time-size", True)


@pytest.mark.slow
def test_a_crate_that_does_not_compile_gets_its_line_and_a_newer_release(tmp_path):
    files = crate('sys-info = "=0.5.9"', "fn main() { sys_info::hostname().unwrap(); }")
    found = diagnose(tmp_path, files, "case", "--cell", cell("arm64"))
    assert cause(found) == ("char-signedness", False)
    assert list(map(place, found["locations"])) == [(("sys-info", "0.5.9"), "lib.rs", 398)]
    newer = found["newer_release"]
    assert (newer["name"], newer["replaces"]) == ("sys-info", "0.5.9")
    assert f"It passes with sys-info {newer['version']}" in found["answer"]


@pytest.mark.slow
def test_a_go_module_that_does_not_compile_gets_its_line_and_a_newer_release(tmp_path):
    files = {
        "case/go.mod": "module bug\n\ngo 1.21\n\nrequire github.com/lib/pq v1.11.0\n",
        "case/main.go": 'package main\n\nimport _ "github.com/lib/pq"\n\nfunc main() {}\n',
        "case/case.yml": "program: main.go\n",
    }
    found = diagnose(tmp_path, files, "case", "--cell", cell("armhf"))
    assert place(found["locations"][0]) == (("github.com/lib/pq", "v1.11.0"), "buf.go", 86)
    assert found["newer_release"]["replaces"] == "v1.11.0"


@pytest.mark.slow
def test_a_syntax_error_gets_its_line(tmp_path):
    files = {
        "case/case.yml": "program: bug.py\n",
        "case/bug.py": "import new\n",
        "case/new.py": "a = 1\ntype B = int\n",
    }
    found = diagnose(tmp_path, files, "case", "--cell", "debian12-x86_64-gcc-debug")
    assert place(found["locations"][0]) == (None, "new.py", 2)
    assert cause(found) == ("toolchain", True)
    assert "SyntaxError" in found["locations"][0]["evidence"]
