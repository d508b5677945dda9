"""Hands one build's compiled objects, in ccache's keeping, to the next build of the same project.

A build starts from a clean tree all the same, so a Makefile that lacks a dependency cannot leave anything stale.
"""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from xrepro.cache import Cache, key_of
from xrepro.trees import open_up, read_tail, remove_tree, tree_digest, walk

_COMPILED = (".c", ".h", ".cc", ".cpp", ".cxx", ".C", ".hh", ".hpp", ".hxx", ".inc", ".S", ".s")


@dataclass(frozen=True)
class Lineage:
    key: str  # all that the builds have in common
    source: Path

    def outline(self) -> str:
        """ccache misses a new header that hides another, so only the text of existing C and C++ files may differ."""
        names = [name for name, _ in walk(self.source)]
        return key_of(names, tree_digest(self.source, (name for name in names if not name.endswith(_COMPILED))))


@contextlib.contextmanager
def borrowed_objects(cache: Cache, lineage: Lineage, place: Path) -> Iterator[Path]:
    """They move to `place` and back. So no two builds write to them, and a build that is killed loses them."""
    home, outline = cache.folder("compiled") / lineage.key, lineage.outline()
    with contextlib.suppress(OSError):
        home.rename(place)
    if read_tail(place / "outline", 100) != outline:
        remove_tree(place)
        (place / "objects").mkdir(parents=True)
        (place / "outline").write_text(outline)
    yield place / "objects"
    open_up(place)
    os.utime(place)
    with contextlib.suppress(OSError):  # another build was back first
        place.rename(home)
    remove_tree(place)
