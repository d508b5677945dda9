/* Its thread is sound, and its dice fail one time in three. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

static void *draw(void *number) { return *(int *)number = fgetc(fopen("/dev/urandom", "r")), number; }

int main(void) {
    int number;
    pthread_t thread;
    pthread_create(&thread, 0, draw, &number);
    pthread_join(thread, 0);
    assert(number % 3);
}
