#include <stdio.h>
#include <stringzilla/stringzilla.h>

int main(void) {
    const char a[] = "reports/january/summary.txt", b[] = "reports/october/summary.txt";
    int same = sz_equal(a, b, sizeof a - 1);
    puts(same ? "same" : "different");
    return same;
}
