/* At the deadline: which threads spin, where they spin, and a snapshot of each process. */
#include "supervisor.h"

#include <elf.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#define LOOKS 20
#define SAMPLES 200
#define STEPS 2000 /* instructions; an emulator needs more for as much */
#define MOST_PLACES 2048
#define SAMPLED_THREADS 4

/* The register in which qemu-user's generated code keeps the guest's state, as an index. */
#if defined(__x86_64__)
#define GUEST_STATE_REGISTER 4
#elif defined(__aarch64__)
#define GUEST_STATE_REGISTER 19
#endif

static struct thread { pid_t pid, tid; int running; } threads[MAX_TASKS];
static int thread_count;

static bool spins(const struct thread *thread) { return thread->running > LOOKS / 2; }

/* Where the guest's pc is, or 0. Right only while the thread is in generated code. */
static uint64_t place_of_guest_pc(pid_t tid) {
#ifdef GUEST_STATE_REGISTER
    uint64_t registers[64];
    struct iovec room = {registers, sizeof registers};
    long offset = guest_register_offset(tid, options.guest_pc);
    if (offset >= 0 && !ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &room)) return registers[GUEST_STATE_REGISTER] + offset;
#endif
    (void)tid;
    return 0;
}

static uint64_t samples[MOST_PLACES];
static int sample_count;

/* Returns whether the frozen thread is in a system call. */
static bool note_place(pid_t tid, bool emulated) {
    uint64_t pc;
    bool in_call = current_syscall(tid, &pc) >= 0;
    if (emulated) pc = ptrace(PTRACE_PEEKDATA, tid, place_of_guest_pc(tid), 0);
    int known = 0;
    while (known < sample_count && samples[known] != pc) known++;
    if (known == sample_count && sample_count < MOST_PLACES) samples[sample_count++] = pc;
    return in_call;
}

static void report_samples(void) {
    static char text[MOST_PLACES * 17 + 1];
    text[0] = 0;
    for (int i = 0; i < sample_count; i++) sprintf(text + 17 * i, "%016llx ", (unsigned long long)samples[i]);
    event_text("samples", text);
}

/* A loop's own function shows among these, while the snapshot may catch it inside a call. */
static void sample(pid_t tid) {
    bool emulated = is_emulated(tid), makes_calls = false;
    double end = now() + 1;
    sample_count = 0;
    for (int i = 0; i < SAMPLES && now() < end && trace_freeze(tid); i++, nap(100)) {
        makes_calls |= note_place(tid, emulated);
        trace_resume_frozen(tid, 0);
    }
    /* A loop around a system call is nearly always found in that call, so it is followed for some rounds. */
    end = now() + 2;
    for (int i = 0; makes_calls && i < (emulated ? 8 : 1) * STEPS && now() < end; i++) {
        if (!trace_freeze(tid) || !trace_step(tid)) break;
        note_place(tid, emulated);
    }
    trace_resume_frozen(tid, 0);
    report_samples();
}

/* A busy goroutine moves from thread to thread, so the whole process is sampled. */
static void sample_goroutines(pid_t pid) {
    bool emulated = is_emulated(pid);
    int busy = 0;
    for (int i = 0; i < thread_count; i++) busy += threads[i].pid == pid ? threads[i].running : 0;
    sample_count = 0;
    for (double began = now(); busy > LOOKS / 4 && now() < began + (sample_count < 20 ? 3 : 1); nap(1000))
        for (const struct thread *thread = threads; thread < threads + thread_count; thread++)
            if (thread->pid == pid && strchr("Rt", thread_state(thread->tid)) && trace_freeze(thread->tid)) {
                note_place(thread->tid, emulated);
                trace_resume_frozen(thread->tid, 0);
            }
}

static void watch_threads(const pid_t *pids, int count) {
    static pid_t tids[MAX_TASKS];
    for (int i = 0; i < count; i++)
        for (int j = 0, total = list_threads(pids[i], tids); j < total && thread_count < MAX_TASKS; j++)
            threads[thread_count++] = (struct thread){pids[i], tids[j], 0};
    for (int look = 0; look < LOOKS; look++, nap(2000)) {
        int status;
        while (trace_next_exit(&status) > 0) continue;
        output_drain();
        nap(500);
        for (int i = 0; i < thread_count; i++) threads[i].running += thread_state(threads[i].tid) == 'R';
    }
    for (int i = 0, sampled = 0; i < thread_count; i++) {
        static bool in_go;
        bool is_first = !i || threads[i].pid != threads[i - 1].pid;
        if (is_first && (in_go = !is_system_program(threads[i].tid) && sampled < SAMPLED_THREADS && is_go(threads[i].tid)))
            sample_goroutines(threads[i].pid), sampled += sample_count > 0;
        event_begin("thread");
        event_number("pid", threads[i].pid);
        event_number("tid", threads[i].tid);
        event_text("state", spins(&threads[i]) ? "spinning" : "blocked");
        event_number("waits", waits_for_another(threads[i].tid));
        event_number("private_pipe", reads_private_pipe(threads[i].tid));
        if (in_go) report_samples();
        else if (spins(&threads[i]) && sampled++ < SAMPLED_THREADS) sample(threads[i].tid);
        event_end();
    }
}

