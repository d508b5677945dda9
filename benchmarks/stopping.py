"""How long Ctrl-C takes to end a run."""

import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Row
from benchmarks.project import ARM64, PASSES, XREPRO, Project

_STUBBORN = "trap '' INT TERM HUP; while :; do :; done\n"
_UNDER_WAY_SECONDS = 3
_INTERRUPTED = 130


def interrupt(folder: Path, rounds: int) -> Iterator[Row]:
    cells = [ARM64, f"{ARM64}-page16k"]
    project = Project(folder).write({"matrix.yml": "version: 1\n", "repro/passes.c": PASSES})
    project.run(*cells)
    project.write({"repro/stubborn.sh": _STUBBORN})

    def stop() -> float:
        argv = [str(XREPRO), "run", *cells, "--case", "stubborn", "-j", "2"]
        with subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            time.sleep(_UNDER_WAY_SECONDS)
            started = time.perf_counter()
            run.send_signal(signal.SIGINT)
            if run.wait() != _INTERRUPTED:
                raise SystemExit(f"the interrupted run gave status {run.returncode}")
        return time.perf_counter() - started

    yield Row("Ctrl-C of a sandbox and a VM that ignore it", [stop() for _ in range(rounds)], "5 s", [5], "times", 1)
