/* A time after 2038 is kept in a `long`, and goes wrong only where it is widened again. Fault: line 14. */
#include <stdio.h>
#include <time.h>

struct entry {
    long expires;
};

static long long days_left(const struct entry *entry, long long now) { return (entry->expires - now) / 86400; }

int main(void)
{
    time_t deadline = 2200000000;
    struct entry entry = {deadline};
    printf("%lld days\n", days_left(&entry, 1768000000));
    return days_left(&entry, 1768000000) != 5000;
}
