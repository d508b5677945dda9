/* A variadic function is called as a plain one. The code for macOS does no harm. Fault: line 26. */
#include <stdarg.h>
#include <stdlib.h>

static int base(void)
{
#ifdef __APPLE__
    return 20 + 20;
#else
    return 40;
#endif
}

static void check(int first, ...)
{
    va_list rest;
    va_start(rest, first);
    if (first + va_arg(rest, int) != 42)
        abort();
    va_end(rest);
}

int main(void)
{
    void *volatile handler = check;
    ((void (*)(int, int))handler)(base(), 2);
}
