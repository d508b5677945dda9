/* Sees each stop of each thread before the rest of the supervisor does, and keeps some threads stopped for a while.
 *
 * Stopping a thread inside a system call would cut that call short, which no busy machine does. So threads are followed
 * from call to call, and only one that is known to be between two is ever interrupted. */
#include "jitter.h"
#include "kernel.h"

#include <sys/wait.h>

#define FRESH_CALLS 200 /* a thread that has made more leaves the last of the budget to the others */
#define RESERVE 0.06
#define NAMING_SECONDS 0.05 /* for which a new thread waits until its parent has reported it */
#define WALK_STEPS 1200

static struct hold reach(struct thread *thread, enum moment moment) {
    struct hold hold = dice_hold(thread, moment);
    double before = now();
    if (report_moment(thread, moment)) lengthen_holds(now() - before);
    if (thread->stores_left <= 0 && (thread->stores_left = dice_walk(thread, &hold))) thread->steps_left = WALK_STEPS;
    return hold;
}

/* For a thread that is about to run the program's code. Returns whether it is not to be resumed now. */
bool walk(struct thread *thread, int *status) {
    static const enum moment moments[] = {[AT_STORE] = BEFORE_STORE, [STORED] = AFTER_STORE, [RAN_FREE] = LIBRARY_CALL};
    bool is_held = false;
    while (!is_held && !thread->in_call && thread->stores_left > 0 && step_apart(walk_to_sharing, thread, status))
        is_held = begin_hold(thread, dice_hold(thread, moments[thread->step]), *status);
    if (thread->steps_left <= 0) thread->stores_left = 0;
    return is_held || !*status;
}

static bool hold_or_walk(struct thread *thread, enum moment moment, int *status) {
    return begin_hold(thread, reach(thread, moment), *status) || walk(thread, status);
}

static bool at_call(struct thread *thread, int *status, bool was_interrupted) {
    static const enum moment after[] = {[OTHER] = CALL, [WAITS] = AFTER_WAIT, [SLEEPS] = AFTER_SLEEP, [SENDS] = AFTER_SEND,
                                        [SPAWNS] = SPAWN, [ENDS] = CALL, [SETS_TIMER] = AFTER_SEND};
    enum call_stop stop = read_call(thread);
    thread->in_call = stop != CALL_EXIT;
    if (stop == UNKNOWN_STOP) thread->calls = UINT32_MAX;
    if (stop != CALL_ENTRY) return stop == CALL_EXIT && hold_or_walk(thread, after[thread->purpose], status);

    enum purpose purpose = thread->purpose;
    struct hold hold = {0};
    if (purpose == SETS_TIMER) note_timer();
    thread->calls += !thread->repeats_call;
    if (thread->calls == 1) thread->can_undo = read_place(thread->tid, &(struct place){0});
    if (!thread->repeats_call && purpose != OTHER && purpose != SETS_TIMER)
        hold = reach(thread, purpose == ENDS ? END : purpose == SENDS ? BEFORE_SEND : BEFORE_WAIT);
    /* Our interrupt is still to come, and must not find it in the call. */
    thread->repeats_call = (was_interrupted || hold.is_long) && undo_call(thread->tid, status);
    thread->in_call = !thread->repeats_call;
    return !*status || begin_hold(thread, hold, *status);
}

static void name_child(struct thread *parent) {
    unsigned long tid;
    struct thread *child = ptrace(PTRACE_GETEVENTMSG, parent->tid, 0, &tid) ? NULL : find_or_add_thread(tid);
    unsigned place = parent->since_exec ? parent->since_exec++ : 0;
    parent->purpose = SPAWNS;
    if (!child) return;
    /* qemu-user starts a thread of its own before the program can. */
    child->is_monitor = place && place <= 2 && place == 1u + is_emulated(parent->tid) && is_go(parent->tid);
    child->is_go = parent->is_go |= child->is_monitor;
    child->can_undo = parent->can_undo;
    child->rank = ++parent->children;
    child->name = dice_mix(parent->name, child->rank);
    report_spawn(parent, child);
    if (child->is_new && child->held_until) end_hold(child), trace_put_back(child->tid, child->status);
}

static void note_new_program(struct thread *thread) {
    thread->purpose = OTHER, thread->stores_left = 0, thread->since_exec = 1;
    thread->can_undo = thread->is_monitor = thread->is_go = false;
}

static bool at_signal(struct thread *thread, int *status, bool was_followed) {
    int number = WSTOPSIG(*status);
    thread->stores_left = thread->calls = 0;
    if (thread->was_stepped) take_trap(thread->tid, status); /* another stop can come between a step and its trap */
    if (restore_signal(thread, number) || is_fault(number) || number == SIGSTOP) return false;
    if (number == SIGURG) return false; /* Go's own scheduler */
    struct hold hold = reach(thread, SIGNAL);
    bool is_timer = number == SIGALRM || number == SIGPROF || number == SIGVTALRM;
    if (thread->stores_left && (was_followed || is_timer)) step_apart(defer_signal, thread, status);
    thread->stores_left = 0;
    return !*status || begin_hold(thread, hold, *status);
}

/* Returns whether the thread stays stopped, until jitter_next_due gives it back. May change what it is stopped for. */
bool jitter_holds(pid_t tid, int *status) {
    unsigned long message = 0;
    int event = *status >> 16;
    if (!options.seeds) return false;
    if (event == PTRACE_EVENT_EXEC && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &message) && (pid_t)message != tid) jitter_forget(message);
    struct thread *thread = find_or_add_thread(tid);
    if (!thread) return false;
    note_stop(thread);
    bool was_interrupted = thread->is_interrupted, was_followed = thread->is_followed;
    thread->is_followed = thread->is_interrupted = false, thread->interrupt_at = 0, thread->step = RAN_FREE;
    if (WSTOPSIG(*status) & 0x80) return at_call(thread, status, was_interrupted);

    thread->in_call = event && event != PTRACE_EVENT_STOP;
    if (!event) return at_signal(thread, status, was_followed);
    if (event == PTRACE_EVENT_STOP && WSTOPSIG(*status) == SIGTRAP) {
        if (!thread->is_new) return was_interrupted && hold_or_walk(thread, COMPUTING, status);
        if (!thread->name) return begin_hold(thread, (struct hold){.seconds = NAMING_SECONDS}, *status);
        thread->is_new = false;
        return !thread->is_monitor && hold_or_walk(thread, START, status);
    }
    thread->calls = 0;
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE) name_child(thread);
    if (event == PTRACE_EVENT_EXEC) note_new_program(thread);
    if (event != PTRACE_EVENT_EXIT || (was_followed && thread->purpose == ENDS)) return false;
    /* A process takes its time to die of a signal. */
    return (pid_t)status_field(tid, "Tgid", 10) == tid && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &message) && WIFSIGNALED(message) &&
           !is_fault(WTERMSIG(message)) && begin_hold(thread, reach(thread, END), *status);
}

/* For a thread that is being resumed: whether it is to stop at its system calls. One that makes too many runs free until
 * it starts a thread or gets a signal. */
bool jitter_follows(pid_t tid) {
    struct thread *thread = find_thread(tid);
    if (!thread || thread->calls == UINT32_MAX || thread->is_monitor) return false;
    thread->is_followed = thread->in_call || budget_left(FOLLOWING) > (thread->calls > FRESH_CALLS ? RESERVE : 0);
    if (thread->is_followed && !thread->in_call && thread->can_undo) thread->interrupt_at = now() + dice_interrupt(thread);
    return thread->is_followed;
}
