"""Compiles one of xrepro's own small C programs for a station."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from xrepro.cache import Cache, key_of
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import Job, Share, Station
from xrepro.trees import copy_files, read_tail, tree_digest


def compile_program(cache: Cache, station: Station, source: Path, beside: Sequence[str] = ()) -> Share:
    """The share and the program in it are named after the file. It is static where it can be, to run in any root."""
    name, files = source.stem, [source.name, *beside]
    key = key_of(station.identity, name, tree_digest(source.parent, files))

    def make(draft: Path) -> None:
        share, log = Share(name, draft / "tree", "write", key), draft / "log"
        copy_files(source.parent, files, share.path)
        command = shlex.join(
            [*station.compilers.cc, "-O1", "-o", name, *(file for file in files if file.endswith(".c"))]
        )
        argv = ["sh", "-c", f"{command} -static || {command}"]
        if run_compiler(station, argv, share, log) != 0:
            raise InfrastructureError(f"cannot compile xrepro's {source.name}:\n{read_tail(log, 2000)}")

    return Share(name, cache.entry("supervisors", key, make) / "tree", "read", key)


def run_compiler(station: Station, argv: Sequence[str], share: Share, log: Path) -> int | None:
    cwd = station.place(share)
    return station.run(
        Job(argv=argv, phase="build", shares=[share], cwd=cwd, env={}, timeout=900, log=log, trusted=True)
    )
