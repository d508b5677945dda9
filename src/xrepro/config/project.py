"""From a `project` section to a project whose files exist."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from xrepro.config.files import referenced
from xrepro.config.names import Axis, Names
from xrepro.config.place import Place
from xrepro.model.platform import Packages
from xrepro.model.project import DebianSource, GitSource, PathSource, Project, Source, UrlSource

if TYPE_CHECKING:
    from xrepro.config.project_spec import PackagesSpec, ProjectSpec, SourceSpec


def to_packages(spec: PackagesSpec | None) -> Packages:
    lists = vars(spec) if spec else {}
    return Packages(**{manager: tuple(dict.fromkeys(names)) for manager, names in lists.items()})


def to_project(spec: ProjectSpec | None, names: Names, place: Place) -> Project | None:
    if spec is None or not spec.model_fields_set:
        return None
    folder = place.file.parent
    patches = []
    for index, patch in enumerate(spec.patches):
        with (place / "patches" / index).blamed():
            patches.append(referenced(patch, folder, "file"))
    return Project(
        source=_source(spec.source, names, place / "source") if spec.source else PathSource(folder),
        patches=tuple(patches),
        packages=to_packages(spec.packages),
        build=spec.build,
        cflags=spec.cflags,
        libs=spec.libs,
    )


def _source(spec: SourceSpec, names: Names, place: Place) -> Source:
    folder = place.file.parent
    if spec.url and spec.sha256:
        return UrlSource(spec.url, spec.sha256)
    if spec.debian:
        releases = {name: system for name, system in names.catalog.systems.items() if system.kind == "debian"}
        with (place / "release").blamed():
            suite = Axis("Debian release", releases).get(spec.release).suite if spec.release else None
        return DebianSource(spec.debian, suite)
    if spec.git:
        remote = re.match(r"[^/]+:", spec.git)  # git's own rule: a colon before any slash
        with (place / "git").blamed():
            url = spec.git if remote else str(referenced(spec.git, folder, "file or folder"))
        return GitSource(url, spec.ref, spec.submodules)
    with (place / "path").blamed():
        return PathSource(referenced(spec.path or ".", folder, "folder").resolve())
