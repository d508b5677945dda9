"""Which package a file belongs to: one that pip installed, or the source that a wheel was built from."""

import csv
import re
from collections import Counter
from functools import lru_cache
from pathlib import Path

from xrepro.controller.file_trees import inside, read_tail
from xrepro.languages.dependencies import PackageFile
from xrepro.model.package import Package

WHEEL_SOURCE = "sdist"  # the folder that pip leaves one in, and the one beside a wheel that it was built in
_SMALL = 4 << 20
_INSTALLED = re.compile(r"(lib/python[\d.]+/site-packages)/(.+)")


def package_file(tree: Path, name: str) -> PackageFile | None:
    if found := _INSTALLED.fullmatch(name):
        package = _owners(tree / found[1]).get(found[2])
        return PackageFile(package, found[2]) if package else None
    top, _, rest = name.partition("/")
    if top != WHEEL_SOURCE:
        return None
    if wheel := next(tree.glob("*-*-*.whl"), None):
        return PackageFile(_package(*wheel.name.split("-")), rest)
    about = dict(reversed(re.findall(r"(?m)^(Name|Version): (\S+)", read_tail(tree / top / "PKG-INFO", 32 << 20))))
    return PackageFile(_package(about["Name"], about["Version"]), rest) if len(about) == 2 else None


def packages_in(environment: Path) -> list[Package]:
    found = (_package(*about.stem.split("-")) for about in environment.glob("lib/*/site-packages/*-*.dist-info"))
    return sorted(found, key=str)


def version_of(name: str, environment: Path) -> str | None:
    return next((package.version for package in packages_in(environment) if package.name == name), None)


def compiled_package(tree: Path) -> Package | None:
    """For the folder of a wheel that was built here, unless it is pure Python."""
    names = (wheel.stem.split("-") for wheel in tree.glob("*-*-*.whl"))
    return next((_package(*parts) for parts in names if parts[-1] != "any"), None)


def with_small_extensions(environment: Path) -> list[Package]:
    """The packages whose compiled code would take little time to build, as NumPy's would not."""
    sizes = Counter[Package]()
    for site in environment.glob("lib/python*/site-packages"):
        for name, package in _owners(site).items():
            if re.search(r"\.so(\.|$)", name) and (file := inside(site, name)):
                sizes[package] += file.stat().st_size
    return [package for package, size in sizes.items() if size <= _SMALL]


@lru_cache(maxsize=8)
def _owners(site: Path) -> dict[str, Package]:
    return {
        row[0]: _package(*about.stem.split("-"))
        for about in site.glob("*-*.dist-info")
        for row in csv.reader(read_tail(about / "RECORD", 32 << 20).splitlines())
        if row
    }


def _package(name: str, version: str, *_: str) -> Package:
    return Package(re.sub(r"[_.]+", "-", name).lower(), version)
