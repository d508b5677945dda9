import sys


class Writer:
    def __init__(self):
        self.order = "big"
        if sys.byteorder == "little":  # first
            self.order = "little"

    def word(self, number):
        return number.to_bytes(2, self.order)


assert Writer().word(1) == b"\x01\x00"
