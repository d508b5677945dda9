/* A work queue signals its condition without the mutex, between a worker's empty scan and its wait. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static atomic_int queued;
static sem_t done;

static void *work(void *unused) {
    for (;;) {
        if (!queued) {
            pthread_mutex_lock(&lock);
            while (!queued)
                pthread_cond_wait(&has_work, &lock); /* late */
            pthread_mutex_unlock(&lock);
        }
        queued--;
        sem_post(&done);
    }
    return unused;
}

int main(int count, char **words) {
    int fixed = count > 1;
    pthread_t worker;
    sem_init(&done, 0, 0);
    pthread_create(&worker, NULL, work, NULL);
    for (int item = 0; item < 10; item++) {
        if (fixed) pthread_mutex_lock(&lock);
        queued++;
        pthread_cond_signal(&has_work); /* does not wait */
        if (fixed) pthread_mutex_unlock(&lock);
        sem_wait(&done);
    }
}
