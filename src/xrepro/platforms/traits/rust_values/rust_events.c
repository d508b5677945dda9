/* What a traced Rust program calls beside the functions of events.c. rust.awk says where. */
#include <malloc.h>
#include <stdlib.h>

#include "../value_trace/trace.h"

#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

label xrepro_load(struct site *site, uint64_t value, char *address, label of_address);
label xrepro_span(char *address, uint64_t size);
void xrepro_copy(struct site *site, char *to, char *from, uint64_t size, label of_arguments);
void xrepro_output(label own, const char *buffer, uint64_t size);

__thread struct site *xrepro_rust_caller; /* of the library function that is running: where its conversions are charged */
static __thread int is_hashing;
static struct site nowhere = {.kind_and_form = LOAD | 'i' << 8, .bits = 8};

/* Not 0 if only this cell makes the call. */
label xrepro_rust_call(struct site *site, struct site *charged) {
    xrepro_rust_caller = charged;
    return trace ? observe(site, 0, 0, 0, 0) : 0;
}

/* The result of such a call to the library, if it is one in memory, as an intrinsic's vector is. */
void xrepro_rust_filled(struct site *site, char *result, uint64_t size, label of_call) {
    if (!of_call) return;
    label input = xrepro_span(result, size), own = observe(site, 0, input, 0, 0);
    if (own != input) xrepro_copy(&nowhere, result, NULL, size, own);
}

/* A number that was made from bytes. */
label xrepro_rust_from_bytes(struct site *site, uint64_t value, label input) {
    return trace && site ? observe(site, value, input, PUNNED, 0) : input;
}

/* Around a hash with random keys, on whose input nothing can depend. */
void xrepro_rust_random(uint64_t begins) { is_hashing = begins; }

/* A number that was stored as bytes. They must agree, and so must their count. */
label xrepro_rust_to_bytes(struct site *site, const unsigned char *bytes, uint64_t size, label input) {
    uint64_t sum = 0;
    for (uint64_t at = 0; at < size; at++) sum = mix(sum + 1, bytes[at]);
    return trace && site && !is_hashing ? observe(site, (uint32_t)sum >> 1, input, PUNNED, 0) : input;
}

/* A slice of numbers. If its memory was written in other units, what is read through it descends from here. */
label xrepro_rust_view(struct site *site, char *start, uint64_t count, uint64_t unit) {
    if (!trace || !site || !count || (reference && !(suspects & PUNNED))) return 0;
    site->bits = 8 * unit;
    label own = xrepro_load(site, IS_BIG_ENDIAN, start, 0);
    if (own < STRONG || origin_of(own) != record_of(site)) return 0;
    xrepro_copy(&nowhere, start, start, count * unit, own);
    return own;
}

/* The first bytes that differ decide a comparison. */
label xrepro_rust_compared(char *one, char *other, uint64_t size, label of_all) {
    for (uint64_t at = 0; trace && reference && at < size; at++)
        if (one[at] != other[at])
            return newer(xrepro_load(&nowhere, 0, one + at, 0), xrepro_load(&nowhere, 0, other + at, 0));
    return of_all;
}

/* Before a panic or an exit, which the last branch has led to. */
void xrepro_rust_stop(label own) { xrepro_output(own ? own : control, NULL, 0); }

/* A vector that grows takes its labels along. */
void *__wrap_realloc(void *old, size_t size) {
    size_t had = malloc_usable_size(old);
    volatile uintptr_t from = (uintptr_t)old; /* only a key for the labels, which gcc would take for a use */
    char *moved = realloc(old, size);
    if (moved && from && (uintptr_t)moved != from) xrepro_copy(&nowhere, moved, (char *)from, had < size ? had : size, 0);
    return moved;
}
