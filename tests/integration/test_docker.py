"""The contract suite in containers, and what is true only of them."""

import signal
import uuid

import cells
import pexpect
import pytest
from docker_engine import api, containers_of, stuck_run  # noqa: F401 - a fixture
from faults import kill_cleanup_process
from host_contract import *  # noqa: F403 - its tests and fixtures
from host_contract import FOREIGN, Subject

pytestmark = [pytest.mark.xdist_group("docker"), pytest.mark.usefixtures("api")]
# ruff: noqa: F811 - fixtures are named by the tests that use them
BARE = {"matrix.yml": "version: 1\n"}


@pytest.fixture(scope="module", params=["native", pytest.param("qemu-user", marks=pytest.mark.slow)])
def subject(request, api):
    arch = cells.NATIVE if request.param == "native" else FOREIGN
    return Subject(cells.cell(arch), "docker", request.param, isolated=True)


def test_a_job_has_no_privileges_and_cannot_change_its_system(shell):
    script = "id -u; grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status; touch /usr/bin/new /etc/passwd 2>&-"
    status, said = shell(script)
    assert said.split() == ["1000", "CapEff:", "0" * 16, "NoNewPrivs:", "1", "Seccomp:", "2"]
    assert status == 1


def test_programs_run_from_the_scratch_folders(shell):
    script = 'for d in /tmp "$HOME" /var/tmp /dev/shm; do cp /bin/true "$d" && "$d/true" || exit; done'
    assert shell(script) == (0, "")


@pytest.mark.parametrize(
    ("script", "timeout", "status"), [("true", 120, 0), ("exit 3", 120, 3), ("sleep 600", 0, None)]
)
def test_no_container_is_left(api, shell, script, timeout, status):
    marker = uuid.uuid4().hex
    assert shell(script, marker, timeout=timeout)[0] == status
    assert containers_of(api, marker) == []


def test_a_running_container_is_confined_and_ctrl_c_removes_it(api, tmp_path):
    with stuck_run(api, cells.write(tmp_path, BARE), cells.cell(), "--via", "docker") as (run, marker):
        (container,) = containers_of(api, marker)
        settings = container["HostConfig"]
        assert (settings["Privileged"], settings["NetworkMode"], container["Mounts"]) == (False, "none", [])
        run.send_signal(signal.SIGINT)
        assert run.wait(120) == 130
    assert containers_of(api, marker) == []


@pytest.mark.slow
def test_the_next_run_removes_a_killed_runs_container_but_not_a_live_ones(api, tmp_path):
    other = cells.write(tmp_path / "other", {"repro/fine.sh": "true\n"})
    with stuck_run(api, cells.write(tmp_path / "stuck", BARE), cells.cell(), "--via", "docker") as (run, marker):
        assert cells.run(other, cells.cell(), "--via", "docker").status == 0
        assert len(containers_of(api, marker)) == 1
        kill_cleanup_process(run)  # as when the whole machine stops
    assert len(containers_of(api, marker)) == 1
    assert cells.run(other, cells.cell(), "--via", "docker", out="again").status == 0
    assert containers_of(api, marker) == []


def test_a_shell_has_the_terminal_its_size_and_ctrl_c(tmp_path):
    cells.write(tmp_path, {**BARE, "repro/fine.sh": "true\n"})
    argv = [*cells.XREPRO, "shell", cells.cell(), "--via", "docker"]
    shell = pexpect.spawn(argv[0], argv[1:], cwd=tmp_path, timeout=300, dimensions=(31, 111), encoding="utf-8")
    shell.expect_exact(f"({cells.cell()})")
    # The process that prints is the one that waits, so Ctrl-C cannot fall between two.
    shell.sendline("until [ \"$(stty size)\" = '31 111' ]; do sleep 0.1; done; cat - /dev/tty <<<$((6 * 7))nd")
    shell.expect("42nd")
    shell.sendintr()
    shell.expect_exact(f"({cells.cell()})")
    shell.sendline("exit 123")
    shell.expect(pexpect.EOF)
    assert shell.wait() == 123


@pytest.mark.slow
@pytest.mark.parametrize("arch", [cells.NATIVE, FOREIGN])
def test_debug_runs_a_case_under_gdb(tmp_path, arch):
    cells.write(tmp_path, {**BARE, "repro/null.c": "int main(void) {\n  return *(volatile int *)0;\n}\n"})
    argv = [*cells.XREPRO, "debug", cells.cell(arch), "null", "--live", "--via", "docker"]
    gdb = pexpect.spawn(argv[0], argv[1:], cwd=tmp_path, timeout=600, encoding="utf-8")
    gdb.expect("Temporary breakpoint 1, ")
    gdb.sendline("continue")
    gdb.expect("SIGSEGV")
    gdb.sendline("set confirm off")
    gdb.sendline("quit")
    gdb.expect(pexpect.EOF)


@pytest.mark.slow
def test_the_repositorys_cases_give_what_they_give_in_the_sandbox(tmp_path):
    def findings(via):
        selection = (cells.cell("x86_64"), cells.cell("arm64"), "--suite", "default")
        ran = cells.run(cells.REPOSITORY, *selection, "--via", via, out=tmp_path / via)
        assert (ran.status, {result["via"] for result in ran.results}) == (0, {via}), ran.stdout
        return {(r["cell"], r["case"]): (r["outcome"], [c["signature"] for c in r["crashes"]]) for r in ran.results}

    assert findings("docker") == findings("sandbox")


@pytest.mark.slow
@pytest.mark.parametrize(
    "cell", [cells.cell("i386"), cells.cell(profile="asan"), cells.cell(cells.NATIVE, "gcc", "debug", "valgrind")]
)
def test_other_kinds_of_cell_show_a_crash(tmp_path, cell):
    cells.write(tmp_path, {"repro/null.c": "static int f(int *p) { return *p; }\nint main(void) { return f(0); }\n"})
    result = cells.run(tmp_path, cell, "--via", "docker").of("null")
    assert result["outcome"] == "crash", result["reason"]
    assert cells.functions(result["crashes"][0])[-2:] == ["f", "main"]


@pytest.mark.slow
def test_jitter_shows_races_and_passes_a_correct_program(tmp_path):
    files = {
        f"repro/{path.name}": path.read_text() for path in (cells.REPOSITORY / "tests/programs/timing").glob("*.c")
    }
    del files["repro/missed_wake.c"]  # each hang would take the whole timeout
    where = cells.cell(cells.NATIVE, "gcc", "debug", "jitter")
    seeds = [f"--seed={seed}" for seed in range(1, 21)]
    ran = cells.run(cells.write(tmp_path, files), where, "--via", "docker", *seeds)
    assert (ran.of("strict")["via"], ran.of("strict")["counts"]) == ("docker", {"pass": 20})
    assert ran.of("late_worker")["failing_seeds"]
    assert ran.of("lazy_start")["failing_seeds"]  # which takes single steps and breakpoints
