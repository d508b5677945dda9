/* Moves a thread to a place between two system calls: back out of one that it has just entered, or on by single
 * instructions to where it writes to shared memory or has the runtime do so. A race needs no system call, but it does need
 * such a store. */
#include "jitter.h"
#include "kernel.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define GET_SIGNAL_MASK 0x420a
#define SET_SIGNAL_MASK 0x420b
#define HARDWARE_BREAKPOINT 4 /* TRAP_HWBKPT */
#define BIT(number) (1ULL << ((number) - 1))
#define CALL_STOP (SIGTRAP | 0x80)
#define MOST_RANGES 128
#define STACK_BYTES (16 << 10)
#define RUNTIME_STEP 7 /* what one counts for beside a step in the program, so that a walk soon gives up there */
#define LIBRARY_SECONDS 0.002 /* for one call of the runtime, which may spin until a held thread moves */

/* If the thread has stopped for a trap of ours, makes that a stop with no signal. */
bool take_trap(pid_t tid, int *status) {
    siginfo_t info;
    if (!WIFSTOPPED(*status) || *status >> 8 != SIGTRAP || ptrace(PTRACE_GETSIGINFO, tid, 0, &info)) return false;
    if (info.si_code != TRAP_TRACE && info.si_code != HARDWARE_BREAKPOINT) return false;
    *status |= PTRACE_EVENT_STOP << 16;
    return true;
}

/* A stop that was not expected is left for the main loop, and `status` becomes 0. */
static bool give_back(pid_t tid, int *status) {
    if (*status) trace_put_back(tid, *status);
    *status = 0;
    return false;
}

static bool advance(pid_t tid, int request, double seconds, int *status) {
    if (ptrace(request, tid, 0, 0) || !trace_wait(tid, seconds, status)) *status = 0;
    return *status;
}

/* Leaves a thread that has entered a call just before it. A signal that comes now is handled first. */
bool undo_call(pid_t tid, int *status) {
    struct place place;
    if (!read_place(tid, &place)) return false;
    replace_call(tid, &place);
    if (!advance(tid, PTRACE_SYSCALL, 0, status) || *status >> 8 != CALL_STOP) return give_back(tid, status);
    return_to_call(tid, &place);
    return true;
}

/* The program's own code is all but the C and C++ runtime, whose stores are many and well guarded. */
static struct { unsigned long long start, end; } own[MOST_RANGES];
static int own_count;

static void find_own_code(pid_t tid) {
    static const char *const runtime[] = {"/libc.so", "/libc-", "/ld-", "/libpthread", "/libm.so", "/libstdc++", "/libgcc_s", " [v"};
    char line[PATH_MAX + 256], access[5];
    FILE *maps = fopen(path_of("/proc/%d/maps", tid), "re");
    for (own_count = 0; maps && own_count < MOST_RANGES && fgets(line, sizeof line, maps);) {
        bool is_own = sscanf(line, "%llx-%llx %4s", &own[own_count].start, &own[own_count].end, access) == 3 && access[2] == 'x';
        for (size_t i = 0; is_own && i < sizeof runtime / sizeof *runtime; i++) is_own = !strstr(line, runtime[i]);
        own_count += is_own;
    }
    if (maps) fclose(maps);
}

static bool is_own(uint64_t address) {
    for (int i = 0; i < own_count; i++)
        if (address >= own[i].start && address < own[i].end) return true;
    return false;
}

/* The nearest pointers to the program's code on the stack. Among them is where the runtime returns to, or a new
 * thread's function. */
static int find_ways_back(pid_t tid, const struct place *place, uint64_t *addresses) {
    static char stack[STACK_BYTES];
    int memory = open(path_of("/proc/%d/mem", tid), O_RDONLY | O_CLOEXEC), count = 0;
    ssize_t size = pread(memory, stack, sizeof stack, place->stack);
    close(memory);
    if (is_own(place->link)) addresses[count++] = place->link;
    for (ssize_t at = 0; at + place->word_size <= size && count < BREAKPOINTS; at += place->word_size) {
        uint64_t word = 0;
        memcpy(&word, stack + at, place->word_size);
        if (is_own(word) && !memmem(addresses, count * sizeof word, &word, sizeof word)) addresses[count++] = word;
    }
    return count;
}

