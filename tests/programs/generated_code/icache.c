#include "jit.h"

#define CBZ_X0(words) (0xb4000000 | (words) << 5)

static uint32_t *with_function(int value) {
    uint32_t *code = map(RWX, 0);
    emit(code, value), flush(code, 2);
    assert(call(code, 0) == value);
    return code;
}

static void flush_inline(uint32_t *code) {
    __asm__ volatile("dc cvau, %0\ndsb ish\nic ivau, %0\ndsb ish\nisb" : : "r"(code) : "memory");
}

static void rewrite_protected(uint32_t *code, int value) {
    assert(!mprotect(code, SIZE, RW));
    emit(code, value);
    assert(!mprotect(code, SIZE, RX));
}

/* Counts x0 down, and returns 2 if it was 0 at first, or else 1. The branches are in different cache lines. */
static uint32_t *with_branches(void) {
    uint32_t *code = map(RWX, 0);
    code[0] = CBZ_X0(32), code[1] = 0xf1000400, code[2] = 0x54ffffe1; /* subs x0, x0, 1; b.ne .-4 */
    emit(code + 3, 1), emit(code + 32, 2), flush(code, 34);
    return code;
}

BUGGY(never_flushed) {
    uint32_t *code = map(RWX, 0);
    emit(code, 1), call(code, 0);
}

BUGGY(rewritten) {
    uint32_t *code = with_function(1);
    emit(code, 2), call(code, 0);
}

BUGGY(flush_too_short) {
    uint32_t *code = map(RWX, 0);
    for (int i = 0; i < 40; i++) code[i] = NOP;
    emit(code + 40, 1), flush(code, 42 / 4), call(code, 0);
}

BUGGY(behind_a_branch) {
    uint32_t *code = with_branches();
    emit(code + 32, 3);
    assert(call(code, 100000) == 1);
    call(code, 0);
}

BUGGY(protected_again) {
    uint32_t *code = map(RW, 0);
    rewrite_protected(code, 1), call(code, 0);
    rewrite_protected(code, 2), call(code, 0);
}

static void *run(void *code) { return (void *)call(code, 0); }

BUGGY(run_by_another_thread) {
    uint32_t *code = with_function(1);
    emit(code, 2), in_thread(run, code);
}

BUGGY(after_the_checks) {
    uint32_t *code = with_function(0);
    for (int i = 0; i < 1000; i++) emit(code, i), flush(code, 2), call(code, 0);
    emit(code, 1), call(code, 0);
}

/* The faults that the model handles must not be blamed for this. */
BUGGY(fails_for_another_reason) {
    uint32_t *code = with_function(1);
    emit(code, 2), flush(code, 2), call(code, 0);
    exit(3);
}

CORRECT(flushed) {
    uint32_t *code = with_function(0);
    for (int i = 1; i < 100; i++) emit(code, i), flush(code, 2), assert(call(code, 0) == i);
}

CORRECT(flushed_inline) {
    uint32_t *code = with_function(0);
    for (int i = 1; i < 100; i++) emit(code, i), flush_inline(code), assert(call(code, 0) == i);
}

CORRECT(synchronised_by_the_kernel) {
    uint32_t *code = map(RW, 0);
    rewrite_protected(code, 1), assert(call(code, 0) == 1);
    rewrite_protected(code, 2), flush(code, 2), assert(call(code, 0) == 2);
    assert(!madvise(code, SIZE, MADV_DONTNEED));
    rewrite_protected(code, 3), assert(call(code, 0) == 3);
}

CORRECT(unflushed_but_not_run) {
    uint32_t *code = with_branches();
    emit(code + 32, 3);
    assert(call(code, 5) == 1 && code[0] == CBZ_X0(32));
    flush(code + 32, 2);
    assert(call(code, 0) == 3);
}

CORRECT(data_among_the_code) {
    uint32_t *code = map(RWX, 0);
    code[0] = 0x18000040, code[1] = RET, flush(code, 2); /* ldr w0, .+8 */
    for (int i = 0; i < 600; i++) code[2] = i, assert(call(code, 0) == i);
}

CORRECT(stores_to_its_own_page) {
    uint32_t *code = map(RWX, 0);
    code[0] = 0xb9000000, code[1] = RET, flush(code, 2); /* str w0, [x0] */
    call(code, (long)(code + 8));
    assert(code[8] == (uint32_t)(uintptr_t)(code + 8));
}

CORRECT(mapped_twice) {
    int file = memfd_create("code", 0);
    assert(!ftruncate(file, SIZE));
    uint32_t *written = mmap(NULL, SIZE, RW, MAP_SHARED, file, 0), *code = mmap(NULL, SIZE, RX, MAP_SHARED, file, 0);
    for (int i = 0; i < 3; i++) emit(written, i), flush(code, 2), assert(call(code, 0) == i);
}

CORRECT(read_from_a_file) {
    uint32_t *code = with_function(1), next[2];
    int ends[2];
    emit(next, 2);
    assert(!pipe(ends) && write(ends[1], next, 8) == 8 && read(ends[0], code, 8) == 8);
    flush(code, 2), assert(call(code, 0) == 2);
}

CORRECT(in_static_memory_or_moved) {
    static _Alignas(SIZE) uint32_t fixed[SIZE / 4];
    assert(!mprotect(fixed, SIZE, RWX));
    emit(fixed, 1), flush(fixed, 2), assert(call(fixed, 0) == 1);
    uint32_t *moved = mremap(with_function(2), SIZE, 64 * SIZE, MREMAP_MAYMOVE);
    emit(moved, 3), flush(moved, 2), assert(call(moved, 0) == 3);
}

static void repair(int number, siginfo_t *info, void *context) { emit(info->si_addr, 9), flush(info->si_addr, 2); }

CORRECT(patched_by_its_own_handler) {
    struct sigaction action = {.sa_sigaction = repair, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    sigaction(SIGILL, &action, NULL);
    assert(call(with_function(1) + 16, 0) == 9);
}

/* Each kind of branch, which the model takes itself on a page that holds unflushed data. */
CORRECT(every_branch) {
    uint32_t *code = map(RWX, 0), *plain = mmap(NULL, SIZE, RWX, MAP_SHARED | MAP_ANON, -1, 0);
    uint32_t branches[22] = {0x34000060, 0x35000060, 0xb4000060, 0xb5000060, 0x36080060, 0xb7f80060};
    for (int condition = 0; condition < 16; condition++) branches[6 + condition] = 0x54000060 | condition;
    const long values[] = {0, 1, 2, -1, 1L << 32, INT64_MIN};
    for (int i = 0; i < 22; i++) {
        code[0] = 0xf100041f, code[1] = branches[i], emit(code + 2, 1), emit(code + 4, 2); /* cmp x0, 1 */
        memcpy(plain, code, 24), flush(code, 6), flush(plain, 6);
        code[100]++;
        for (int j = 0; j < 6; j++) assert(call(code, values[j]) == call(plain, values[j]));
    }
}
