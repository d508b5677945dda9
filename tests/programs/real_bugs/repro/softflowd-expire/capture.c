/* Writes a capture file that holds one UDP packet. */
#include <stdint.h>
#include <stdio.h>

int main(void) {
    const uint32_t header[] = {0xa1b2c3d4, 0x00040002, 0, 0, 65535, 1, 1700000000, 250000, 42, 42};
    const uint8_t packet[42] = {2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 8, 0,
                                0x45, 0, 0, 28, 0, 0, 0, 0, 64, 17, 0, 0, 192, 0, 2, 1, 192, 0, 2, 2,
                                0x30, 0x39, 0, 53, 0, 8, 0, 0};
    fwrite(header, sizeof header, 1, stdout);
    fwrite(packet, sizeof packet, 1, stdout);
    return 0;
}
