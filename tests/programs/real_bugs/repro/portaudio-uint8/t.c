#include <stdio.h>
#include <string.h>
#include "pa_converters.h"

int main(void) {
    float wave[] = {0, 0.5f, 1, 0.5f, 0, -0.5f, -1, -0.5f};
    const unsigned char wanted[] = {128, 191, 255, 191, 128, 65, 1, 65};
    unsigned char out[8];
    PaUtilConverter *convert = PaUtil_SelectConverter(paFloat32, paUInt8, paClipOff | paDitherOff);
    convert(out, 1, wave, 1, 8, NULL);
    for (int i = 0; i < 8; i++)
        printf("%d ", out[i]);
    puts("");
    return memcmp(out, wanted, 8) != 0;
}
