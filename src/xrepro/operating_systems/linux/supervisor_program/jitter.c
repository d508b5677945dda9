/* Sees each stop of each thread before the rest of the supervisor does, and keeps some threads stopped for a while.
 *
 * Stopping a thread inside a system call would cut that call short, which no busy machine does. So threads are followed
 * from call to call, and only one that is known to be between two is ever interrupted. */
#include "jitter.h"
#include "kernel.h"

#include <string.h>
#include <sys/wait.h>

#define MOST_THREADS (4 * MAX_TASKS)
#define STOP_SECONDS 60e-6 /* the most that a stop is taken to cost a thread, on real hardware */
#define FRESH_CALLS 200    /* a thread that has made more leaves the last of the budget to the others */
#define RESERVE 0.06
#define QUIET_SECONDS 0.001
#define NAMING_SECONDS 0.05
#define WALK_STEPS 1200

static struct thread threads[MOST_THREADS];
static int thread_count, long_holds, brief_holds;
static unsigned stops;
static double accounted, last_stop;
static bool is_on, is_awake, has_timer;

static struct thread *find(pid_t tid) {
    for (int i = thread_count - 1; i >= 0; i--)
        if (threads[i].tid == tid) return &threads[i];
    return NULL;
}

static struct thread *find_or_add(pid_t tid) {
    struct thread *thread = find(tid);
    if (thread || thread_count == MOST_THREADS) return thread;
    threads[thread_count] = (struct thread){.tid = tid, .is_new = true};
    return &threads[thread_count++];
}

/* Charges the time since the last call to whatever kept the program back. */
static double account(void) {
    double time = now(), stop_ends = last_stop + STOP_SECONDS * (options.emulated ? 1 : options.slowdown);
    if (long_holds || brief_holds) budget_spend(long_holds ? LONG_HOLDS : BRIEF_HOLDS, time - accounted);
    else if (is_awake) budget_spend(FOLLOWING, time - accounted);
    else if (stop_ends > accounted) budget_spend(FOLLOWING, (time < stop_ends ? time : stop_ends) - accounted);
    return accounted = time;
}

void jitter_begin(pid_t child) {
    if (!(is_on = options.seeds)) return;
    thread_count = long_holds = brief_holds = has_timer = 0;
    dice_begin(), budget_begin(), report_begin();
    accounted = now();
    *find_or_add(child) = (struct thread){.tid = child, .name = 1, .is_alone = true};
}

static bool begin_hold(struct thread *thread, struct hold hold, int status) {
    double left = options.only_holds || !thread->name ? hold.seconds : budget_left(hold.is_long ? LONG_HOLDS : BRIEF_HOLDS);
    if (!hold.seconds || left < hold.seconds / 2) return false;
    report_hold_begins(thread, &hold);
    thread->held_since = account(), thread->stops_before = stops;
    thread->held_until = thread->held_since + (hold.seconds < left ? hold.seconds : left);
    thread->hold = hold, thread->status = status;
    ++*(hold.is_long ? &long_holds : &brief_holds);
    return true;
}

static void end_hold(struct thread *thread) {
    if (!thread->held_until) return;
    double time = account();
    bool was_idle = thread->hold.may_end_early && time < thread->held_until && thread->stops_before == stops;
    report_hold_ends(thread, time - thread->held_since, was_idle);
    thread->held_until = 0;
    --*(thread->hold.is_long ? &long_holds : &brief_holds);
}

/* Holds nothing from here on, so that a hang is seen as it is. */
void jitter_end(void) {
    for (struct thread *thread = threads; is_on && thread < threads + thread_count; thread++)
        if (thread->held_until) end_hold(thread), trace_put_back(thread->tid, thread->status);
    is_on = false;
}

/* `tid` is gone. */
void jitter_forget(pid_t tid) {
    struct thread *thread = is_on ? find(tid) : NULL;
    if (thread) end_hold(thread), *thread = threads[--thread_count];
}

/* Another part of the supervisor wants the thread, and may resume it in its own way. */
void jitter_give_up(pid_t tid) {
    struct thread *thread = is_on ? find(tid) : NULL;
    if (!thread) return;
    if (thread->held_until) end_hold(thread), trace_put_back(tid, thread->status);
    thread->is_followed = false, thread->interrupt_at = 0;
}

static struct hold reach(struct thread *thread, enum moment moment) {
    struct hold hold = dice_hold(thread, moment);
    double before = now();
    if (report_moment(thread, moment))
        for (struct thread *other = threads; other < threads + thread_count; other++)
            if (other->held_until) other->held_until += now() - before;
    if (thread->stores_left <= 0 && (thread->stores_left = dice_walk(thread, &hold))) thread->steps_left = WALK_STEPS;
    return hold;
}

/* For a thread that is about to run the program's code. Returns whether it is not to be resumed now. */
static bool walk(struct thread *thread, int *status) {
    bool is_held = false;
    while (!is_held && !thread->in_call && (account(), walk_to_store(thread, status)))
        accounted = now(), is_held = begin_hold(thread, dice_hold(thread, STORE), *status);
    accounted = now(); /* stepping has its own account */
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
    has_timer |= purpose == SETS_TIMER;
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
    struct thread *child = ptrace(PTRACE_GETEVENTMSG, parent->tid, 0, &tid) ? NULL : find_or_add(tid);
    parent->purpose = SPAWNS, parent->is_alone = false;
    if (!child) return;
    child->can_undo = parent->can_undo;
    child->rank = ++parent->children;
    child->name = dice_mix(parent->name, child->rank);
    report_spawn(parent, child);
    if (child->is_new && child->held_until) end_hold(child), trace_put_back(child->tid, child->status);
}