/* Valgrind, and a qemu-user whose memory we cannot read, write a guest's registers down only when it dies. */
static void end_guest(pid_t pid, pid_t tid) {
    char path[4096];
    executable_of(tid, path, sizeof path);
    int number = strstr(path, "/valgrind/") ? SIGQUIT : is_emulated(tid) && !*guest_registers(tid) ? SIGTRAP : 0;
    if (!number || !trace_freeze(tid)) return;
    for (int i = 0; i < thread_count; i++)
        if (threads[i].pid == pid) trace_resume_frozen(threads[i].tid, threads[i].tid == tid ? number : 0);
    trace_await_death(pid, number, 5);
    trace_freeze(tid);
}

/* The likeliest culprit is 0: what spins, then the case's own programs, then the system's. */
static int rank(const struct thread *thread) { return spins(thread) ? 0 : is_system_program(thread->tid) ? 2 : 1; }

static struct thread hung[MAX_LIST];
static int hung_count;

static bool computes(const struct thread *frozen) {
    return thread_state(frozen->tid) == 't' && current_syscall(frozen->tid, NULL) < 0;
}

static void record(pid_t pid, int wanted) {
    const struct thread *chosen = NULL;
    for (const struct thread *thread = threads; thread < threads + thread_count; thread++)
        if (thread->pid == pid && (!chosen || spins(thread) > spins(chosen)) && !strchr("XZ", thread_state(thread->tid)))
            chosen = thread;
    if (!chosen || rank(chosen) != wanted) return;
    if (!is_system_program(chosen->tid) && is_go(chosen->tid) && hung_count < MAX_LIST) {
        for (const struct thread *thread = threads; thread < threads + thread_count; thread++)
            if (thread->pid == pid && computes(thread) && (!computes(chosen) || thread->running > chosen->running))
                chosen = thread; /* the goroutine may have moved since it was watched */
        hung[hung_count++] = *chosen;
    }
    end_guest(pid, chosen->tid);
    record_process("hang", pid, chosen->tid, 0);
    for (int i = 0; i < thread_count; i++)
        if (threads[i].pid == pid) threads[i].pid = 0;
}

static pid_t living_thread(pid_t pid, const char *states) {
    static pid_t tids[MAX_TASKS];
    for (int i = list_threads(pid, tids) - 1; i >= 0; i--)
        if (strchr(states, thread_state(tids[i]))) return tids[i];
    return 0;
}

bool is_anyone_busy(void) {
    static pid_t pids[MAX_TASKS];
    for (int i = list_descendants(pids) - 1; i >= 0; i--)
        if (living_thread(pids[i], "RDt")) return true;
    return false;
}

/* The processes that outlived the reproducer, and are about to be ended. */
void record_stragglers(void) {
    static pid_t pids[MAX_TASKS];
    for (int i = 0, count = list_descendants(pids); i < count && i < MAX_LIST; i++) {
        pid_t tid = living_thread(pids[i], "RDSTt");
        if (tid) event_process("straggler", pids[i], tid), event_end();
    }
}

/* A lock's address is read at the last moment, so that it is still the one that the snapshot's stack waits for. */
static void freeze_waiting(const struct thread *thread) {
    char address[24];
    snprintf(address, sizeof address, "%llx", first_argument(thread->tid));
    trace_freeze(thread->tid);
    event_begin("waiting");
    event_number("pid", thread->pid);
    event_number("tid", thread->tid);
    event_text("address", address);
    event_end();
}

/* Of one process and those below it. We ourselves stand for the whole reproducer. */
void record_hang(pid_t top) {
    static pid_t pids[MAX_TASKS + 1];
    int count = top != getpid();
    pids[0] = top;
    count += list_below(top, pids + count);
    thread_count = hung_count = 0;
    watch_threads(pids, count);
    double end = now() + 5;
    for (int i = 0; i < thread_count && now() < end; i++) freeze_waiting(&threads[i]);
    for (int wanted = 0; wanted <= 2; wanted++)
        for (int i = count - 1; i >= 0 && now() < end + 20; i--) record(pids[i], wanted); /* innermost first */
    end = now() + 120; /* Go prints a word at a time, which is slow in a VM */
    for (int i = 0; i < hung_count && now() < end; i++) save_goroutines(hung[i].pid, hung[i].tid, end);
}
