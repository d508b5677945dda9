import ctypes


class Header(ctypes.Structure):  # first
    _fields_ = (("length", ctypes.c_uint16),)


def body(data):
    header = Header.from_buffer_copy(data)
    return data[2 : 2 + header.length]


assert body(b"\x02\x00hi there") == b"hi"
