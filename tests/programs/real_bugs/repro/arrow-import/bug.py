"""Formats a date on a machine whose time zone is west of Greenwich."""

import os
import time

os.environ["TZ"] = "EST5"
time.tzset()

import arrow  # noqa: E402

assert arrow.get("2021-02-28T12:00:00").shift(days=1).format("YYYY-MM-DD") == "2021-03-01"
