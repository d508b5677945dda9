"""How long Ctrl-C takes to end a run."""

import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Row
from benchmarks.project import ARM64, PASSES, XREPRO, Project

_STUBBORN = "trap '' INT TERM HUP; while :; do :; done\n"
_RESTORE_SECONDS = 2  # for the guest to reach its case
_INTERRUPTED = 130


def interrupt(folder: Path, rounds: int) -> Iterator[Row]:
    cells = [ARM64, f"{ARM64}-page16k"]
    project = Project(folder).write({"matrix.yml": "version: 1\n", "repro/passes.c": PASSES})
    project.run(*cells)
    project.write({"repro/stubborn.sh": _STUBBORN})

    def stop() -> float:
        argv = [str(XREPRO), "run", *cells, "--case", "stubborn", "-j", "2"]
        with subprocess.Popen(argv, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            while not (_is_running("./stubborn.sh", "./qemu ") and _is_running("-incoming", "qemu-system")):
                if run.poll() is not None:
                    raise SystemExit("the run ended before it could be interrupted")
                time.sleep(0.1)
            time.sleep(_RESTORE_SECONDS)
            started = time.perf_counter()
            run.send_signal(signal.SIGINT)
            if run.wait() != _INTERRUPTED:
                raise SystemExit(f"the interrupted run gave status {run.returncode}")
        return time.perf_counter() - started

    yield Row("Ctrl-C of a sandbox and a VM that ignore it", [stop() for _ in range(rounds)], "5 s", [5], "times", 1)


def _is_running(argument: str, program: str) -> bool:
    from faults import commands_naming

    return any(command.startswith(program) for command in commands_naming(f"\0{argument}\0"))
