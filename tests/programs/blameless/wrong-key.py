"""Fails on every machine."""

print({"colour": 1}["color"])
