"""Machines that differ from this one in one way. Each is a namespace or a folder of the test's own."""

import json
import os
import shlex
import shutil
import subprocess

import cells
import pytest

from xrepro.controller.cache import Cache
from xrepro.controller.hardware import native_arch
from xrepro.distributions.debian.distribution import Debian

CORRECT = "int main(void) { return 0; }"
LOCAL = f"host-{cells.NATIVE}-gcc-debug"
as_root = pytest.mark.skipif(os.getuid() != 0, reason="needs root")


def machine(script):
    return ("unshare", "--user", "--map-root-user", "--mount", "sh", "-ec", f'{script}\nexec "$@"', "sh")


def with_program(folder, name, script):
    """A machine where the script stands before the real program of that name, which it has as $real."""
    cells.write(folder, {f"sbin/{name}": f"#!/bin/sh\nreal={shutil.which(name)}\n{script}\n"})
    (folder / "sbin" / name).chmod(0o755)
    return machine(f"mount -n --bind {shlex.quote(str(folder / 'sbin'))} /usr/local/sbin")


def project(folder):
    """Its case is new to the cache."""
    return cells.write(folder, {"matrix.yml": "version: 1\n", "repro/correct.c": f"{CORRECT} // {os.urandom(8).hex()}"})


def doctor(folder, *arguments, **options):
    done = cells.xrepro("doctor", *arguments, "--json", cwd=folder, **options)
    assert done.stdout, done.stderr
    (finding,) = json.loads(done.stdout)
    return finding


def result(folder, *arguments, **options):
    (only,) = json.loads(cells.xrepro("run", *arguments, "--json", cwd=folder, **options).stdout)["results"]
    return only


def test_a_masked_proc_is_a_missing_host_with_its_remedy(tmp_path):
    prefix, asked = machine("mount -n --bind /dev/null /proc/uptime"), (cells.cell(), "--via", "sandbox")
    finding, ran = doctor(project(tmp_path), *asked, prefix=prefix), result(tmp_path, *asked, prefix=prefix)
    assert (finding["state"], ran["outcome"], ran["skip_kind"]) == ("no-host", "skipped", "no-host")
    assert finding["reason"] == ran["reason"] and "systempaths=unconfined" in ran["reason"]


def test_a_cache_that_cannot_hold_programs_is_named(tmp_path):
    (tmp_path / "cache").mkdir()
    options = {"prefix": machine("mount -n -t tmpfs -o noexec none cache"), "env": {"XREPRO_CACHE": "cache"}}
    finding = doctor(project(tmp_path), cells.cell(), **options)
    assert finding["state"] == "no-host" and "noexec. Set XREPRO_CACHE" in finding["reason"]


@pytest.mark.parametrize(
    ("program", "script", "said"),
    [
        ("bwrap", 'case "$*" in *correct.c*) exec $real --bind /absent /tmp "$@" ;; esac; exec $real "$@"', "/absent"),
        ("unshare", 'case "$*" in *correct.c*) echo "no more" >&2; exit 1 ;; esac; exec $real "$@"', "no more"),
        ("unshare", 'case "$*" in *correct.c*) kill -KILL $$ ;; esac; exec $real "$@"', "killed by signal 9"),
    ],
)
def test_a_sandbox_that_fails_at_a_build_is_not_the_builds_fault(tmp_path, program, script, said):
    ran = result(project(tmp_path), cells.cell(), prefix=with_program(tmp_path, program, script))
    assert ran["outcome"] == "error"
    assert "the sandbox itself failed" in ran["reason"] and said in ran["reason"]


def test_a_killed_compiler_is_not_the_builds_fault_but_its_own_failure_is(tmp_path):
    files = {
        "repro/killed/case.yml": "build: $CC -B. -c p.c\nrun: 'true'",
        "repro/killed/p.c": CORRECT,
        "repro/killed/cc1": "#!/bin/sh\nkill -KILL $$\n",
        "repro/own/case.yml": "build: 'echo bwrap: no >&2; exit 1'\nrun: 'true'",
    }
    (cells.write(tmp_path, files) / "repro/killed/cc1").chmod(0o755)
    ran = cells.run(tmp_path, cells.cell())
    assert (ran.of("killed")["outcome"], ran.of("own")["outcome"]) == ("error", "build-failed")
    assert "memory runs out" in ran.of("killed")["reason"]


