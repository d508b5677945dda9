/* Follows every process and thread with ptrace. */
#include "supervisor.h"
#include "watch.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FREEZE_SECONDS 0.5

/* Stops and exits that were waited for while freezing a thread, and are still to be handled. */
static struct { pid_t tid; int status; } held[2 * MAX_TASKS];
static int held_count;

static int find_held(pid_t tid) {
    for (int i = 0; i < held_count; i++)
        if (held[i].tid == tid) return i;
    return -1;
}

static int release_held(int index) {
    int status = held[index].status;
    held[index] = held[--held_count];
    return status;
}

static void hold(pid_t tid, int status) {
    held[held_count].tid = tid;
    held[held_count++].status = status;
}

static bool wait_briefly(pid_t tid, int *status) {
    for (double end = now() + FREEZE_SECONDS; now() < end; nap(20)) {
        pid_t found = waitpid(tid, status, __WALL | WNOHANG);
        if (found) return found > 0;
        if (thread_state(tid) == 'Z') break;
    }
    return false;
}

/* The signal that a stopped thread was about to receive, or 0. */
static int pending_signal(int status) { return status >> 16 || WSTOPSIG(status) & 0x80 ? 0 : WSTOPSIG(status); }

bool trace_start(pid_t child) {
    long flags = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                 PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
    return syscall(SYS_ptrace, (long)PTRACE_SEIZE, (long)child, 0L, flags, OUR_OWN_CALL) == 0;
}

static void resume(pid_t tid, int status) {
    int event = status >> 16, number = pending_signal(status);
    if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tid, 0, 0); /* job control stopped it, so it stays stopped */
        return;
    }
    if (event == PTRACE_EVENT_EXEC) note_exec(tid);
    if (number) note_signal(tid, number);
    ptrace(PTRACE_CONT, tid, 0, (long)number);
}

/* Handles stops until something exits. Returns 0 when there is nothing more for now, and -1 when
 * no process is left. */
pid_t trace_next_exit(int *status) {
    for (int round = 0; round < 1024; round++) {
        pid_t tid = held_count ? held[held_count - 1].tid : waitpid(-1, status, __WALL | WNOHANG);
        if (tid <= 0) return tid;
        if (held_count) *status = release_held(held_count - 1);
        if (!WIFSTOPPED(*status)) return tid;
        resume(tid, *status);
        int event = *status >> 16;
        bool is_new_task = event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE;
        if (is_new_task && watch_note_task()) break;
    }
    raise(SIGCHLD); /* come back after a look at the clock and the limits */
    return 0;
}

/* Stops a thread until trace_next_exit or trace_resume_frozen lets it go. */
bool trace_freeze(pid_t tid) {
    int status, index = find_held(tid);
    if (index >= 0) return WIFSTOPPED(held[index].status);
    if (held_count == 2 * MAX_TASKS || ptrace(PTRACE_INTERRUPT, tid, 0, 0) || !wait_briefly(tid, &status)) return false;
    hold(tid, status);
    return WIFSTOPPED(status);
}

void trace_resume_frozen(pid_t tid, int extra_signal) {
    int index = find_held(tid);
    if (index < 0 || !WIFSTOPPED(held[index].status)) return;
    if (extra_signal) syscall(SYS_tkill, tid, extra_signal);
    ptrace(PTRACE_CONT, tid, 0, (long)pending_signal(release_held(index)));
}

/* qemu-user updates a guest's registers only when it leaves generated code. A signal makes it leave,
 * and the first system call after the handler has returned comes before the guest could notice. */
void trace_settle(pid_t tid, int number) {
    int index = find_held(tid), returns = 0;
    if (index < 0 || !WIFSTOPPED(held[index].status) || current_syscall(tid, NULL) >= 0) return;
    if (pending_signal(held[index].status)) return; /* it may be fatal */
    int status = release_held(index);
    syscall(SYS_tkill, tid, number);
    for (int round = 0; round < 16 && returns < 3 && WIFSTOPPED(status); round++) {
        ptrace(PTRACE_SYSCALL, tid, 0, (long)pending_signal(status));
        if (!wait_briefly(tid, &status)) {
            trace_freeze(tid);
            return;
        }
        if (WSTOPSIG(status) & 0x80 && (returns || current_syscall(tid, NULL) == SYS_rt_sigreturn)) returns++;
    }
    hold(tid, status);
}

/* Lets one process run until `number` is about to kill it, and leaves that thread frozen. */
bool trace_await_death(pid_t pid, int number, double seconds) {
    static pid_t tids[MAX_TASKS];
    for (double end = now() + seconds; now() < end; nap(200)) {
        for (int i = list_threads(pid, tids) - 1, status; i >= 0; i--) {
            if (held_count == 2 * MAX_TASKS || waitpid(tids[i], &status, __WALL | WNOHANG) <= 0) continue;
            hold(tids[i], status);
            if (!WIFSTOPPED(status)) continue;
            if (pending_signal(status) == number && !(status_field(pid, "SigCgt", 16) >> (number - 1) & 1)) return true;
            trace_resume_frozen(tids[i], 0);
        }
    }
    return false;
}

bool trace_detach(pid_t tid) {
    return trace_freeze(tid) && !ptrace(PTRACE_DETACH, tid, 0, (long)pending_signal(release_held(find_held(tid))));
}
