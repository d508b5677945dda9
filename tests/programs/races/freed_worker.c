/* A server frees a worker that says it has ended, but which still has to detach itself. */
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORKERS = 4 };
struct worker { pthread_t thread; atomic_int exit, ended; }; /* free() overwrites the first member */
static int fixed;

static void *serve(void *argument) {
    struct worker *worker = argument;
    while (!worker->exit) poll(NULL, 0, 1);
    worker->ended = 1;
    assert(pthread_equal(worker->thread, pthread_self())); /* late */
    return NULL;
}

int main(int count, char **words) {
    fixed = count > 1;
    struct worker *workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = calloc(1, sizeof *workers[i]);
        pthread_create(&workers[i]->thread, NULL, serve, workers[i]);
    }
    usleep(5000); /* the server's life, on which nothing depends */
    for (int i = 0; i < WORKERS; i++) workers[i]->exit = 1;
    for (int i = 0; i < WORKERS; i++) {
        if (fixed || !workers[i]->ended) pthread_join(workers[i]->thread, NULL);
        free(workers[i]); /* does not wait */
    }
}
