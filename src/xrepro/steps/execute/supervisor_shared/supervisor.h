/* The supervisor runs one reproducer under a deadline and sees every one of its processes die.
 * It prints raw facts, saves files into a folder, and leaves their meaning to events.py. */
#ifndef SUPERVISOR_H
#define SUPERVISOR_H

#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#define MAX_LIST 256
#define MAX_TASKS 4096
#define FILE_OVERHEAD (16 << 10) /* the rest of a file's last block, and its folders */
#define OUR_OWN_CALL 0x78726570L /* as the fifth argument, gets a call past our own filter */

struct options {
    const char *out;
    double timeout, grace;   /* grace: how long to wait for what is left in the background */
    long max_snapshots;
    uint64_t max_snapshot_bytes, max_output_bytes, max_collected_bytes;
    const char *ignore[MAX_LIST];
    int ignore_count;
    const char *collect[MAX_LIST][2]; /* folder and pattern */
    int collect_count;
    /* Linux */
    double slowdown;         /* by which the grace grows for as long as background processes compute */
    long max_exits;          /* snapshots of failing exits and caught faults, which a passing run pays for too */
    bool large_exits;        /* even of large processes */
    bool model_faults;       /* a trait withholds access to pages and sets traps, and handles those faults */
    bool attaching;          /* the reproducer may attach a tracer to a process that is not its child */
    bool emulated;           /* the reproducer's programs run under qemu-user */
    const char *guest_pc;    /* qemu-user's name for the guest's program counter */
    long runs;               /* at most this many, one after another */
    const char *watch[MAX_LIST]; /* the folders that a run can write, besides the temporary ones */
    int watch_count;
    const char *seeds;       /* of the trait jitter, one for each run, with commas between */
    const char *only_holds;  /* the names of the moments to hold threads at, in place of those that the seed picks */
    double hold_seconds;     /* for those */
    bool hold_stacks;        /* with snapshots of the threads that they concern */
    /* macOS */
    const char *scripts;     /* the folder with this program */
    const char *cores;       /* where the kernel writes one, with %P for the pid; empty for none */
    uint64_t core_room;      /* free bytes without which there are none */
    double report_seconds;
};
extern struct options options;

/* options.c */
char **parse_options(char **argv);
bool is_ignored(const char *program);

/* files.c */
extern uint64_t bytes_saved; /* by us, which do not count against the reproducer */
double now(void);
void nap(long microseconds);
__attribute__((noreturn)) void die(const char *doing);
__attribute__((format(printf, 1, 2))) const char *path_of(const char *format, ...);
const char *base_name(const char *path);
ssize_t read_file(const char *path, char *buffer, size_t size);
void write_file(const char *path, const void *data, size_t size);
uint64_t copy_file(const char *from, const char *to, uint64_t limit);

/* report.c: one JSON object for each line */
void event_begin(const char *name);
void event_text(const char *key, const char *value);
void event_number(const char *key, long long value);
void event_end(void);
const char *signal_name(int number);
bool is_fault(int number);

/* output.c */
int output_open(int stream);
int output_descriptor(int stream);
void output_drain(void);
uint64_t output_length(int stream);
void output_close(void);

/* collect.c */
void collect_files(void);

/* batch.c */
void batch_begin(void);
bool batch_continues(void);
void batch_end(void);

/* trace.c */
bool trace_start(pid_t child);
bool trace_detach(pid_t tid);
pid_t trace_next_exit(int *status);
bool trace_wait(pid_t tid, double seconds, int *status);
void trace_put_back(pid_t tid, int status);
bool trace_freeze(pid_t tid);
void trace_resume_frozen(pid_t tid, int extra_signal);
bool trace_step(pid_t tid);
void trace_settle(pid_t tid, int number);
bool trace_reach_guest_fault(pid_t tid, int number);
bool trace_await_death(pid_t pid, int number, double seconds);
bool trace_is_job_stopped(pid_t tid);
void trace_release_frozen(void);

/* jitter_*.c, which do nothing without the trait */
void jitter_begin(pid_t child);
bool jitter_holds(pid_t tid, int *status);
bool jitter_follows(pid_t tid);
pid_t jitter_next_due(int *status);
double jitter_patience(double longest);
double jitter_take_time(void);
void jitter_give_up(pid_t tid);
void jitter_forget(pid_t tid);
void jitter_end(void);

/* guard.c */
int guard_install(void);
void guard_allow_attaching(void);
void guard_hand_over(int listener);
void guard_hand_over_stopped(pid_t caller);
bool guard_take_back(void);

/* proc.c */
int list_threads(pid_t pid, pid_t *tids);
int list_descendants(pid_t *pids);
int list_below(pid_t top, pid_t *pids);
unsigned long long status_field(pid_t tid, const char *name, int base);
char thread_state(pid_t tid);
long current_syscall(pid_t tid, uint64_t *pc);
bool waits_for_another(pid_t tid);
unsigned long long first_argument(pid_t tid);
bool reads_private_pipe(pid_t tid);
bool executable_of(pid_t tid, char *path, size_t size);

/* deaths.c */
extern pid_t last_crashed;
void note_exec(pid_t pid);
bool note_signal(pid_t tid, int number);
void note_exit(pid_t pid, int status);
void record_process(const char *event, pid_t pid, pid_t tid, int number);
void event_process(const char *event, pid_t pid, pid_t tid);
void count_recording_time(double since);
double take_recording_time(void);
bool forget_run(void);
void forbid_core(pid_t pid);
bool is_system_program(pid_t tid);

/* exits.c */
void exits_begin(pid_t child);
void note_exiting(pid_t tid, int status);
bool note_caught_fault(pid_t tid, const siginfo_t *info);
bool exits_end(bool failed);

/* emulator.c */
bool is_emulated(pid_t tid);
bool is_mac_program(pid_t tid);
const char *program_of(pid_t tid);
void hold_guest(pid_t pid);
const char *held_guest(const char *path);
const char *guest_registers(pid_t tid);
long guest_register_offset(pid_t tid, const char *name);

/* variables.c */
void restore_variables(pid_t pid);

/* guest_stack.c */
#define GUEST_STACK_STOP 1 /* tells its seccomp stops from the guard's */
void guest_stack_watch(void);
void guest_stack_place(pid_t tid);

/* hang.c */
void record_hang(pid_t top);
void record_stragglers(void);
bool is_anyone_busy(void);

/* runner.c */
void runner_note_exec(pid_t pid);
void runner_note_child(pid_t parent);
bool runner_is_followed(pid_t tid);
bool runner_is_killing(pid_t tid);
bool runner_look(void);

/* goroutines.c */
bool is_go(pid_t tid);
void save_goroutines(pid_t pid, pid_t tid, double end);

/* snapshot.c */
int write_snapshot(pid_t pid, pid_t tid, bool tentative);
void finish_snapshot(int number);
void discard_snapshot(int number);
bool has_guest_core(void);
void discard_guest_core(pid_t pid, pid_t tid);

#endif
