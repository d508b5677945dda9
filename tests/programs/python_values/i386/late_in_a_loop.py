import ctypes

for number in range(2**31 - 5000, 2**31 + 1):
    stored = ctypes.c_long(number).value  # first
    assert stored == number
