import struct


def kind(header):
    (number,) = struct.unpack("H", header)  # fails here
    return ["data", "end"][number]


print(kind(b"\x01\x00"))
