/* Correct on any Linux machine, however busy, and only there: it takes no EINTR, short write or early wake-up. */
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 20, BLOCK = 200000 };
static int ends[2];
static long total;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int raised, ticks;

static void compute(void) {
    for (int i = 0; i < 2000; i++) pthread_mutex_lock(&lock), total++, pthread_mutex_unlock(&lock);
}

static void *send_blocks(void *unused) {
    static char block[BLOCK];
    for (int i = 0; i < ROUNDS; i++) {
        compute();
        assert(getrandom(block, BLOCK / 4, 0) == BLOCK / 4);
        assert(write(ends[1], block, BLOCK) == BLOCK);
    }
    return unused;
}

static void *receive_blocks(void *unused) {
    static char block[BLOCK];
    struct epoll_event event = {EPOLLIN, {0}};
    int events = epoll_create1(0);
    epoll_ctl(events, EPOLL_CTL_ADD, ends[0], &event);
    for (long left = ROUNDS * BLOCK; left; left -= read(ends[0], block, BLOCK)) assert(epoll_wait(events, &event, 1, -1) == 1);
    compute();
    return unused;
}

static void raise_again(int number) {
    if (++raised % 2) raise(number);
}

static void tick(int number, siginfo_t *info, void *context) {
    assert(number == SIGALRM && context && info->si_value.sival_ptr == &ticks);
    ticks++;
}

int main(void) {
    pthread_t sender, receiver;
    assert(!pipe(ends));
    pthread_create(&sender, 0, send_blocks, 0), pthread_create(&receiver, 0, receive_blocks, 0);
    compute();
    pthread_join(sender, 0), pthread_join(receiver, 0);
    assert(total == 2000 * (ROUNDS + 2));

    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    assert(!usleep(2000));
    clock_gettime(CLOCK_MONOTONIC, &after);
    assert((after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec >= 2000000);

    int status;
    if (!fork()) _exit(7);
    assert(wait(&status) > 0 && WEXITSTATUS(status) == 7);

    signal(SIGUSR1, raise_again);
    for (int i = 1; i <= 3; i++) raise(SIGUSR1), assert(raised == 2 * i);

    timer_t timer;
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = tick, .sa_flags = SA_SIGINFO}, 0);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGALRM, .sigev_value.sival_ptr = &ticks}, &timer);
    for (int i = 0; i < 3; i++) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000}, 0);
        while (ticks == i) compute();
    }
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, 0, &blocked);
    assert(ticks == 3 && sigisemptyset(&blocked));
}
