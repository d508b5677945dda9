"""The hashes that a project gives for its dependencies' files. scripts/xrepro_fetch.py checks them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from packaging.utils import canonicalize_version

from xrepro.languages.python import requirements
from xrepro.languages.python.project_files import listed, table

# A file's name, or else a release as `name==version`, and a hash as `sha256:digest`.
Hash = tuple[str, str]
_HASH = r"(?:md5|sha1|sha224|sha256|sha384|sha512):[0-9a-fA-F]+"


def of_lock(lock: dict[str, Any]) -> Iterator[Hash]:
    files = [file for each in table(lock, "metadata", "files").values() for file in listed(each)]  # before Poetry 1.3
    for package in map(table, listed(lock.get("package") or lock.get("packages"))):
        direct = {"url": table(package, "source").get("url")}  # uv does not repeat it
        kinds = ("files", "wheels", "sdist", "archive")
        files += (direct | table(file) for kind in kinds for file in listed(package.get(kind)))
    for file in map(table, files):
        place = next(filter(None, map(file.get, ("name", "file", "path", "url"))), "")
        given = [file.get("hash"), *(f"{kind}:{digest}" for kind, digest in table(file, "hashes").items())]
        yield from ((_file_name(str(place)), each) for each in map(str, given) if re.fullmatch(_HASH, each))


def of_requirements(folder: Path) -> Iterator[Hash]:
    for line in requirements.all_lines(folder):
        if url := re.search(r"\w+://[^\s;]+", line):
            subject = _file_name(url[0])
        elif pin := re.match(r"[^;]*?===?\s*([\w.!+-]+)", line):
            subject = f"{requirements.name_of(line)}=={canonicalize_version(pin[1])}"
        else:
            continue
        yield from ((subject, each) for each in re.findall(rf"\s--hash[ =]+({_HASH})", line))


def _file_name(place: str) -> str:
    return unquote(re.split("[#?]", place)[0].rpartition("/")[2])
