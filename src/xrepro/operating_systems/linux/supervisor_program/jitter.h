/* The trait jitter: holds threads back as a busy machine would, and does nothing that it would not. */
#ifndef JITTER_H
#define JITTER_H

#include "supervisor.h"

/* The moments in a thread's life at which it may be held. */
enum moment {
    START, SPAWN, END,       /* SPAWN: it has just started another */
    BEFORE_WAIT, AFTER_WAIT, /* for another thread or process */
    AFTER_SLEEP,             /* or any wait that has reached its time limit */
    BEFORE_SEND, AFTER_SEND, /* a call that another may be waiting for */
    CALL,                    /* after any other */
    SIGNAL,                  /* before its handler runs */
    COMPUTING,               /* wherever it happens to be */
    BEFORE_STORE, AFTER_STORE, /* to memory that others can see. Only a walk finds these and the next. */
    LIBRARY_CALL,              /* as it enters the C or C++ runtime */
    MOMENTS
};

enum purpose { OTHER, WAITS, SLEEPS, SENDS, SPAWNS, ENDS, SETS_TIMER };

/* What the seed has in store for one moment. */
struct hold {
    uint64_t id;    /* the same in every run that gets to this moment */
    unsigned count; /* of the thread's earlier moments of this kind */
    enum moment moment;
    double seconds;
    bool is_long;
    bool may_end_early; /* when all other threads wait, so that nothing more can come of it */
};

#define KINDS 512 /* moments are counted by their system call or instruction, so that a rare one gets its chance */

/* What a walking thread did last. */
enum step { RAN_FREE, IN_OWN_CODE, AT_STORE, STORED, RETURNED };

struct thread {
    pid_t tid;
    uint64_t name; /* from its parent's and its place among the children. 0 until the parent has reported it. */
    unsigned rank, children, counts[KINDS];
    unsigned since_exec; /* for a program's first thread, 1 and the number of its children */
    bool is_new, is_go;
    bool is_monitor;     /* Go's first thread, which polls for ever and runs none of the program */

    bool is_followed; /* it stops at each system call */
    unsigned calls;   /* since it was last seen for another reason */
    bool in_call, can_undo, repeats_call;
    enum purpose purpose;
    unsigned call, polls; /* its last call's number, and how many brief waits for a lock it has made in a row */
    uint64_t call_pc;
    double wakes_at;

    double interrupt_at;
    bool is_interrupted;
    int stores_left, steps_left; /* of its walk */
    enum step step;
    unsigned spot; /* where it is, in a way that does not depend on where its code was loaded */
    bool was_stepped;
    siginfo_t owed; /* a signal that comes late */

    double held_since, held_until; /* 0 while it runs */
    unsigned stops_before;         /* of all threads */
    struct hold hold;
    int status; /* of the stop that it is held in */
};

/* jitter_holds.c */
struct thread *find_thread(pid_t tid);
struct thread *find_or_add_thread(pid_t tid);
void note_stop(struct thread *thread);
void note_timer(void);
bool step_apart(bool (*steps)(struct thread *, int *), struct thread *thread, int *status);
bool begin_hold(struct thread *thread, struct hold hold, int status);
void lengthen_holds(double seconds);
void end_hold(struct thread *thread);

/* jitter_stops.c */
bool walk(struct thread *thread, int *status);

/* jitter_dice.c */
void dice_begin(void);
uint64_t dice_mix(uint64_t one, uint64_t other);
struct hold dice_hold(struct thread *thread, enum moment moment);
int dice_walk(const struct thread *thread, const struct hold *after);
double dice_interrupt(const struct thread *thread);

/* jitter_budget.c */
enum expense { LONG_HOLDS, BRIEF_HOLDS, FOLLOWING, STEPPING, EXPENSES };
void budget_begin(void);
void budget_spend(enum expense expense, double seconds);
double budget_left(enum expense expense);

/* jitter_report.c */
const char *hold_name(const struct thread *thread, const struct hold *hold);
void report_spawn(const struct thread *parent, const struct thread *child);
void report_hold_begins(const struct thread *thread, const struct hold *hold);
bool report_moment(const struct thread *thread, enum moment moment);
void report_hold_ends(const struct thread *thread, double seconds, bool was_idle);
void report_holds(void);

/* jitter_calls.c */
enum call_stop { UNKNOWN_STOP, CALL_ENTRY, CALL_EXIT };
enum call_stop read_call(struct thread *thread);

/* jitter_steps.c */
bool take_trap(pid_t tid, int *status);
bool undo_call(pid_t tid, int *status);
bool walk_to_sharing(struct thread *thread, int *status);
bool defer_signal(struct thread *thread, int *status);
bool restore_signal(struct thread *thread, int number);

/* jitter_processor.c */
#define BREAKPOINTS 4
enum instruction { PLAIN, STORES, RETURNS, UNSAFE }; /* to step over: it enters the kernel, or would see that it is stepped */
struct place {
    uint64_t registers[64], pc, stack, link;
    int word_size;
    enum instruction next;
};
bool read_place(pid_t tid, struct place *place);
void replace_call(pid_t tid, const struct place *place); /* with one that does nothing */
void return_to_call(pid_t tid, struct place *place);
bool set_breakpoints(pid_t tid, const uint64_t *addresses, int count);

#endif
