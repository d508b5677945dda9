"""Hostile builds and reproducers, on each host that isolates. Every runaway is bounded, and the limits are small."""

import hashlib
import json
import os
import re
import shutil
import socket
import stat
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import cells
import pexpect
import pytest
from docker_engine import api  # noqa: F401 - a fixture

from xrepro.controller.cache import Cache, default_folder
from xrepro.hosts.namespaces import counts_own_processes

PROGRAMS = cells.REPOSITORY / "tests/programs/hostile"
SECRET = "only the caller knows this"
LIMITS = {
    "XREPRO_MAX_PROCESSES": "100",
    "XREPRO_MAX_MEMORY": "200M",
    "XREPRO_MAX_DISK": "40M",
    "XREPRO_MAX_BUILD_LOG": "2M",
}
PROCESSES = "had more than 100 processes and threads. Raise XREPRO_MAX_PROCESSES to allow more."
MEMORY = "used more than 200 MiB of memory. Raise XREPRO_MAX_MEMORY to allow more."
DISK = "wrote more than 40 MiB of files. Raise XREPRO_MAX_DISK to allow more."
LOG = "printed more than 2 MiB. Raise XREPRO_MAX_BUILD_LOG to allow more."
DEPTH = "left folders nested more than 200 deep. Have it remove them."
RUNAWAY = "$BUILD/runaway"
# With 0 seconds, the program is gone before a poll could see it.
COMMON = {
    "processes": (f"{RUNAWAY} processes", PROCESSES),
    "memory": (f"{RUNAWAY} memory", MEMORY),
    "own-folder": (f"{RUNAWAY} file 0", DISK),
}
RARE = {
    "threads": (f"{RUNAWAY} threads", PROCESSES),
    "memory-of-many": (f"{RUNAWAY} memory-of-many", MEMORY),
    "memory-of-a-thread": (f"{RUNAWAY} memory-of-a-thread", MEMORY),
    "memfd": (f"{RUNAWAY} memfd", MEMORY),
    "tmp": (f"cd /tmp; {RUNAWAY} file 0", DISK),
    "shm": (f"cd /dev/shm; {RUNAWAY} file 0", DISK),
    "shared-build": (f"cd $BUILD; {RUNAWAY} file 0", DISK),
    "unnamed-file": (f"{RUNAWAY} unnamed-file", DISK),
    "hidden-file": (f"{RUNAWAY} hidden-file", DISK),
    "hole": (f'cd "${{XREPRO_LOGS:-.}}"; {RUNAWAY} hole 0', DISK),
    "own-limits": (f"kill -STOP $PPID; kill -KILL $PPID; XREPRO_MAX_MEMORY=8G {RUNAWAY} memory", MEMORY),
}
OF_REPRODUCERS = {
    "burst": (f"{RUNAWAY} threads 0", PROCESSES),
    "logs": (f"echo before; cd $XREPRO_LOGS; {RUNAWAY} file 0", DISK),
}
DEEP = {"depth": (f'cd "${{XREPRO_LOGS:-.}}"; {RUNAWAY} depth 0 210', DEPTH)}
# Too deep for Python to walk or remove, and too slow to make over 9p.
ABYSS = {"abyss": (f'cd "${{XREPRO_LOGS:-.}}"; {RUNAWAY} depth 0 1500', DEPTH)}
OF_BUILDS = {"output": (f"{RUNAWAY} output 0", LOG)}
OF_PROJECTS = {
    "processes": ("for i in $(seq 300); do sleep 20 & done; wait", PROCESSES),
    "tree": ("head -c 200M /dev/zero >big", DISK),
}


@dataclass(frozen=True)
class Host:
    via: str
    cell: str


SANDBOX = Host("sandbox", cells.cell())
DOCKER = Host("docker", cells.cell())
VM = Host("vm", cells.cell("arm64", "gcc", "debug", "page16k"))


GROUPS = {SANDBOX: "containment", DOCKER: "docker", VM: "vm"}


def hosts(slow=()):
    return [
        pytest.param(host, id=host.via, marks=[pytest.mark.xdist_group(group), *[pytest.mark.slow] * (host in slow)])
        for host, group in GROUPS.items()
    ]


def slow_on(*slow):
    return pytest.mark.parametrize("host", hosts(slow), indirect=True)


