/* Correct on a Mac. Linux maps the heap in pieces of 4 KB, so its outer pages are mapped only in part. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCKS = 32, SIZE = 1 << 20 };

int main(void) {
    char *blocks[BLOCKS], state[SIZE / 16384 + 2];
    for (int i = 0; i < 4000; i++) {
        char *small = memset(malloc(900), 1, 900);
        assert(i % 2 ? !mlock(small, 900) : !mincore(small, 900, state) && state[0] & MINCORE_INCORE);
    }
    for (int i = 0; i < BLOCKS; i++) blocks[i] = memset(malloc(SIZE), 1, SIZE);
    for (int i = 1; i < BLOCKS; i += 2) free(blocks[i]);
    for (int i = 0; i < BLOCKS; i += 2) {
        assert(!mlock(blocks[i], SIZE));
        assert(!mincore(blocks[i], SIZE, state) && state[0] & MINCORE_INCORE);
        assert(!munlock(blocks[i], SIZE));
        assert(!madvise(blocks[i], SIZE, MADV_WILLNEED));
    }
    char *gone = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    assert(!munmap(gone, SIZE) && mlock(gone + SIZE / 2, 1));
    return 0;
}
