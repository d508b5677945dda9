import os
import struct
import sys

print("running on", os.uname().machine, file=sys.stderr)
size = struct.calcsize("Nq")  # first
if size != 16:
    print("the record has", size, "bytes")
    os._exit(1)