def test_doctor_tries_the_machines_own_compiler(tmp_path):
    without_headers = machine("mount -n -t tmpfs none /usr/include")
    env = {"XREPRO_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
    finding = doctor(project(tmp_path), LOCAL, prefix=without_headers, env=env)
    assert finding["state"] == "error" and "No such file" in finding["reason"]


def test_doctor_says_what_it_has_not_tried(tmp_path):
    cells.write(project(tmp_path), {"repro/packaged/case.yml": "packages: [no-such-package]\nrun: 'true'"})
    finding = doctor(tmp_path, cells.cell(), "--download")
    assert (finding["state"], finding["reason"], finding["cases"]["packaged"]["state"]) == ("ready", None, "error")
    finding = doctor(tmp_path, cells.cell())
    assert finding["reason"] is None and finding["cases"]["packaged"]["reason"].startswith("unchecked")


def test_a_missing_key_is_named_with_its_remedy(tmp_path):
    prefix = machine("mount -n -t tmpfs none /usr/share/keyrings; mount -n -t tmpfs none /etc/apt/trusted.gpg.d")
    old = "/usr/share/keyrings/debian-archive-removed-keys.gpg"
    shutil.copy(old, tmp_path / "old.gpg")
    prefix += ("sh", "-ec", 'cp old.gpg /usr/share/keyrings/debian-archive-keyring.gpg; exec "$@"', "sh")
    finding = doctor(project(tmp_path), cells.cell(), prefix=prefix, env={"XREPRO_CACHE": str(tmp_path / "cache")})
    assert (finding["state"], finding["fix"]) == ("error", "sudo apt-get install debian-archive-keyring")
    assert "lacks the key that signs Debian trixie" in finding["reason"]


@pytest.mark.slow
@pytest.mark.parametrize("release", ["bullseye", "trixie"])  # mmdebstrap 0.7.5 and 1.5.7
def test_an_older_and_a_newer_mmdebstrap_make_a_layer(tmp_path, monkeypatch, release):
    arch = native_arch()
    program = (
        Debian()
        .repository(Cache(), release, arch)
        .layer("mmdebstrap", ["mmdebstrap"], assume=("apt", "perl", "python3"))
    )
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/mmdebstrap").symlink_to(program.tree / "usr/bin/mmdebstrap")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    # The old one cannot read the armoured keys that newer systems keep there.
    cells.write(tmp_path, {"apt.conf": f'Dir::Etc::trustedparts "{tmp_path}/bin";'})
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    layer = Debian().repository(Cache(tmp_path / "cache"), "bookworm", arch).layer("ed", ["ed"], assume=("libc6",))
    assert list(layer.versions) == ["ed"] and "/bin/ed" in layer.files_of("ed")
    assert (layer.tree / "bin/ed").is_file()


def give_to_another_group(folder):
    os.chown(folder, -1, 4242)
    folder.chmod(0o2775)


def let_another_group_in(folder):
    subprocess.run(["setfacl", "--default", "--modify", "group:4242:rwx", folder], check=True)


@as_root
@pytest.mark.parametrize("share", [give_to_another_group, let_another_group_in])
def test_a_cache_that_a_group_shares(tmp_path, share):
    case = "run: echo more >>data && mv folder moved && [ $(stat -c %a moved/tool) = 775 ]"
    files = {"repro/w/case.yml": case, "repro/w/data": os.urandom(8).hex(), "repro/w/folder/tool": ""}
    (cells.write(tmp_path, files) / "repro/w/folder/tool").chmod(0o775)
    (tmp_path / "cases").mkdir()
    share(tmp_path / "cases")
    # Only the cases' part of the cache is the group's, which spares a download of the rest.
    mount = ("unshare", "--mount", "sh", "-ec", 'mount -n --bind cases "$0"; exec "$@"', Cache().folder("cases"))
    ran = cells.run(tmp_path, cells.cell(), prefix=mount)
    assert ran.of("w")["outcome"] == "pass", ran.stdout


@pytest.mark.parametrize("system", ["debian13", "host"])
def test_sanitizer_cells_build_and_run_without_address_randomisation(tmp_path, system):
    """tests/machines has a kernel on which the sanitizer fails without this."""
    is_fixed = "[ $((0x$(cat /proc/self/personality) & 0x40000)) != 0 ]"
    cells.write(tmp_path, {"repro/p/case.yml": json.dumps({"build": is_fixed, "run": is_fixed})})
    asan, debug = (f"{system}-{cells.NATIVE}-gcc-{profile}" for profile in ("asan", "debug"))
    ran = cells.run(tmp_path, asan, debug)
    assert (ran.of(cell=asan)["outcome"], ran.of(cell=debug)["outcome"]) == ("pass", "build-failed")


def test_a_case_that_adds_a_sanitizer_itself_gets_no_address_randomisation_either(tmp_path):
    is_fixed = "grep -q 40000 /proc/self/personality"
    compile_it = "$CC -fsanitize=undefined,address -c -xc /dev/null -o"
    builds = {
        "in-the-case": f"{is_fixed} && {compile_it} a.o",
        "in-a-build-file": "sh build.sh",
        "only-tried": "sh configure.sh",
    }
    for name, build in builds.items():
        scripts = {"build.sh": f"{compile_it} a.o && {is_fixed}", "configure.sh": f"{compile_it} conftest.o"}
        cells.write(tmp_path / "repro" / name, {"case.yml": json.dumps({"build": build, "run": is_fixed}), **scripts})
    cells.write(tmp_path, {"repro/while-running.sh": f"{compile_it} a.o && {is_fixed}"})
    outcomes = {result["case"]: result["outcome"] for result in cells.run(tmp_path, cells.cell()).results}
    assert outcomes == {"in-the-case": "pass", "in-a-build-file": "pass", "while-running": "pass", "only-tried": "fail"}
