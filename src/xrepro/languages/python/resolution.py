"""What a project's requirements come to on one target: its own folders, and lines for pip."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement

from xrepro.controller.pip_settings import default_index
from xrepro.errors import InfrastructureError
from xrepro.languages.python import hashes, overrides, poetry, repositories
from xrepro.languages.python.project_files import is_built, listed, strings, table, toml_of
from xrepro.languages.python.requirements import Metadata, Wishes, name_of, requirements_file
from xrepro.model.target import Target

_LOCKS = ("pylock.toml", "uv.lock", "poetry.lock", "pdm.lock")
_PROJECT_FOLDER = r"^(file:(//)?)?(/?\$\{PROJECT_ROOT\}|\{root:uri\})"  # as PDM and Hatch write it


def marker_values(target: Target, python: str) -> dict[str, str]:
    system = "Darwin" if target.is_apple else "Linux"
    return {
        **dict.fromkeys(("python_full_version", "implementation_version"), python),
        "python_version": python.rpartition(".")[0],
        "platform_machine": target.arch.name if target.is_apple else target.arch.machines[0],
        "platform_system": system,
        "sys_platform": system.lower(),
    }


def _allows(wanted: Requirement, pin: str) -> bool:
    """A URL decides the version itself, and a pin with a marker is left to pip."""
    return not wanted.url and (";" in pin or wanted.specifier.contains(pin.rpartition("=")[2], True))


@dataclass
class Resolution:
    root: Path
    markers: dict[str, str]
    metadata_of: Callable[[str], Metadata]  # of a folder or a wheel, by its path in the source
    lines: list[str] = field(default_factory=list)
    indexes: dict[str, str] = field(default_factory=dict)  # for the lines that must come from a certain one
    local: dict[tuple[str, str], None] = field(default_factory=dict)  # each path and extra that is required

    def add(self, lines: Iterable[str], folder: str = ".", extra: str = "") -> None:
        """`folder` has the pyproject.toml that they come from."""
        for line in lines:
            try:
                wanted = Requirement(line.strip())
            except InvalidRequirement:  # pip takes more, such as a bare URL, and says what is wrong with the rest
                self.lines += [line] * (not extra)
                continue
            if not self._holds(wanted.marker, extra):
                continue
            if name_of(line) not in self._overrides:
                self._add(wanted, folder)
            elif override := self._overrides[name_of(line)]:
                self._add(override, ".")

    def add_overrides(self) -> None:
        """pip would ask the user's index for those that have another source, so they are installed in any case."""
        for override in filter(None, self._overrides.values()):
            if override.url or self._source(override, ".")[1]:
                self._add(override, ".")

    def _add(self, given: Requirement, folder: str) -> None:
        wanted, (base, source) = copy(given), self._source(given, folder)
        wanted.marker = None
        if "path" in source:
            self._add_local(wanted, os.path.normpath(Path(base, str(source["path"]))))
            return
        url = str(source.get("url") or wanted.url or "")
        if "git" in source or repositories.URL.match(url):
            repository = repositories.from_table(source if "git" in source else {"git": url})
            locked = (each for each in self._locked() if name_of(str(each.get("name"))) == name_of(wanted.name))
            url = repositories.as_url(repositories.as_locked(repository, next(locked, {})))
        if url:
            wanted = Requirement(f"{wanted.name}[{','.join(wanted.extras)}] @ {url}")
        self.lines = list(dict.fromkeys([*self.lines, str(wanted)]))
        named = (each for each in self._indexes(base) if each.get("name", "") == source.get("index"))
        self.indexes |= {str(wanted): each["url"] for each in named if "url" in each}

    @cached_property
    def _overrides(self) -> dict[str, Requirement | None]:
        """By name. None for a package that this target does without."""
        found: dict[str, Requirement | None] = {}
        for each in overrides.declared(table(toml_of(self.root), "tool")):
            earlier = found.setdefault(name_of(each.name), None)
            if self._holds(each.marker):
                each.marker, each.specifier = None, each.specifier & (earlier or each).specifier
                found[name_of(each.name)] = each
        return found

    def pins(self) -> list[str]:
        """Constraints from a lock, or else from requirements.txt. As in uv, a pin that is out of date gives way."""
        pins = [f"{each.get('name')}=={each['version']}" for each in self._locked() if "version" in each]
        if not pins:
            lines = (
                line for name in ("requirements", "constraints") for line in requirements_file(self.root, f"{name}.txt")
            )
            pins = [re.sub(r"\[.*?\]", "", line, count=1) for line in lines if "==" in line.partition(";")[0]]
        for line in (*self.lines, *map(str, filter(None, self._overrides.values()))):
            with suppress(InvalidRequirement):
                pins = [pin for pin in pins if name_of(pin) != name_of(line) or _allows(Requirement(line), pin)]
        return pins + strings(table(toml_of(self.root), "tool", "uv").get("constraint-dependencies"))

    def for_pip(self) -> Wishes:
        """The user's own index stands in for the project's default one."""
        common = (each for each in self._indexes(".") if not (each.get("explicit") or each.get("default")))
        urls = strings([each.get("url") for each in common if each.get("priority") not in ("explicit", "default")])
        others = [url for url in urls if url.rstrip("/") != default_index() and re.fullmatch(r"https?://[^\s$]+", url)]
        settled = {*map(name_of, self.lines), *(name_of(self.metadata_of(path).name) for path, _ in self.local)}
        instead = [
            str(override) if override and name not in settled else name + overrides.NOWHERE
            for name, override in self._overrides.items()
        ]
        known = [*hashes.of_lock(self._lock), *hashes.of_requirements(self.root)]
        own = sorted({name_of(self.metadata_of(path).name) for path, _ in self.local if is_built(self.root / path)})
        return Wishes(self.lines, self.pins(), self.indexes, others, instead, own, hashes=known)

    @cached_property
    def _lock(self) -> dict[str, Any]:
        return next(filter(None, (toml_of(self.root, name) for name in _LOCKS)), table(None))

    def _locked(self) -> Iterator[dict[str, Any]]:
        """A lock may hold several versions of one package, each for the platforms that its markers name."""
        packages = list(map(table, listed(self._lock.get("package") or self._lock.get("packages"))))
        names = [package.get("name") for package in packages]
        for package in packages:
            given = package.get("resolution-markers") or package.get("marker") or package.get("markers")
            markers = strings(list(table(given).values()) or listed(given))
            fits = names.count(package.get("name")) == 1 or any(map(self._holds, markers))
            is_local = {"editable", "virtual", "directory"} & set(table(package, "source"))
            if fits and not is_local:
                yield package

    def _holds(self, marker: object, extra: str = "") -> bool:
        try:
            return not marker or Marker(str(marker)).evaluate({**self.markers, "extra": extra})
        except (ValueError, KeyError) as error:
            raise InfrastructureError(f"cannot read the marker `{marker}`: {error}") from None

    def _source(self, wanted: Requirement, folder: str) -> tuple[str, dict[str, Any]]:
        """An entry of `tool.uv.sources`, and the folder that it is relative to. A workspace's root speaks for all."""
        name = name_of(wanted.name)
        if known := next((path for path, _ in self.local if name_of(self.metadata_of(path).name) == name), None):
            return ".", {"path": known}
        for base in (folder, "."):
            tool = table(toml_of(self.root / base), "tool")
            of_uv = (
                (key, table(each)) for key, given in table(tool, "uv", "sources").items() for each in listed(given)
            )
            for key, source in (*of_uv, *poetry.sources(table(tool, "poetry"))):
                if name_of(key) != name or not self._holds(source.get("marker")):
                    continue
                if source.get("workspace"):
                    base, source = ".", {"path": self._member(name)}
                # An sdist keeps the table, though the other packages of its repository are published apart.
                is_gone = "path" in source and not self._has(os.path.normpath(Path(base, str(source["path"]))))
                if any(map(source.get, ("path", "git", "url", "index"))) and not (is_gone and self._has("PKG-INFO")):
                    return base, source
        url = re.sub(_PROJECT_FOLDER, ".", wanted.url or "")
        return folder, {"path": unquote(url.removeprefix("file:"))} if url and "://" not in url else {}

    def _member(self, name: str) -> str:
        patterns = strings(table(toml_of(self.root), "tool", "uv", "workspace").get("members"))
        folders = (each.parent for p in patterns if p[:1] != "/" for each in self.root.glob(f"{p}/pyproject.toml"))
        found = (each for each in folders if name_of(str(table(toml_of(each), "project").get("name"))) == name)
        return os.path.relpath(next(found, self.root.parent), self.root)

    def _has(self, path: str) -> bool:
        return (self.root / path).exists() and (self.root / path).resolve().is_relative_to(self.root.resolve())

    def _add_local(self, wanted: Requirement, path: str) -> None:
        if not self._has(path):
            raise InfrastructureError(f"the project takes {wanted.name} from {path}, which is not in its source")
        for extra in ("", *sorted(wanted.extras)):
            if (path, extra) not in self.local:
                self.local[path, extra], name = None, name_of(self.metadata_of(path).name)
                self.lines = [line for line in self.lines if name_of(line) != name]
                self.add(self.metadata_of(path).requirements, path, extra)

    def _indexes(self, folder: str) -> Iterator[dict[str, Any]]:
        tool = table(toml_of(self.root / folder), "tool")
        for name, key in (("uv", "index"), ("poetry", "source"), ("pdm", "source")):
            yield from map(table, listed(table(tool, name).get(key)))
