/* What /proc says about processes and threads. */
#include "supervisor.h"

#include <dirent.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static int list_numbers(const char *folder, pid_t *numbers, int room) {
    int count = 0;
    DIR *listing = opendir(folder);
    if (!listing) return 0;
    for (struct dirent *entry; count < room && (entry = readdir(listing));)
        if (atoi(entry->d_name) > 0) numbers[count++] = atoi(entry->d_name);
    closedir(listing);
    return count;
}

int list_threads(pid_t pid, pid_t *tids) { return list_numbers(path_of("/proc/%d/task", pid), tids, MAX_TASKS); }

/* Parents come before their children. Orphans are ours too, since we are a subreaper. */
int list_descendants(pid_t *pids) { return list_below(getpid(), pids); }

int list_below(pid_t top, pid_t *pids) {
    static pid_t all[1 << 16], parents[1 << 16];
    int total = list_numbers("/proc", all, 1 << 16), count = 0;
    for (int i = 0; i < total; i++) parents[i] = status_field(all[i], "PPid", 10);
    for (int next = -1; next < count; next++) {
        pid_t parent = next < 0 ? top : pids[next];
        for (int i = 0; i < total && count < MAX_TASKS; i++)
            if (parents[i] == parent) pids[count++] = all[i];
    }
    return count;
}

unsigned long long status_field(pid_t tid, const char *name, int base) {
    char text[8192], label[32];
    read_file(path_of("/proc/%d/status", tid), text, sizeof text);
    snprintf(label, sizeof label, "\n%s:", name);
    char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, base) : 0;
}

/* The state's letter. A thread that is gone is 'X'. */
char thread_state(pid_t tid) {
    char text[1024];
    read_file(path_of("/proc/%d/task/%d/stat", tid, tid), text, sizeof text);
    char *rest = strrchr(text, ')');
    return rest ? rest[2] : 'X';
}

/* arm64 forgets a system call before it stops the thread for a signal or a tracer. The pc is then just after the
 * call's instruction, or back on it if the call is to be restarted. */
static long forgotten_syscall(pid_t tid) {
#ifdef __aarch64__
    enum { NUMBER = 8, PC = 32, REGISTERS = 34 };
    const uint32_t svc = 0xd4000001;
    uint64_t registers[REGISTERS];
    struct iovec room = {registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &room) || room.iov_len != sizeof registers) return -1;
    uint64_t code = ptrace(PTRACE_PEEKTEXT, tid, registers[PC] - sizeof svc, 0);
    if ((uint32_t)code == svc || code >> 32 == svc) return registers[NUMBER];
#endif
    (void)tid;
    return -1;
}

/* For a stopped thread: the system call that it is in, or -1. */
long current_syscall(pid_t tid, uint64_t *pc) {
    char text[256];
    read_file(path_of("/proc/%d/task/%d/syscall", tid, tid), text, sizeof text);
    char *last = strrchr(text, ' ');
    if (pc) *pc = last ? strtoull(last, NULL, 16) : 0;
    long call = last ? strtol(text, NULL, 10) : -1;
    return call < 0 ? forgotten_syscall(tid) : call;
}

/* Of the system call that a blocked thread is in, or 0. */
unsigned long long first_argument(pid_t tid) {
    char text[256];
    unsigned long long first;
    long call;
    read_file(path_of("/proc/%d/task/%d/syscall", tid, tid), text, sizeof text);
    return sscanf(text, "%ld %llx", &call, &first) == 2 && call >= 0 ? first : 0;
}

/* Whether a blocked thread reads a pipe that no other process has open, and so waits for none. */
bool reads_private_pipe(pid_t tid) {
    static pid_t pids[MAX_TASKS];
    struct stat pipe, other;
    char text[256];
    long call;
    unsigned descriptor;
    read_file(path_of("/proc/%d/task/%d/syscall", tid, tid), text, sizeof text);
    if (sscanf(text, "%ld %x", &call, &descriptor) != 2 || call != SYS_read) return false;
    if (stat(path_of("/proc/%d/fd/%u", tid, descriptor), &pipe) || !S_ISFIFO(pipe.st_mode)) return false;
    pid_t own = status_field(tid, "Tgid", 10);
    for (int i = list_descendants(pids) - 1; i >= 0; i--)
        for (int n = 0; n < 256 && pids[i] != own; n++)
            if (!stat(path_of("/proc/%d/fd/%d", pids[i], n), &other) && other.st_ino == pipe.st_ino &&
                other.st_dev == pipe.st_dev)
                return false;
    return true;
}

/* Whether a blocked thread waits for a child or a descriptor, and not for a lock, a signal or the time. */
bool waits_for_another(pid_t tid) {
    static const long calls[] = {SYS_read, SYS_readv, SYS_write, SYS_writev, SYS_splice, SYS_wait4, SYS_waitid,
#ifdef SYS_accept
                                 SYS_accept, SYS_accept4, SYS_recvfrom, SYS_recvmsg,
#endif
#ifdef SYS_epoll_wait
                                 SYS_epoll_wait,
#endif
                                 SYS_epoll_pwait};
    char text[256];
    long call;
    unsigned long long first, second;
    read_file(path_of("/proc/%d/task/%d/syscall", tid, tid), text, sizeof text);
    if (sscanf(text, "%ld %llx %llx", &call, &first, &second) != 3) return false;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (call == calls[i]) return true;
    /* With no descriptors, these are ways to sleep. */
    return (call == SYS_ppoll && second) || (call == SYS_pselect6 && first);
}

bool executable_of(pid_t tid, char *path, size_t size) {
    ssize_t length = readlink(path_of("/proc/%d/exe", tid), path, size - 1);
    path[length < 0 ? 0 : length] = 0;
    char *gone = strstr(path, " (deleted)");
    if (gone) *gone = 0;
    return length > 0;
}
