/* The threads that jitter knows, and when it lets go of those that it holds. */
#include "jitter.h"
#include "kernel.h"

#include <string.h>

#define MOST_THREADS (4 * MAX_TASKS)
#define STOP_SECONDS 60e-6 /* the most that a stop is taken to cost a thread, on real hardware */
#define QUIET_SECONDS 0.001
#define MONITOR_SECONDS 0.003

static struct thread threads[MOST_THREADS];
static int thread_count, long_holds, brief_holds;
static unsigned stops;
static double accounted, last_stop;
static bool is_on, is_awake, has_timer;

struct thread *find_thread(pid_t tid) {
    for (int i = thread_count - 1; is_on && i >= 0; i--)
        if (threads[i].tid == tid) return &threads[i];
    return NULL;
}

struct thread *find_or_add_thread(pid_t tid) {
    struct thread *thread = find_thread(tid);
    if (thread || !is_on || thread_count == MOST_THREADS) return thread;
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

/* Keeps the time that stepping takes out of the other accounts. */
bool step_apart(bool (*steps)(struct thread *, int *), struct thread *thread, int *status) {
    account();
    bool result = steps(thread, status);
    accounted = now();
    return result;
}

void note_stop(struct thread *thread) {
    end_hold(thread); /* it has been killed */
    last_stop = account(), is_awake = true, stops++;
}

void note_timer(void) { has_timer = true; }

void lengthen_holds(double seconds) {
    for (struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread->held_until) thread->held_until += seconds;
}

void jitter_begin(pid_t child) {
    if (!(is_on = options.seeds)) return;
    thread_count = long_holds = brief_holds = has_timer = 0;
    dice_begin(), budget_begin();
    accounted = now();
    *find_or_add_thread(child) = (struct thread){.tid = child, .name = 1, .since_exec = 1};
}

bool begin_hold(struct thread *thread, struct hold hold, int status) {
    double left = options.only_holds || !hold.id ? hold.seconds : budget_left(hold.is_long ? LONG_HOLDS : BRIEF_HOLDS);
    if (!hold.seconds || left < hold.seconds / 2) return false;
    report_hold_begins(thread, &hold);
    thread->held_since = account(), thread->stops_before = stops;
    /* Threads take turns at the places that a walk finds, so that each acts while the last is halfway through. */
    for (struct thread *other = threads; hold.is_long && hold.moment >= BEFORE_STORE && other < threads + thread_count; other++)
        if (other->held_until && other->hold.moment == hold.moment) other->held_until = thread->held_since;
    thread->held_until = thread->held_since + (hold.seconds < left ? hold.seconds : left);
    thread->hold = hold, thread->status = status;
    ++*(hold.is_long ? &long_holds : &brief_holds);
    return true;
}

void end_hold(struct thread *thread) {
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
    report_holds();
    is_on = false;
}

/* `tid` is gone. */
void jitter_forget(pid_t tid) {
    struct thread *thread = find_thread(tid);
    if (thread) end_hold(thread), *thread = threads[--thread_count];
}

/* Another part of the supervisor wants the thread, and may resume it in its own way. */
void jitter_give_up(pid_t tid) {
    struct thread *thread = find_thread(tid);
    if (!thread) return;
    if (thread->held_until) end_hold(thread), trace_put_back(tid, thread->status);
    thread->is_followed = false, thread->interrupt_at = 0;
}

/* Whether nothing can happen until then, unless a long hold ends. */
static bool is_stuck(double until) {
    if (has_timer || brief_holds) return false;
    for (struct thread *thread = threads; thread < threads + thread_count; thread++) {
        if (thread->is_monitor && now() < last_stop + MONITOR_SECONDS) return false; /* it may yet wake another */
        bool waits = thread->is_followed && thread->in_call && thread->wakes_at > until;
        if (!waits && !thread->held_until && !thread->is_monitor) return false;
    }
    for (struct thread *thread = threads; thread < threads + thread_count && thread < threads + 32; thread++)
        if (!thread->held_until && !thread->is_monitor && strchr("Rt", thread_state(thread->tid))) return false;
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
        if (!is_stuck(first->held_until)) return 0;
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
