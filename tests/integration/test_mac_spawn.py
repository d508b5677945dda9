"""Threads of a Mac program that start processes at the same time."""

import pytest
from cells import MAC, run, write

SPAWNS = """
    #include <assert.h>
    #include <pthread.h>
    #include <spawn.h>
    #include <sys/wait.h>
    static void *start(void *unused) {
        for (int i = 0; i < 25; i++) {
            pid_t child;
            int status;
            assert(!posix_spawn(&child, "/usr/bin/true", 0, 0, (char *[]){"true", 0}, (char *[]){0}));
            assert(waitpid(child, &status, 0) == child && !status);
        }
        return unused;
    }
    int main(void) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, start, 0);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
    }
"""


@pytest.mark.slow
def test_no_child_waits_for_a_lock_that_another_thread_held(tmp_path):
    files = {"repro/spawns/case.yml": "program: spawns.c\ntimeout: 4s\n", "repro/spawns/spawns.c": SPAWNS}
    assert run(write(tmp_path, files), MAC).of()["outcome"] == "pass"