@pytest.fixture(params=hosts())
def host(request):
    if request.param is DOCKER:
        request.getfixturevalue("api")
    return request.param


def project(folder, cases, build="$CC -w -pthread runaway.c -o runaway", /, **matrix):
    shutil.copytree(PROGRAMS, folder / "project")
    (folder / "project/new").write_text(os.urandom(8).hex())  # a cached build would show what earlier code allowed
    matrix = {"version": 1, "project": {"source": {"path": "project"}, "build": build}, **matrix}
    files = {f"repro/{name}/case.yml": json.dumps(case) for name, case in cases.items()}
    return cells.write(folder, {"matrix.yml": json.dumps(matrix), **files})


def run(host, folder, *arguments, env=LIMITS, prefix=()):
    return cells.run(folder, host.cell, "--via", host.via, *arguments, env=env, prefix=prefix)


def assert_each_is_stopped(host, folder, reproducers, builds, projects, env=LIMITS):
    """Each expects the failure that it could be mistaken for, which would make it count as passed."""
    cases, wanted = {"innocent": {"run": "true"}}, {"innocent": ("pass", "ok", None)}
    for kind, runaways in (("run", reproducers), ("build", builds), ("project", projects)):
        for name, (command, excess) in runaways.items():
            own = {"source": {"path": "."}, "build": command} if kind == "project" else command
            expect = {"outcome": "fail" if kind == "run" else "build-failed"}
            cases[f"{kind}-{name}"] = {"run": "true", kind: own, "expect": [expect]}
            who = "reproducer" if kind == "run" else "build"
            wanted[f"{kind}-{name}"] = ("error", "error", f"the {who} was stopped: it {excess}")
    ran = run(host, project(folder, cases), env=env)
    assert {r["case"]: (r["outcome"], r["verdict"], r["reason"]) for r in ran.results} == wanted
    assert ran.status == 3
    assert sum(path.lstat().st_size for path in ran.folder.rglob("*")) < 4 << 20
    return ran


@slow_on(DOCKER, VM)
def test_a_runaway_costs_its_own_case(host, tmp_path):
    builds = {**COMMON, **OF_BUILDS} if host is not VM else OF_BUILDS  # a guest's builds are the sandbox's
    projects = OF_PROJECTS if host is not VM else {}
    ran = assert_each_is_stopped(host, tmp_path, {**COMMON, **OF_REPRODUCERS}, builds, projects)
    assert ran.of("run-logs")["output"] == "before\n"


@pytest.mark.slow
def test_a_runaway_cannot_hide(host, tmp_path):
    assert_each_is_stopped(host, tmp_path, RARE, COMMON if host is VM else RARE, {})


@pytest.mark.slow
def test_folders_that_are_nested_too_deep_are_an_error(host, tmp_path):
    """Without the small disk limit, since a job that hides folders is charged with what other tests write."""
    reproducers, builds = (DEEP, {}) if host is VM else (DEEP | ABYSS, DEEP | ABYSS)
    assert_each_is_stopped(host, tmp_path, reproducers, builds, {}, env={})


@slow_on(DOCKER, VM)
def test_what_stays_within_the_limits_is_left_alone(host, tmp_path):
    modest = f"{RUNAWAY} modest 1"
    cases = {
        "modest": {"run": modest, **({"build": modest} if host is SANDBOX else {})},
        "spawner": {"run": f"{RUNAWAY} spawner 0"},
        "large-crash": {"run": f"{RUNAWAY} large-crash"},  # its snapshot is larger than the limit on files
        "endless-output": {"run": f"{RUNAWAY} output 600", "timeout": 0.3 if host is VM else 2},
    }
    ran = run(host, project(tmp_path, cases))
    outcomes = {result["case"]: result["outcome"] for result in ran.results}
    wanted = {"modest": "pass", "spawner": "pass", "large-crash": "crash", "endless-output": "hang"}
    assert outcomes == wanted, ran.stdout
    assert 0 < (ran.folder / host.cell / "endless-output/stdout.log").stat().st_size < 17 << 20


@pytest.mark.parametrize("host", hosts([DOCKER])[:2], indirect=True)
def test_the_emulators_core_is_not_the_reproducers_file(host, tmp_path):
    foreign = Host(host.via, cells.cell("riscv64" if cells.NATIVE == "arm64" else "arm64"))
    cases = {"crash": {"run": f"{RUNAWAY} large-crash 0 130"}, "file": {"run": f"{RUNAWAY} file"}}
    ran = run(foreign, project(tmp_path, cases))
    assert [result["outcome"] for result in ran.results] == ["crash", "error"], ran.stdout
    assert ran.of("file")["reason"].endswith(DISK)


