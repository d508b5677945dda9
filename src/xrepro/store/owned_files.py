"""The record of what xrepro wrote in a folder, so that it never replaces anything else.

A path is claimed before it is written. While the claim is open, everything under it is xrepro's.
Sealing lists its files, after which any other file there is the user's.
A killed run seals nothing, so a writer announces its files, and the next run takes that list for the seal.
"""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from xrepro.controller.file_trees import walk
from xrepro.errors import UsageError
from xrepro.model.result import OWNED_LIST
from xrepro.store import json_lines


class OwnedFiles:
    """Holds the folder's lock until it is closed. Paths are relative to the folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._path = root / OWNED_LIST
        self._claims: dict[str, frozenset[str] | None] = {}
        self._spared: set[str] = set()
        self._announced: dict[str, set[str]] = {}
        if self._path.is_symlink():
            raise self._clash(OWNED_LIST)
        self._lock = self._path.open("ab")
        try:
            self._acquire()
            self._read()
        except BaseException:
            self.close()
            raise

    def _acquire(self) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another run is writing {self._root}. Wait, or choose another --out.") from None

    def _read(self) -> None:
        for entry in json_lines.read(self._path):
            name, files = entry.get("path"), entry.get("files")
            listed = files is None or (isinstance(files, list) and all(isinstance(f, str) for f in files))
            if not (isinstance(name, str) and _stays_inside(name) and listed):
                raise UsageError(f"{self._path} is damaged. Choose another --out.")
            self._claims[name] = None if files is None else frozenset(files)

    def close(self) -> None:
        self._lock.close()

    def abandon(self) -> None:
        """Closes, leaving no trace in a folder that xrepro never wrote to."""
        if not self._claims:
            self._path.unlink(missing_ok=True)
        self.close()

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._claims))

    def __contains__(self, name: str) -> bool:
        return name in self._claims

    def check(self, name: str) -> None:
        """Refuses a path where a write could destroy something of the user's."""
        if not _stays_inside(name):
            raise ValueError(f"{name!r} is not inside the run's folder")
        for parent in _parents(name):
            path = self._root / parent
            if path.is_symlink() or (path.exists() and not path.is_dir()):
                raise self._clash(parent)
        own = self._claims.get(name, frozenset())
        for file in self._files(name):
            # File managers and debuggers drop hidden files, which no evidence is named like.
            hidden = file != name and file.rpartition("/")[2].startswith(".")
            if not _covers(own, file):
                if not hidden:
                    raise self._clash(file)
                self._spared.add(file)

    def claim(self, name: str) -> None:
        if name not in self._claims or self._claims[name] is not None:
            self.check(name)
            json_lines.append(self._path, {"path": name})
            self._claims[name] = None
            self._announced.pop(name, None)

    def announce(self, name: str, coming: Iterable[str]) -> None:
        """Lists what an open claim holds, and what is about to be written. A final slash stands for a whole folder."""
        files = {*self._files(name), *coming} - self._spared
        if self._announced.get(name) != files:
            json_lines.append(self._path, {"path": name, "files": sorted(files)})
            self._announced[name] = files

    def seal(self, names: Iterable[str]) -> None:
        listed = {
            name: sorted(file for file in self._files(name) if file not in self._spared)
            for name in names
            if self._claims[name] is None
        }
        json_lines.append(self._path, *({"path": name, "files": files} for name, files in listed.items()))
        self._claims.update({name: frozenset(files) for name, files in listed.items()})

    def erase(self, name: str) -> None:
        """Deletes xrepro's files under a claimed path, and the folders that this leaves empty."""
        own = self._claims[name]
        for file in list(self._files(name)):
            if _covers(own, file):
                (self._root / file).unlink()
        path = self._root / name
        folders = [] if path.is_symlink() else [Path(found) for found, _, _ in os.walk(path, topdown=False)]
        for folder in (*folders, *(self._root / parent for parent in reversed(_parents(name)))):
            with suppress(OSError):
                folder.rmdir()

    def erase_all(self) -> None:
        """Deletes nothing unless every claim can be given up."""
        for name in self._claims:
            self.check(name)
        for name in self._claims:
            self.erase(name)
        self._lock.truncate(0)
        self._claims.clear()

    def _files(self, name: str) -> Iterator[str]:
        """Everything but folders at or under a path. Links are not followed."""
        path = self._root / name
        if not os.path.lexists(path):
            return
        if path.is_dir() and not path.is_symlink():
            yield from (file for file, entry in walk(path, f"{name}/") if not entry.is_dir(follow_symlinks=False))
        else:
            yield name

    def _clash(self, name: str) -> UsageError:
        return UsageError(
            f"{self._root / name} is in the way, and xrepro has no record of writing it. "
            "Move it, or choose another --out."
        )


def _covers(own: frozenset[str] | None, file: str) -> bool:
    return own is None or file in own or any(f"{parent}/" in own for parent in _parents(file))


def _stays_inside(name: str) -> bool:
    return "\0" not in name and not {"", ".", ".."} & set(name.split("/"))


def _parents(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts))]
