/* Decides which signals are crashes, and records a process at the moment before it dies. */
#include "supervisor.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_RECORDED (4 * MAX_TASKS) /* threads of dead processes */
#define ANY_SIZE 16                  /* snapshots; further ones are taken only while the run has saved little */

static pid_t recorded[MAX_RECORDED];
static int recorded_count, programs_seen;
static double recording_time;
pid_t last_crashed;

/* An emulator turns a real fault into a plain signal to itself, so the address is kept from the first. */
static struct { pid_t tid; int number; uint64_t address; } last_fault;

static void remember(pid_t id) {
    if (recorded_count < MAX_RECORDED) recorded[recorded_count++] = id;
}

static void remember_threads(pid_t pid) {
    static pid_t tids[MAX_TASKS];
    for (int i = list_threads(pid, tids) - 1; i >= 0; i--) remember(tids[i]);
}

static bool was_recorded(pid_t pid) {
    for (int i = 0; i < recorded_count; i++)
        if (recorded[i] == pid) return true;
    return recorded_count == MAX_RECORDED;
}

/* A shell or tool of the system, rather than something that the case built. Valgrind stands for its guest. */
bool is_system_program(pid_t tid) {
    const char *path = program_of(tid);
    return (!strncmp(path, "/usr/", 5) || !strncmp(path, "/bin/", 5)) && !strstr(path, "/valgrind/");
}

/* Past the limit there is as much room again for a program or signal that has not been seen yet. */
static bool may_snapshot(const char *program, int number) {
    static struct { char program[NAME_MAX + 1]; int number; } taken[MAX_LIST];
    static int count;
    int alike = 0, same_kind = 0;
    for (int i = 0; i < count; i++) {
        same_kind += !taken[i].number == !number;
        alike += taken[i].number == number && !strcmp(taken[i].program, program);
    }
    if (same_kind >= ANY_SIZE && bytes_saved > 4 * options.max_snapshot_bytes) return false;
    if (count == MAX_LIST || same_kind >= options.max_snapshots * (alike ? 1 : 2)) return false;
    strcpy(taken[count].program, program);
    taken[count++].number = number;
    return true;
}

/* A native tool cannot stand in for the target's if it is given the project's library, or prints words as they lie
 * in memory. */
static void note_unfit_tool(pid_t pid) {
    static char variables[1 << 16];
    ssize_t size = read_file(path_of("/proc/%d/environ", pid), variables + 1, sizeof variables - 1);
    const char *preload = size > 0 ? memmem(variables, size, "\0LD_PRELOAD=", 12) : NULL;
    if ((preload && preload[12]) || !strcmp(base_name(program_of(pid)), "od")) event_begin("unfit-tool"), event_end();
}

/* Reports each program that runs without an emulator once, so that a stray native binary is noticed. */
void note_exec(pid_t pid) {
    static char seen[MAX_LIST][PATH_MAX];
    char *path = seen[programs_seen];
    unsigned char header[21];
    if (is_emulated(pid) && !is_system_program(pid)) hold_guest(pid);
    if (options.emulated && !is_emulated(pid)) note_unfit_tool(pid);
    if (programs_seen == MAX_LIST - 1 || !executable_of(pid, path, PATH_MAX) || !strncmp(path, "/usr/", 5)) return;
    for (int i = 0; i < programs_seen; i++)
        if (!strcmp(seen[i], path)) return;
    programs_seen++;
    if (is_emulated(pid) || read_file(path_of("/proc/%d/exe", pid), (char *)header, sizeof header) < 20) return;
    event_begin("exec");
    event_text("path", path);
    event_number("machine", header[5] == 2 ? header[18] << 8 | header[19] : header[19] << 8 | header[18]);
    event_end();
}

/* The signal that qemu-user dies of may reach any thread. The faulting one sends it, and then waits
 * with every other signal blocked. */
static pid_t sender_of(pid_t pid, pid_t receiver, int number) {
    static pid_t tids[MAX_TASKS];
    const unsigned open = 1u << (number - 1) | 1u << (SIGKILL - 1) | 1u << (SIGSTOP - 1);
    for (double end = now() + 0.5; now() < end; nap(100)) {
        for (int i = list_threads(pid, tids) - 1; i >= 0; i--) {
            long call = current_syscall(tids[i], NULL);
            if (call == SYS_kill && tids[i] == receiver) return receiver;
            if (call == SYS_rt_sigsuspend && !(~(status_field(tids[i], "SigBlk", 16) | open) & 0x7fffffff)) return tids[i];
        }
    }
    return receiver;
}

/* Begins an event. */
void event_process(const char *event, pid_t pid, pid_t tid) {
    char path[PATH_MAX];
    executable_of(tid, path, sizeof path);
    output_drain();
    event_begin(event);
    event_number("printed", output_length(1));
    event_number("printed_out", output_length(0));
    event_number("pid", pid);
    event_text("program", base_name(program_of(tid)));
    event_text("executable", path);
    event_number("emulated", is_emulated(tid));
    event_number("system", is_system_program(tid));
}

static void report_the_living(void) {
    static pid_t pids[MAX_TASKS];
    static char text[MAX_LIST * 12];
    int length = text[0] = 0;
    for (int i = 0, count = list_descendants(pids); i < count && i < MAX_LIST; i++) length += sprintf(text + length, "%d ", pids[i]);
    event_text("alive", text);
}