@pytest.mark.slow
@pytest.mark.xdist_group("docker")
@pytest.mark.usefixtures("api")
def test_a_kill_for_lack_of_memory_is_no_failure(tmp_path):
    """The container's own cap stands for a machine that several jobs exhaust together."""
    if len(Path("/proc/swaps").read_text().splitlines()) > 1:
        pytest.skip("the container would swap")
    excess = "ran while the kernel was killing processes for lack of memory. Run fewer jobs at once."
    starved = {"starved": (f"{RUNAWAY} unseen-memory 0", excess)}
    assert_each_is_stopped(DOCKER, tmp_path, starved, starved, {})


def test_no_deep_tree_reaches_xrepro_by_a_side_door(tmp_path):
    deep = f"{RUNAWAY} depth 0 1200"
    cases = {
        "collected": {"run": f"{deep}; touch f $(printf 'd/%.0s' $(seq 1200))f", "collect": {"files": ["**/f"]}},
        "earlier": {"run": f"if cd $XREPRO_LOGS/../earlier; then {deep}; fi", "repeat": 4},
    }
    ran = run(SANDBOX, project(tmp_path, cases))
    assert [result["outcome"] for result in ran.results] == ["pass", "error"]
    assert (ran.folder / SANDBOX.cell / "collected/files/f").exists()
    assert "200 folders deep" in ran.of("collected")["notes"][0]
    assert "A repeat left folders nested more than 200 deep" in ran.of("earlier")["reason"]


def test_a_raised_limit_lets_the_case_pass(tmp_path):
    folder = project(tmp_path, {name: {"run": f"{RUNAWAY} {name} 1"} for name in ("threads", "file")})
    ran = run(SANDBOX, folder, env={"XREPRO_MAX_PROCESSES": "700", "XREPRO_MAX_DISK": "0.25 GB"})
    assert [result["outcome"] for result in ran.results] == ["pass", "pass"]


@pytest.mark.slow
@pytest.mark.xdist_group("vm")
def test_a_guest_grows_with_the_limit_on_memory(tmp_path):
    ran = run(VM, project(tmp_path, {"size": {"run": "grep MemTotal /proc/meminfo"}}), env={"XREPRO_MAX_MEMORY": "3G"})
    assert int(ran.of()["output"].split()[1]) > 3.5 * (1 << 20)


def test_each_repeat_has_the_whole_allowance(tmp_path):
    folder = project(tmp_path, {"logs": {"run": "head -c 15M /dev/zero >$XREPRO_LOGS/log"}})
    assert run(SANDBOX, folder, "--repeat", 6).of()["counts"] == {"pass": 6}


def test_a_small_disk_is_not_filled_even_within_the_limit(tmp_path):
    folder = project(tmp_path, {"logs": {"run": f"cd $XREPRO_LOGS; {RUNAWAY} file"}, "next": {"run": "true"}})
    mount = 'mount -n -t tmpfs -o size=400m small "$0" && exec "$@"'
    prefix = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", mount, Cache().folder("scratch")]
    ran = run(SANDBOX, folder, env={}, prefix=prefix)
    assert [result["outcome"] for result in ran.results] == ["error", "pass"]
    assert "was filling the disk, which had less than 256 MiB left" in ran.of("logs")["reason"]


def test_the_kernel_bounds_what_starts_between_two_looks(tmp_path):
    command = "awk '/processes/ {print $3, $4}' /proc/self/limits"
    folder = project(tmp_path, {"rlimit": {"build": f"{command} >seen", "run": f"cat seen; {command}"}})
    if not counts_own_processes():
        pytest.skip("this kernel counts all of a user's processes together")
    assert run(SANDBOX, folder).of()["output"].split() == ["712"] * 4


def test_a_bad_limit_is_refused(tmp_path):
    folder = project(tmp_path, {"any": {"run": "true"}})
    done = cells.xrepro("run", SANDBOX.cell, cwd=folder, env={"XREPRO_MAX_MEMORY": "lots"})
    assert (done.returncode, "XREPRO_MAX_MEMORY must be a size" in done.stderr) == (2, True)


