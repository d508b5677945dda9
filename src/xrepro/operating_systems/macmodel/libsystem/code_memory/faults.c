/* The models see an access by withholding it. This handles the fault: it grants the access, or reports a broken rule. */
#include "code_memory.h"

#include "../xrepro_model.h"

/* A correct program must not time out, so the checks end after a few seconds' worth. */
static int budget = 50000;

bool is_checking(void) { return budget > 0; }

int set_protection(uintptr_t start, uintptr_t end, int protection) {
    return syscall(SYS_mprotect, start, end - start, protection);
}

int allowed_access(const struct region *region) {
    int access = is_checking() ? jit_access(region) : region->protection;
    return region->protection & PROT_EXEC ? access | PROT_READ : access;
}

/* What a page has until a fault asks for more. */
int resting_access(const struct region *region) {
    return allowed_access(region) & ~(is_checking() && !region->unwatched ? PROT_EXEC : 0);
}

void spend(int cost) {
    if (!is_checking() || (budget -= cost) > 0) return;
    if (is_rule_on("icache")) checks_ended("icache");
    if (is_rule_on("jitprotect")) checks_ended("jitprotect");
    icache_end_step();
    for (struct region *each = next_region(0, -1); each; each = next_region(each->end, -1))
        if (each->protection & PROT_EXEC) set_protection(each->start, each->end, allowed_access(each));
}

struct answer {
    bool granted, is_stale;
    const char *broken_rule;
};

/* `context` is NULL for a write that the kernel is about to make. */
static struct answer request(uintptr_t address, int access, ucontext_t *context) {
    struct answer answer = {0};
    const struct region *region = region_at(address);
    if (!region || !(region->protection & PROT_EXEC) || !(region->protection & access)) return answer;
    if (context) spend(FAULT_COST);
    if (is_checking() && (answer.broken_rule = jit_request(region, access))) return answer;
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
        if (answer.broken_rule) return break_rule(SIGBUS, (void *)address, context, answer.broken_rule), true;
        if (!answer.is_stale) return answer.granted;
        if (icache_report(context, attempt)) return true;
        address = context->uc_mcontext.pc;
    }
}

void break_rule(int number, void *address, ucontext_t *context, const char *words) {
    static const char *last;
    siginfo_t info = {.si_code = 1};
    info.si_addr = address;
    if (words != last) dprintf(STDERR_FILENO, "xrepro: broken rule: %s\n", last = words);
    refused(number == SIGBUS ? "jitprotect" : "icache", "%s", words);
    deliver_fault(number, &info, context);
}

static bool claim(int number, siginfo_t *info, ucontext_t *context) {
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR) return handle((uintptr_t)info->si_addr, context);
    if (number != SIGILL) return false;
    return icache_is_step(context) ? handle((uintptr_t)info->si_addr, context) : run_inline_flush(context);
}

void watch_faults(void) { claim_faults(claim), trap_inline_flushes(); }
