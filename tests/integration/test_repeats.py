"""Repeats share a sandbox to save time, and none of them can tell."""

import pytest
from cells import cell, functions, run, write

pytestmark = pytest.mark.xdist_group("repeats")

TRACES = {
    "new-file": "test ! -e mark && : >mark",
    "changed-file": "grep -q one data && echo two >data",
    "mode": "test ! -x data && chmod +x data",
    "build": 'test ! -e "$BUILD/mark" && : >"$BUILD/mark"',
    "temporary": "mkdir /tmp/mark",
    "home": 'mkdir "$HOME/mark"',
    "shared-memory": "mkdir /dev/shm/mark",
}
PROGRAMS = {
    "system-v": "#include <sys/shm.h>\nint main(void) { return shmget(7, 4096, IPC_CREAT | IPC_EXCL | 0600) < 0; }",
    "queue": """
        #include <errno.h>
        #include <fcntl.h>
        #include <mqueue.h>
        int main(void) { return mq_open("/mark", O_CREAT | O_EXCL, 0600, 0) < 0 && errno == EEXIST; }
    """,
    "key": """
        #include <linux/keyctl.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int main(void) {
            if (syscall(SYS_keyctl, KEYCTL_SEARCH, (long)KEY_SPEC_USER_KEYRING, "user", "mark", 0L) > 0) return 1;
            syscall(SYS_add_key, "user", "mark", "x", 1L, (long)KEY_SPEC_USER_KEYRING);
        }
    """,
    "port": """
        #include <arpa/inet.h>
        #include <unistd.h>
        int main(void) {
            struct sockaddr_in at = {AF_INET, htons(4000), {htonl(INADDR_LOOPBACK)}};
            int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
            if (bind(server, (void *)&at, sizeof at) || listen(server, 1)) return 1;
            return connect(client, (void *)&at, sizeof at) || close(accept(server, 0, 0));
        }
    """,
    # Process ids are the one thing that goes on counting, so this fails in the third run of a sandbox.
    "third": """
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(void) { fprintf(stderr, "I am %d\\n", getpid()); if (getpid() == 4) abort(); }
    """,
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    files = {"matrix.yml": "project: {source: {path: p}, build: 'true'}", "p/file": ""}
    for name, command in TRACES.items():
        files |= {f"repro/{name}/case.yml": f"run: |\n  {command}\n", f"repro/{name}/data": "one\n"}
    files |= {f"repro/{name}.c": source for name, source in PROGRAMS.items()}
    return run(write(tmp_path_factory.mktemp("repeats"), files), cell(), "--repeat", "8")


@pytest.mark.parametrize("case", [*TRACES, "system-v", "queue", "key", "port"])
def test_no_run_sees_what_an_earlier_one_left(ran, case):
    assert ran.of(case)["counts"] == {"pass": 8}


def test_a_crash_after_clean_runs_has_its_own_output_and_backtrace(ran):
    result = ran.of("third")
    assert result["runs"] == 8
    assert 1 <= result["counts"]["crash"] <= 2
    assert "main" in functions(result["crashes"][0])
    assert result["output"] == "I am 4\n"


@pytest.mark.slow
def test_repeats_in_a_guest_see_nothing_either(tmp_path):
    files = {f"repro/{name}.c": PROGRAMS[name] for name in ("queue", "key")}
    files["repro/file/case.yml"] = f"run: {TRACES['temporary']}"
    ran = run(write(tmp_path, files), cell("arm64", "gcc", "debug", "page16k"), "--repeat", "3")
    assert [result["counts"] for result in ran.results] == [{"pass": 3}] * 3
