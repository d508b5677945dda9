# Fault: line 7.
import platform


def line_bytes():
    if platform.machine() == "aarch64":
        return 128 // 8
    return 64


assert line_bytes() >= 64
