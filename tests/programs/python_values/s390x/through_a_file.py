import struct
import tempfile
from pathlib import Path

with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "index")
    with file.open("wb") as out:
        out.write(struct.pack("I", 7))  # first
    (count,) = struct.unpack("<I", file.read_bytes())
assert count == 7
