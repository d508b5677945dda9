/* Keeps a copy of each page of generated code as it was last flushed. An instruction is stale if it differs from that.
 *
 * A page is writable or executable in turn, so the first jump to it after a write faults. Code and data may share a
 * page, so a difference proves nothing until it is about to run: such a page runs from one branch to the next. */
#include "instructions.h"

#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../xrepro_model.h"

#define MOST_PAGES 16384
#define MOST_FAULTS 1000            /* for each page, so that a busy one does not use up the checks of all */
#define MOST_REMEMBERED (1 << 20)   /* bytes: a larger range is mostly reserve, and is copied when it first runs */
#define WAITS_FOR_A_FLUSH 20        /* of 1, 2, 4 ... 128 ms, which is under two seconds in all */
#define STEP_TRAP 0x0000c1bf        /* udf */

static struct page {
    uintptr_t start;
    uint32_t *flushed;
    int faults;
} pages[MOST_PAGES];
static size_t count;
static bool is_full;

static struct {
    uint32_t *at, instruction;
} step;

static uintptr_t page_start(uintptr_t address) { return address & -(uintptr_t)getpagesize(); }

static bool protect_page(uintptr_t address, int access) {
    return !set_protection(page_start(address), page_start(address) + 1, access);
}

/* The page can now be written and run without a fault. */
static bool stop_checking(const struct region *region, uintptr_t address) {
    static bool is_said;
    if (!is_said) is_said = true, checks_ended("icache");
    return protect_page(address, allowed_access(region));
}

static size_t first_from(uintptr_t start) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pages[middle].start >= start) high = middle;
        else low = middle + 1;
    }
    return low;
}

static struct page *known_page(uintptr_t address) {
    size_t index = first_from(page_start(address));
    return index < count && pages[index].start == page_start(address) ? &pages[index] : NULL;
}

