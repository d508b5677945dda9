/* Follows every process and thread with ptrace. */
#include "supervisor.h"
#include "kernel.h"
#include "watch.h"

#include <signal.h>
#include <string.h>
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
    const struct timespec moment = {0, 1000000};
    sigset_t children;
    pid_t found = 0;
    sigemptyset(&children), sigaddset(&children, SIGCHLD);
    for (double end = now() + FREEZE_SECONDS; now() < end && !(found = waitpid(tid, status, __WALL | WNOHANG));)
        if (sigtimedwait(&children, NULL, &moment) < 0 && thread_state(tid) == 'Z') break;
    raise(SIGCHLD); /* it may have been of another thread */
    return found > 0;
}

/* For a thread that was resumed for a few instructions, and is interrupted after `seconds` unless that is 0. Returns
 * whether it has stopped. Waiting for it alone could take for ever, since a process's death waits for all its threads. */
bool trace_wait(pid_t tid, double seconds, int *status) {
    sigset_t children;
    sigemptyset(&children), sigaddset(&children, SIGCHLD);
    for (double end = now() + seconds; held_count < 2 * MAX_TASKS;) {
        pid_t found = waitpid(-1, status, __WALL | (seconds ? WNOHANG : 0));
        if (found < 0 || (found == tid && WIFSTOPPED(*status))) return found > 0;
        if (found) {
            trace_put_back(found, *status);
            if (strchr("XZ", thread_state(tid))) return false;
        } else if (now() > end) {
            ptrace(PTRACE_INTERRUPT, tid, 0, 0), seconds = 0;
        } else {
            sigtimedwait(&children, NULL, &(struct timespec){0, 500000});
        }
    }
    return false;
}

/* Leaves a stop or an exit for trace_next_exit. */
void trace_put_back(pid_t tid, int status) {
    if (held_count < 2 * MAX_TASKS) hold(tid, status);
    else ptrace(PTRACE_CONT, tid, 0, 0);
    raise(SIGCHLD);
}

/* The signal that a stopped thread was about to receive, or 0. */
static int pending_signal(int status) { return status >> 16 || WSTOPSIG(status) & 0x80 ? 0 : WSTOPSIG(status); }

bool trace_start(pid_t child) {
    long flags = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                 PTRACE_O_TRACEEXIT | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL;
    return syscall(SYS_ptrace, (long)PTRACE_SEIZE, (long)child, 0L, flags, OUR_OWN_CALL) == 0;
}

static void resume(pid_t tid, int status) {
    int event = status >> 16, number = pending_signal(status);
    unsigned long message;
    if (event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tid, 0, 0); /* job control stopped it, so it stays stopped */
        return;
    }
    if (event == PTRACE_EVENT_EXEC) restore_variables(tid), note_exec(tid), runner_note_exec(tid);
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK) runner_note_child(tid);
    if (WSTOPSIG(status) & 0x80 && runner_is_killing(tid)) return;
    if (event == PTRACE_EVENT_EXIT && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &message)) note_exiting(tid, message);
    if (event == PTRACE_EVENT_SECCOMP && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &message) && message == GUEST_STACK_STOP) {
        guest_stack_place(tid);
    } else if (event == PTRACE_EVENT_SECCOMP) {
        hold(tid, status); /* it may be the one to let go of */
        guard_hand_over_stopped(tid);
        trace_resume_frozen(tid, 0);
        return;
    }
    if (number && !note_signal(tid, number)) return;
    ptrace(jitter_follows(tid) || runner_is_followed(tid) ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0, (long)number);
}

/* Handles stops until something exits. Returns 0 when there is nothing more for now, and -1 when
 * no process is left. */
pid_t trace_next_exit(int *status) {
    for (int round = 0; round < 1024; round++) {
        for (pid_t due; (due = jitter_next_due(status));) resume(due, *status);
        pid_t tid = held_count ? held[held_count - 1].tid : waitpid(-1, status, __WALL | WNOHANG);
        if (tid <= 0) return tid;
        if (held_count) *status = release_held(held_count - 1);
        if (!WIFSTOPPED(*status)) return jitter_forget(tid), tid;
        if (!jitter_holds(tid, status)) resume(tid, *status);
        int event = *status >> 16;
        bool is_new_task = event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE;
        if (is_new_task && watch_note_task()) break;
    }
    raise(SIGCHLD); /* come back after a look at the clock and the limits */
    return 0;
}

/* Stops a thread until trace_next_exit or trace_resume_frozen lets it go. */
bool trace_freeze(pid_t tid) {
    jitter_give_up(tid);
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

/* Lets a frozen thread run one instruction. Returns false if anything else came of it. */
bool trace_step(pid_t tid) {
    int index = find_held(tid), status;
    if (index < 0 || !WIFSTOPPED(held[index].status) || pending_signal(held[index].status)) return false;
    if (ptrace(PTRACE_SINGLESTEP, tid, 0, 0)) return false;
    release_held(index);
    if (!wait_briefly(tid, &status) && (ptrace(PTRACE_INTERRUPT, tid, 0, 0) || !wait_briefly(tid, &status))) return false;
    /* A step that was cut short in a system call still has its trap to come, which would kill the program. */
    if (WIFSTOPPED(status) && status >> 16 && status_field(tid, "SigPnd", 16) >> (SIGTRAP - 1) & 1)
        if (ptrace(PTRACE_CONT, tid, 0, 0) || !wait_briefly(tid, &status)) return false;
    bool stepped = WIFSTOPPED(status) && pending_signal(status) == SIGTRAP;
    hold(tid, stepped ? status | PTRACE_EVENT_STOP << 16 : status); /* the trap is ours, and not the program's */
    return stepped;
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

/* Gives qemu-user a fault in generated code, and freezes it once it has worked out the guest's registers. That is
 * at its second system call, unless the fault was its own affair and its handler returns. */
bool trace_reach_guest_fault(pid_t tid, int number) {
    int status = 0, stops = 0;
    for (; stops < 3; stops++) {
        ptrace(PTRACE_SYSCALL, tid, 0, stops ? 0L : (long)number);
        if (!wait_briefly(tid, &status)) return false;
        if (!WIFSTOPPED(status) || !(WSTOPSIG(status) & 0x80) || current_syscall(tid, NULL) == SYS_rt_sigreturn) break;
    }
    hold(tid, status);
    return stops == 3;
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

bool trace_is_job_stopped(pid_t tid) {
    int status = trace_freeze(tid) ? held[find_held(tid)].status : 0;
    return status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
}

/* For threads that have been killed: not even SIGKILL moves one that has stopped on its way out. */
void trace_release_frozen(void) {
    while (held_count) ptrace(PTRACE_CONT, held[--held_count].tid, 0, 0);
}

bool trace_detach(pid_t tid) {
    if (!trace_freeze(tid)) return false;
    jitter_forget(tid);
    return !ptrace(PTRACE_DETACH, tid, 0, (long)pending_signal(release_held(find_held(tid))));
}
