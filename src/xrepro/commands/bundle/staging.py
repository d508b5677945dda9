"""Lays a task out as a folder that stands alone: a matrix.yml of one cell, the case, the source and the patches."""

import glob
import json
import mmap
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from xrepro.commands.bundle.archive import is_plain_name, link_stays_inside
from xrepro.commands.bundle.manifest import MATRIX, SOURCE
from xrepro.controller.downloads import public
from xrepro.controller.file_trees import copy_files, walk
from xrepro.controller.secret_files import (
    QUOTED_SECRET,
    SECRET_TEXT,
    URL_PASSWORD,
    is_secret_name,
    is_secret_path,
    is_settings_file,
    without_passwords,
)
from xrepro.errors import UsageError
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.model.matrix import Matrix
from xrepro.model.project import DebianSource, GitSource, Project, PypiSource, UrlSource
from xrepro.platforms import builtin_catalog
from xrepro.steps.build.sources import SourceTree

_PATCHED_FILE = re.compile(rb'^(?:\+\+\+|---|diff --git) "?([^\t\r\n"]+)', re.MULTILINE)
_SECRET_VARIABLE = re.compile(r"TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|(^|_)(API)?KEY$", re.IGNORECASE)


def is_public_url(url: str) -> bool:
    return url.startswith("https://") and public(url) == url and "?" not in url


class BundleFolder:
    def __init__(self, tree: Path, include: Sequence[str]) -> None:
        """`include` are globs of what goes in although it looks secret."""
        self.tree, self._include = tree, include
        self.left_out: dict[str, str] = {}
        self.idle_globs = list(include)  # those that have matched nothing

    def fill(self, matrix: Matrix, cell: Cell, case: Case, source: SourceTree | None, *, with_source: bool) -> None:
        axes = {axis: getattr(cell, axis).name for axis in ("os", "arch", "toolchain", "profile")}
        document = {
            "version": 1,
            "project": self._project(case.project, source, with_source) if case.project and source else None,
            "matrix": {**axes, "traits": "+".join(trait.name for trait in cell.traits)},
            **self._definitions(cell),
            "network": matrix.network,
            "compile": matrix.compile,
        }
        self._case(case)
        _write(self.tree / MATRIX, document)
        self._require_harmless(self.tree / MATRIX, MATRIX)

    def _project(self, project: Project, fetched: SourceTree, with_source: bool) -> dict[str, Any]:
        source = None if with_source else _reference(project, fetched)
        if not source:
            self._copy(fetched.path, SOURCE)
            for name in fetched.private:
                self._copy_private(Path(fetched.record["path"]), name)
        patches = []
        for number, patch in enumerate(project.patches, 1):
            patches.append(f"patches/{number}/{patch.name}")
            self._require_harmless(patch, patches[-1], is_patch=True)
            (self.tree / patches[-1]).parent.mkdir(parents=True)
            shutil.copyfile(patch, self.tree / patches[-1])
        return {
            "source": source or {"path": SOURCE},
            "patches": patches,
            "packages": vars(project.packages),
            **{key: getattr(project, key) for key in ("language", "build", "cflags", "libs")},
        }

    def _case(self, case: Case) -> None:
        (self.tree / "repro").mkdir()
        if not case.path.is_dir():
            self._require_harmless(case.path, f"repro/{case.path.name}")
            shutil.copy(case.path, self.tree / "repro" / case.path.name)
            return
        folder, original = self.tree / "repro" / case.name, case.path.resolve()
        self._copy(original, f"repro/{case.name}")
        for name in ("case.yml", "case.yaml"):  # it may name files outside, and cells that are not defined here
            (folder / name).unlink(missing_ok=True)
        same = ("title", "link", "needs", "build", "run", "program", "ignore_crashes", "timeout", "repeat")
        document = {
            **{key: getattr(case, key) for key in same},
            "packages": vars(case.packages),
            "collect": vars(case.collect),
            "stdout": case.stdout and str(case.stdout.relative_to(original)),
        }
        _write(folder / "case.yml", document)
        self._require_harmless(folder / "case.yml", f"repro/{case.name}/case.yml")

    def _require_harmless(self, path: Path, member: str, *, is_patch: bool = False) -> None:
        """For the files that the case cannot do without, so that leaving them out is no way."""
        if self._is_included(member, path.name):
            return
        content = path.read_bytes()
        patched = [os.fsdecode(name) for name in _PATCHED_FILE.findall(content)] if is_patch else []
        if secret := next((name for name in patched if any(map(is_secret_path, name.split()))), None):
            reason = f"it changes {secret}, whose name looks secret"
        elif QUOTED_SECRET.search(content):
            reason = "it holds a private key or a token"
        elif (path.suffix in (".yml", ".sh") or any(map(is_settings_file, patched))) and URL_PASSWORD.search(content):
            reason = "it holds a URL with a password"
        else:
            return
        advice = f"If it may be sent, give --include {shlex.quote(glob.escape(member))}"
        raise UsageError(f"no bundle was written: it needs {member}, and {reason}. {advice}")

    def _definitions(self, cell: Cell) -> dict[str, Any]:
        """What the matrix defined itself."""
        builtin, c_compiler = builtin_catalog(), cell.toolchain.plain or cell.toolchain
        sections: dict[str, tuple[Sequence[Any], tuple[str, ...]]] = {
            "systems": ([cell.os], ("image", "group")),
            "toolchains": (
                [] if c_compiler.version else [c_compiler],
                ("url", "sha256", "conda", "env", "packages"),
            ),
            "profiles": ([cell.profile], ("cflags", "assertions", "env")),
            "traits": (cell.traits, ("under", "attach", "cflags", "env", "packages")),
        }
        return {
            section: {
                value.name: _Entry({key: self._setting(value, key) for key in keys})
                for value in values
                if not (ours := getattr(builtin, section).get(value.name))
                or any(getattr(ours, key) != getattr(value, key) for key in keys)
            }
            for section, (values, keys) in sections.items()
        }

    def _setting(self, owner: Any, key: str) -> Any:
        value = getattr(owner, key)
        if key == "env":
            secret = [name for name in value if not self._is_included(name) and _SECRET_VARIABLE.search(name)]
            self.left_out |= dict.fromkeys(secret, f"this variable of {owner.name} looks secret")
            return _Entry({name: public(text) for name, text in value.items() if name not in secret})
        if key == "url" and value:
            return public(value).partition("?")[0]
        return vars(value) if key == "packages" else value

    def _copy(self, folder: Path, place: str) -> None:
        kept, dropped = [], set()
        for name, entry in walk(folder):
            if name.rpartition("/")[0] in dropped:
                dropped.add(name)
            elif reason := self._objection(Path(entry.path), f"{place}/{name}", name):
                dropped.add(name)
                self.left_out[f"{place}/{name}"] = reason
            else:
                kept.append(name)
        copy_files(folder, kept, self.tree / place)
        for name in filter(is_settings_file, kept):
            self._remove_passwords(f"{place}/{name}", name)

    def _copy_private(self, folder: Path, name: str) -> None:
        """The cache lacks such a file, but --include may name it."""
        for part in map(str, (*reversed(Path(name).parents[:-1]), name)):
            if reason := self._objection(folder / part, f"{SOURCE}/{part}", part):
                self.left_out[f"{SOURCE}/{part}"] = reason
                return
        copy_files(folder, [name], self.tree / SOURCE)

    def _remove_passwords(self, member: str, name: str) -> None:
        path = self.tree / member
        if path.is_symlink() or not path.is_file() or self._is_included(member, name, path.name):
            return
        content = path.read_bytes()
        if (cleaned := without_passwords(name, content)) != content:
            path.unlink()  # it may be read-only, or a link to the cache's copy
            path.write_bytes(cleaned)
            self.left_out[f"a password in {member}"] = "the file holds a tool's settings"

    def _objection(self, path: Path, member: str, name: str) -> str | None:
        if not is_plain_name(name):
            return "it is git's own"
        if path.is_symlink():
            return None if link_stays_inside(f"top/{name}", str(path.readlink())) else "it is a link that leads outside"
        if self._is_included(member, name, path.name):
            return None
        if is_secret_name(path.name, is_folder=path.is_dir()):
            return "its name looks secret"
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                return "it holds a private key or a token" if SECRET_TEXT.search(content) else None
        return None

    def _is_included(self, *names: str) -> bool:
        matching = {pattern for pattern in self._include for name in names if fnmatchcase(name, pattern)}
        self.idle_globs = [pattern for pattern in self.idle_globs if pattern not in matching]
        return bool(matching)


