/* What the rules for generated code share: a list of the executable memory that the program asked for. */
#pragma once
#include "libsystem.h"

#define WRITE_EXEC (PROT_WRITE | PROT_EXEC)

struct region {
    uintptr_t start, end;
    int protection; /* what the program asked for; the pages may have less */
    bool jit;       /* from MAP_JIT */
    bool unwatched; /* icache leaves it alone */
    bool blank;     /* it held only zeros when it became executable */
};

/* regions.c. All but the first two need the lock, which also holds signals back. */
bool has_regions(void);
void lock_regions(void);
void unlock_regions(void);
struct region *region_at(uintptr_t address);
struct region *next_region(uintptr_t from, uintptr_t end);
void set_region(struct region region);
void remove_regions(uintptr_t start, uintptr_t end);

/* faults.c */
enum { TOGGLE_COST = 1, FAULT_COST = 5 };
bool is_checking(void);
void spend(int cost);
int set_protection(uintptr_t start, uintptr_t end, int protection);
int allowed_access(const struct region *region);
int resting_access(const struct region *region);
void watch_faults(void);

void break_rule(int number, void *address, ucontext_t *context, const char *words);

/* mapping.c. These take Linux's flags and give its errors. */
void note_mapping(void *memory, size_t size, int protection, int flags, bool jit);
int protect_code(void *memory, size_t size, int protection);
void release_code(void *memory, size_t size);

/* memory/mapping.c */
void *reserve(uintptr_t hint, size_t size, size_t alignment);
bool map_whole_pages(uintptr_t address, size_t size); /* false if a page of the range is not mapped at all */

/* memory/jit.c */
int jit_mmap_error(int protection, int flags);
int jit_mprotect_error(uintptr_t start, uintptr_t end, int protection);
int jit_access(const struct region *region);
const char *jit_request(const struct region *region, int access);
void jit_before_new_thread(void);

/* icache */
void icache_forget(uintptr_t start, uintptr_t end);
void icache_remember(const struct region *region);
void icache_end_step(void);
bool icache_is_step(const ucontext_t *context);
bool icache_write(const struct region *region, uintptr_t address, uintptr_t pc);
bool icache_execute(const struct region *region, ucontext_t *context, bool *is_stale);
void icache_flush(uintptr_t start, uintptr_t end);
bool icache_report(ucontext_t *context, int attempt);
bool trap_inline_flushes(void);
bool run_inline_flush(ucontext_t *context);
