"""Which module a file belongs to."""

import re
from pathlib import Path

from xrepro.controller.file_trees import read_tail
from xrepro.languages.dependencies import PackageFile
from xrepro.model.package import Package

_FETCHED = re.compile(r"(?!cache/)([^@]+)@(v[^/]+)/(.+)")
_VENDORED = re.compile(r"(?m)^# (\S+) (v\S+)$")  # one that is replaced has more on its line


def package_file(tree: Path, name: str) -> PackageFile | None:
    if found := _FETCHED.fullmatch(name):
        module, version = (re.sub(r"!(\w)", lambda letter: letter[1].upper(), part) for part in found.group(1, 2))
        return PackageFile(Package(module, version), found[3])
    top, vendor, rest = f"/{name}".rpartition("/vendor/")
    listed = _VENDORED.findall(read_tail(tree / f".{top}/vendor/modules.txt", 8 << 20)) if vendor else []
    for module, version in sorted(listed, reverse=True):  # a module may lie within another
        if rest.startswith(f"{module}/"):
            return PackageFile(Package(module, version), rest.removeprefix(f"{module}/"))
    return None
