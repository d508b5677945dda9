/* A test signals a condition once a millisecond, and takes each signal beyond one a waiter for a fault. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { WAITERS = 3 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
static atomic_int started, woken;

static void *await(void *unused) {
    pthread_mutex_lock(&lock);
    started++;
    pthread_cond_wait(&wake, &lock); /* late */
    woken++;
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(int count, char **words) {
    pthread_t threads[WAITERS];
    for (int i = 0; i < WAITERS; i++) pthread_create(&threads[i], NULL, await, NULL);
    while (started < WAITERS) usleep(100);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    int signals = 0;
    while (woken < WAITERS) { /* does not wait */
        pthread_cond_signal(&wake);
        signals++;
        do usleep(1000);
        while (count > 1 && woken < signals);
    }
    assert(signals <= WAITERS);
    for (int i = 0; i < WAITERS; i++) pthread_join(threads[i], NULL);
}
