/* Two ending threads count their destructors in one plain int. */
#include <assert.h>
#include <pthread.h>

static pthread_key_t key;
static int fixed, destroyed;

static void destroy(void *value) {
    if (fixed) __atomic_fetch_add(&destroyed, 1, __ATOMIC_RELAXED);
    else destroyed++; /* late, and does not wait */
}

static void *set(void *value) {
    pthread_setspecific(key, value);
    return NULL;
}

int main(int count, char **words) {
    fixed = count > 1;
    pthread_t threads[2];
    pthread_key_create(&key, destroy);
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, set, &key);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    assert(destroyed == 2);
}
