/* mmap and its family (xnu, kern_mman.c), and shared memory (posix_shm.c). */
#include "code_memory/code_memory.h"
#include "threads/threads.h"

#define LOWEST (1ull << 32) /* __PAGEZERO takes all below */
#define HINTS (MAC_MAP_NORESERVE | MAC_MAP_NOCACHE | MAC_MAP_HASSEMAPHORE)

TABLE(map_flags, "mmap's flag", SAME(MAP_SHARED), SAME(MAP_PRIVATE), SAME(MAP_FIXED), SAME(MAP_ANON), {MAC_MAP_JIT, 0});

static void *refuse(int error) { return fail(error), MAP_FAILED; }

/* Linux ends a file's mapping with its last 4 KB, and a Mac gives zeros for the rest of the 16. */
static bool claim_end_of_file(int number, siginfo_t *info, ucontext_t *context UNUSED) {
    uintptr_t address = (uintptr_t)info->si_addr, page = address & -MAC_PAGE_MAX_SIZE;
    if (number != SIGBUS || info->si_code != BUS_ADRERR || address - page < 4096) return false;
    if (wait_on((void *)page, 0, 0) == EFAULT || !RULE("pagesize")) return false;
    return mmap((void *)(address & -4096), 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void *reserve(uintptr_t hint, size_t size, size_t alignment) {
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    hint = hint < LOWEST ? 0 : (hint + alignment - 1) & -alignment;
    char *room = mmap((void *)hint, size, PROT_NONE, flags, -1, 0);
    if (room == MAP_FAILED || (uintptr_t)room % alignment == 0) return room;
    munmap(room, size);
    if ((room = mmap(NULL, size + alignment, PROT_NONE, flags, -1, 0)) == MAP_FAILED) return room;
    size_t before = -(uintptr_t)room % alignment;
    if (before) munmap(room, before);
    return munmap(room + before + size, alignment - before), room + before;
}

void *mac_mmap(void *hint, size_t size, int protection, int flags, int file, mac_off_t offset) {
    int host = flags_to_linux(map_flags, flags & ~HINTS) | MAP_NORESERVE, kind = host & (MAP_SHARED | MAP_PRIVATE);
    bool is_fixed = host & MAP_FIXED, is_anonymous = host & MAP_ANONYMOUS;
    if (!size || (kind != MAP_SHARED && kind != MAP_PRIVATE) || !is_page_aligned(offset, "mmap")) return refuse(MAC_EINVAL);
    if (is_fixed && !is_page_aligned((uintptr_t)hint, "mmap")) return refuse(MAC_EINVAL);
    if (size >> 47 || (is_fixed && (uintptr_t)hint < LOWEST)) return refuse(size >> 63 ? MAC_EINVAL : MAC_ENOMEM);
    if (is_anonymous && file > 0 && file & 0xfffffc) return refuse(MAC_EINVAL); /* it may only hold a tag */
    int error = jit_mmap_error(protection &= 7, flags);
    if (error) return refuse(error);
    if (protection & PROT_WRITE) protection |= PROT_READ;
    size = whole_pages(size);
    void *place = is_fixed ? hint : reserve((uintptr_t)hint, size, whole_pages(1));
    if (place == MAP_FAILED) return refuse(MAC_ENOMEM);
    if (!is_anonymous) claim_faults(claim_end_of_file);
    if (mmap(place, size, protection, host | MAP_FIXED, is_anonymous ? -1 : file, is_anonymous ? 0 : offset) == MAP_FAILED) {
        error = error_to_mac(errno);
        if (!is_fixed) munmap(place, size);
        return refuse(error);
    }
    note_mapping(place, size, protection, host, flags & MAC_MAP_JIT);
    return place;
}

int mac_munmap(void *memory, size_t size) {
    if (!size || !is_page_aligned((uintptr_t)memory, "munmap")) return fail(MAC_EINVAL);
    return release_code(memory, whole_pages(size)), checked(munmap(memory, whole_pages(size)));
}

static bool is_mapped(uintptr_t start, size_t size) { return !msync((void *)start, size, MS_ASYNC); }

static void complete_page(uintptr_t page) {
    uintptr_t end = page + MAC_PAGE_MAX_SIZE;
    bool is_used = false;
    for (uintptr_t piece = page; piece < end; piece += 4096) is_used |= is_mapped(piece, 4096);
    for (uintptr_t piece = page; is_used && piece < end; piece += 4096) {
        void *made = mmap((void *)piece, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (made != (void *)piece) munmap(made, 4096);
    }
}

/* Linux maps the heap in pieces of 4 KB, so the pages at its ends lack some until they are asked for. */
bool map_whole_pages(uintptr_t address, size_t size) {
    uintptr_t start = address & -whole_pages(1), end = whole_pages(address + size);
    if (is_mapped(start, end - start)) return true;
    if (whole_pages(1) == MAC_PAGE_MAX_SIZE) complete_page(start), complete_page(end - MAC_PAGE_MAX_SIZE);
    return is_mapped(start, end - start);
}

int mac_mprotect(void *memory, size_t size, int protection) {
    if (!is_page_aligned((uintptr_t)memory, "mprotect")) return fail(MAC_EINVAL);
    map_whole_pages((uintptr_t)memory, size);
    return checked(protect_code(memory, whole_pages(size), (protection & 7) | (protection & PROT_WRITE ? PROT_READ : 0)));
}

int mac_msync(void *memory, size_t size, int flags) {
    TABLE(ways, "msync's flag", SAME(MS_ASYNC), SAME(MS_SYNC), SAME(MS_INVALIDATE));
    if (!size || !is_page_aligned((uintptr_t)memory, "msync")) return fail(MAC_EINVAL);
    return checked(msync(memory, size, flags_to_linux(ways, flags)));
}

/* Nearly all advice is a hint, after which a Mac may keep the contents. */
int mac_madvise(void *memory, size_t size, int advice) {
    uintptr_t start = (uintptr_t)memory & -whole_pages(1);
    if (advice == MAC_MADV_ZERO) not_modelled("MADV_ZERO");
    if (advice < 0 || advice > MAC_MADV_CAN_REUSE || !map_whole_pages((uintptr_t)memory, size)) return fail(MAC_EINVAL);
    if (advice == MAC_MADV_DONTNEED && !RULE("keptpages")) madvise((void *)start, whole_pages((uintptr_t)memory + size - start), MADV_DONTNEED);
    return 0;
}

int mac_posix_madvise(void *memory, size_t size, int advice) { return mac_madvise(memory, size, advice); }

/* A Mac has no limit on locked memory, and a program cannot tell whether its pages are locked. */
int mac_mlock(const void *memory, size_t size) { return mac_madvise((void *)memory, size, MAC_MADV_NORMAL) ? fail(MAC_ENOMEM) : 0; }
int mac_munlock(const void *memory, size_t size) { return mac_mlock(memory, size); }
int mac_mlockall(int flags UNUSED) { return fail(MAC_ENOSYS); }
int mac_munlockall(void) { return fail(MAC_ENOSYS); }

/* A Mac also answers for pages that are not mapped. */
int mac_mincore(const void *memory, size_t size, char *states) {
    for (uintptr_t at = (uintptr_t)memory & -page_size(); at < (uintptr_t)memory + size; at += page_size()) {
        unsigned char parts[4] = {0}, mapped = 0;
        for (size_t part = 0; part < page_size() / 4096; part++) mapped |= !mincore((void *)(at + part * 4096), 4096, &parts[part]);
        if (!mapped && !RULE("unmappedpages")) return checked(-1);
        *states++ = (parts[0] | parts[1] | parts[2] | parts[3]) & MAC_MINCORE_INCORE;
    }
    return 0;
}

int mac_shm_open(const char *name, int flags, ...) {
    char room[NAME_MAX], *rest = VARIADIC(flags);
    mode_t mode = flags & MAC_O_CREAT ? NEXT(rest, int) & 0777 : 0;
    return shared_name(name, room) ? checked(shm_open(room, open_flags_to_linux(flags), mode)) : -1;
}

int mac_shm_unlink(const char *name) {
    char room[NAME_MAX];
    return shared_name(name, room) ? checked(shm_unlink(room)) : -1;
}
