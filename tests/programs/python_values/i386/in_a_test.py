import struct

import pytest


@pytest.fixture
def header():
    return struct.Struct("Ll")  # first


def test_pointer():
    assert struct.calcsize("P") in (4, 8)


def test_header(header):
    records = [header.pack(1, 2)]
    assert len(b"".join(records)) == 16
