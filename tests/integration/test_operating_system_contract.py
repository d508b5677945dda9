"""What every operating system in the table must do. A new one needs a cell in `CELLS`."""

import sys

import cells
import fake_mac
import pytest

from xrepro.operating_systems.table import OPERATING_SYSTEMS, operating_system

pytestmark = [
    pytest.mark.xdist_group("operating-systems"),
    pytest.mark.skipif(sys.platform != "linux", reason="a real Mac runs test_macos_contract.py"),
]

CELLS = {
    "linux": cells.cell(),
    "macos": f"macos15-{cells.NATIVE}-clang-debug",
    "macmodel": "macmodel-arm64-clang-debug",
}
CASES = {
    "repro/correct.c": "int main(void) {}\n",
    "repro/status.sh": "exit 3\n",
    "repro/crash.c": "static void store(int *p) { *p = 1; }\nint main(void) { store(0); }\n",
    "repro/hang/case.yml": "program: p.c\ntimeout: 0.5\n",
    "repro/hang/p.c": "volatile int n;\nvoid spin(void) { for (;;) n++; }\nint main(void) { spin(); }\n",
    "repro/variables.sh": 'test "$XREPRO_PROFILE:$XREPRO_ASSERTIONS" = debug:1 && command -v "$CC"\n',
}


@pytest.fixture(scope="module", params=OPERATING_SYSTEMS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def ran(name, tmp_path_factory):
    folder, env = tmp_path_factory.mktemp(name), {}
    if name == "macos":
        env = fake_mac.install(folder / "mac", cores=fake_mac.core_pattern())
        env |= {"XREPRO_MAC_FREE_MIB": "0", "XREPRO_MAC_REPORT_SECONDS": "0"}
    return cells.run(cells.write(folder / "project", CASES), CELLS[name], env=env)


def test_its_supervisor_tells_the_outcomes_apart(ran):
    outcomes = {result["case"]: result["outcome"] for result in ran.results}
    assert outcomes == {"correct": "pass", "variables": "pass", "status": "fail", "crash": "crash", "hang": "hang"}
    assert ran.of("status")["exit_code"] == 3


def test_one_bug_has_one_signature_on_every_system(ran):
    assert ran.of("crash")["failure"]["signature"] == "SIGSEGV in store < main [static void store(int*p){*p=1;}]"
    assert ran.of("hang")["failure"]["signature"] == "hang in spin < main"


def test_it_alone_knows_its_core(name, ran):
    folder = (ran.folder / ran.of("crash")["crashes"][0]["core"]).parent
    assert [other for other in OPERATING_SYSTEMS if operating_system(other).wrote_core(folder)] == [name]


def test_its_debugger_opens_the_core(name, ran):
    opened = cells.xrepro("debug", CELLS[name], "crash", "--from", ran.folder, cwd=ran.folder)
    assert "crash.c:1" in opened.stdout, opened.stderr
