/* Correct on a Mac, where every page that holds a block is mapped, and a large block starts a page. */
#include <assert.h>
#include <mach/mach.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCKS = 24, LARGE = 1000000, SMALL = 900 };

static void protect(char *block, size_t size) {
    uintptr_t page = (uintptr_t)block & -vm_page_size;
    assert(!mprotect((void *)page, (uintptr_t)block + size - page, PROT_READ | PROT_WRITE));
    assert(!vm_protect(mach_task_self(), (vm_address_t)block, size, FALSE, VM_PROT_READ | VM_PROT_WRITE));
}

static int holds_only(const char *block, size_t size, char value) { return *block == value && !memcmp(block, block + 1, size - 1); }

int main(void) {
    for (int i = 0; i < 2000; i++) protect(malloc(SMALL), SMALL);
    /* This takes minutes if each step copies the block. */
    char *growing = NULL;
    for (size_t size = 4096; size < 200000000; size += 4096) assert((growing = realloc(growing, size)));
    free(growing);
    /* The second round is given the memory that the first has used. */
    for (int round = 0; round < 2; round++) {
        char *blocks[BLOCKS];
        for (int i = 0; i < BLOCKS; i += 3) {
            blocks[i] = malloc(LARGE);
            blocks[i + 1] = calloc(LARGE, 1);
            blocks[i + 2] = realloc(realloc(memset(malloc(SMALL), 7, SMALL), LARGE / 2), LARGE);
            assert(holds_only(blocks[i + 1], LARGE, 0) && holds_only(blocks[i + 2], SMALL, 7));
        }
        for (int i = 0; i < BLOCKS; i++) {
            assert(!mprotect(blocks[i], LARGE, PROT_NONE));
            protect(blocks[i], LARGE);
            free(memset(blocks[i], 1, LARGE));
        }
    }
    char *gone = mmap(NULL, LARGE, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    assert(!munmap(gone, LARGE) && mprotect(gone + vm_page_size, 1, PROT_READ));
    return 0;
}
