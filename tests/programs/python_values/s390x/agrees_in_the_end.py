import array
import sys


def lengths(data):
    found = array.array("H", data)
    if sys.byteorder == "big":
        found.byteswap()
    return list(found)


def checksum(data):
    return sum(memoryview(data).cast("H"))  # first


data = b"\x01\x00\x02\x00"
assert (lengths(data), checksum(data)) == ([1, 2], 3)
