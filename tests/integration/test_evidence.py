"""What is kept of a crash, and what happens when some of it cannot be had."""

import json
import shutil
import subprocess

import pytest
from cells import NATIVE, REPOSITORY, cell, functions, run, write, xrepro

pytestmark = pytest.mark.xdist_group("evidence")
ARM, HERE = cell("arm64"), cell()
FAULTS = f"version: 1\nproject: {{source: {{path: '{REPOSITORY}/tests/programs/faults'}}}}\n"
NULL_WRITE = "int main(void) { int answer = 42; *(volatile int *)8 = answer; }"


def case(command, extra=""):
    return f'{extra}\nrun: |\n  cd "$BUILD"; {command}\n'


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    files = {
        "matrix.yml": FAULTS,
        "repro/one/case.yml": case("./faults in_library"),
        "repro/several/case.yml": case("./faults segv; ./faults assertion; ./faults segv; exit 0"),
        "repro/many/case.yml": case(
            "for i in 1 2 3 4 5 6 7 8 9 10; do ./faults segv; done", f"only: {{arch: {NATIVE}}}"
        ),
        "repro/ignored/case.yml": case("./faults-static segv; true", "ignore_crashes: [faults-static]"),
        "repro/half-ignored/case.yml": case("./faults-static segv; ./faults bus", "ignore_crashes: [faults-static]"),
        "repro/crash-then-hang/case.yml": case("./faults segv; ./faults deadlock", "timeout: 0.6"),
        "repro/deleted/case.yml": case("cp faults-static /tmp/gone; /tmp/gone segv; rm /tmp/gone"),
        "repro/stripped/case.yml": "build: $CC a.c -o a && objcopy --strip-all a\nrun: ./a\nproject: {}",
        "repro/stripped/a.c": NULL_WRITE,
        "repro/timeout/case.yml": case("timeout 60 ./faults segv"),
        "repro/crowd/case.yml": case(
            "./faults deadlock & for i in 1 2 3 4 5 6 7 8 9; do sleep 99 & done; wait",
            f"timeout: 2\nonly: {{arch: {NATIVE}}}",
        ),
        "repro/hiding.c": """
            #include <sys/mman.h>
            #include <sys/prctl.h>
            int main(void) { msync(0, 4096, MS_ASYNC); prctl(PR_SET_DUMPABLE, 0); *(volatile int *)8 = 1; }
            """,
        "repro/thrown/case.yml": "project: {}\nbuild: $CXX a.cpp -o a\nrun: ./a first; ./a second",
        "repro/thrown/a.cpp": "#include <stdexcept>\nint main(int, char **v) { throw std::runtime_error(v[1]); }",
        "repro/caught.c": """
            #include <signal.h>
            #include <unistd.h>
            static void leave(int number) { _exit(number != SIGSEGV); }
            int main(void) { signal(SIGSEGV, leave); *(volatile int *)8 = 1; return 1; }
            """,
        "repro/scripted.c": r"""
            __asm__(".pushsection .debug_gdb_scripts, \"MS\", %progbits, 1\n.byte 4\n"
                    ".ascii \"inline\\nimport gdb; gdb.execute('quit')\\n\"\n.byte 0\n.popsection");
            int main(void) { *(volatile int *)8 = 1; }
            """,
        "repro/tests/case.yml": "project: {}\nrun: sh tests.sh\n"
        "collect: {junit: ['**/*.xml'], tap: ['-'], files: [a.txt]}",
        "repro/tests/tests.sh": """
            mkdir deep
            echo '<testsuite name="unit"><testcase name="sums"/></testsuite>' > deep/good.xml
            echo '<testsuite' > garbled.xml
            echo kept > a.txt
            ln -s /etc/passwd link.xml; mkfifo pipe.xml
            printf '1..2\\nok 1 - reads\\nnot ok 2 - writes\\n'
            """,
    }
    return run(write(tmp_path_factory.mktemp("evidence"), files), HERE, ARM)


