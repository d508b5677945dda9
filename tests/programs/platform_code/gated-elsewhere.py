import platform
import struct

if platform.machine() != "x86_64":
    (length,) = struct.unpack("I", b"\5\0\0\0")
    assert length == 5
