/* Which of the imagined processors each thread may use, and is on. The kernel, which lacks them, is never told. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "processors.h"

#define MASK_BYTES (PROCESSORS / 8)

/* All zero, as in a thread that we did not start, it allows every processor. */
struct placement {
    struct placement *next;
    pthread_t thread;
    pid_t tid;
    cpu_set_t barred;
    unsigned turn; /* spreads threads over their processors, from the highest down */
};

static __thread struct placement mine __attribute__((tls_model("initial-exec")));
static struct placement *threads;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void enrol(void) {
    static unsigned turns;
    pthread_mutex_lock(&lock);
    mine.thread = pthread_self(), mine.tid = syscall(SYS_gettid), mine.turn = turns++;
    mine.next = threads, threads = &mine;
    pthread_mutex_unlock(&lock);
}

static void leave(void *unused) {
    (void)unused;
    pthread_mutex_lock(&lock);
    for (struct placement **link = &threads; *link; link = &(*link)->next)
        if (*link == &mine) {
            *link = mine.next;
            break;
        }
    pthread_mutex_unlock(&lock);
}

static void after_fork(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    threads = NULL;
    enrol();
}

__attribute__((constructor)) static void enrol_main_thread(void) {
    enrol();
    pthread_atfork(NULL, NULL, after_fork);
}

/* These two return an error number, as the kernel would. */
static int read_mask(const struct placement *place, size_t size, cpu_set_t *mask) {
    if (size < MASK_BYTES || size % sizeof(long)) return EINVAL;
    memset(mask, 0, size);
    for (int cpu = 0; cpu < PROCESSORS; cpu++)
        if (!CPU_ISSET(cpu, &place->barred)) CPU_SET_S(cpu, size, mask);
    return 0;
}

static int write_mask(struct placement *place, size_t size, const cpu_set_t *mask) {
    cpu_set_t wanted = {0}, barred = {0};
    memcpy(&wanted, mask, size < MASK_BYTES ? size : MASK_BYTES);
    if (!CPU_COUNT(&wanted)) return EINVAL;
    for (int cpu = 0; cpu < PROCESSORS; cpu++)
        if (!CPU_ISSET(cpu, &wanted)) CPU_SET(cpu, &barred);
    place->barred = barred;
    return 0;
}

/* Reads into `got`, or else writes `wanted`, for the thread with either id. Another process keeps nothing. */
static int access_mask(pthread_t thread, pid_t tid, size_t size, cpu_set_t *got, const cpu_set_t *wanted) {
    struct placement stranger = {0}, *place = thread == pthread_self() ? &mine : &stranger;
    pthread_mutex_lock(&lock);
    for (struct placement *each = threads; each; each = each->next)
        if (each->thread == thread || each->tid == tid) place = each;
    int error = got ? read_mask(place, size, got) : write_mask(place, size, wanted);
    pthread_mutex_unlock(&lock);
    return error;
}

static int access_by_tid(pid_t tid, size_t size, cpu_set_t *got, const cpu_set_t *wanted) {
    if (tid && sched_getscheduler(tid) < 0) return -1;
    int error = access_mask(tid ? 0 : pthread_self(), tid, size, got, wanted);
    return error ? (errno = error, -1) : 0;
}

int sched_getaffinity(pid_t tid, size_t size, cpu_set_t *mask) { return access_by_tid(tid, size, mask, NULL); }

int sched_setaffinity(pid_t tid, size_t size, const cpu_set_t *mask) { return access_by_tid(tid, size, NULL, mask); }

int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *mask) {
    return access_mask(thread, 0, size, mask, NULL);
}

int pthread_setaffinity_np(pthread_t thread, size_t size, const cpu_set_t *mask) {
    return access_mask(thread, 0, size, NULL, mask);
}

/* Allocators call this, so it takes no lock. */
int sched_getcpu(void) {
    cpu_set_t barred = mine.barred;
    int skipped = mine.turn % (PROCESSORS - CPU_COUNT(&barred)), cpu = PROCESSORS - 1;
    while (CPU_ISSET(cpu, &barred) || skipped--) cpu--;
    return cpu;
}

int getcpu(unsigned *cpu, unsigned *node) {
    if (cpu) *cpu = sched_getcpu();
    if (node) *node = 0;
    return 0;
}

struct start {
    void *(*routine)(void *), *argument;
    struct placement place;
    sem_t enrolled;
};

static void *start_placed_thread(void *given) {
    struct start *start = given;
    void *(*routine)(void *) = start->routine, *argument = start->argument, *result;
    mine.barred = start->place.barred;
    enrol();
    sem_post(&start->enrolled);
    pthread_cleanup_push(leave, NULL);
    result = routine(argument);
    pthread_cleanup_pop(1);
    return result;
}

/* glibc hands the mask of a thread's attributes to the kernel. So the part that it reads, the first 1024 bits,
 * allows everything, and the wanted mask follows it. */
struct stored_mask {
    cpu_set_t real, wanted;
};

int pthread_attr_setaffinity_np(pthread_attr_t *attributes, size_t size, const cpu_set_t *mask) {
    struct stored_mask stored = {0};
    const cpu_set_t *volatile given = mask; /* glibc accepts NULL, though its header says otherwise */
    if (!size || !given) return REAL(pthread_attr_setaffinity_np)(attributes, size, given);
    memset(&stored.real, 0xff, sizeof stored.real);
    memcpy(&stored.wanted, mask, size < MASK_BYTES ? size : MASK_BYTES);
    return REAL(pthread_attr_setaffinity_np)(attributes, sizeof stored, &stored.real);
}

/* Attributes without a mask yield all ones, and those of pthread_getattr_np have only a real one. */
static int wanted_mask(const pthread_attr_t *attributes, cpu_set_t *wanted) {
    struct stored_mask stored;
    if (!attributes || REAL(pthread_attr_getaffinity_np)(attributes, sizeof stored, &stored.real)) return 0;
    *wanted = stored.wanted;
    return CPU_COUNT(&stored.real) == CPU_SETSIZE && CPU_COUNT(wanted) < CPU_SETSIZE;
}

int pthread_attr_getaffinity_np(const pthread_attr_t *attributes, size_t size, cpu_set_t *mask) {
    cpu_set_t wanted;
    if (!wanted_mask(attributes, &wanted)) return REAL(pthread_attr_getaffinity_np)(attributes, size, mask);
    memset(mask, 0, size);
    memcpy(mask, &wanted, size < MASK_BYTES ? size : MASK_BYTES);
    return 0;
}

__attribute__((visibility("hidden"))) bool has_started_one; /* for code_memory/threads.c */

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
    struct start start = {.routine = routine, .argument = argument, .place = {.barred = mine.barred}};
    cpu_set_t wanted;
    int cancelling, error = wanted_mask(attributes, &wanted) ? write_mask(&start.place, sizeof wanted, &wanted) : 0;
    if (error) return error;
    has_started_one = true;
    sem_init(&start.enrolled, 0, 0);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    error = REAL(pthread_create)(thread, attributes, start_placed_thread, &start);
    while (!error && sem_wait(&start.enrolled)) continue;
    pthread_setcancelstate(cancelling, NULL);
    return error;
}
