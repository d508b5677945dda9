/* A record's first field has 8 bytes, and is read as a `long`. Fault: line 18. */
#include <stdio.h>
#include <string.h>

static unsigned long hash(const char *text)
{
    unsigned long sum = 5381;
    while (*text)
        sum = sum * 33 + *text++;
    return sum;
}

static int read_count(FILE *file)
{
    long stamp = 0;
    short kind = 0;
    int count = 0;
    fread(&stamp, sizeof stamp, 1, file);
    fread(&kind, sizeof kind, 1, file);
    fread(&count, sizeof count, 1, file);
    return count;
}

int main(void)
{
    char record[] = {9, 0, 0, 0, 0, 0, 0, 0, 1, 0, 42, 0, 0, 0};
    int counts[7] = {0}, total = 0;
    counts[hash("the first of all records") % 7] = read_count(fmemopen(record, sizeof record, "r"));
    for (int n = 0; n < 7; n++)
        total += counts[n];
    return total != 42;
}
