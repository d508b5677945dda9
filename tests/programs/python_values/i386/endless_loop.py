import ctypes

left = 1 << 33
step = ctypes.c_ulong(1 << 32).value  # first
while left:
    left -= step
