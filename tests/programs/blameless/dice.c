/* Fails one time in four, by chance alone. */
#include <stdio.h>

int main(void) {
    if (fgetc(fopen("/dev/urandom", "r")) >= 64) return 0;
    fputs("error: drew a low number\n", stderr);
    return 1;
}
