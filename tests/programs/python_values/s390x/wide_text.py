from dataclasses import dataclass


@dataclass
class Field:
    data: bytes


def field(text):
    encoded = text.encode("utf-16")  # first
    return Field(encoded[2:])


assert field("a") == Field(b"a\x00")
