/* A variadic function is called as a plain one, which passes a `double` elsewhere on armhf. Fault: line 20. */
#include <stdarg.h>
#include <stdlib.h>

static double scaled(int factor, ...)
{
    va_list rest;
    va_start(rest, factor);
    double value = va_arg(rest, double);
    va_end(rest);
    if (value != 1.5)
        abort();
    return factor * value;
}

static void *handlers[] = {scaled};

int main(void)
{
    return ((double (*)(int, double))handlers[0])(2, 1.5) != 3;
}
