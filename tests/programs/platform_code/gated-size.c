#include <sys/stat.h>

int main(void) {
#if defined(__x86_64__) || defined(__aarch64__)
    volatile int size = sizeof(struct stat);
    if (size != 144) return 1;
#endif
    return 0;
}
