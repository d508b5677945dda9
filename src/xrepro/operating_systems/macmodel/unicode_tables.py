"""The tables with which the model compares file names, from Python's copy of the Unicode database."""

import unicodedata
from collections.abc import Callable

_HANGUL = range(0xAC00, 0xD7A4)  # decomposed by arithmetic


def unicode_tables() -> str:
    """C macros, each a list of {character, {what it becomes}} in order."""
    letters = [chr(code) for code in range(0x80, 0x30000) if code not in _HANGUL]

    def table(name: str, change: Callable[[str], str]) -> str:
        changed = ((letter, new) for letter in letters if (new := change(letter)) != letter)
        rows = (f"{{{ord(letter)},{{{','.join(str(ord(each)) for each in new)}}}}}" for letter, new in changed)
        return f"#define {name} {','.join(rows)}\n"

    return (
        table("DECOMPOSITIONS", lambda letter: unicodedata.normalize("NFD", letter))
        + table("CASE_FOLDS", str.casefold)
        + table("COMBINING_CLASSES", lambda letter: chr(unicodedata.combining(letter) or ord(letter)))
    )
