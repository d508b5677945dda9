"""Puts a track's length, in microseconds, into a D-Bus signal and reads it back. No bus is needed."""

import dbussy

message = dbussy.Message.new_signal("/org/example/Player", "org.example.Player", "Seeked")
message.append_objects("x", 7_200_000_000)
assert message.all_objects == [7_200_000_000], message.all_objects
