"""xrepro as pip installs it, far from this repository, in the hands of an ordinary user."""

import json
import os
import subprocess
import sys
import zipfile

import cells
import ordinary_user
import pytest

from xrepro import __version__

pytestmark = pytest.mark.xdist_group("installation")

PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
LOCAL = f"host-{cells.NATIVE}-gcc-debug"
FOREIGN = cells.cell("x86_64" if cells.NATIVE == "arm64" else "arm64")
PROJECT = {
    "Makefile": "null: null.c\ncheck:\n\t./null\n",
    "null.c": "static int read_it(int *p) { return *p; }\nint main(void) { return read_it(0); }\n",
    "deep.c": "#include <pthread.h>\nvoid *work(void *p) { volatile char big[1 << 20] = {1}; return p; }\n"
    "int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); return pthread_join(t, 0); }\n",
    "sign.c": "#include <assert.h>\nint main(void) {\n    char end = -1;\n    assert(end == -1);\n}\n",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", folder, cells.REPOSITORY], check=True, timeout=900)
    (file,) = folder.glob("*.whl")
    return file


def test_the_wheel_holds_every_tracked_file(wheel):
    listing = subprocess.check_output(["git", "ls-files", "-z", "src/xrepro", "playbooks"], cwd=cells.REPOSITORY)
    names = listing.decode().split("\0")[:-1]
    wanted = {name.removeprefix("src/") if name.startswith("src/") else f"xrepro/{name}" for name in names}
    assert {name.rpartition(".")[2] for name in wanted} >= {"py", "c", "sh", "toml", "j2", "yml"}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted - set(archive.namelist()) == set()


def install_and_use(requirement, cell):
    with ordinary_user.account() as (home, options):
        venv = home.parent / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True, umask=0o022)
        install = ["install", "--no-compile", "--constraint", cells.REPOSITORY / "constraints.txt", requirement]
        subprocess.run([*PIP, "--python", venv / "bin/python", *install], check=True, timeout=900, umask=0o022)
        project = cells.write(home / "a project", PROJECT)
        project.chmod(0o777)
        kept = {name: value for name, value in os.environ.items() if name.lower().endswith(("_proxy", "_mirror"))}

        def xrepro(*arguments, status=0):
            argv = [*options["prefix"], venv / "bin/xrepro", *arguments]
            env = {**kept, **options["env"]}
            done = subprocess.run(argv, cwd=project, env=env, input="", capture_output=True, text=True, timeout=1800)
            assert done.returncode == status, done.stdout + done.stderr
            return done.stdout

        assert xrepro("--version") == f"xrepro {__version__}\n"
        xrepro("init")
        results = {result["case"]: result for result in json.loads(xrepro("run", cell, "--json", status=1))["results"]}
        assert (results["smoke"]["outcome"], results["tests"]["outcome"]) == ("pass", "crash")
        assert cells.functions(results["tests"]["crashes"][0])[:2] == ["read_it", "main"]
        page = project / "reports/latest/index.html"
        assert "read_it" in page.read_text()
        assert page.stat().st_uid != 0

        found = json.loads(xrepro("diagnose", "sign.c", "--cell", f"{cell}-uchar", "--json"))
        assert (found["causes"][0]["factor"], found["locations"][0]["file"]) == ("char-signedness", "sign.c")

        found = json.loads(xrepro("diagnose", "deep.c", "--like", "m1", "--json"))
        assert (found["causes"][0]["factor"], found["locations"][0]["file"]) == ("thread-stack", "deep.c")

        assert "xrepro-nightly.yml" in xrepro("ci", "github", "--install", "https://example.org/xrepro.git")
        assert "localhost: List the installed packages" in xrepro("provision", LOCAL, "--check")
        return results["tests"]


@pytest.mark.slow
def test_a_wheel_runs_the_main_job(wheel):
    assert install_and_use(wheel, LOCAL)["via"] == "local"


@pytest.mark.slow
def test_a_git_url_runs_the_main_job_in_the_sandbox_from_an_empty_cache():
    result = install_and_use(f"git+{cells.REPOSITORY.as_uri()}", FOREIGN)
    assert (result["via"], result["execution"]) == ("sandbox", "qemu-user")
