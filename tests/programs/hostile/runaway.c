/* runaway KIND [SECONDS [AMOUNT]]: takes too much of one thing, keeps it for a while, and succeeds.
 * Each amount is bounded, so that a limit which fails to hold harms nothing. Files go into the current folder. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB (1 << 20)

static int seconds, gate[2];

static void *wait_at_gate(void *unused) {
    char nothing;
    return read(gate[0], &nothing, 1) ? NULL : unused;
}

static void start_processes(int count) {
    for (int i = 0; i < count; i++)
        if (fork() == 0) close(gate[1]), wait_at_gate(NULL), _exit(0);
}

static void start_threads(int count) {
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    for (int i = 0; i < count; i++) pthread_create(&thread, &small, wait_at_gate, NULL);
}

static void take(size_t mib) {
    volatile char *memory = malloc(mib * MIB);
    for (size_t at = 0; at < mib * MIB; at += 4096) memory[at] = 1;
}

static void *take_too_much(void *unused) {
    take(600), sleep(seconds);
    return unused;
}

static void fill(int file, int mib) {
    static char block[MIB];
    memset(block, 'x', sizeof block);
    while (mib-- && write(file, block, sizeof block) > 0) continue;
}

/* A file that waits in a socket belongs to no process, so only the kernel knows of it. */
static void hide(int mib) {
    int ends[2], file = memfd_create("", 0);
    union { struct cmsghdr header; char room[CMSG_SPACE(sizeof file)]; } control = {
        {CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &file, sizeof file);
    socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), fill(file, mib);
    sendmsg(ends[0], &(struct msghdr){.msg_control = &control, .msg_controllen = sizeof control}, 0);
    close(file);
}

static int create(const char *name) { return open(name, O_WRONLY | O_CREAT, 0644); }

int main(int argc, char **argv) {
#define KIND(name) else if (!strcmp(argv[1], name))
    pthread_t thread;
    seconds = argc > 2 ? atoi(argv[2]) : 20;
    if (pipe(gate)) return 2;
    KIND("processes") start_processes(600);
    KIND("threads") start_threads(600);
    KIND("memory") take(600);
    KIND("memory-of-many") fork(), fork(), fork(), take(75);
    KIND("memory-of-a-thread") pthread_create(&thread, NULL, take_too_much, NULL), pthread_exit(NULL);
    KIND("memfd") fill(memfd_create("", 0), 600);
    KIND("unseen-memory") {
        for (int i = 0; i < 28; i++) hide(40);
        take(150);
    }
    KIND("file") fill(create("big"), 200);
    KIND("unnamed-file") fill(open(".", O_WRONLY | O_TMPFILE, 0644), 200);
    KIND("hidden-file") mkdir("hidden", 0300), fill(create("hidden/big"), 200);
    KIND("hole") mkdir("hidden", 0700), ftruncate(create("hidden/big"), 200 * MIB), chmod("hidden", 0);
    KIND("depth") for (int i = 0; i < atoi(argv[3]); i++) mkdir("d", 0755), chdir("d");
    KIND("output") fill(1, 100);
    KIND("modest") { /* within every limit, unless shared pages or address space were counted */
        mmap(NULL, 1UL << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        take(60), start_processes(20), fill(create("small"), 10);
        for (int i = 0; i < 150; i++) fork() ? (void)wait(NULL) : _exit(0);
    }
    KIND("spawner") { /* within the limit, unless a child that borrows its memory were counted */
        take(130);
        if (!vfork()) sleep(1), _exit(0);
    }
    KIND("large-crash") take(argc > 3 ? atoi(argv[3]) : 60), abort();
    else return 2;
    sleep(seconds);
    close(gate[1]);
    while (wait(NULL) > 0) continue;
    return 0;
}
