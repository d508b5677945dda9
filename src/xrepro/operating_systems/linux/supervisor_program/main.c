/* supervisor [OPTION]... -- COMMAND...
 * Exits 0 whatever becomes of the command. The last event, "end", says what did. */
#include "supervisor.h"
#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define GUEST_CORE_LIMIT (1ULL << 30)
#define GRACE_STEP 0.05 /* seconds */

/* qemu-user and Valgrind write their cores only if the limit allows. The kernel's are never needed. */
static void allow_cores(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_CORE, &limit);
    limit.rlim_cur = limit.rlim_max < GUEST_CORE_LIMIT ? limit.rlim_max : GUEST_CORE_LIMIT;
    setrlimit(RLIMIT_CORE, &limit);
}

static pid_t start(char **command, bool *traced) {
    int out = output_open(0), err = output_open(1), gate[2];
    bool is_traced = false;
    if (pipe2(gate, O_CLOEXEC)) die("pipe");
    prctl(PR_SET_DUMPABLE, 1); /* after an earlier run, or the child could not be traced */
    pid_t child = fork();
    if (child < 0) die("fork");
    if (child == 0) {
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        for (int number = 1; number < 32; number++) signal(number, SIG_DFL);
        setpgid(0, 0); /* so that `kill 0` in a script spares us */
        allow_cores();
        watch_in_child();
        close(gate[1]);
        if (read(gate[0], &is_traced, 1) < 0 || dup2(out, 1) < 0 || dup2(err, 2) < 0) die("starting the reproducer");
        if (options.emulated && is_traced) guest_stack_watch();
        if (options.attaching) guard_allow_attaching();
        execvp(command[0], command);
        fprintf(stderr, "%s: %s\n", command[0], strerror(errno));
        _exit(127);
    }
    *traced = trace_start(child);
    /* From here on the reproducer cannot read or change us. */
    syscall(SYS_prctl, (long)PR_SET_DUMPABLE, 0L, 0L, 0L, OUR_OWN_CALL);
    if (write(gate[1], traced, 1) < 0) die("starting the reproducer");
    close(gate[0]), close(gate[1]), close(out), close(err);
    return child;
}

static void end_all(void) {
    static pid_t pids[MAX_TASKS];
    for (double end = now() + 10; now() < end; nap(1000)) {
        if (getpid() == 1) kill(-1, SIGKILL); /* our own namespace, where this outruns any forking */
        else for (int i = list_descendants(pids) - 1; i >= 0; i--) kill(pids[i], SIGKILL);
        trace_release_frozen();
        pid_t found;
        for (int status; (found = waitpid(-1, &status, __WALL | WNOHANG)) > 0;)
            if (WIFSTOPPED(status)) ptrace(PTRACE_CONT, found, 0, 0);
        if (found < 0) return;
    }
}

/* qemu-user writes its core among the reproducer's files, because we ask it to. */
static const struct limit *look(void) {
    const struct limit *passed = watch_look(bytes_saved, false);
    return passed && options.emulated && has_guest_core() ? watch_look_again(bytes_saved, GUEST_CORE_LIMIT) : passed;
}

static long long busy_microseconds(void) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000LL + used.ru_utime.tv_usec + used.ru_stime.tv_usec;
}

/* What to add to the grace. An emulator slows computing and not waiting, so a background process that sleeps
 * must get the same time in every cell. */
static double grace_earned(double *looked) {
    double step = now() - *looked;
    if (step < GRACE_STEP || options.slowdown <= 1) return 0;
    *looked = now();
    return is_anyone_busy() ? step * (1 - 1 / options.slowdown) : 0;
}

/* Returns whether all of its processes ended by themselves, and left no snapshot. */
static bool run(char **command, int signals, int listener) {
    const struct limit *passed = NULL;
    watch_start();
    bool traced, running = true, alive = true, killed = false;
    double started = now(), deadline = started + options.timeout, seconds = 0, looked = 0;
    long long busy_before = busy_microseconds();
    pid_t child = start(command, &traced);
    exits_begin(child);
    if (traced) jitter_begin(child);
    int result = 0;
    while (alive && !passed && now() < deadline) {
        struct pollfd sources[] = {{signals, POLLIN, 0}, {listener, POLLIN, 0},
                                   {output_descriptor(0), POLLIN, 0}, {output_descriptor(1), POLLIN, 0}};
        bool is_testing = runner_look();
        double left = deadline - now(), longest = watch_patience();
        if ((!running || is_testing) && longest > GRACE_STEP) longest = GRACE_STEP;
        if (guard_take_back() && longest > 0.02) longest = 0.02;
        long microseconds = 1e6 * jitter_patience((left < 0 ? 0 : left < longest ? left : longest) + 0.001);
        if (microseconds < 0) microseconds = 0;
        ppoll(sources, 4, &(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
        for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;)
            if (info.ssi_signo != SIGCHLD) end_all(), _exit(143);
        if (sources[1].revents & POLLIN) guard_hand_over(listener);
        output_drain();
        int status;
        pid_t pid = 0;
        while (!(passed = look()) && (pid = trace_next_exit(&status)) > 0) {
            note_exit(pid, status);
            killed |= WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
            if (pid != child || !running) continue;
            running = false, result = status, seconds = now() - started;
            looked = now(), deadline = looked + options.grace;
        }
        alive = pid >= 0;
        if (alive && !passed) passed = look();
        if (alive && !running) deadline += grace_earned(&looked);
        /* The time spent on a snapshot is not the reproducer's. */
        double pause = take_recording_time();
        deadline += pause + jitter_take_time(), started += pause;
    }
    jitter_end();
    if (running) seconds = now() - started;
    if (killed && !passed) passed = watch_shortage();
    if (running && !passed) record_hang(getpid());
    else if (alive && !passed) record_stragglers();
    if (alive) end_all();
    bool saved = exits_end(!running && !passed && result);
    output_close();
    if (!passed) passed = watch_look(bytes_saved, true);
    if (passed) disk_discard(2 * options.max_output_bytes);
    else collect_files();

    event_begin("end");
    event_number("pid", child);
    event_number("traced", traced);
    event_number("microseconds", seconds * 1e6);
    event_number("busy_microseconds", busy_microseconds() - busy_before);
    if (passed) event_text("limit", passed->name), event_number("most", passed->most);
    else if (running) event_number("hung", 1);
    else if (WIFEXITED(result)) event_number("code", WEXITSTATUS(result));
    else event_text("signal", signal_name(WTERMSIG(result)));
    event_number("stragglers", alive && !running && !passed);
    event_end();
    return !alive && !passed && !saved && forget_run();
}

int main(int argc, char **argv) {
    (void)argc;
    char **command = parse_options(argv + 1);
    watch_open();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, SIG_DFL);
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    if (getpid() != 1) sigaddset(&watched, SIGTERM), sigaddset(&watched, SIGHUP);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);

    int listener = guard_install();
    batch_begin();
    while (run(command, signals, listener) && batch_continues()) continue;
    batch_end();
    return 0;
}
