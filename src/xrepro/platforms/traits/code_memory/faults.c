/* The models see an access by withholding it. This handles the fault: it grants the access, or reports a broken rule. */
#include "code_memory.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../xrepro_model.h"

/* A correct program must not time out, so the checks end after a few seconds' worth. */
static int budget = 50000, slowness = 1;

bool is_checking(void) { return budget > 0; }

int set_protection(uintptr_t start, uintptr_t end, int protection) {
    return syscall(SYS_mprotect, start, end - start, protection);
}

int allowed_access(const struct region *region) {
    return region->protection & PROT_EXEC ? region->protection | PROT_READ : region->protection;
}

/* What a page has until a fault asks for more. */
int resting_access(const struct region *region) {
    return allowed_access(region) & ~(is_checking() && !region->unwatched ? PROT_EXEC : 0);
}

void spend(int cost) {
    if (!is_checking() || (budget -= cost * slowness) > 0) return;
    checks_ended("icache");
    icache_end_step();
    for (struct region *each = next_region(0, -1); each; each = next_region(each->end, -1))
        if (each->protection & PROT_EXEC) set_protection(each->start, each->end, allowed_access(each));
}

struct answer {
    bool granted, is_stale;
};

/* `context` is NULL for a write that the kernel is about to make. */
static struct answer request(uintptr_t address, int access, ucontext_t *context) {
    struct answer answer = {0};
    const struct region *region = region_at(address);
    if (!region || !(region->protection & PROT_EXEC) || !(region->protection & access)) return answer;
    if (context) spend(FAULT_COST);
    uintptr_t page = address & -(uintptr_t)getpagesize();
    if (!is_checking() || region->unwatched)
        answer.granted = !set_protection(page, page + 1, allowed_access(region));
    else if (access == PROT_WRITE)
        answer.granted = icache_write(region, address, context ? context->uc_mcontext.pc : 0);
    else
        answer.granted = icache_execute(region, context, &answer.is_stale);
    return answer;
}

void expect_write(void *buffer, size_t size) {
    if (!has_regions() || !is_checking()) return;
    uintptr_t start = (uintptr_t)buffer, end = start + size, page = getpagesize();
    lock_regions();
    for (struct region *each = next_region(start, end); each; each = next_region(each->end, end)) {
        if ((each->protection & WRITE_EXEC) != WRITE_EXEC) continue;
        for (uintptr_t at = each->start > start ? each->start : start & -page; at < end && at < each->end; at += page)
            request(at, PROT_WRITE, NULL);
    }
    unlock_regions();
}

static bool handle(uintptr_t address, ucontext_t *context) {
    int access = address == context->uc_mcontext.pc ? PROT_EXEC : PROT_WRITE;
    for (int attempt = 0;; attempt++) {
        lock_regions();
        struct answer answer = request(address, access, context);
        unlock_regions();
        if (!answer.is_stale) return answer.granted;
        if (icache_report(context, attempt)) return true;
        address = context->uc_mcontext.pc;
    }
}

static void on_fault(int number, siginfo_t *info, void *context) {
    int saved = errno;
    bool is_ours = false;
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR)
        is_ours = handle((uintptr_t)info->si_addr, context);
    else if (number == SIGILL && info->si_code > 0)
        is_ours = icache_is_step(context) ? handle((uintptr_t)info->si_addr, context) : run_inline_flush(context);
    errno = saved;
    if (!is_ours) pass_signal_on(number, info, context);
}

/* A program that generates no code never gets a handler. */
void watch_faults(void) {
    slowness = 1 + signal_cost() / 1000;
    claim_signal(SIGSEGV, on_fault);
    claim_signal(SIGILL, on_fault), trap_inline_flushes();
}
