/* Opens the run's file, and finds things in it. Being mapped, it outlasts a crash or a kill. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace.h"

struct trace *trace;
const unsigned char *reference;
unsigned suspects;

static void *map(const char *folder, const char *name, size_t size, int writes) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int file = open(path, writes ? O_RDWR | O_CREAT : O_RDONLY, 0644);
    if (file < 0) return NULL;
    void *memory = MAP_FAILED;
    if (!writes || ftruncate(file, size) == 0)
        memory = mmap(NULL, size, PROT_READ | (writes ? PROT_WRITE : 0), writes ? MAP_SHARED : MAP_PRIVATE, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

/* A build has no folder for logs, so the programs that it runs are not traced. */
__attribute__((constructor)) static void start(void) {
    const char *logs = getenv("XREPRO_LOGS"), *own = getenv("XREPRO_VALUES"), *passing = getenv("XREPRO_REFERENCE");
    int error = errno;
    if (logs) trace = map(own ? own : logs, ".values", sizeof *trace, 1);
    if (passing) reference = map(passing, "filter", FILTER_BYTES, 0);
    if (passing) suspects = atoi(getenv("XREPRO_SUSPECTS"));
    errno = error;
}

uint64_t mix(uint64_t one, uint64_t other) {
    uint64_t sum = (one ^ one >> 29) * 0x9e3779b97f4a7c15u + other;
    sum = (sum ^ sum >> 32) * 0xd6e8feb86659fd93u;
    return sum ^ sum >> 32;
}

/* All the bits of a fact are in one pair of bytes, so that it costs one miss of the cache. */
#define OFFSET(fact) ((fact) % FILTER_BYTES & ~1)
#define BITS(fact, shift) (1 << ((fact) >> (shift) & 7) | 1 << ((fact) >> ((shift) + 3) & 7))

int is_in_reference(uint64_t fact) {
    if (!reference) return 0;
    const unsigned char *pair = reference + OFFSET(fact);
    return !(BITS(fact, 40) & ~pair[0]) && !(BITS(fact, 50) & ~pair[1]);
}

void remember(uint64_t fact) {
    unsigned char *pair = trace->filter + OFFSET(fact);
    pair[0] |= BITS(fact, 40);
    pair[1] |= BITS(fact, 50);
}

static uint32_t find(uint64_t key, int *is_new) {
    for (uint32_t slot = key % (2 * RECORDS);; slot = (slot + 1) % (2 * RECORDS)) {
        uint32_t index = __atomic_load_n(&trace->by_key[slot], __ATOMIC_ACQUIRE);
        if (!index) {
            if (trace->records >= RECORDS - 1024) return trace->is_full = 1, 0;
            uint32_t made = __atomic_add_fetch(&trace->records, 1, __ATOMIC_RELAXED);
            trace->record[made].key = key;
            *is_new = __atomic_compare_exchange_n(&trace->by_key[slot], &index, made, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE);
            if (*is_new) return made;
        }
        if (trace->record[index].key == key) return index;
    }
}

/* The folders of two builds may differ, so only the file's own name is part of a key. */
static uint64_t key_of_place(const char *place, uint32_t *name) {
    const char *letter = place;
    uint64_t key = 0;
    for (int in_path = 1; *letter; letter++) {
        in_path &= *letter != '\t';
        key = in_path && *letter == '/' ? 0 : mix(key, (unsigned char)*letter);
    }
    int is_new = 0;
    struct record *holder = &trace->record[find(key, &is_new)];
    uint32_t size = letter - place + 1;
    if (is_new && trace->name_bytes + size < NAME_BYTES - (1 << 16)) {
        holder->name = 1 + __atomic_fetch_add(&trace->name_bytes, size, __ATOMIC_RELAXED);
        memcpy(trace->names + holder->name, place, size);
    }
    *name = holder->name;
    return key;
}

struct record *record_of(struct site *site) {
    if (site->record || trace->is_full) return &trace->record[site->record];
    uint32_t name;
    uint64_t key = key_of_place((char *)site + site->place, &name);
    key = mix(mix(key, site->line), (uint64_t)site->spot << 8 | (site->kind_and_form & 255));
    int is_new = 0;
    struct record *record = &trace->record[site->record = find(key, &is_new)];
    if (is_new) {
        record->line = site->line, record->kind_and_form = site->kind_and_form, record->bits = site->bits;
        record->name = name;
        for (unsigned flag = KNOWN; flag <= HIGH; flag *= 2)
            if (flag & (KNOWN | NOISY | UNORDERED | WIDE | HIGH) && is_in_reference(FACT(key, flag))) record->flags |= flag;
        remember(FACT(key, KNOWN));
    }
    return record;
}

struct record *origin_of(label own) { return &trace->record[trace->by_label[own % RECORDS]]; }
