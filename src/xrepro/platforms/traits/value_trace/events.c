/* What a traced program calls. It carries labels through memory, arguments and results. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace.h"

#define SHADOW_BYTES (1 << 22)
#define ARGUMENTS 16
#define LONGEST_COPY (1 << 16)
#define VECTOR_BYTES 64
#define BUFFER_BYTES 128 /* how far behind a pointer an untraced function is taken to read */

/* One byte of the program's memory. Addresses share entries, so old ones are forgotten. */
static struct shadow {
    uint32_t page, writer;
    label own;
    unsigned char width, offset; /* of the store that wrote it; a width of 0 fits any load */
} shadow[SHADOW_BYTES];

static __thread struct {
    label own;
    char *buffer;
} arguments[ARGUMENTS];
static __thread label returned;
static __thread int has_returned, argument_count;

static uint32_t page_of(const char *address) { return (uintptr_t)address / 4096 + 1; }

static struct shadow *entry_for(const char *address) {
    return &shadow[((uintptr_t)address + (uintptr_t)address / SHADOW_BYTES * 40503 * 64) % SHADOW_BYTES];
}

static struct shadow shadow_of(const char *address) {
    struct shadow *entry = entry_for(address);
    return entry->page == page_of(address) ? *entry : (struct shadow){0};
}

static unsigned width_of(const struct site *site) {
    return site->kind_and_form >> 8 == 'p' ? sizeof(void *) : (site->bits + 7) / 8;
}

/* Addresses differ in every run, but whether one leads anywhere does not. */
static int is_usable(uint64_t address) {
    int error = errno;
    uintptr_t page = getpagesize();
    int usable = (uintptr_t)address + 65536 < 2 * 65536 || !msync((void *)(uintptr_t)(address / page * page), 1, MS_ASYNC);
    errno = error;
    return usable;
}

label xrepro_value(struct site *site, uint64_t value, label one, label other) {
    if (!trace) return 0;
    if (site->kind_and_form >> 8 == 'a') value = record_of(site)->count >= 1024 || is_usable(value);
    return observe(site, value, newer(one, other), 0, 0);
}

/* Where `long` has 64 bits, a conversion to it is no instruction at all. So only the value shows what is lost. */
label xrepro_narrow(struct site *site, uint64_t whole, label input) {
    if (!trace) return 0;
    unsigned suspicion = IS_WIDE(whole) ? NARROWED : IS_HIGH(whole) ? DORMANT : 0;
    return observe(site, (uint32_t)whole, input, record_of(site)->flags & KNOWN ? 0 : suspicion, 0);
}

label xrepro_load(struct site *site, uint64_t value, char *address, label of_address) {
    if (!trace) return 0;
    unsigned width = width_of(site), suspicion = 0;
    uint32_t writer = 0;
    label input = 0;
    int has_own_units = 0;
    for (unsigned offset = 0; reference && offset < width; offset++) {
        struct shadow byte = shadow_of(address + offset);
        input = newer(input, byte.own);
        if (byte.width ? byte.width != width || byte.offset != offset : !byte.page && width > 1 && !of_address)
            suspicion = PUNNED, writer = byte.writer;
        else has_own_units |= byte.width;
    }
    if (suspicion && has_own_units) suspicion |= PATCHED;
    if (site->kind_and_form >> 8 == 'p') suspicion = 0;
    return observe(site, value, input || suspicion ? input : of_address, suspicion, writer);
}

/* A pointer to bytes moves on by a constant, which may be the size of a `long`. */
label xrepro_step(struct site *site, uint64_t bytes, label input) {
    if (!trace || (bytes != 4 && bytes != 8) || input) return input;
    return !reference || (suspects & NARROWED && record_of(site)->flags & KNOWN) ? observe(site, bytes, 0, 0, 0) : 0;
}

/* A file is read, written or moved in. Once that was by another size, all that is read may be from the wrong place. */
void xrepro_stream(struct site *site, uint64_t bytes, label input, char *filled) {
    static label astray;
    if (!trace || (reference && !(suspects & NARROWED))) return;
    label own = observe(site, bytes, input, 0, 0);
    if (own && !astray && (!input || filled)) astray = own;
    for (uint64_t at = 0; astray && filled && at < bytes && at < LONGEST_COPY; at++)
        *entry_for(filled + at) = (struct shadow){.page = page_of(filled + at), .own = astray};
}

