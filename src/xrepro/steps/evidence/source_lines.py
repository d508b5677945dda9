"""Finds the source files that frames name, quotes their lines, and keeps them beside the core."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from xrepro.controller.file_trees import inside
from xrepro.model.crash import Crash, Frame
from xrepro.steps.evidence.crash_folder import place_in
from xrepro.steps.evidence.file_store import FileStore

_CONTEXT = 2
_LINE_LENGTH = 200
_LARGEST = 32 << 20
_THREADS = 64  # of a crash, whose lines are quoted


class SourceFinder:
    def __init__(self, trees: Mapping[str, Path]) -> None:
        """`trees` are this machine's folders, by their paths in the cell."""
        self._trees = trees
        self._lines: dict[Path, list[str]] = {}

    def attach(self, crash: Crash, store: FileStore) -> Crash:
        if crash.reader == "tsan":  # its frames are the report's, and gcc's lack the folder of the compilation
            crash = replace(crash, frames=tuple(map(self._anchored, crash.frames)))
        threads = tuple(
            replace(t, frames=tuple(map(self._anchored, t.frames))) if crash.is_related(t) else t for t in crash.threads
        )
        stacks = (crash.frames, *(thread.frames for thread in threads))
        files = {f.path: file for stack in stacks for f in stack if f.path and (file := self.find(f.path))}
        if crash.sysroot:
            for path, file in files.items():
                store.keep(file, place_in(store.root / crash.sysroot, path))

        def quoted(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
            return tuple(self._quoted(frame, files.get(frame.path or "")) for frame in frames)

        threads = tuple(replace(t, frames=quoted(t.frames)) for t in threads[:_THREADS]) + threads[_THREADS:]
        return replace(crash, frames=quoted(crash.frames), threads=threads)

    def quote(self, frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        """For frames that a program printed, whose paths may be relative."""
        return tuple(self._quoted(frame, self.find(frame.path or "")) for frame in map(self._anchored, frames))

    def _anchored(self, frame: Frame) -> Frame:
        folders = (f"{place}{folder}" for place in self._trees for folder in ("", "src"))  # a project is built in src
        paths = (posixpath.join(folder, frame.path) for folder in folders if frame.path)
        return replace(frame, path=next((posixpath.normpath(p) for p in paths if self.find(p)), frame.path))

    def find(self, path: str) -> Path | None:
        path = posixpath.normpath(path)
        for place, tree in self._trees.items():
            if path.startswith(place) and (file := inside(tree, path.removeprefix(place))):
                return file if file.stat().st_size <= _LARGEST else None
        return None

    def _quoted(self, frame: Frame, file: Path | None) -> Frame:
        if not file or not frame.line:
            return frame
        if file not in self._lines:
            self._lines[file] = file.read_bytes().decode(errors="replace").split("\n")
        lines = self._lines[file]
        numbers = range(max(1, frame.line - _CONTEXT), min(len(lines), frame.line + _CONTEXT) + 1)
        return replace(frame, source={number: lines[number - 1].rstrip()[:_LINE_LENGTH] for number in numbers})
