/* What is particular to a process that qemu-user runs. */
#include "supervisor.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_VARIABLES (16 << 20) /* bytes */
#define TEMP_WORDS 8              /* more than come before a TCGTemp's name */
#define HELD_PROGRAMS 64

bool is_emulated(pid_t tid) {
    char path[PATH_MAX];
    if (!options.emulated) return false;
    executable_of(tid, path, sizeof path);
    /* binfmt_misc starts it from outside our root. Debian's own entries end in -binfmt-P. */
    const char *name = base_name(path);
    return !strncmp(name, "qemu-", 5) || strstr(name, "-binfmt");
}

static const char *next_word(const char *word) { return word + strlen(word) + 1; }

static bool is_loader(const char *path) { return !strcmp(path, "/xrepro/libsystem/dyld"); }

bool is_mac_program(pid_t tid) {
    char text[PATH_MAX] = {0};
    if (!is_emulated(tid)) return executable_of(tid, text, sizeof text) && is_loader(text);
    return read_file(path_of("/proc/%d/cmdline", tid), text, sizeof text - 4) > 0 && is_loader(next_word(text));
}

/* The path of what the process runs. An emulator or the Mac model's loader has it as its first argument. */
const char *program_of(pid_t tid) {
    static char text[2 * PATH_MAX];
    memset(text, 0, sizeof text);
    if (is_emulated(tid) && read_file(path_of("/proc/%d/cmdline", tid), text, sizeof text - 4) > 0)
        return is_loader(next_word(text)) ? next_word(next_word(next_word(text))) : next_word(text);
    executable_of(tid, text, sizeof text);
    if (is_loader(text) && read_file(path_of("/proc/%d/cmdline", tid), text, sizeof text - 4) > 0) return next_word(text);
    return text;
}

/* /proc leads to a deleted executable, but not to a deleted guest. So the latest guests are held open. */
static int held[HELD_PROGRAMS];
static unsigned held_count;

void hold_guest(pid_t pid) {
    const char *path = program_of(pid);
    int file = open(path_of("/proc/%d/%s/%s", pid, path[0] == '/' ? "root" : "cwd", path), O_PATH | O_CLOEXEC);
    if (file < 0) return;
    if (held_count >= HELD_PROGRAMS) close(held[held_count % HELD_PROGRAMS]);
    held[held_count++ % HELD_PROGRAMS] = file;
}

/* A path that still opens the guest which was at `path` before it was deleted, or NULL. */
const char *held_guest(const char *path) {
    for (unsigned age = 1; age <= held_count && age <= HELD_PROGRAMS; age++) {
        char target[PATH_MAX + 16] = {0};
        const char *link = path_of("/proc/self/fd/%d", held[(held_count - age) % HELD_PROGRAMS]);
        if (readlink(link, target, sizeof target - 1) > 0 && !strcmp(target, path_of("%s (deleted)", path))) return link;
    }
    return NULL;
}

/* The emulator's own variables: the last mapping of its file, and the zeroed one after it. */
static void find_variables(pid_t tid, uint64_t *start, uint64_t *end) {
    char executable[PATH_MAX], line[PATH_MAX + 256];
    bool follows = false;
    executable_of(tid, executable, sizeof executable);
    FILE *maps = fopen(path_of("/proc/%d/maps", tid), "re");
    while (maps && fgets(line, sizeof line, maps)) {
        unsigned long long low, high;
        bool is_own = strstr(line, executable);
        if (sscanf(line, "%llx-%llx", &low, &high) != 2) continue;
        if (is_own) *start = low;
        if (is_own || (follows && low == *end)) *end = high;
        follows = is_own;
    }
    if (maps) fclose(maps);
    if (*end - *start > MOST_VARIABLES) *end = *start + MOST_VARIABLES;
}

static const char *text_at(int memory, uint64_t address) {
    static char text[24];
    memset(text, 0, sizeof text);
    return pread(memory, text, sizeof text - 1, address) > 0 ? text : "";
}

/* A line "NAME OFFSET" for each of the guest's registers. Where they lie in a CPU's state depends on QEMU's version
 * and on the machine, but its translator lists them: each entry points at the entry called "env", and goes on with
 * the offset and the name. */
const char *guest_registers(pid_t tid) {
    static char table[1 << 14];
    if (table[0]) return table;
    uint64_t start = 0, end = 0, env = 0;
    find_variables(tid, &start, &end);
    int memory = open(path_of("/proc/%d/mem", tid), O_RDONLY | O_CLOEXEC);
    uintptr_t *words = calloc(end - start + TEMP_WORDS * sizeof *words, 1);
    ssize_t count = words ? pread(memory, words, end - start, start) / (ssize_t)sizeof *words : 0;
    size_t length = 0;
    for (ssize_t i = 0; i < count && length < sizeof table - 64; i++) {
        if (words[i] < start || words[i] >= end || words[i + 1] >> 20 || !words[i + 2]) continue;
        for (int field = 0; !env && field < TEMP_WORDS; field++)
            if (!strcmp(text_at(memory, words[(words[i] - start) / sizeof *words + field]), "env")) env = words[i];
        if (words[i] != env) continue;
        const char *name = text_at(memory, words[i + 2]);
        length += sprintf(table + length, "%.*s %lu\n", (int)strcspn(name, "/ \n"), name, (unsigned long)words[i + 1]);
    }
    free(words);
    close(memory);
    return table;
}

/* Or -1. Of two with one name the later counts, since arm64's registers follow those of 32-bit Arm. */
long guest_register_offset(pid_t tid, const char *name) {
    long offset = -1;
    for (const char *line = guest_registers(tid); *line; line = strchr(line, '\n') + 1)
        if (!strncmp(line, name, strlen(name)) && line[strlen(name)] == ' ') offset = atol(line + strlen(name));
    return offset;
}
