"""Which package a file belongs to: one that pip installed, or the source that a wheel was built from."""

import csv
import re
from functools import lru_cache
from pathlib import Path

from xrepro.controller.file_trees import read_tail
from xrepro.languages.dependencies import PackageFile
from xrepro.model.package import Package

WHEEL_SOURCE = "source"  # the folder beside a wheel that it was built in
_INSTALLED = re.compile(r"(lib/python[\d.]+/site-packages)/(.+)")


def package_file(tree: Path, name: str) -> PackageFile | None:
    if found := _INSTALLED.fullmatch(name):
        package = _owners(tree / found[1]).get(found[2])
        return PackageFile(package, found[2]) if package else None
    top, _, rest = name.partition("/")
    wheel = next(tree.glob("*-*-*.whl"), None) if top == WHEEL_SOURCE else None
    return PackageFile(_package(wheel.name), rest) if wheel else None


@lru_cache(maxsize=8)
def _owners(site: Path) -> dict[str, Package]:
    return {
        row[0]: _package(about.stem)
        for about in site.glob("*-*.dist-info")
        for row in csv.reader(read_tail(about / "RECORD", 32 << 20).splitlines())
        if row
    }


def _package(file_name: str) -> Package:
    name, version = file_name.split("-")[:2]
    return Package(re.sub(r"[_.]+", "-", name).lower(), version)
