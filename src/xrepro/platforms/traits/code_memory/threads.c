/* Tells the model of each new thread, also of those that a library such as C++'s starts. */
#include "code_memory.h"

#include <dlfcn.h>
#include <pthread.h>

extern char __libc_single_threaded __attribute__((weak)); /* since glibc 2.32 */
/* Beside the trait manycores, its pthread_create takes the place of this one, and sets the flag. */
__attribute__((weak, visibility("hidden"))) bool has_started_one;

bool has_threads(void) { return has_started_one || (&__libc_single_threaded && !__libc_single_threaded); }

__attribute__((weak)) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument) {
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    has_started_one = true;
    return create(thread, attributes, function, argument);
}
