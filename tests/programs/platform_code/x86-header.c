/* Fault: line 2. */
#include <x86intrin.h>

int main(void) { return __rdtsc() == 0; }
