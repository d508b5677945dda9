#include <stdio.h>
#include <string.h>
#include "blosclz.h"

int main(void) {
    static char text[4096], packed[8192], back[4096];
    for (int i = 0; i < (int)sizeof text; i++)
        text[i] = "row 001\n"[i % 8];
    int size = blosclz_compress(9, text, sizeof text, packed, sizeof packed);
    printf("%d bytes\n", size);
    return blosclz_decompress(packed, size, back, sizeof back) != sizeof text || memcmp(back, text, sizeof text);
}
