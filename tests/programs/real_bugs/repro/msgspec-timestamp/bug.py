"""Sends a time through MessagePack and back."""

from datetime import datetime, timezone

import msgspec

sent = datetime(2022, 5, 29, 12, 0, tzinfo=timezone.utc)  # noqa: UP017 - this runs in Python 3.10
received = msgspec.msgpack.decode(msgspec.msgpack.encode(sent))
assert received == sent, received