both = pytest.mark.parametrize("where", sorted({HERE, ARM}))


@both
def test_every_crash_of_a_run_is_kept(ran, where):
    crashes = ran.of("several", where)["crashes"]
    assert [crash["signal"] for crash in crashes] == ["SIGSEGV", "SIGABRT", "SIGSEGV"]
    assert len({crash["core"] for crash in crashes}) == 3
    executables = {(ran.folder / crash["executable"]).stat().st_ino for crash in crashes}
    assert len(executables) == 1


def test_crashes_past_the_cap_count_and_say_so(ran):
    crashes = ran.of("many")["crashes"]
    assert [bool(crash["core"]) for crash in crashes] == [True] * 8 + [False] * 2
    assert "at most 8" in crashes[-1]["notes"][0]


@both
def test_a_crash_on_purpose_is_ignored_and_others_are_not(ran, where):
    ignored = ran.of("ignored", where)
    assert (ignored["outcome"], ignored["crashes"]) == ("pass", [])
    assert ignored["notes"][0] == "ignored the crash of faults-static"
    assert [crash["signal"] for crash in ran.of("half-ignored", where)["crashes"]] == ["SIGBUS"]


@both
def test_a_tool_that_passes_a_signal_on_is_no_second_crash(ran, where):
    assert [crash["program"] for crash in ran.of("timeout", where)["crashes"]] == ["faults"]


def test_the_cases_own_program_comes_before_a_crowd_of_sleepers(ran):
    crashes = ran.of("crowd")["crashes"]
    assert "deadlock" in functions(crashes[0])
    assert [each["state"] for each in (*crashes, *crashes[0]["waiters"])] == ["blocked"] * 11


@both
def test_a_program_cannot_slip_away_from_the_supervisor(ran, where):
    assert functions(ran.of("hiding", where)["crashes"][0]) == ["main"]


@both
def test_each_abort_gets_its_own_message(ran, where):
    assert [crash["message"].split()[-1] for crash in ran.of("thrown", where)["crashes"]] == ["first", "second"]


@both
def test_a_handled_fault_is_no_crash(ran, where):
    assert ran.of("caught", where)["outcome"] == "pass"


@both
def test_a_crash_outranks_a_later_hang_and_both_have_stacks(ran, where):
    result = ran.of("crash-then-hang", where)
    assert result["outcome"] == "crash"
    crash, hang, *_ = result["crashes"]
    assert "segv" in functions(crash)
    assert hang["signal"] is None
    assert "deadlock" in functions(hang)


@both
def test_a_program_that_is_gone_afterwards_still_has_a_backtrace(ran, where):
    assert functions(ran.of("deleted", where)["crashes"][0]) == ["segv", "main"]


@both
def test_a_stripped_program_keeps_its_outcome_and_core(ran, where):
    crash = ran.of("stripped", where)["crashes"][0]
    assert (crash["signal"], crash["signature"]) == ("SIGSEGV", "SIGSEGV in a")
    assert (ran.folder / crash["core"]).exists()
    assert "no debug information" in crash["notes"][0]


@both
def test_a_script_in_the_program_is_not_loaded(ran, where):
    assert functions(ran.of("scripted", where)["crashes"][0]) == ["main"]


def test_the_projects_own_results_are_merged_into_ours(ran):
    result = ran.of("tests", HERE)
    assert [(test["name"], test["status"]) for test in result["tests"]] == [
        ("sums", "passed"),
        ("reads", "passed"),
        ("writes", "failed"),
    ]
    assert result["outcome"] == "fail"
    assert result["notes"][0].startswith("cannot read the test report: garbled.xml")
    kept = {name.partition("/files/")[2] for name in result["files"] if "/files/" in name}
    assert kept == {"a.txt", "deep/good.xml", "garbled.xml"}
    assert "sums" in (ran.folder / "junit.xml").read_text()


