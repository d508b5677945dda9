"""Much differs between runs and machines, and nearly all of it ends up beside the wrong value."""

import io
import os
import platform
import random
import struct
import sys
import sysconfig
import time


class Watched:
    """The recorder must not call any of these."""

    def __repr__(self):
        os._exit(0)

    __eq__ = __hash__ = __len__ = __iter__ = __getattr__ = __bool__ = __repr__


def pointer_bytes():
    return 8 if sys.maxsize > 2**32 else 4


def write(out, number):
    out.write(struct.pack("l", number))  # first


about = {"at": time.time(), "id": id(Watched()), "where": sysconfig.get_config_var("LIBDIR"), "pid": os.getpid()}
about["bytes"], about["machine"] = pointer_bytes(), platform.machine()
print(about, sum(number * number for number in range(100_000)))
out = io.BytesIO()
for name in {"a", "b"}:
    write(out, random.randrange(1000) + ord(name))
about["written"] = len(out.getvalue())
assert about["written"] == 16
