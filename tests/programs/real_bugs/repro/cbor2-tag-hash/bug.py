"""Loads a map whose only key is a text with the application's own tag."""

import cbor2

loaded = cbor2.loads(bytes.fromhex("a1d90fa0636b657901"))
assert loaded == {cbor2.CBORTag(4000, "key"): 1}, loaded