static bool at_signal(struct thread *thread, int *status, bool was_followed) {
    int number = WSTOPSIG(*status);
    thread->stores_left = thread->calls = 0;
    if (thread->was_stepped) take_trap(thread->tid, status); /* another stop can come between a step and its trap */
    if (restore_signal(thread, number) || is_fault(number) || number == SIGSTOP) return false;
    if (number == SIGURG) return false; /* Go's own scheduler */
    struct hold hold = reach(thread, SIGNAL);
    bool is_timer = number == SIGALRM || number == SIGPROF || number == SIGVTALRM;
    if (thread->stores_left && (was_followed || is_timer)) defer_signal(thread, status), accounted = now();
    thread->stores_left = 0;
    return !*status || begin_hold(thread, hold, *status);
}

/* Returns whether the thread stays stopped, until jitter_next_due gives it back. May change what it is stopped for. */
bool jitter_holds(pid_t tid, int *status) {
    unsigned long message = 0;
    int event = *status >> 16;
    if (!is_on) return false;
    if (event == PTRACE_EVENT_EXEC && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &message) && (pid_t)message != tid) jitter_forget(message);
    struct thread *thread = find_or_add(tid);
    if (!thread) return false;
    end_hold(thread); /* it has been killed */
    last_stop = account(), is_awake = true, stops++;
    bool was_interrupted = thread->is_interrupted, was_followed = thread->is_followed;
    thread->is_followed = thread->is_interrupted = false, thread->interrupt_at = 0;
    if (WSTOPSIG(*status) & 0x80) return at_call(thread, status, was_interrupted);

    thread->in_call = event && event != PTRACE_EVENT_STOP;
    if (!event) return at_signal(thread, status, was_followed);
    if (event == PTRACE_EVENT_STOP && WSTOPSIG(*status) == SIGTRAP) {
        if (!thread->is_new) return was_interrupted && hold_or_walk(thread, COMPUTING, status);
        if (!thread->name) return begin_hold(thread, (struct hold){.seconds = NAMING_SECONDS}, *status);
        thread->is_new = false;
        return hold_or_walk(thread, START, status);
    }
    thread->calls = 0;
    if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE) name_child(thread);
    if (event == PTRACE_EVENT_EXEC) thread->purpose = OTHER, thread->stores_left = 0, thread->can_undo = false, thread->is_alone = true;
    if (event != PTRACE_EVENT_EXIT || (was_followed && thread->purpose == ENDS)) return false;
    /* A process takes its time to die of a signal. */
    return (pid_t)status_field(tid, "Tgid", 10) == tid && !ptrace(PTRACE_GETEVENTMSG, tid, 0, &message) && WIFSIGNALED(message) &&
           !is_fault(WTERMSIG(message)) && begin_hold(thread, reach(thread, END), *status);
}

/* For a thread that is being resumed: whether it is to stop at its system calls. One that makes too many runs free until
 * it starts a thread or gets a signal. */
bool jitter_follows(pid_t tid) {
    struct thread *thread = is_on ? find(tid) : NULL;
    if (!thread || thread->calls == UINT32_MAX) return false;
    thread->is_followed = thread->in_call || budget_left(FOLLOWING) > (thread->calls > FRESH_CALLS ? RESERVE : 0);
    if (thread->is_followed && !thread->in_call && thread->can_undo) thread->interrupt_at = now() + dice_interrupt(thread);
    return thread->is_followed;
}

/* Whether nothing can happen until a long hold ends. */
static bool is_stuck(void) {
    if (has_timer || brief_holds) return false;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (!thread->held_until && !(thread->is_followed && thread->in_call && thread->purpose != SLEEPS)) return false;
    for (struct thread *thread = threads; thread < threads + thread_count && thread < threads + 32; thread++)
        if (!thread->held_until && strchr("Rt", thread_state(thread->tid))) return false;
    return true;
}

/* A thread whose hold is over, or 0. */
pid_t jitter_next_due(int *status) {
    static double looked;
    if (!is_on) return 0;
    double time = account();
    struct thread *first = NULL;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
        if (thread->interrupt_at && thread->interrupt_at <= time) {
            thread->interrupt_at = 0;
            thread->is_interrupted = !ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
        }
        if (thread->held_until && (!first || thread->held_until < first->held_until)) first = thread;
    }
    if (!first) return 0;
    if (first->held_until > time) {
        if (!first->hold.may_end_early || time < last_stop + QUIET_SECONDS || time < looked + QUIET_SECONDS) return 0;
        looked = time;
        if (!is_stuck()) return 0;
    }
    end_hold(first);
    last_stop = time, first->is_new = false, *status = first->status;
    return first->hold.moment != SIGNAL && first->hold.moment != END && walk(first, status) ? 0 : first->tid;
}

/* Seconds until there is something to do, if that is less than `longest`. */
double jitter_patience(double longest) {
    if (!is_on) return longest;
    double time = account();
    if (is_awake) last_stop = time, is_awake = false;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
        double due = thread->held_until ? thread->held_until : thread->interrupt_at;
        if (due && due - time < longest) longest = due - time;
        if (thread->held_until && thread->hold.may_end_early && longest > QUIET_SECONDS) longest = QUIET_SECONDS;
    }
    return longest;
}
