"""`xrepro doctor` on this machine. test_ssh.py has it on a pool."""

import json

import cells
import pytest
from docker_engine import private_engine
from host_contract import FOREIGN

LOCAL, FARM = f"host-{cells.NATIVE}-gcc-debug", f"farm-{cells.NATIVE}-gcc-debug"
FILES = {
    "matrix.yml": "version: 1\nsystems: {farm: {group: farm}}\n",
    "repro/plain.sh": "true",
    "repro/packaged/case.yml": "packages: [no-such-package]\nrun: 'true'",
}


def test_each_cell_has_its_host_or_its_remedy_and_nothing_is_downloaded(tmp_path):
    impossible = cells.cell(cells.NATIVE, "musl", "asan")
    selected = (cells.cell(), cells.cell(FOREIGN), LOCAL, FARM, impossible)
    env = {"XREPRO_CACHE": str(tmp_path / "cache")}
    done = cells.xrepro("doctor", *selected, "--json", cwd=cells.write(tmp_path, FILES), env=env)
    found = {entry["cell"]: entry for entry in json.loads(done.stdout)}
    assert done.returncode == 0
    assert [(found[cell]["state"], found[cell]["via"], found[cell]["emulated"]) for cell in selected] == [
        ("ready", "sandbox", False),
        ("ready", "sandbox", True),
        ("ready", "local", False),
        ("no-host", None, False),
        ("impossible", None, False),
    ]
    assert "add `inventory: hosts.ini` to matrix.yml" in found[FARM]["reason"]
    fixes = {case: finding["fix"] for case, finding in found[LOCAL]["cases"].items()}
    assert fixes == {"packaged": "sudo apt-get install no-such-package"}
    assert not list(tmp_path.glob("cache/*/layers"))


def test_strict_fails_for_a_missing_host(tmp_path):
    done = cells.xrepro("doctor", FARM, cells.cell(), "--strict", cwd=cells.write(tmp_path, FILES))
    assert (done.returncode, done.stdout.splitlines()[-1]) == (3, "1 of 2 cells can run.")


def test_outside_a_project_it_looks_at_each_architecture(tmp_path):
    done = cells.xrepro("doctor", "--json", cwd=tmp_path)
    assert {entry["cell"].split("-")[1] for entry in json.loads(done.stdout)} == set(cells.ARCHES)


@pytest.mark.slow
def test_it_asks_a_real_engine_about_a_foreign_cell(tmp_path):
    with private_engine():
        done = cells.xrepro("doctor", cells.cell(FOREIGN), "--via", "docker", "--json", cwd=tmp_path)
    (found,) = json.loads(done.stdout)
    assert (found["state"], found["via"]) == ("ready", "docker") or "qemu-user-static" in found["fix"]