@both
def test_stock_gdb_opens_a_moved_core_with_its_source(ran, where, tmp_path):
    shutil.copytree(ran.folder / where / "one", tmp_path / "moved elsewhere")
    folder = tmp_path / "moved elsewhere/crash-1"
    assert (folder / "core").stat().st_size < 2 << 20
    argv = ["gdb-multiarch", "-nx", "-batch", "-x", "gdbinit", "-ex", "bt full"]
    said = subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=120).stdout
    assert "in_library (given=21) at library.c:3" in said
    assert "doubled = 42" in said
    assert "*(volatile int *)8 = doubled;" in said


@both
def test_triage_reads_a_stored_core(ran, where):
    crash = ran.of("one", where)["crashes"][0]
    answer = json.loads(xrepro("triage", crash["core"], crash["executable"], "--json", cwd=ran.folder).stdout)
    assert functions(answer["crashes"][0]) == ["in_library", "main"]
    assert answer["cells"] == [where]


@pytest.mark.parametrize(("size", "status", "words"), [(30, 2, "not an ELF file"), (20000, 0, "cut short")])
def test_triage_of_a_truncated_core_says_so(ran, tmp_path, size, status, words):
    crash = ran.of("one", HERE)["crashes"][0]
    (tmp_path / "core").write_bytes((ran.folder / crash["core"]).read_bytes()[:size])
    done = xrepro("triage", "core", ran.folder / crash["executable"], cwd=tmp_path)
    assert done.returncode == status
    assert words in done.stdout + done.stderr


def test_triage_notices_the_wrong_executable(ran):
    core, other = ran.of("one", HERE)["crashes"][0]["core"], ran.of("hiding", HERE)["crashes"][0]["executable"]
    assert "not of this build of hiding" in xrepro("triage", core, other, cwd=ran.folder).stdout


