/* Looks through the loaded libraries for what makes ThreadSanitizer or MemorySanitizer blame correct code. */
#include <fnmatch.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <xrepro_model.h>

#include "blind_spot.h"

__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));
__attribute__((weak)) void __msan_scoped_disable_interceptor_checks(void), __msan_scoped_enable_interceptor_checks(void);

/* The checkers stand between a program and these, and know what they do. */
#define UNDERSTOOD "@(|*/)@(linux-@(vdso|gate)*|ld-*|ld64|lib@(c|m|dl|rt|pthread|resolv|gcc_s|*san|xrepro_traits)).so*"
#define CXX_LIBRARY "*/lib@(stdc++|c++|c++abi).so*"

static char log_path[4096];

void xrepro_blind_spot(const char *what, const char *name) {
    int file = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    char line[512];
    if (file < 0) return;
    /* Every process of a long test suite would say the same. */
    if (lseek(file, 0, SEEK_END) < 4096) write(file, line, snprintf(line, sizeof line, "%s %.200s\n", what, name));
    close(file);
}

static const void *table(const struct link_map *module, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) /* the loader has already added the base, except where the section is read-only */
            return (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < module->l_addr ? module->l_addr : 0));
    return NULL;
}

/* The second word of either hash table bounds the undefined symbols. */
static int imports(const struct link_map *module, const char *name) {
    const ElfW(Sym) *symbols = table(module, DT_SYMTAB);
    const char *names = table(module, DT_STRTAB);
    const uint32_t *hash = table(module, DT_GNU_HASH) ?: table(module, DT_HASH);
    for (uint32_t i = 1; hash && i < hash[1]; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && !strcmp(names + symbols[i].st_name, name)) return 1;
    return 0;
}

static void examine(const struct link_map *module) {
    const char *path = module->l_name, *name = basename(path);
    if (!fnmatch(UNDERSTOOD, path, FNM_EXTMATCH)) return;
    if (imports(module, "thrd_create")) cannot_model("C11's thrd_create, whose threads its checker does not know of");
    int is_checked = !*path || imports(module, "__msan_init") || imports(module, "__tsan_init");
    if (__msan_scoped_disable_interceptor_checks) {
        if (!is_checked) xrepro_blind_spot("MemorySanitizer does not see the writes of", name);
        if (imports(module, "syscall")) xrepro_blind_spot("MemorySanitizer does not see the writes of", "syscall()");
    } else if (!is_checked && fnmatch(CXX_LIBRARY, path, FNM_EXTMATCH)) {
        if (imports(module, "pthread_create") || imports(module, "syscall"))
            xrepro_blind_spot("ThreadSanitizer does not see the synchronisation inside", name);
    }
}

/* It also runs inside the checker's report, and so takes none of the loader's locks. */
static void examine_all(void) {
    if (__msan_scoped_disable_interceptor_checks) __msan_scoped_disable_interceptor_checks();
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) examine(module);
    if (__msan_scoped_enable_interceptor_checks) __msan_scoped_enable_interceptor_checks();
}

__attribute__((constructor)) static void watch(void) {
    snprintf(log_path, sizeof log_path, "%s/blind-spots", logs_folder());
    examine_all();
    if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(examine_all); /* for what dlopen adds */
}
