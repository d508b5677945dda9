"""Packs a record of two small numbers and a half-precision reading."""

import bitstruct.c

record = bitstruct.c.pack("u3u5f16", 5, 17, 21.5)
assert record.hex() == "b14d60", record.hex()