def test_triage_repairs_a_core_that_qemu_wrote(ran, tmp_path):
    from xrepro.controller.cache import Cache
    from xrepro.distributions.pinned_tools import pinned_emulator
    from xrepro.platforms import builtin_catalog

    crash = ran.of("one", ARM)["crashes"][0]
    sysroot, program = ran.folder / crash["sysroot"], ran.folder / crash["executable"]
    shutil.copytree(sysroot, tmp_path / "root")
    for path in (tmp_path / "root").rglob("ld-*"):
        path.chmod(0o755)
    qemu = pinned_emulator(Cache(), builtin_catalog().arches["arm64"])[0]
    # The limit is below the size of the emulator's own dump, and above the guest's.
    command = ["prlimit", "--core=100000000", qemu, "-L", "root", program, "threads"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    (core,) = tmp_path.glob("qemu_*.core")
    done = xrepro("triage", core, program, "--sysroot", "root", "--json", cwd=tmp_path)
    found = json.loads(done.stdout)["crashes"][0]
    assert (found["signal"], functions(found)[:2], len(found["threads"])) == ("SIGSEGV", ["segv", "culprit"], 3)


def test_triage_reads_a_report_and_refuses_other_files(tmp_path):
    write(tmp_path, {"notes.txt": "it crashes"})
    assert xrepro("triage", "notes.txt", cwd=tmp_path).returncode == 2
    sample = REPOSITORY.parent / "shared/samples/macos12-x86_64.ips"
    if not sample.exists():
        pytest.skip("the public sample is not beside this checkout")
    said = xrepro("triage", sample, cwd=tmp_path).stdout
    assert "macOS" in said
    assert "Nearest cells: macos15-x86_64-clang-debug" in said


def test_a_hard_core_limit_of_zero_changes_nothing(tmp_path):
    ran = run(write(tmp_path, {"repro/a.c": NULL_WRITE}), HERE, ARM, prefix=("prlimit", "--core=0:0"))
    for result in ran.results:
        (crash,) = result["crashes"]
        assert crash["frames"][0]["locals"] == {"answer": "42"}
        assert (ran.folder / crash["core"]).exists()


def test_the_kernel_is_never_asked_for_a_core(tmp_path):
    """So its core_pattern, be it apport, systemd-coredump or a path, has no say."""
    source = """
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            int status;
            if (!fork()) *(volatile int *)8 = 1;
            wait(&status);
            printf("signal %d dumped %d", WTERMSIG(status), !!WCOREDUMP(status));
        }
        """
    result = run(write(tmp_path, {"repro/a.c": source}), HERE).of()
    assert result["output"] == "signal 11 dumped 0"
    assert functions(result["crashes"][0]) == ["main"]


def test_a_core_is_capped_and_the_stack_comes_first(tmp_path):
    source = """
        #include <stdlib.h>
        #include <string.h>
        int main(void) { int answer = 42; memset(malloc(600 << 20), 1, 600 << 20); abort(); return answer; }
        """
    ran = run(write(tmp_path, {"repro/a.c": source}), HERE)
    (crash,) = ran.of()["crashes"]
    size = (ran.folder / crash["core"]).stat().st_size
    (ran.folder / crash["core"]).unlink()
    assert size < 513 << 20
    assert crash["notes"] == ["the core was cut at its cap of 512 MiB"]
    assert crash["frames"][-1]["locals"] == {"answer": "42"}


def test_repeats_give_a_rate_for_each_signature_and_keep_evidence_once(tmp_path):
    source = """
        #include <assert.h>
        #include <sys/random.h>
        int main(void) {
            unsigned char dice;
            getrandom(&dice, 1, 0);
            assert(dice % 3 != 0);
            if (dice % 3 == 1) *(volatile int *)8 = 1;
        }
        """
    write(tmp_path, {"repro/dice.c": source, "repro/steady.c": "int main(void) { return 0; }"})
    ran = run(tmp_path, HERE, "--repeat", "45")
    dice, steady = ran.of("dice"), ran.of("steady")
    assert dice["runs"] == 45
    assert dice["counts"] == {"crash": dice["failures"], "pass": 45 - dice["failures"]}
    assert sorted(crash["signature"] for crash in dice["crashes"]) == sorted(dice["signature_rates"])
    assert sum(rate["count"] for rate in dice["signature_rates"].values()) == dice["failures"]
    assert len(list((ran.folder / HERE / "dice").glob("crash-*"))) == len(dice["crashes"]) == 2
    assert steady["failure_rate"]["count"] == 0
    assert 0.05 < steady["failure_rate"]["high"] < 0.09


def test_without_a_debugger_the_outcome_and_core_stay(tmp_path):
    write(tmp_path, {"repro/a.c": NULL_WRITE, "bin/gdb-multiarch": "#!/bin/sh\necho broken >&2; exit 127\n"})
    (tmp_path / "bin/gdb-multiarch").chmod(0o755)
    ran = run(tmp_path, f"host-{NATIVE}-gcc-debug", env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    (crash,) = ran.of()["crashes"]
    assert (ran.of()["outcome"], crash["frames"]) == ("crash", [])
    assert crash["notes"] == ["no backtrace: gdb gave no answer: broken"]
    assert (ran.folder / crash["core"]).exists()


@pytest.mark.slow
def test_a_crash_behind_a_libtool_wrapper(tmp_path):
    files = {
        "matrix.yml": "version: 1\nproject: {source: {path: src}}",
        "src/configure.ac": "AC_INIT([a],[1])\nAM_INIT_AUTOMAKE([foreign])\n"
        "LT_INIT\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "src/Makefile.am": "lib_LTLIBRARIES = liba.la\nbin_PROGRAMS = tool\ntool_LDADD = liba.la\n",
        "src/liba.c": "void inner(int given) { *(volatile int *)8 = given; }",
        "src/tool.c": "void inner(int); int main(void) { inner(21); }",
        "repro/wrapped.sh": 'head -c 2 "$BUILD/tool"; "$BUILD/tool"',
    }
    for result in run(write(tmp_path, files), HERE, ARM).results:
        assert result["output"].startswith("#!")
        assert functions(result["crashes"][0]) == ["inner", "main"]
