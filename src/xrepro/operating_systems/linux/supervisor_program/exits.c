/* A run that fails without a crash: which processes exited with an error, and where. It is not known until the end
 * whether the run fails, so only a few small processes are saved, and their files are not copied until then. */
#include "supervisor.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define LISTED 1024         /* the last exits */
#define KEPT 8              /* the last snapshots */
#define MOST_FAULTS 64      /* more are a garbage collector's or a JIT's way of working */
#define SMALL_KIB (32 << 10)

/* exit_group in a 32-bit program on this 64-bit kernel */
#if defined(__x86_64__)
#define NARROW_EXIT_GROUP 252
#elif defined(__aarch64__)
#define NARROW_EXIT_GROUP 248
#else
#define NARROW_EXIT_GROUP SYS_exit_group
#endif

static struct failed {
    pid_t pid, parent, after; /* after: the latest crash */
    int code;
    bool system, followed, faulted, forked; /* followed: a sibling ended after it */
    char program[NAME_MAX + 1];
} exits[LISTED];
static unsigned exit_count, kept_count, fault_count;
static int kept[KEPT];
static long attempts;
static pid_t first, faulted[MOST_FAULTS];

void exits_begin(pid_t child) {
    first = child;
    exit_count = kept_count = fault_count = attempts = 0;
}

static bool has_faulted(pid_t pid) {
    for (unsigned i = 0; i < fault_count && i < MOST_FAULTS; i++)
        if (faulted[i] == pid) return true;
    return false;
}

static bool may_save(pid_t tid) {
    return attempts++ < options.max_exits && (options.large_exits || status_field(tid, "RssAnon", 10) < SMALL_KIB);
}

/* Leaves the event open. */
static void save(const char *event, pid_t pid, pid_t tid) {
    double started = now();
    if (kept_count >= KEPT) discard_snapshot(kept[kept_count % KEPT]);
    event_process(event, pid, tid);
    event_number("tid", tid);
    kept[kept_count++ % KEPT] = write_snapshot(pid, tid, true);
    count_recording_time(started);
}

/* As a subshell is, which has its parent's command line. */
static bool is_fork_of(pid_t tid, pid_t parent) {
    char own[4096], other[4096];
    ssize_t size = read_file(path_of("/proc/%d/cmdline", tid), own, sizeof own);
    return size > 0 && size == read_file(path_of("/proc/%d/cmdline", parent), other, sizeof other) && !memcmp(own, other, size);
}

/* `tid` is about to exit, and still has its memory. */
void note_exiting(pid_t tid, int status) {
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (!code && !exit_count) return;
    long call = current_syscall(tid, NULL);
    if (call != SYS_exit_group && call != NARROW_EXIT_GROUP) return; /* another thread's doing */
    pid_t pid = status_field(tid, "Tgid", 10), parent = status_field(tid, "PPid", 10);
    for (unsigned i = 0; i < exit_count && i < LISTED; i++) exits[i].followed |= exits[i].parent == parent;
    if (!code) return;
    struct failed *entry = &exits[exit_count++ % LISTED];
    *entry = (struct failed){pid, parent, last_crashed, code, is_system_program(tid), false, has_faulted(pid),
                             last_crashed && is_fork_of(tid, parent), ""};
    snprintf(entry->program, sizeof entry->program, "%s", base_name(program_of(tid)));
    /* A system's interpreter may be exiting from its handler. The first process's failure is the run's. */
    if (entry->system && !entry->faulted) return;
    if ((pid == first && options.max_exits) || may_save(tid)) save("exiting", pid, tid), event_end();
}

/* `tid` is about to receive a fault that it has a handler for. Returns false if it has been given the signal. */
bool note_caught_fault(pid_t tid, const siginfo_t *info) {
    bool is_refusal = info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR;
    if (options.model_faults && (is_refusal || info->si_signo == SIGILL)) return true;
    if (fault_count >= MOST_FAULTS) return fault_count = MOST_FAULTS + 1, true;
    pid_t pid = faulted[fault_count++] = status_field(tid, "Tgid", 10);
    /* Libraries try instructions to learn what the processor has. */
    if (info->si_signo == SIGILL || is_system_program(tid) || !may_save(tid)) return true;
    bool is_delivered = info->si_code > 0 && is_emulated(tid);
    if (is_delivered && !trace_reach_guest_fault(tid, info->si_signo)) return false;
    save("caught", pid, tid);
    event_text("signal", signal_name(info->si_signo));
    if (info->si_code > 0) event_text("address", path_of("%llx", (unsigned long long)(uintptr_t)info->si_addr));
    event_end();
    return !is_delivered;
}

/* Returns whether any snapshot was kept. */
bool exits_end(bool failed) {
    for (unsigned i = 0; i < kept_count && i < KEPT; i++) (failed ? finish_snapshot : discard_snapshot)(kept[i]);
    for (unsigned i = exit_count > LISTED ? exit_count - LISTED : 0; i < exit_count; i++) {
        const struct failed *entry = &exits[i % LISTED];
        event_begin("exit");
        event_number("pid", entry->pid);
        event_number("parent", entry->parent);
        event_number("after", entry->after);
        event_number("forked", entry->forked);
        event_number("code", entry->code);
        event_text("program", entry->program);
        event_number("system", entry->system);
        event_number("followed", entry->followed);
        event_number("faulted", entry->faulted && fault_count <= MOST_FAULTS);
        event_end();
    }
    return failed && kept_count;
}
