/* A new thread signals a condition without the mutex, before its creator waits. */
#define _GNU_SOURCE
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t running = PTHREAD_COND_INITIALIZER;
static int fixed;

static void *start(void *unused) {
    pthread_setname_np(pthread_self(), "started");
    if (fixed) pthread_mutex_lock(&lock);
    pthread_cond_signal(&running); /* does not wait */
    if (fixed) pthread_mutex_unlock(&lock);
    return unused;
}

int main(int count, char **words) {
    fixed = count > 1;
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, start, NULL);
    pthread_cond_wait(&running, &lock); /* late */
}
