"""Removes the cache entries that were used longest ago, and never one that a run may be using."""

import math
import os
import re
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xrepro.controller.activities import doing
from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import remove_tree
from xrepro.controller.leases import LEASES, oldest_lease

DAY = 86400
_KEY = re.compile(r"[0-9a-f]{24}|[0-9a-f]{64}")
_NOT_ENTRIES = ("objects", "locks", "scratch", "stage", LEASES)


@dataclass(frozen=True)
class Trimmed:
    entries: int
    freed: int  # bytes
    left: int
    spared: int  # entries that were due, but may be in use


@doing("trimming the cache")
def trim_cache(cache: Cache, *, days: float, max_size: int | None, grace: float, dry_run: bool) -> Trimmed:
    """`grace` is the seconds for which a used entry stays, even if no command holds a lease."""
    if not cache.root.is_dir():
        return Trimmed(0, 0, 0, 0)
    with cache.lock("gc"):
        kinds = [path for path in cache.root.iterdir() if path.is_dir() and path.name not in _NOT_ENTRIES]
        entries = [path for kind in kinds for path in kind.iterdir() if _KEY.fullmatch(path.name)]
        usage = _Usage(entries)
        before, removed, spared = usage.total, 0, 0
        with oldest_lease(cache) as since:
            now = time.time()
            for used, path in sorted((_last_use(path), path) for path in entries):
                if used >= now - days * DAY and (max_size is None or usage.total <= max_size):
                    break
                with cache.last_uses():  # a run may have come to it since it was listed
                    if _last_use(path) >= min(since, now - grace):
                        spared += 1
                        continue
                    if not dry_run:
                        with suppress(FileNotFoundError):
                            _discard(path)
                usage.drop(path)
                removed += 1
        if not dry_run:
            _sweep(cache, kinds)
    return Trimmed(removed, before - usage.total, usage.total, spared)


def _last_use(entry: Path) -> float:
    """Another command may have removed it since it was listed."""
    try:
        return entry.lstat().st_mtime
    except FileNotFoundError:
        return math.inf


class _Usage:
    """Entries share files, whose space comes free with their last holder."""

    def __init__(self, entries: list[Path]) -> None:
        self._sizes: dict[int, int] = {}
        self._files = {path: self._measure(path) for path in entries}
        self._holders = Counter(inode for inodes in self._files.values() for inode in inodes)
        self.total = sum(self._sizes.values())

    def _measure(self, entry: Path) -> set[int]:
        """A listing has each file's inode, so a file that many roots share is asked for its size only once."""
        inodes, folders = set(), [str(entry)]
        while folders:
            with suppress(OSError), os.scandir(folder := folders.pop()) as listing:
                inodes.add(self._count(folder))
                for found in listing:
                    if found.is_dir(follow_symlinks=False):
                        folders.append(found.path)
                    elif found.inode() in self._sizes:
                        inodes.add(found.inode())
                    else:
                        inodes.add(self._count(found.path))
        return inodes

    def _count(self, path: str) -> int:
        status = os.lstat(path)
        self._sizes[status.st_ino] = status.st_blocks * 512
        return status.st_ino

    def drop(self, entry: Path) -> None:
        for inode in self._files.pop(entry):
            self._holders[inode] -= 1
            if not self._holders[inode]:
                self.total -= self._sizes[inode]


def _discard(path: Path) -> None:
    """By rename, so that nobody finds half an entry, and in place, since a full disk has no room for a new folder."""
    path.rename(path.with_name(f".{os.urandom(8).hex()}.trash"))


def _sweep(cache: Cache, kinds: list[Path]) -> None:
    """Empties the trash, and removes what killed runs left and the shared files that no entry holds."""
    for kind in kinds:
        for draft in kind.glob(".*.draft"):
            key = draft.name.split(".")[1]
            with suppress(BlockingIOError, FileNotFoundError), cache.lock(f"{kind.name}-{key}", wait=False):
                _discard(draft)
        for path in kind.glob(".*.trash"):
            with suppress(FileNotFoundError):
                remove_tree(path)
    cache.sweep_scratch()
    for path in (cache.root / "objects").glob("*"):
        if path.lstat().st_nlink == 1:
            path.unlink()
