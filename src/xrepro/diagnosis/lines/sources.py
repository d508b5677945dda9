"""Turns the paths that compilers record into the files and lines that a maintainer knows."""

import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from xrepro.controller.file_trees import inside, regular_files
from xrepro.languages.python.installed import compiled_package, with_small_extensions
from xrepro.languages.table import LANGUAGES
from xrepro.model.package import Package
from xrepro.model.suffixes import HEADERS, SOURCES

_CONTEXT = 2
_LINE_LENGTH = 200
_LARGEST = 32 << 20
_SUFFIXES = (*SOURCES, *HEADERS, ".rs", ".go", ".pyx")
_SYSTEM = ("/usr/", "/rustc/", "/rust/deps/")
_IN_ENVIRONMENT = re.compile(r"\.venv/lib/python[\d.]+/site-packages/(.+)")
_DIRECTIVE = re.compile(r'\s*#\s*line\s+(\d+)\s+"([^"]+)"')


@dataclass(frozen=True)
class Line:
    file: str  # relative to the package, or else to the project or the case
    number: int
    package: Package | None = None  # the dependency that it is in

    def __str__(self) -> str:
        return f"{self.file}:{self.number}" + (f" of {self.package}" if self.package else "")

    def __lt__(self, other: "Line") -> bool:
        return (str(self.package or ""), self.file, self.number) < (str(other.package or ""), other.file, other.number)


class _File(NamedTuple):
    name: str
    package: Package | None
    copy: Path  # on this machine


