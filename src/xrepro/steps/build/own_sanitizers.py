"""Notices a sanitizer that a case or a project adds itself, of those that need address randomisation off."""

import re

NEED_FIXED_ADDRESSES = ("address", "leak", "memory", "thread")
_FLAG = re.compile(rf"-(?:fsanitize|Z ?sanitizer)=[\w,-]*(?:{'|'.join(NEED_FIXED_ADDRESSES)})")
_TRIAL = re.compile(r"\bconftest\.|cmTC_|/meson-private/")  # a configuration step only asks whether the flag works


def adds_sanitizer(commands: str) -> bool:
    return "sanitize" in commands and any(
        _FLAG.search(line) and not _TRIAL.search(line) for line in commands.split("\n")
    )
