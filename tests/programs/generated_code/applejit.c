#include "jit.h"

#include <libkern/OSCacheControl.h>

static void install(uint32_t *code, int value) {
    pthread_jit_write_protect_np(0);
    emit(code, value);
    pthread_jit_write_protect_np(1);
    sys_icache_invalidate(code, 8);
}

static uint32_t *with_function(int value) {
    uint32_t *code = map(RWX, MAP_JIT);
    return install(code, value), code;
}

static void *write_unasked(void *code) { return emit(code, 2), NULL; }

BUGGY(write_while_protected) { emit(map(RWX, MAP_JIT), 1); }

BUGGY(write_in_new_thread) {
    uint32_t *code = map(RWX, MAP_JIT);
    pthread_jit_write_protect_np(0);
    emit(code, 1);
    in_thread(write_unasked, code);
}

BUGGY(run_while_writable) {
    uint32_t *code = with_function(1);
    call(code, 0);
    pthread_jit_write_protect_np(0);
    call(code, 0);
}

BUGGY(after_the_checks) {
    uint32_t *code = with_function(1);
    for (int i = 0; i < 25000; i++) pthread_jit_write_protect_np(0), pthread_jit_write_protect_np(1);
    emit(code, 2);
}

BUGGY(flush_only_data) {
    uint32_t *code = with_function(1);
    pthread_jit_write_protect_np(0);
    emit(code, 2);
    pthread_jit_write_protect_np(1);
    sys_dcache_flush(code, 8);
    call(code, 0);
}

CORRECT(refusals) {
    int private = MAP_PRIVATE | MAP_ANON;
    assert(mmap(NULL, SIZE, RWX, private, -1, 0) == MAP_FAILED && errno == EACCES);
    assert(mprotect(map(RW, 0), SIZE, RWX) && errno == EACCES);
    assert(mmap(map(RW, 0), SIZE, RWX, private | MAP_JIT | MAP_FIXED, -1, 0) == MAP_FAILED && errno == EINVAL);
    assert(mmap(NULL, SIZE, RWX, MAP_SHARED | MAP_ANON | MAP_JIT, -1, 0) == MAP_FAILED && errno == EINVAL);
    assert(mprotect(map(RWX, MAP_JIT), SIZE, RX) && errno == EACCES);
}

CORRECT(reserve_then_commit) {
    uint32_t *code = map(PROT_NONE, MAP_JIT);
    assert(!mprotect(code, SIZE / 2, RWX));
    install(code, 4);
    assert(call(code, 0) == 4 && !munmap(code, SIZE));
    assert(call(with_function(5), 0) == 5);
}

CORRECT(without_map_jit) {
    uint32_t *code = map(RW, 0);
    pthread_jit_write_protect_np(0);
    emit(code, 6);
    assert(!mprotect(code, SIZE, RX));
    sys_icache_invalidate(code, 8);
    assert(call(code, 0) == 6);
}

static uint32_t *shared;
static int latest;

static void *run_latest(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int seen = 0; seen < 200;) {
        seen = __atomic_load_n(&latest, __ATOMIC_ACQUIRE);
        __asm__ volatile("isb");
        assert(call(shared + 2 * seen, 0) == seen);
    }
    return NULL;
}

CORRECT(one_writes_while_others_run) {
    pthread_t threads[2];
    shared = with_function(0);
    for (int i = 0; i < 2; i++) assert(!pthread_create(&threads[i], NULL, run_latest, NULL));
    for (int i = 1; i <= 200; i++) {
        install(shared + 2 * i, i);
        __atomic_store_n(&latest, i, __ATOMIC_RELEASE);
        if (i % 20 == 0) usleep(1000);
    }
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void *run_first(void *code) { return assert(call(code, 0) == 1), NULL; }

CORRECT(another_runs_while_this_may_write) {
    uint32_t *code = with_function(1);
    pthread_jit_write_protect_np(0);
    in_thread(run_first, code);
    emit(code + 2, 2);
}

static void rewrite_shared(void) { install(shared, 2), assert(call(shared, 0) == 2); }

CORRECT(forks) {
    shared = with_function(1);
    assert(!status_of(rewrite_shared) && call(shared, 0) == 1);
}

static sigjmp_buf escape;
static void leave(int number) { siglongjmp(escape, number); }

CORRECT(handles_its_own_faults) {
    signal(SIGSEGV, leave), signal(SIGBUS, leave);
    uint32_t *code = with_function(1), *guard = map(PROT_NONE, 0);
    assert(signal(SIGSEGV, leave) == leave);
    for (int i = 0; i < 3; i++) {
        if (!sigsetjmp(escape, 1)) emit(guard, 0), abort();
        install(code, i);
        assert(call(code, 0) == i);
    }
}
