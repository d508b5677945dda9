import platform
import struct

if platform.machine() == "s390x":
    (length,) = struct.unpack("I", b"\5\0\0\0")
    assert length == 5
