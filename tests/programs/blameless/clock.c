/* Fails for two seconds in every four, on any machine. */
#include <stdio.h>
#include <time.h>

int main(void) {
    if (time(0) / 2 % 2) return 0;
    fputs("error: the token has expired\n", stderr);
    return 1;
}
