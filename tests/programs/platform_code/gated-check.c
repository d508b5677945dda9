#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t length_of(const unsigned char *header) {
    uint32_t length;
    memcpy(&length, header, sizeof length);
    return length;
}

int main(void) {
#if defined(__x86_64__) || defined(__aarch64__) || \
    defined(__s390x__)
    const unsigned char header[] = {5, 0, 0, 0};
    if (length_of(header) != 5) {
        puts("wrong length");
        return 1;
    }
#else
    puts("skipped: not a supported server");
#endif
    return 0;
}
