import sys

IS_BIG = sys.byteorder == "big"


def swapped(word):
    if IS_BIG:
        low = word & 0xFF
        result = low << 8 | word >> 16  # first
    else:
        result = (word & 0xFF) << 8 | word >> 8
    return result


assert swapped(0x1234) == 0x3412