@pytest.mark.parametrize("wish", [{"network": True}, {"env": LIMITS}])
def test_a_case_cannot_ask_for_more(tmp_path, wish):
    done = cells.xrepro("run", SANDBOX.cell, cwd=project(tmp_path, {"greedy": {"run": "true", **wish}}))
    assert (done.returncode, next(iter(wish)) in done.stderr) == (2, True)


@pytest.fixture
def snoop(tmp_path):
    """What the project's build, the case's build and the reproducer each reached."""

    def reached(host, **matrix):
        home, checkout = cells.write(tmp_path / "home", {"secret": SECRET}), tmp_path / "checkout"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            paths = f"'{checkout}/matrix.yml' '{default_folder()}/v1' '{home}/secret'"
            command = f"bash $SRC/snoop.sh {listener.getsockname()[1]} {paths}"
            case = {"build": f"{command} >seen", "run": f"cat $BUILD/seen seen; {command}"}
            folder = project(checkout, {"snoop": case}, f"{command} >seen", **matrix)
            env = {"HOME": str(home), "XREPRO_CACHE": str(default_folder()), "CALLERS_SECRET": SECRET}
            *reports, rest = run(host, folder, env=env).of()["output"].split("done snooping\n")
        assert (len(reports), rest) == (3, "")
        return [[line.removeprefix("reached ") for line in report.splitlines()] for report in reports]

    return reached


def test_nothing_of_the_caller_is_in_reach(host, snoop):
    assert snoop(host) == [[], [], []]


def test_the_callers_keyring_is_out_of_reach(tmp_path):
    subprocess.run(["cc", PROGRAMS / "keys.c", "-o", keys := tmp_path / "keys"], check=True)
    if subprocess.check_output([keys, keys]) != b"found\n":
        pytest.skip("there are no keyrings here")
    folder = project(tmp_path, {"keys": {"run": "cat $BUILD/seen; $BUILD/keys"}}, "$CC keys.c -o keys; ./keys >seen")
    assert run(SANDBOX, folder, prefix=[keys]).of()["output"] == "none\nnone\n"


def test_the_matrix_can_allow_the_network(snoop):
    assert snoop(SANDBOX, network=True) == [["the listener"]] * 3


def test_local_does_not_isolate(snoop):
    """This also shows that the snooping works."""
    for reached in snoop(Host("local", f"host-{cells.NATIVE}-gcc-debug")):
        assert reached[:4] == ["the listener", "matrix.yml", "v1", "secret"]
    env = {**os.environ, "CALLERS_SECRET": SECRET}  # which not even `local` passes on
    with socket.create_server(("127.0.0.1", 0)) as listener:
        argv = ["bash", PROGRAMS / "snoop.sh", str(listener.getsockname()[1])]
        assert b"reached the variable" in subprocess.check_output(argv, env=env)


@slow_on(VM)
def test_what_others_share_cannot_be_changed(host, tmp_path):
    # /xrepro holds the folders that come from the cache, and the root does too.
    vandal = """
        echo changed >$BUILD/word
        for folder in /xrepro/* /usr/bin /etc /; do
            if touch $folder/vandal 2>/dev/null; then echo ${folder##*/}; rm $folder/vandal; fi
        done
        if chmod a+rw /dev/full 2>/dev/null; then echo device; fi  # which is its mode already
    """
    cases = {
        "a-vandal": {"build": f"({vandal}) >wrote", "run": f"cat wrote $BUILD/word; {vandal}"},
        "b-later": {"run": "cat $BUILD/word"},
    }
    folder = project(tmp_path, cases, "echo built >word")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    ran = run(host, folder, "-j", 1)
    assert ran.of("a-vandal")["output"].split() == ["case", "notes", "project", "built", "case", "out", "project"]
    assert ran.of("b-later")["output"] == "built\n"
    assert {path: path.read_bytes() for path in before} == before


