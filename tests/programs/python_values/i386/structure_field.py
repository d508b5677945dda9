import ctypes

WORD = ctypes.sizeof(ctypes.c_void_p)


class Entry(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int),
        ("offset", ctypes.c_long),  # first
    )


entry = Entry(kind=1)
entry.offset = 1 << 40
if entry.offset != 1 << 40:
    raise SystemExit("the offset is lost")
