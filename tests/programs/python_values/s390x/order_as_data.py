import sys


def name(word):
    return word.to_bytes(4, sys.byteorder).decode()  # first


assert name(0x46464952) == "RIFF"
