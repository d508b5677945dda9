/* The NEON code adds the first half of each block twice. Fault: line 15. */
#include <stdint.h>
#include <stdio.h>
#ifdef __ARM_NEON
#include <arm_neon.h>
#endif

static void add_halves(const int16_t *block, int16_t *sums, int is_last)
{
#ifdef __ARM_NEON
    int16x8_t first = vld1q_s16(block), second = vld1q_s16(block + 8);
    if (!is_last)
        vst1q_s16(sums, vaddq_s16(first, second));
    else
        vst1q_s16(sums, vaddq_s16(first, first));
#else
    for (int n = 0; n < 8; n++)
        sums[n] = block[n] + block[n + 8];
#endif
}

int main(void)
{
    int16_t samples[48], sums[24];
    int total = 0;
    for (int n = 0; n < 48; n++)
        samples[n] = n * n;
    for (int n = 0; n < 3; n++)
        add_halves(samples + 16 * n, sums + 8 * n, n == 2);
    for (int n = 0; n < 24; n++)
        total += sums[n];
    printf("%d\n", total);
    return total != 35720;
}
