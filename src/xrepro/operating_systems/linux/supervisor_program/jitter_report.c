/* What jitter tells of a run: its long holds and, when asked, the stacks that show what one of them lets happen. */
#include "jitter.h"

#include <string.h>

#define MOST_REPORTS 2000
#define MOST_WITNESSES 3 /* of each kind, since a runtime's own threads may come first */

static struct { char name[24]; double seconds; } reports[MOST_REPORTS];
static int report_count, witnesses[MOMENTS];
static pid_t last_witness[MOMENTS];
static bool is_watching;

/* It begins with its thread's, so that the thread is known as soon as it is made. */
static const char *thread_prefix(const struct thread *thread) { return path_of("%06x.", (unsigned)thread->name & 0xffffff); }

const char *hold_name(const struct thread *thread, const struct hold *hold) {
    return path_of("%s%012llx", thread_prefix(thread), (unsigned long long)hold->id);
}

static void save_stack(const struct thread *thread, const char *role) {
    double started = now();
    pid_t pid = status_field(thread->tid, "Tgid", 10);
    event_process("witness", pid, thread->tid);
    event_text("name", role);
    event_number("tid", thread->tid);
    write_snapshot(pid, thread->tid, false);
    event_end();
    count_recording_time(started);
}

void report_spawn(const struct thread *parent, const struct thread *child) {
    if (options.hold_stacks && strstr(options.only_holds, thread_prefix(child))) save_stack(parent, "creator");
}

void report_hold_begins(const struct thread *thread, const struct hold *hold) {
    if (options.hold_stacks && hold->is_long) save_stack(thread, "held"), is_watching = true;
}

/* Returns whether it took the time to save a thread that goes on while another is held. */
bool report_moment(const struct thread *thread, enum moment moment) {
    if (!is_watching || (moment != AFTER_SLEEP && moment != BEFORE_SEND)) return false;
    if (witnesses[moment] == MOST_WITNESSES || last_witness[moment] == thread->tid) return false;
    witnesses[moment]++, last_witness[moment] = thread->tid;
    save_stack(thread, moment == AFTER_SLEEP ? "woke" : "went-on");
    return true;
}

/* `was_idle`: no other thread did anything meanwhile, so it cannot have mattered. */
void report_hold_ends(const struct thread *thread, double seconds, bool was_idle) {
    if (!thread->hold.is_long) return;
    is_watching = false;
    if (was_idle || report_count == MOST_REPORTS) return;
    snprintf(reports[report_count].name, sizeof reports->name, "%s", hold_name(thread, &thread->hold));
    reports[report_count++].seconds = seconds;
}

/* Not as each ends, which may be in the middle of a crash's event. */
void report_holds(void) {
    for (int i = 0; i < report_count; i++) {
        event_begin("held");
        event_text("name", reports[i].name);
        event_number("microseconds", reports[i].seconds * 1e6);
        event_end();
    }
    report_count = 0;
}
