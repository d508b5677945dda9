import io
import struct


def read(stream, layout):
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def names(stream):
    (count,) = read(stream, "H")  # first
    return [read(stream, "<H")[0] for _ in range(count)]


print(names(io.BytesIO(b"\x01\x00\x05\x00")))
