import struct

STAMP = "l"  # first


def stamp(seconds):
    return struct.pack(STAMP, seconds)


stamp(2**33)
