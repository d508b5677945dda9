"""`xrepro shell` and `xrepro debug`, through a real terminal."""

import shutil

import pexpect
import pytest
from cells import NATIVE, REPOSITORY, XREPRO, cell, write, xrepro

pytestmark = [pytest.mark.xdist_group("interactive")]
TIMEOUT = 600  # the first start may have to install gdb
both = pytest.mark.parametrize("arch", sorted({NATIVE, "arm64"}))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "matrix.yml": f"version: 1\nproject: {{source: {{path: '{REPOSITORY}/tests/programs/faults'}}}}\n",
        "repro/assertion.sh": 'echo input | "$BUILD/faults" assertion > /dev/null',
        "repro/spin/case.yml": 'run: $UNDER "$BUILD/faults" spin',
        "repro/bare.c": "int main(void) {\n  int answer = 42;\n  *(volatile int *)8 = answer;\n}",
    }
    folder = write(tmp_path_factory.mktemp("interactive"), files)
    assert xrepro("run", cell(), cell("arm64"), "--case", "assertion", cwd=folder).returncode == 1
    return folder


@pytest.fixture
def terminal(project, monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    opened = []

    def start(*arguments, cwd=project):
        argv = [*XREPRO[1:], *map(str, arguments)]
        opened.append(pexpect.spawn(XREPRO[0], argv, cwd=cwd, encoding="utf-8", timeout=TIMEOUT, dimensions=(500, 200)))
        return opened[-1]

    yield start
    for child in opened:
        child.close(force=True)


def ask(gdb, command):
    gdb.sendline(command)
    gdb.expect_exact("(gdb) ")
    return gdb.before


def leave(child, *lines):
    for line in lines:
        child.sendline(line)
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


@both
def test_a_shell_in_the_built_cell(terminal, arch):
    shell = terminal("shell", cell(arch))
    shell.expect_exact(f"({cell(arch)})")
    shell.sendline("echo started-$((1+1)); sleep 600")
    shell.expect_exact("started-2")
    while shell.expect_exact([f"({cell(arch)})", pexpect.TIMEOUT], timeout=0.5):
        shell.sendintr()
    shell.sendline('echo "$(uname -m) $XREPRO_PROFILE $(ls faults.c) $(./faults; echo $?)"')
    shell.expect_exact(f"{'aarch64' if arch == 'arm64' else arch} debug faults.c 0")
    assert leave(shell, "exit 7") == 7


def test_a_shell_in_a_cases_folder(terminal):
    shell = terminal("shell", cell(), "--case", "bare")
    shell.expect_exact(f"({cell()})")
    shell.sendline("echo $(ls)")
    shell.expect_exact("bare bare.c")
    assert leave(shell, "exit") == 0


@both
def test_the_last_core_opens_in_the_programs_own_frame(terminal, arch):
    gdb = terminal("debug", cell(arch), "assertion")
    gdb.expect_exact("(gdb) ")
    assert "assert(doubled == given)" in gdb.before
    gdb.sendintr()
    gdb.expect_exact("(gdb) ")
    assert "= 42" in ask(gdb, "print doubled")
    assert leave(gdb, "quit") == 0


def test_a_moved_run_opens_without_its_matrix(terminal, project, tmp_path):
    shutil.copytree(project / "reports/latest", tmp_path / "download")
    gdb = terminal("debug", "--from", "download", "*-aarch64-*", "assert*", cwd=tmp_path)
    gdb.expect_exact("(gdb) ")
    assert "KIND(assertion)" in ask(gdb, "up")
    assert leave(gdb, "quit") == 0


@both
@pytest.mark.parametrize(("case", "signal", "value"), [("assertion", "SIGABRT", "42"), ("bare", "SIGSEGV", "42")])
def test_live_stops_at_main_and_then_at_the_crash(terminal, arch, case, signal, value):
    gdb = terminal("debug", cell(arch), case, "--live")
    gdb.expect_exact("(gdb) ")
    assert "Temporary breakpoint 1, main" in gdb.before
    assert signal in ask(gdb, "continue")
    assert f"= {value}" in ask(gdb, "backtrace full")
    leave(gdb, "kill", "y", "quit")


@both
def test_live_can_interrupt_a_hang(terminal, arch):
    gdb = terminal("debug", cell(arch), "spin", "--live")
    gdb.expect_exact("(gdb) ")
    assert "step (value=0)" in ask(gdb, "tbreak step") + ask(gdb, "continue")
    gdb.sendline("continue")
    gdb.expect_exact("Continuing")
    while gdb.expect_exact(["(gdb) ", pexpect.TIMEOUT], timeout=3):
        gdb.sendintr()
    assert "spin (given=21)" in ask(gdb, "thread apply all backtrace")
    leave(gdb, "kill", "y", "quit")


def test_no_core_is_a_clear_error(project):
    done = xrepro("debug", cell(), "bare", cwd=project)
    assert done.returncode == 2
    assert "no core of bare" in done.stderr