/* The load of a vector, whose value is not compared. */
label xrepro_span(char *address, uint64_t size) {
    label input = 0;
    while (reference && size--) input = newer(input, shadow_of(address + size).own);
    return input;
}

void xrepro_store(struct site *site, uint64_t value, char *address, label input, label of_address) {
    if (!trace) return;
    label own = observe(site, value, input, 0, 0);
    if (!own || !(origin_of(own)->flags & LEAVING)) own = newer(own, of_address);
    for (unsigned offset = 0, width = width_of(site); reference && offset < width; offset++)
        *entry_for(address + offset) = (struct shadow){page_of(address + offset), site->record, own, width, offset};
}

/* `from` is null for memset. */
void xrepro_copy(struct site *site, char *to, char *from, uint64_t size, label of_arguments) {
    if (!trace) return;
    label own = observe(site, 0, of_arguments, 0, 0);
    if (!reference) return;
    size = size < LONGEST_COPY ? size : LONGEST_COPY;
    for (uint64_t done = 0; done < size; done++) {
        uint64_t at = to > from ? size - 1 - done : done;
        struct shadow byte = from ? shadow_of(from + at) : (struct shadow){.page = 1};
        byte.page |= own && !(suspects & PUNNED); /* for byte order, what counts is that no traced code wrote it */
        *entry_for(to + at) = (struct shadow){byte.page ? page_of(to + at) : 0, site->record,
                                              byte.own ? byte.own : own, byte.width, byte.offset};
    }
}

void xrepro_branch(struct site *site, uint64_t value, label input) {
    if (!trace) return;
    label own = observe(site, value, input, 0, 0);
    if (record_of(site)->flags & KNOWN) control = own;
}

void xrepro_argument(unsigned number, label own, char *buffer) {
    has_returned = 0;
    if (number >= ARGUMENTS || !reference) return;
    arguments[number].own = own, arguments[number].buffer = buffer;
    argument_count = number + 1;
}

label xrepro_parameter(unsigned number) {
    if (number >= ARGUMENTS) return 0;
    label own = arguments[number].own;
    arguments[number].own = 0, arguments[number].buffer = NULL;
    return own;
}

void xrepro_return(struct site *site, uint64_t value, label input) {
    if (!trace) return;
    returned = observe(site, value, input, 0, 0);
    has_returned = 1;
}

/* An untraced function may have used any of its arguments, and have written to its first buffer. */
static label through_untraced_call(char **output) {
    label input = 0;
    for (int number = 0; number < argument_count; number++) {
        char *buffer = arguments[number].buffer;
        input = newer(input, xrepro_parameter(number));
        for (int offset = 0; buffer && offset < BUFFER_BYTES && shadow_of(buffer + offset).page; offset++)
            input = newer(input, shadow_of(buffer + offset).own);
        *output = *output ? *output : buffer;
    }
    return input;
}

/* One argument of a function that writes out. Text has a size of 0. */
void xrepro_output(label own, const char *buffer, uint64_t size) {
    if (!trace || !reference) return;
    for (uint64_t at = 0; buffer && at < (size ? size : LONGEST_COPY); at++) {
        struct shadow byte = shadow_of(buffer + at);
        if (!size && (!byte.page || !buffer[at])) break;
        if (byte.own) origin_of(byte.own)->flags |= PRINTED;
    }
    if (own) origin_of(own)->flags |= PRINTED;
}

label xrepro_result(struct site *site, uint64_t value) {
    if (!trace) return 0;
    int is_traced = has_returned;
    char *output = NULL;
    label input = is_traced ? returned : through_untraced_call(&output);
    has_returned = argument_count = 0;
    if (is_traced && input && suspects & LEAVING && !(record_of(site)->flags & KNOWN)) return input; /* the callee made it */
    label own = observe(site, value, input, 0, 0);
    int is_leaving = own && record_of(site)->flags & LEAVING; /* as an intrinsic is that stores vectors */
    for (int offset = 0; output && offset < (is_leaving ? VECTOR_BYTES : input != 0); offset++)
        *entry_for(output + offset) = (struct shadow){.page = page_of(output + offset), .own = is_leaving ? own : input};
    return own;
}