/* `tid` is stopped, if that could be done. `number` is the fatal signal, or 0 for a hang. */
void record_process(const char *event, pid_t pid, pid_t tid, int number) {
    static pid_t tids[MAX_TASKS];
    char program[NAME_MAX + 1];
    bool emulated = is_emulated(tid);
    siginfo_t info = {0};
    snprintf(program, sizeof program, "%.*s", NAME_MAX, base_name(program_of(tid)));
    if (number) ptrace(PTRACE_GETSIGINFO, tid, 0, &info);

    event_process(event, pid, tid);
    if (number) event_text("signal", signal_name(number));
    if (number) event_number("own_child", !strcmp(program, base_name(program_of(status_field(pid, "PPid", 10)))));
    /* qemu-user passes a guest's death on with kill(), but for SIGSYS, which it does not catch. Any other fatal
     * signal is the emulator's own. */
    bool passed_on = emulated && number && number != SIGSYS;
    if (passed_on) event_number("emulator_fault", info.si_code != SI_USER || info.si_pid != pid);

    if (number && is_ignored(program)) {
        event_number("ignored", 1);
    } else if (status_field(tid, "TracerPid", 10) != (unsigned)getpid() || thread_state(tid) != 't') {
        event_number("unreachable", 1); /* another tracer has it, or it waits for a vfork */
    } else if (may_snapshot(program, number)) {
        pid_t faulting = passed_on ? sender_of(pid, tid, number) : tid;
        for (int i = list_threads(pid, tids) - 1; i >= 0; i--) {
            if (tids[i] != tid && !trace_freeze(tids[i])) continue;
            /* qemu-user never blocks these two, and still handles the one that it is not dying of. */
            if (emulated && (!number || tids[i] != faulting)) trace_settle(tids[i], number == SIGSEGV ? SIGBUS : SIGSEGV);
        }
        if (number && last_fault.tid == faulting && last_fault.number == number)
            event_text("address", path_of("%llx", (unsigned long long)last_fault.address));
        event_number("tid", faulting);
        write_snapshot(pid, tid, false);
    } else if (number && last_fault.number == number && (pid_t)status_field(last_fault.tid, "Tgid", 10) == pid) {
        event_text("address", path_of("%llx", (unsigned long long)last_fault.address));
    }
    if (emulated) discard_guest_core(pid, tid);
    if (number) report_the_living();
    if (number && !is_ignored(program)) last_crashed = pid;
    event_end();
    remember_threads(pid);
}

/* The kernel need not dump what we have. A limit of one byte also keeps it from apport and its like. */
void forbid_core(pid_t pid) {
    struct rlimit limit;
    if (prlimit(pid, RLIMIT_CORE, NULL, &limit)) return;
    limit.rlim_cur = limit.rlim_max ? 1 : 0;
    prlimit(pid, RLIMIT_CORE, &limit, NULL);
}

/* timeout and some shells pass on a child's death by dying of the same signal. That is no second crash. */
static struct { pid_t parent; int number; } deaths[MAX_LIST];
static unsigned death_count;

static bool child_died_of(pid_t parent, int number) {
    for (int i = 0; i < MAX_LIST; i++)
        if (deaths[i].parent == parent && deaths[i].number == number) return true;
    return false;
}

/* Returns false if the thread has been given the signal, and is frozen. */
bool note_signal(pid_t tid, int number) {
    siginfo_t info;
    /* From 8.2 on, qemu-user carries a guest's SIGABRT as one of these. Go catches it, and prints no C frames. */
    if ((number == 34 || number == 35) && is_emulated(tid) && is_go(tid))
        return note_caught_fault(tid, &(siginfo_t){.si_signo = SIGABRT});
    bool dumps = is_fault(number) || number == SIGQUIT || number == SIGXCPU || number == SIGXFSZ;
    if (!dumps || ptrace(PTRACE_GETSIGINFO, tid, 0, &info)) return true;
    if (is_fault(number) && info.si_code > 0 && info.si_code != SI_KERNEL) {
        last_fault.tid = tid;
        last_fault.number = number;
        last_fault.address = (uintptr_t)info.si_addr;
    }
    if (status_field(tid, "SigCgt", 16) >> (number - 1) & 1) return !is_fault(number) || note_caught_fault(tid, &info);
    if (status_field(tid, "SigIgn", 16) >> (number - 1) & 1) return true;
    pid_t pid = status_field(tid, "Tgid", 10);
    forbid_core(pid);
    if (!is_fault(number) || was_recorded(pid)) return true;
    double started = now();
    bool is_echo = info.si_code <= 0 && info.si_pid == pid && is_system_program(tid) && child_died_of(pid, number);
    if (!is_echo) record_process("crash", pid, tid, number);
    else remember_threads(pid);
    if (is_echo && is_emulated(tid)) discard_guest_core(pid, tid);
    deaths[death_count % MAX_LIST].parent = status_field(pid, "PPid", 10);
    deaths[death_count++ % MAX_LIST].number = number;
    count_recording_time(started);
    return true;
}

void count_recording_time(double since) { recording_time += now() - since; }

double take_recording_time(void) {
    double seconds = recording_time;
    recording_time = 0;
    return seconds;
}

/* Makes ready for another run, which is possible only if this one had no death to record. */
bool forget_run(void) {
    programs_seen = 0;
    last_fault.tid = 0;
    return !recorded_count;
}

/* Covers the deaths that come without a stop, and all that we see when ptrace is refused. */
void note_exit(pid_t pid, int status) {
    if (!WIFSIGNALED(status) || !is_fault(WTERMSIG(status)) || was_recorded(pid)) return;
    event_begin("death");
    event_number("pid", pid);
    event_text("signal", signal_name(WTERMSIG(status)));
    event_end();
    remember(pid);
}
