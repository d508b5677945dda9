import array


def samples(data):
    found = array.array("h")
    found.frombytes(data)  # first
    return found


assert max(samples(b"\x01\x00\x02\x00")) == 2