/* A step can cost as much as a hundred thousand instructions, so the runtime's code is left to run. */
static bool leave_runtime(pid_t tid, const struct place *place, int *status) {
    uint64_t addresses[BREAKPOINTS];
    int count = find_ways_back(tid, place, addresses);
    if (!count || !set_breakpoints(tid, addresses, count)) return set_breakpoints(tid, NULL, 0), false;
    advance(tid, PTRACE_SYSCALL, LIBRARY_SECONDS, status);
    set_breakpoints(tid, NULL, 0);
    if (take_trap(tid, status)) return true;
    if (*status >> 8 == CALL_STOP) undo_call(tid, status);
    else give_back(tid, status);
    return false;
}

/* A thread that has returned to the runtime has left no way back, and is stepped until that calls the program again,
 * as it does for a destructor or an exit handler. */
static bool step_to_sharing(struct thread *thread, int *status) {
    double began = now(), end = began + budget_left(STEPPING);
    pid_t tid = thread->tid;
    bool arrived = false;
    thread->was_stepped = true;
    for (struct place place; !arrived && thread->steps_left-- > 0 && now() < end;) {
        if (!read_place(tid, &place) || place.next == UNSAFE) break;
        bool in_own = is_own(place.pc), stores = in_own && place.next == STORES;
        thread->spot = place.pc % 4096;
        if (!in_own && thread->step == RAN_FREE) {
            thread->steps_left -= RUNTIME_STEP;
            if (!leave_runtime(tid, &place, status)) break;
        } else if (!in_own && thread->step != RETURNED) {
            thread->step = RAN_FREE, arrived = true;
        } else if (stores && thread->step != AT_STORE) {
            thread->step = AT_STORE, arrived = true;
        } else if (advance(tid, PTRACE_SINGLESTEP, 0, status) && take_trap(tid, status)) {
            thread->step = !in_own || place.next == RETURNS ? RETURNED : stores ? STORED : IN_OWN_CODE;
            thread->steps_left -= in_own ? 0 : RUNTIME_STEP, thread->stores_left -= arrived = stores;
        } else {
            give_back(tid, status);
            break;
        }
    }
    budget_spend(STEPPING, now() - began);
    return arrived;
}

/* A trap would unblock SIGTRAP, and reset its handler. */
static bool may_step(pid_t tid, uint64_t *mask) {
    if (budget_left(STEPPING) <= 0 || ptrace(GET_SIGNAL_MASK, tid, sizeof *mask, mask) || *mask & BIT(SIGTRAP)) return false;
    double began = now();
    find_own_code(tid);
    budget_spend(STEPPING, now() - began);
    return !(status_field(tid, "SigIgn", 16) & BIT(SIGTRAP));
}

/* Returns whether the thread has come to just before its next store, just after it, or into a call of the runtime. It
 * stops short of a system call. */
bool walk_to_sharing(struct thread *thread, int *status) {
    uint64_t mask;
    return thread->steps_left > 0 && may_step(thread->tid, &mask) && step_to_sharing(thread, status);
}

/* Lets a thread that is about to handle a signal go on through some stores, and sends it the signal again there. That
 * would be wrong for one that it takes in a system call, such as its own kill or the sigprocmask that unblocks it. */
bool defer_signal(struct thread *thread, int *status) {
    const uint64_t others = ~(BIT(SIGTRAP) | BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE));
    pid_t tid = thread->tid;
    int first = *status, number = WSTOPSIG(first);
    uint64_t mask, pc;
    siginfo_t info;
    if (number >= 32 || current_syscall(tid, &pc) >= 0 || pc == thread->call_pc) return false;
    if (!(status_field(tid, "SigCgt", 16) & BIT(number))) return false;
    if (!may_step(tid, &mask) || ptrace(PTRACE_GETSIGINFO, tid, 0, &info)) return false;
    ptrace(SET_SIGNAL_MASK, tid, sizeof mask, &(uint64_t){mask | others});
    while (thread->stores_left && step_to_sharing(thread, status)) continue;
    ptrace(SET_SIGNAL_MASK, tid, sizeof mask, &mask);
    if (*status == first) return false;
    thread->owed = info;
    return !syscall(SYS_tkill, tid, number);
}

/* Returns whether this is the signal that was deferred, which gets its first sender back. */
bool restore_signal(struct thread *thread, int number) {
    if (thread->owed.si_signo != number) return false;
    ptrace(PTRACE_SETSIGINFO, thread->tid, 0, &thread->owed);
    thread->owed.si_signo = 0;
    return true;
}
