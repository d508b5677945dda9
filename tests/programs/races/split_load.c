/* A pointer is loaded in two halves, its box and its address, while another thread makes the first store. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct pointer { int *object, *address; };

static struct pointer *_Atomic box;
static int *_Atomic address;
static int fixed, value;

static struct pointer load(void) {
    int *before = fixed ? address : NULL;
    struct pointer *boxed = box;
    if (boxed) return *boxed;
    return (struct pointer){NULL, fixed ? before : address}; /* late */
}

static void *read_until_set(void *unused) {
    struct pointer seen;
    do seen = load();
    while (!seen.address);
    assert(seen.object);
    return unused;
}

static void *store(void *unused) {
    struct pointer *made = malloc(sizeof *made);
    *made = (struct pointer){&value, &value};
    box = made;
    address = &value; /* does not wait */
    return unused;
}

int main(int count, char **words) {
    fixed = count > 1;
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, i < 2 ? read_until_set : store, NULL);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
