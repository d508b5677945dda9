/* Blocks with the sizes and habits of a Mac's. See libmalloc's src/magazine_malloc.c and src/nanov2_malloc.c. */
#include "blocks.h"

enum { LARGEST_TINY = 1008, SMALL_QUANTUM = 512, LARGEST_SMALL = 32768, LARGEST_CLEARED = 1024, LINKS = 16, GLIBC_MAPPED = 2 };

/* The emulator may refuse the heap's first growth and allow a later one. glibc then aborts unless the break is aligned. */
__attribute__((constructor(101))) static void align_break(void) { sbrk(-(uintptr_t)sbrk(0) % getpagesize()); }

size_t mac_malloc_good_size(size_t size) {
    size_t unit = size <= LARGEST_TINY ? QUANTUM : size <= LARGEST_SMALL ? SMALL_QUANTUM : MALLOC_PAGE;
    return MAC_MAX(size, (size + !size + unit - 1) & -unit);
}

static inline void *or_no_memory(void *block) { return block ?: (fail(MAC_ENOMEM), NULL); }

static size_t glibc_header(const void *block) { return ((const size_t *)block)[-1]; }

/* A large block has its pages to itself, so a program may protect or remap them. */
void *new_block(size_t alignment, size_t size) {
    size = mac_malloc_good_size(size);
    if (size > LARGEST_SMALL) alignment = MAC_MAX(alignment, (size_t)MALLOC_PAGE);
    return or_no_memory(alignment <= QUANTUM ? malloc(size) : memalign(alignment, size));
}

void *new_zeroed_block(size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return or_no_memory(NULL);
    size = mac_malloc_good_size(size);
    if (size <= LARGEST_SMALL) return or_no_memory(calloc(1, size));
    char *block = new_block(0, size);
    /* A new mapping stays untouched and so costs nothing, unless MALLOC_PERTURB_ has filled it. */
    return !block || (glibc_header(block) & GLIBC_MAPPED && !*block) ? block : memset(block, 0, size);
}

void *resize_block(void *block, size_t size) {
    if (block && !size && !RULE("realloc")) return free_block(block), NULL;
    size = mac_malloc_good_size(size);
    if (size <= LARGEST_SMALL) return or_no_memory(realloc(block, size));
    /* glibc's realloc loses the alignment. Room to grow keeps the copies few. */
    size_t old = malloc_usable_size(block);
    if (size <= old && size > old / 2 && (uintptr_t)block % MALLOC_PAGE == 0) return block;
    void *moved = new_block(0, size > old ? MAC_MAX(size, old + old / 4) : size);
    if (moved && block) memcpy(moved, block, MAC_MIN(size, old)), free_block(block);
    return moved;
}

void free_block(void *block) {
    if (!block) return;
    /* The start is left to the allocator's links, by which it also knows a block that is freed twice. */
    size_t size = (glibc_header(block) & -QUANTUM) - QUANTUM;
    if (size > LINKS && size <= LARGEST_CLEARED && RULE("zeroonfree")) explicit_bzero((char *)block + LINKS, size - LINKS);
    free(block);
}

size_t block_size(const void *block) {
    uintptr_t offset, above_frame = (uintptr_t)block - (uintptr_t)__builtin_frame_address(0);
    if (!block || (uintptr_t)block % QUANTUM || above_frame < 4096 || image_place(block, &offset)) return 0;
    return malloc_usable_size((void *)block) & -QUANTUM;
}
