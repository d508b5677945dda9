"""Each release runs from this repository's history, and today's xrepro opens all that it wrote."""

import json
import subprocess

import pytest
from cells import NATIVE, REPOSITORY, write, xrepro

RELEASES = {
    "0.2.0": "2701a8a4f8bd52c98a8c624546e4737caa738003",
    "0.3.0": "458a0e92d38cc68a2c20448cd82fb63eb1797f77",
    "0.4.0": "6227c96f197de857944b53f3e617a4eb3809b306",
}
CELL = f"host-{NATIVE}-gcc-debug-uchar"
PROJECT = {
    "matrix.yml": f"version: 1\nmatrix: {{os: host, arch: {NATIVE}, toolchain: gcc, profile: debug, traits: uchar}}",
    "repro/sign.c": "#include <assert.h>\nint main(void) {\n    char end = -1;\n    assert(end == -1);\n}\n",
    "repro/fine.sh": "exit 0\n",
}


@pytest.mark.slow
@pytest.mark.parametrize("version", RELEASES)
def test_runs_histories_explanations_and_bundles_open(tmp_path, version):
    archive = subprocess.check_output(["git", "archive", RELEASES[version], "src"], cwd=REPOSITORY)
    subprocess.run(["tar", "-x"], input=archive, cwd=tmp_path, check=True)
    project = write(tmp_path / "project", PROJECT)

    def command(*arguments, status=0, env=None):
        done = xrepro(*arguments, cwd=project, env=env)
        assert done.returncode == status, done.stdout + done.stderr
        assert "passing over" not in done.stderr
        return done.stdout

    then = {"PYTHONPATH": str(tmp_path / "src"), "XREPRO_CACHE": str(tmp_path / "cache")}
    assert version in command("--version", env=then)
    for night in ("one", "two"):
        command("run", "--out", f"nights/{night}", status=1, env=then)
    command("explain", CELL, "sign", "--out", "explained", env=then)
    command("bundle", CELL, "sign", "-o", "sign.xrepro", env=then)

    assert "SIGABRT in main at sign.c:4" in command("report", "nights/one")
    assert "SIGABRT in main" in command("history", "nights")
    results = json.loads(command("run", "--baseline", "nights", "--fail-on", "new", "--json"))["results"]
    assert {each["case"]: each["change"] for each in results} == {"fine": None, "sign": "still-failing"}
    command("report", "explained")
    assert "Cause: char-signedness" in (project / "explained/index.html").read_text()
    assert "The signature matches: SIGABRT in main" in command("replay", "sign.xrepro", "--trust")