class _Entry(dict[str, Any]):
    """A map that means something even when it is empty."""


def _reference(project: Project, fetched: SourceTree) -> dict[str, Any] | None:
    """Only to what anyone can fetch, and get the same."""
    match project.source:
        case DebianSource(package):
            return {"debian": package, "release": fetched.record["release"]}
        case PypiSource(name, version, sha256):
            return {"pypi": name, "version": version, "sha256": sha256}
        case UrlSource(url, sha256) if is_public_url(url):
            return {"url": url, "sha256": sha256}
        case GitSource(url, submodules=False, folder="") if is_public_url(url):
            return {"git": url, "ref": fetched.record["commit"]}
    return None


def _write(path: Path, document: dict[str, Any]) -> None:
    with path.open("x", encoding="utf-8") as file:
        writer = YAML(typ="safe", pure=True)
        writer.default_flow_style, writer.width = False, 1 << 20
        writer.dump(json.loads(json.dumps(_pruned(document))), file)


def _pruned(document: dict[str, Any]) -> dict[str, Any]:
    """Without what is not set. An empty variable is set."""
    kept = {}
    for key, value in document.items():
        inner = _pruned(value) if isinstance(value, dict) and key != "env" else value
        if inner not in (None, "", (), [], {}) or (isinstance(value, _Entry) and key != "env"):
            kept[key] = inner
    return kept
