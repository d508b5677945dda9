/* qemu-user and the Mac model read the cell's settings from variables, which a program may be started without.
 * They are put back before its first instruction, with a request to hide them, so it still sees what its parent chose. */
#include "supervisor.h"
#include "kernel.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#if defined(__x86_64__)
#define STACK_POINTER 19
#elif defined(__aarch64__)
#define STACK_POINTER 31
#endif

#ifdef STACK_POINTER
#define MOST_BYTES (6 << 20) /* that Linux allows for arguments and variables */

static char missing[8192]; /* each NAME=VALUE ends in a zero */
static size_t missing_size, missing_count;

static void add(const char *name, const char *value) {
    if (!value || missing_size + strlen(name) + strlen(value) + 2 > sizeof missing) return;
    missing_size += sprintf(missing + missing_size, "%s=%s", name, value) + 1;
    missing_count++;
}

static bool has_lost(pid_t pid, const char *name) {
    static char text[MOST_BYTES];
    if (!getenv(name)) return false;
    ssize_t size = read_file(path_of("/proc/%d/environ", pid), text, sizeof text);
    for (const char *at = text; at < text + size; at += strlen(at) + 1)
        if (!strncmp(at, name, strlen(name)) && at[strlen(name)] == '=') return false;
    return size >= 0;
}

/* A new stack holds argc and three lists: the arguments, the variables and the kernel's pairs. They move down. */
static void insert_missing(pid_t pid, int memory) {
    static uint64_t words[MOST_BYTES / 8 + sizeof missing];
    uint64_t registers[64];
    struct iovec room = {registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &room)) return;
    ssize_t count = pread(memory, words, MOST_BYTES, registers[STACK_POINTER]) / 8;
    if (count <= 0 || words[0] >= (size_t)count) return;
    ssize_t place = words[0] + 2, end;
    while (place < count && words[place]) place++;
    for (end = place + 1; end < count && words[end] != AT_NULL;) end += 2;
    if ((end += 2) > count) return;

    uint64_t top = (registers[STACK_POINTER] - 8 * missing_count - missing_size) & -16;
    size_t lists = 8 * (end + missing_count), size = lists + missing_size;
    memmove(words + place + missing_count, words + place, 8 * (end - place));
    for (size_t at = 0; at < missing_size; at += strlen(missing + at) + 1) words[place++] = top + lists + at;
    memcpy((char *)words + lists, missing, missing_size);
    registers[STACK_POINTER] = top;
    if (pwrite(memory, words, size, top) == (ssize_t)size) ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &room);
}

void restore_variables(pid_t pid) {
    missing_size = missing_count = 0;
    if (is_emulated(pid) && has_lost(pid, "QEMU_CPU"))
        add("QEMU_CPU", getenv("QEMU_CPU")), add("QEMU_UNSET_ENV", "QEMU_CPU,QEMU_UNSET_ENV");
    if (options.model_faults && is_mac_program(pid) && has_lost(pid, "XREPRO_LOGS")) {
        add("XREPRO_LOGS", getenv("XREPRO_LOGS")), add("XREPRO_MAC_RULES_OFF", getenv("XREPRO_MAC_RULES_OFF"));
        add("XREPRO_MAC_UNASKED", "1");
    }
    int memory = missing_count ? open(path_of("/proc/%d/mem", pid), O_RDWR | O_CLOEXEC) : -1;
    if (memory >= 0) insert_missing(pid, memory), close(memory);
}
#else
void restore_variables(pid_t pid) { (void)pid; }
#endif