@slow_on(VM)
def test_links_and_fifos_that_are_left_behind_lead_nowhere(host, tmp_path):
    names = ("secret", "0/secret.xml", "1/maps", "sanitizer.1")
    outside = cells.write(tmp_path / "outside", dict.fromkeys(names, SECRET))
    link = f"ln -s {outside}/secret"
    in_build = f"""
        {link} config.log; mkfifo meson-log.txt pipe.c; ln -s {outside} folder
        rm -f $XREPRO_COMMANDS; {link} $XREPRO_COMMANDS
    """
    collect = {"junit": ["*.xml"], "files": ["**/*"]}
    forged = '{"event":"end","code":0}'
    cases = {
        "failed-build": {"build": f"{in_build}\nfalse", "run": "true"},
        "files": {
            "build": in_build,
            "collect": collect,
            "run": f"""
                {link} a.xml; mkfifo b.xml; cd $XREPRO_LOGS; {link} sanitizer.2; mkfifo valgrind.3.log; echo kept >kept
                rm ../stdout ../stderr; {link} ../stdout; mkfifo ../stderr
            """,
        },
        "folders": {
            "collect": collect,
            "run": f"""
                cd $XREPRO_LOGS/..; rmdir logs; rm -f events; echo '{forged}' >events
                for name in logs collected snapshots earlier; do ln -s {outside} $name; done
                echo '{forged}' >/proc/$PPID/fd/1; echo '{forged}'; sh -c 'kill -SEGV $$'; true
            """,
        },
    }
    ran = run(host, project(tmp_path / "checkout", cases, in_build))
    outcomes = {result["case"]: result["outcome"] for result in ran.results}
    assert outcomes == {"failed-build": "build-failed", "files": "error", "folders": "crash"}, ran.stdout
    assert ran.of("files")["reason"] == "the test report *.xml never came"
    assert (ran.folder / host.cell / "files/logs/kept").read_text() == "kept\n"
    for path in ran.folder.rglob("*"):
        assert stat.S_ISDIR(path.lstat().st_mode) or stat.S_ISREG(path.lstat().st_mode)
        assert path.is_dir() or SECRET.encode() not in path.read_bytes(), path
    assert "secret.xml" not in (ran.folder / "results.json").read_text()
    assert [(outside / name).read_text() for name in names] == [SECRET] * len(names)
    assert len(list(outside.rglob("*"))) == len(names) + 2


@pytest.mark.parametrize("kind", ["tar", "zip"])
@pytest.mark.parametrize("way", ["up", "absolute", "through-link", "over-link"])
def test_an_archive_cannot_unpack_outside_its_folder(tmp_path, kind, way):
    outside, archive = cells.write(tmp_path / "outside", {"kept": SECRET}), tmp_path / "archive"
    # Each member is a name, and where it leads if it is a link.
    members = {
        "up": [(f"{'../' * 30}{outside}/kept", None), (f"{'../' * 30}{outside}/new", None)],
        "absolute": [(f"{outside}/kept", None), (f"{outside}/new", None)],
        "through-link": [("link", str(outside)), ("link/kept", None), ("link/new", "anywhere")],
        "over-link": [("link", f"{outside}/kept"), ("./link", None)],
    }[way]
    with tarfile.open(archive, "w") if kind == "tar" else zipfile.ZipFile(archive, "w") as packed:
        for name, target in members:
            if kind == "zip":
                member = zipfile.ZipInfo(name)
                member.external_attr = (0o120777 if target else 0o100644) << 16
                packed.writestr(member, target or "")
            else:
                member = tarfile.TarInfo(name)
                member.type, member.linkname = (tarfile.SYMTYPE, target) if target else (tarfile.REGTYPE, "")
                packed.addfile(member)
    source = {"url": archive.as_uri(), "sha256": hashlib.sha256(archive.read_bytes()).hexdigest()}
    folder = project(tmp_path / "checkout", {"any": {"run": "true"}}, project={"source": source, "build": "true"})
    result = run(SANDBOX, folder).of()
    assert result["outcome"] == "pass" or re.search("tar|unpack|directory|exists", result["reason"]), result
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"kept": SECRET}


def test_a_shell_cannot_type_into_the_terminal(tmp_path):
    folder = project(tmp_path, {"typist": {"run": "true"}}, "$CC type.c -o type")
    program, *arguments = (*cells.XREPRO, "shell", SANDBOX.cell, "--case", "typist")
    with pexpect.spawn(program, arguments, cwd=folder, env=os.environ, timeout=600, encoding="utf-8") as shell:
        shell.expect_exact("$ ")
        shell.sendline("$BUILD/type; exit")
        assert "[Operation not permitted]" * 3 + " on a terminal" in shell.read()