/* Linux and XNU synchronise a page once, when they first map it executable. Returns NULL if there is no room. */
static struct page *page_of(const struct region *region, uintptr_t address) {
    struct page *page = known_page(address);
    if (page || (is_full |= count == MOST_PAGES)) return page;
    void *copy = (void *)syscall(SYS_mmap, 0, getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if ((is_full = copy == MAP_FAILED)) return NULL;
    if (!region->blank) memcpy(copy, (void *)page_start(address), getpagesize());
    page = &pages[first_from(page_start(address))];
    memmove(page + 1, page, (&pages[count++] - page) * sizeof *page);
    *page = (struct page){page_start(address), copy, 0};
    return page;
}

void icache_forget(uintptr_t start, uintptr_t end) {
    icache_end_step();
    size_t first = first_from(start), last = first_from(end);
    for (size_t i = first; i < last; i++) syscall(SYS_munmap, pages[i].flushed, getpagesize());
    memmove(&pages[first], &pages[last], (count - last) * sizeof *pages);
    count -= last - first;
}

static bool can_change_unseen(const struct region *region) {
    return !region->unwatched && (region->protection & WRITE_EXEC) == WRITE_EXEC;
}

void icache_remember(const struct region *region) {
    if (!is_checking() || !can_change_unseen(region) || region->end - region->start > MOST_REMEMBERED) return;
    for (uintptr_t at = region->start; at < region->end; at += getpagesize()) page_of(region, at);
}

void icache_flush(uintptr_t start, uintptr_t end) {
    if (!has_regions() || !is_checking() || start >= end) return;
    start &= -CACHE_LINE, end = (end + CACHE_LINE - 1) & -CACHE_LINE;
    lock_regions();
    icache_end_step();
    for (struct region *each = next_region(start, end); each; each = next_region(each->end, end)) {
        if (each->protection == PROT_NONE) continue;
        for (uintptr_t at = each->start > start ? each->start : start, next; at < end && at < each->end; at = next) {
            next = page_start(at) + getpagesize();
            struct page *page = can_change_unseen(each) ? page_of(each, at) : known_page(at);
            if (page) memcpy((char *)page->flushed + (at - page->start), (void *)at, (next < end ? next : end) - at);
        }
    }
    unlock_regions();
}

static void patch(uint32_t *at, uint32_t instruction) {
    if (!protect_page((uintptr_t)at, PROT_READ | PROT_WRITE)) return;
    *at = instruction;
    __builtin___clear_cache((char *)at, (char *)(at + 1));
}

/* Takes the trap away again. */
void icache_end_step(void) {
    const struct region *region = step.at ? region_at((uintptr_t)step.at) : NULL;
    if (region) patch(step.at, step.instruction), protect_page((uintptr_t)step.at, resting_access(region));
    step.at = NULL;
}

bool icache_is_step(const ucontext_t *context) { return step.at && context->uc_mcontext.pc == (uintptr_t)step.at; }

bool icache_write(const struct region *region, uintptr_t address, uintptr_t pc) {
    icache_end_step();
    struct page *page = known_page(address);
    if (page && page_start(pc) == page->start) page->faults = MOST_FAULTS; /* it needs both at once */
    bool is_checked = page ? page->faults < MOST_FAULTS : !is_full;
    return is_checked ? protect_page(address, resting_access(region)) : stop_checking(region, address);
}

static bool is_stale(const struct page *page, const uint32_t *at) {
    uint32_t flushed = page->flushed[at - (uint32_t *)page->start];
    return *at != flushed && !(has_threads() && may_change_while_running(*at) && may_change_while_running(flushed));
}

/* The first instruction from `pc` on that is stale or may branch away, or else the page's last. */
static uint32_t *end_of_block(const struct page *page, uint32_t *pc) {
    uint32_t *at = pc, *last = (uint32_t *)(page->start + getpagesize()) - 1;
    for (; at < last && !is_stale(page, at); at++) {
        intptr_t offset = conditional_offset(*at);
        bool is_inner_loop = offset < 0 && at + offset / 4 >= pc;
        if (ends_block(*at) && !is_inner_loop) break;
    }
    return at;
}

bool icache_execute(const struct region *region, ucontext_t *context, bool *found_stale) {
    mcontext_t *registers = &context->uc_mcontext;
    uintptr_t entry = registers->pc;
    icache_end_step();
    struct page *page = page_of(region, entry);
    bool holds_stack = registers->sp >= region->start && registers->sp < region->end; /* which a handler writes to */
    if (!page || holds_stack || ++page->faults >= MOST_FAULTS) return stop_checking(region, entry);
    if (memcmp(page->flushed, (void *)page->start, getpagesize())) {
        uint32_t *end = end_of_block(page, (uint32_t *)entry);
        if ((*found_stale = is_stale(page, end))) return false;
        if (is_branch(*end) && end == (uint32_t *)entry) return take_branch(*end, registers), true;
        /* Another thread might read the trap. */
        if (is_branch(*end) && !has_threads()) step.at = end, step.instruction = *end, patch(end, STEP_TRAP);
    }
    return protect_page(entry, allowed_access(region) & ~PROT_WRITE);
}

/* Stale code is about to run. Returns false if it should be looked at again. */
bool icache_report(ucontext_t *context, int attempt) {
    /* Another thread may be between its write and its flush. */
    if (has_threads() && attempt < WAITS_FOR_A_FLUSH) {
        struct timespec pause = {0, 1000000L << (attempt < 7 ? attempt : 7)};
        return syscall(SYS_nanosleep, &pause, NULL), false;
    }
    if (!trap_inline_flushes()) cannot_model("the instruction cache of a program that flushes it with its own assembly");
    break_rule(SIGILL, (void *)context->uc_mcontext.pc, context,
               "this code was written and then run without a flush of the instruction cache; "
               "call __builtin___clear_cache or sys_icache_invalidate on all of it first");
    return true;
}
