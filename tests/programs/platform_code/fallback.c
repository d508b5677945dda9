/* Only x86 has been tested, and the portable code counts one bit too few. Fault: lines 13 to 15. */
#include <stdio.h>

static int highest_bit(unsigned number)
{
#if defined(__x86_64__) || defined(__i386__)
    int place;
    __asm__("bsr %1, %0" : "=r"(place) : "r"(number));
    return place;
#else
    int place = 0;
    while (number >>= 1)
        if (number > 1)
            place++;
    return place;
#endif
}

int main(void)
{
    int place = highest_bit(4096);
    printf("%d\n", place);
    return place != 12;
}
