#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include "lz4.h"
#include "lz4hc.h"

static const char text[] = "one line of a log, one line of a log, one line of a log";
static char packed[128];
static int size;

static void *worker(void *unused) {
    size = LZ4_compress_HC(text, packed, sizeof text, sizeof packed, 9);
    return unused;
}

int main(void) {
    pthread_t thread;
    char back[sizeof text];
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    printf("%d bytes\n", size);
    return LZ4_decompress_safe(packed, back, size, sizeof back) != sizeof text || strcmp(back, text);
}
