"""Runs gdb on a core in a folder that also holds its sysroot."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xrepro.controller.activities import doing
from xrepro.controller.cache import Cache, key_of
from xrepro.controller.file_trees import read_tail
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import Job, JobRunner, Share
from xrepro.model.crash import Crash, Frame, Thread
from xrepro.operating_systems.linux.sysroot import DEBUG_FILES
from xrepro.readers.signatures.crash_signature import own_frames
from xrepro.steps.evidence.crash_folder import CORE, SYSROOT

COMMANDS = "gdbinit"
_SCRIPTS = Path(__file__).with_name("gdb_scripts")
UNWINDERS = "unwinders.py"
_DEADLINE = 300
_IMPORTS = "python import json, typing, gdb.unwinder"
_SOURCES = f"directory {SYSROOT}"
# A reproducer's files may carry scripts and ask for libraries, and none of them is ever loaded.
SAFE_START = ("-nx", "-q", "-iex", "set auto-load off", "-iex", "set debuginfod enabled off")


@dataclass(frozen=True)
class Stacks:
    threads: tuple[Thread, ...]
    stack_pointers: tuple[int, ...]  # of the first thread's two innermost frames
    sampled: frozenset[str]  # the functions that the given addresses lie in
    complaints: str
    operands: dict[str, str]  # of the given ones, those that have a value where the assertion failed
    overwritten: bool  # the first thread's return address leads nowhere
    variables: dict[int, str]  # the global ones that the given words lie in


@dataclass(frozen=True)
class Gdb:
    cache: Cache
    runner: JobRunner
    command: str

    @doing("reading a core with gdb")
    def read_stacks(
        self,
        folder: Path,
        executable: str,
        samples: Sequence[int] = (),
        operands: Sequence[str] = (),
        words: Iterable[int] = (),
    ) -> Stacks:
        """`executable` is relative to the folder."""
        with self.cache.scratch() as scratch:
            out = Share("answer", scratch / "answer", "write", key_of(str(folder)))
            out.path.mkdir()
            request = {
                "answer": f"{self.runner.place(out)}/stacks.json",
                "samples": sorted(set(samples)),
                "operands": operands,
                "words": sorted(set(words)),
            }
            log = scratch / "log"
            self._run(folder, executable, ["-batch"], (out,), {"XREPRO_REQUEST": json.dumps(request)}, log)
            said = read_tail(log, 4000).strip()
            try:
                answer = json.loads((out.path / "stacks.json").read_text(encoding="utf-8"))
            except (OSError, ValueError) as error:
                raise InfrastructureError(f"gdb gave no answer: {said[-500:]}") from error
        sysroot = f"{SYSROOT}/"
        threads = tuple(
            Thread(
                id=each["id"], frames=tuple(_frame(frame, sysroot) for frame in each["frames"]), frames_cut=each["cut"]
            )
            for each in answer["threads"]
        )
        pointers = tuple(answer["threads"][0]["stack_pointers"]) if threads else ()
        sampled, variables = frozenset(answer["sampled"]), dict(answer["variables"])
        return Stacks(threads, pointers, sampled, said, answer["operands"], answer["overwritten"], variables)

    def open(self, folder: Path, executable: str, crash: Crash, env: dict[str, str]) -> int:
        """An interactive session, in the innermost frame that is the program's own."""
        own = [frame for frame in own_frames(crash.frames) if frame.file]
        start = ["-ex", f"frame {crash.frames.index(own[0])}"] if own else []
        return self._run(folder, executable, ["-iex", _SOURCES, *start], (), env, None) or 0

    def _run(
        self,
        folder: Path,
        executable: str,
        arguments: Sequence[str],
        shares: Sequence[Share],
        env: dict[str, str],
        log: Path | None,
    ) -> int | None:
        crash = Share("crash", folder, "read", key_of(str(folder)))
        libraries = [word for setting in library_settings() for word in ("-iex", setting)]
        scripts = Share("gdb", _SCRIPTS, "read", key_of(str(_SCRIPTS)))
        place = self.runner.place(scripts)
        argv = [self.command, *SAFE_START, *libraries, "-ix", f"{place}/{UNWINDERS}", f"./{executable}", "-c", CORE]
        argv += [*arguments, *(["-x", f"{place}/stacks.py"] if log else [])]
        given, cwd = [crash, scripts, *shares], self.runner.place(crash)
        if self.runner.kind.isolates:
            given.append(self._bytecode())
            env = {**env, "PYTHONPYCACHEPREFIX": self.runner.place(given[-1])}
        return self.runner.run(Job(argv=argv, phase="run", shares=given, cwd=cwd, env=env, timeout=_DEADLINE, log=log))

    def _bytecode(self) -> Share:
        """In a root whose Python was never byte-compiled, compiling takes most of gdb's time at every start."""
        runner = self.runner
        key = key_of(runner.via, runner.identity, _IMPORTS)

        def make(draft: Path) -> None:
            share, log = Share("bytecode", draft / "tree", "write", key), draft / "log"
            share.path.mkdir()
            argv = [self.command, *SAFE_START, "-batch", "-ex", _IMPORTS]
            env = {"PYTHONPYCACHEPREFIX": runner.place(share)}
            job = Job(argv=argv, phase="run", shares=[share], cwd="/", env=env, timeout=_DEADLINE, log=log)
            if runner.run(job) != 0:
                raise InfrastructureError(f"gdb does not start: {read_tail(log, 500)}")

        return Share("bytecode", self.cache.entry("bytecode", key, make) / "tree", "read", key)


def library_settings() -> list[str]:
    return [
        f"set sysroot {SYSROOT}",
        f"set solib-search-path {SYSROOT}",
        f"set debug-file-directory {SYSROOT}{DEBUG_FILES}",
        "set libthread-db-search-path /nonexistent",
    ]


def write_commands(folder: Path, executable: str) -> None:
    """For `gdb-multiarch -x gdbinit`, in the folder, on a machine without xrepro."""
    quoted = "".join(c if c.isalnum() or c in "/._-+" else f"\\{c}" if c.isprintable() else "?" for c in executable)
    lines = ["set auto-load off", *library_settings(), _SOURCES]
    (folder / COMMANDS).write_text("\n".join([*lines, f"file {quoted}", f"core-file {CORE}", ""]), errors="replace")


def _frame(entry: dict[str, Any], sysroot: str) -> Frame:
    module, path = entry.pop("module"), entry.get("path")
    module = module and "/" + module.partition(sysroot)[2] if module and sysroot in module else module
    return Frame(**entry, module=module, file=path and path.rpartition("/")[2])
