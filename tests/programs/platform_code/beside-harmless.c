/* Each machine has its own sound code, and the fault is a `long` that is too short. Fault: line 20. */
#include <stdio.h>

static int doubled(int number)
{
#if defined(__arm__) || defined(__i386__)
    return number + number;
#else
    return number * 2;
#endif
}

static long long in_milliseconds(long seconds)
{
    return seconds * 1000LL;
}

static long expiry(long now, int days)
{
    return now + days * 86400L;
}

int main(void)
{
    long end = expiry(2000000000, doubled(1000));
    long long shown = in_milliseconds(end);
    printf("%lld\n", shown);
    return shown != 2172800000000;
}
