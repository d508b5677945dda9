/* A correct program that prints what it measures of the platform, one "name value" to a line. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#ifdef MAP_JIT
#include <pthread.h>
#endif
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

/* The probe.c of each trait follows this file, and prints its own lines. */
#define PROBE(name) __attribute__((constructor)) static void probe_##name(void)

int main(void) {
    struct utsname system;
    union { unsigned word; unsigned char first; } order = {1};
    volatile char minus_one = (char)-1;
    long page = sysconf(_SC_PAGESIZE);
    void *both = mmap(NULL, page, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
    char *code = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (code == MAP_FAILED) return 1;
    code[0] = 1;
    int made_both = mprotect(code, page, PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
    int made_executable = mprotect(code, page, PROT_READ | PROT_EXEC) == 0;
    free(malloc(1));
    if (uname(&system)) return 1;

    printf("machine %s\n", system.machine);
    printf("kernel %s\n", system.release);
    printf("byte_order %s\n", order.first ? "little" : "big");
    printf("word_size %d\n", (int)sizeof(void *) * 8);
    printf("time_size %d\n", (int)sizeof(time_t) * 8);
    printf("address_bits %d\n", 64 - __builtin_clzll((size_t)__builtin_frame_address(0) | (size_t)code));
    printf("page_size %ld\n", page);
    printf("char_signed %s\n", minus_one < 0 ? "true" : "false");
    printf("write_xor_execute %s\n", both == MAP_FAILED && !made_both ? "true" : "false");
    printf("write_then_execute %s\n", made_executable ? "true" : "false");
#ifdef MAP_JIT
    printf("jit_write_protect %s\n", pthread_jit_write_protect_supported_np() ? "true" : "false");
#endif
#ifdef __clang__
    printf("compiler clang %d.%d.%d\n", __clang_major__, __clang_minor__, __clang_patchlevel__);
#else
    printf("compiler gcc %s\n", __VERSION__);
#endif
#if defined(__GLIBC__)
    printf("libc glibc %s\n", gnu_get_libc_version());
#elif defined(__APPLE__)
    puts("libc libSystem");
#else
    puts("libc musl");
#endif
    return 0;
}
