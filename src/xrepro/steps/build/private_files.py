"""Which of a folder's untracked files are the user's credentials, and which are only a project's test data."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from xrepro.controller.secret_files import SECRET_TEXT, is_secret_path, is_settings_file
from xrepro.languages.table import program_suffixes
from xrepro.model.suffixes import HEADERS, SOURCES
from xrepro.steps.build.file_order import Age, Standing
from xrepro.steps.build.working_tree import BUILD_FILE

_FOR_TESTS = re.compile(
    r"(?i)(?<![a-z])((unit)?test(s|ing|data|suite)?|fixtures?|specs?|examples?|samples?)(?![a-z])|(^|/)t/"
)
_HIDDEN = re.compile(r"(^|/)\.")
_DOCUMENT = re.compile(r"(?i)(^|/)readme[^/]*$|\.(md|rst)$")
_READ_BYTES = 1 << 18


def private_files(folder: Path, files: Mapping[str, Age]) -> list[str]:
    untracked = [name for name, age in files.items() if age.standing == Standing.UNTRACKED]
    in_git = len(untracked) < len(files)
    found = {name for name in untracked if _may_be_private(name, in_git) and _looks_secret(folder, name)}
    if found and not in_git:
        users = [name for name in files if not (name in found or _HIDDEN.search(name) or _DOCUMENT.search(name))]
        found -= _named_in(folder, users, [name for name in found if not _HIDDEN.search(name)])
        found -= _named_in(folder, list(filter(BUILD_FILE.search, users)), list(found))
    return sorted(found)


def _may_be_private(name: str, in_git: bool) -> bool:
    """Without git, nothing says which files came with a release, and its subfolders often hold keys for its tests."""
    if in_git:
        return bool(_HIDDEN.search(name) or not _FOR_TESTS.search(name))
    return bool(("/" not in name or _HIDDEN.search(name)) and not _FOR_TESTS.search(name))


def _looks_secret(folder: Path, name: str) -> bool:
    if is_secret_path(name):
        return bool(_start(folder / name))
    is_code = name.endswith((*program_suffixes(), *SOURCES, *HEADERS)) or BUILD_FILE.search(name)
    return bool(not is_code and SECRET_TEXT.search(_start(folder / name)) and not is_settings_file(name))


def _named_in(folder: Path, users: Sequence[str], names: Sequence[str]) -> set[str]:
    words = {name: re.compile(rb"(?<!\w)%s(?![\w.-]*\w)" % re.escape(os.fsencode(name))) for name in names}
    texts = (_start(folder / user) for user in users if names)
    return {name for text in texts for name, word in words.items() if word.search(text)}


def _start(path: Path) -> bytes:
    """A link is copied as a link, so it holds nothing."""
    if path.is_symlink():
        return b""
    with path.open("rb") as file:
        return file.read(_READ_BYTES)
