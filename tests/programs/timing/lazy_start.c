/* Two threads may both find the table missing. No system call lies between the check and the store. */
#include <pthread.h>
#include <stdatomic.h>

static int is_ready;
static atomic_int tables;

static void *work(void *unused) {
    if (!is_ready) tables++, is_ready = 1;
    return unused;
}

int main(void) {
    pthread_t workers[2];
    for (int i = 0; i < 2; i++) pthread_create(&workers[i], 0, work, 0);
    for (int i = 0; i < 2; i++) pthread_join(workers[i], 0);
    return tables != 1;
}
