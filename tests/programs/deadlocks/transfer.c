/* Two transfers take the same locks in opposite orders. An auditor queues behind them, and main only joins. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static struct account { long balance; pthread_mutex_t lock; } accounts[2] = {{0, PTHREAD_MUTEX_INITIALIZER}, {0, PTHREAD_MUTEX_INITIALIZER}};
static atomic_int holding;

static void await_both(void) {
    while (holding < 2) usleep(100);
}

static void transfer(struct account *from, struct account *to) {
    pthread_mutex_lock(&from->lock);
    holding++, await_both();
    pthread_mutex_lock(&to->lock);
}

static void *pay(void *unused) { return transfer(&accounts[0], &accounts[1]), unused; }
static void *refund(void *unused) { return transfer(&accounts[1], &accounts[0]), unused; }
static void *audit(void *unused) { return await_both(), pthread_mutex_lock(&accounts[0].lock), unused; }
static void *doze(void *unused) { return pthread_mutex_lock(&accounts[0].lock), holding = 2, pause(), unused; }

int main(int argc, char **argv) {
    pthread_t auditor, other;
    pthread_create(&auditor, 0, audit, 0);
    if (argc > 1 && !strcmp(argv[1], "joins")) pthread_mutex_lock(&accounts[0].lock), holding = 2;
    else if (argc > 1) pthread_create(&other, 0, doze, 0);
    else pthread_create(&other, 0, refund, 0), pthread_create(&other, 0, pay, 0);
    return pthread_join(auditor, 0);
}