class Sources:
    def __init__(self, trees: Mapping[str, Path], dependencies: Sequence[str] = ()) -> None:
        """`trees` are the built case, the built project and then the dependencies, by their paths in the cell."""
        self._trees, self._dependencies = trees, tuple(dependencies)
        self._files: dict[str, Path] = {  # the case's and the project's, by the path in the cell
            place + name: tree / name
            for place, tree in trees.items()
            if place not in dependencies
            for name in regular_files(tree)
        }
        self._shown: dict[tuple[str, Package | None], Path] = {}
        self._texts: dict[Path, list[str]] = {}
        self._paths: dict[str, _File | None] = {}

    def line(self, path: str | None, number: int | None) -> Line | None:
        """None for a place that is in neither the case, the project nor a dependency, such as a standard library."""
        if not path or not number:
            return None
        if path not in self._paths:
            self._paths[path] = self._file(self._find(posixpath.normpath(path)))
        found = self._paths[path]
        if not found and not path.startswith((*_SYSTEM, *self._dependencies)):
            named, number = self._through_directives(posixpath.basename(path), number)
            found = self._file(named)
        if not found:
            return None
        self._shown[found.name, found.package] = found.copy
        return Line(found.name, number, found.package)

    def text(self, line: Line) -> str:
        return self.around(line).get(line.number, "")

    def around(self, line: Line) -> dict[int, str]:
        lines = self._lines(self._shown[line.file, line.package])
        numbers = range(max(1, line.number - _CONTEXT), min(len(lines), line.number + _CONTEXT) + 1)
        return {number: lines[number - 1].rstrip()[:_LINE_LENGTH] for number in numbers}

    def mention(self, pattern: str, *, also_python: bool = False) -> bool:
        wanted = re.compile(pattern.encode())
        scripts = (path for path in self._files if also_python and path.endswith(".py") and "/.venv/" not in path)
        files = (*(self._files[path] for path in (*self._sources, *scripts)), *self._extensions)
        return any(wanted.search(file.read_bytes()) for file in files)

    @cached_property
    def _extensions(self) -> list[Path]:
        """The C of dependencies, which the cell's flags reach as they do the project's."""
        paths = (path for name, files in self._named.items() if name.endswith((*SOURCES, ".pyx")) for path, _ in files)
        return [found.copy for found in map(self._file, paths) if found and found.copy.stat().st_size <= _LARGEST]

    def dependencies_mention(self, pattern: str, counts: Callable[[Package], bool] = bool) -> bool:
        wanted = re.compile(pattern.encode())
        found = (self._file(path) for files in self._named.values() for path, _ in files)
        copies = (each.copy for each in found if each and each.package and counts(each.package))
        return any(copy.stat().st_size <= _LARGEST and wanted.search(copy.read_bytes()) for copy in copies)

    @property
    def has_compiled_code(self) -> bool:
        """Whether a Python case has sources in another language, or a dependency's extension was built for it."""
        return bool(self._sources or self.compiled_packages)

    @property
    def prebuilt_packages(self) -> list[Package]:
        """The Python packages whose extensions came in a downloaded wheel, and are small enough to build."""
        trees = (self._trees[place] for place in self._dependencies if "build-packages" not in place)
        return [each for tree in trees for each in with_small_extensions(tree) if each not in self.compiled_packages]

    @cached_property
    def compiled_packages(self) -> list[Package]:
        """The Python packages whose extensions the cell has built."""
        return [package for place in self._dependencies if (package := compiled_package(self._trees[place]))]

    def _file(self, path: str | None) -> _File | None:
        for number, (place, tree) in enumerate(self._trees.items()):
            if path and path.startswith(place) and (copy := inside(tree, name := path.removeprefix(place))):
                for language in LANGUAGES.values():
                    if found := language.builds.package_file(tree, name):
                        return _File(found.path, found.package, copy)
                if installed := _IN_ENVIRONMENT.fullmatch(name):
                    return self._file(self._original(installed[1], copy)) or _File(installed[1], None, copy)
                if place not in self._dependencies:
                    return _File(name.partition("/")[2] if number else name, None, copy)  # less src/ or build/
        return None

    def _original(self, name: str, copy: Path) -> str | None:
        """The project's file that pip has installed under this name."""
        alike = (path for path in self._files if path.endswith(f"/{name}") and "/.venv/" not in path)
        return min(
            (path for path in alike if self._files[path].read_bytes() == copy.read_bytes()), key=len, default=None
        )

    def _find(self, path: str) -> str | None:
        if path in self._files or path.startswith(self._dependencies):
            return path
        if path.startswith(_SYSTEM):
            return None
        # A relative path, or one from a build in another folder: the file that shares most of its end.
        parts = re.sub(r"^(\.\./)+", "", path).split("/")
        for start in range(len(parts)):
            end = "/" + "/".join(parts[start:])
            if matches := [each for each in self._files if each.endswith(end)]:
                return min(matches, key=len)
            # Dependencies have so many files that a part of a path, or one that two of them have, proves nothing.
            matches = [each for each, name in self._named.get(parts[-1], ()) if end == f"/{name}" or not start]
            if len(matches := [each for each in matches if each.endswith(end)]) == 1:
                return matches[0]
        return None

    @cached_property
    def _named(self) -> dict[str, list[tuple[str, str]]]:
        """The dependencies' files by their last names: the path in the cell, and that in their tree."""
        found: dict[str, list[tuple[str, str]]] = {}
        for place in self._dependencies:
            for name in regular_files(self._trees[place]):
                if name.endswith((*_SUFFIXES, ".py")):
                    found.setdefault(posixpath.basename(name), []).append((place + name, name))
        return found

    def _through_directives(self, name: str, number: int) -> tuple[str | None, int]:
        """An amalgamation's `#line` names files that it was made from, and which may not be shipped."""
        starts = [start for start in self._directives.get(name, ()) if start[0] <= number]
        if not starts:
            return None, number
        first, path, physical = max(starts)
        return path, physical + number - first

    @cached_property
    def _sources(self) -> list[str]:
        return [
            path for path, file in self._files.items() if path.endswith(_SUFFIXES) and file.stat().st_size <= _LARGEST
        ]

    @cached_property
    def _directives(self) -> dict[str, list[tuple[int, str, int]]]:
        """For each named file: the number that a directive gives, and the real file and line that get it."""
        found: dict[str, list[tuple[int, str, int]]] = {}
        for path in self._sources:
            if b"#line" in self._files[path].read_bytes():
                for number, text in enumerate(self._lines(self._files[path]), 2):
                    if directive := _DIRECTIVE.match(text):
                        found.setdefault(posixpath.basename(directive[2]), []).append((int(directive[1]), path, number))
        return found

    def _lines(self, file: Path) -> list[str]:
        if file not in self._texts:
            text = file.read_bytes().decode(errors="replace") if file.stat().st_size <= _LARGEST else ""
            self._texts[file] = text.removesuffix("\n").split("\n")
        return self._texts[file]
