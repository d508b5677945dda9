/* Finds the calls that are made through another prototype than their function has.
 * A shape has one decimal digit for the result, which is the last, and then one for each argument. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "trace.h"

enum { NOTHING, INT32, INT64, POINTER, FLOAT, DOUBLE, OTHER, VARIADIC };

/* The C library is not traced, so it cannot say what it takes. */
static const struct {
    void *function;
    uint64_t shape;
} variadic[] = {
    {printf, 760}, {fprintf, 7660}, {dprintf, 7660}, {sprintf, 7660}, {snprintf, 76660}, {sscanf, 7660},
    {open, 7660},  {openat, 76660}, {fcntl, 7660},   {ioctl, 7660},   {execl, 7660},     {execlp, 7660},
};

static __thread struct {
    struct site *site;
    void *function;
    uint64_t shape;
} latest;

static unsigned type_of(uint64_t shape) { return shape % 10 != POINTER ? shape % 10 : sizeof(void *) == 8 ? INT64 : INT32; }

/* Callbacks often take fewer arguments than they get, or leave some alone. That does no harm. */
void xrepro_enter(void *function, uint64_t shape) {
    if (function != latest.function) return;
    latest.function = NULL;
    for (uint64_t given = latest.shape; given && shape; given /= 10, shape /= 10) {
        unsigned one = type_of(given), other = type_of(shape);
        int is_variadic = one == VARIADIC || other == VARIADIC;
        if (one == other || (!is_variadic && (!one || !other || one == OTHER || other == OTHER))) continue;
        struct record *record = record_of(latest.site);
        if (!record->count++) record->began = trace->clock;
        record->flags |= MISCALLED, record->value |= is_variadic, record->last = trace->clock;
    }
}

void xrepro_call(struct site *site, void *function, uint64_t shape) {
    if (!trace) return;
    latest.site = site, latest.function = function, latest.shape = shape;
    for (unsigned n = 0; n < sizeof variadic / sizeof *variadic; n++)
        if (function == variadic[n].function) xrepro_enter(function, variadic[n].shape);
}
