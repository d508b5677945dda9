"""python -m benchmarks [NAME...] [--rounds N] prints a Markdown table."""

import argparse
import os
import platform
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from benchmarks import (
    builds,
    commands,
    compilers,
    first_run,
    go,
    jitter,
    large_trees,
    mac_languages,
    presets,
    python,
    races,
    reruns,
    rust,
    scale,
    set_up,
    silence,
    stopping,
    suites,
)
from benchmarks.diagnosis import scores
from benchmarks.figures import Rate, Row, Score
from xrepro.controller.file_trees import remove_tree
from xrepro.controller.hardware import cpu_count

BENCHMARKS: dict[str, Callable[[Path, int], Iterator[Row | Score | Rate]]] = {
    "scale": scale.scale,  # first, while this process is small
    "large": large_trees.large,
    "overhead": builds.overhead,
    "suite": suites.suite,
    "ctest": suites.ctest,
    "large-ctest": suites.large_ctest,
    "lua": builds.lua,
    "libffi": builds.libffi,
    "rust": rust.rust,
    "rust-tests": rust.rust_tests,
    "python": python.python,
    "python-mac": python.python_on_a_mac,
    "python-tests": python.python_suite,
    "edit": builds.edit,
    "go": go.go,
    "go-test": go.go_test,
    "mac-languages": mac_languages.mac_suites,
    "compilers": compilers.compilers,
    "parallel": builds.parallel,
    "rerun": reruns.rerun,
    "commands": commands.commands,
    "repeat": reruns.repeat,
    "jitter": jitter.jitter,
    "jitter-rates": jitter.jitter_rates,
    "races": races.races,
    "vm": reruns.vm,
    "like": presets.like,
    "mac-suite": presets.mac_suite,
    "interrupt": stopping.interrupt,
    "silence": silence.silence,
    "first": first_run.first_backtrace,
    "make-run": first_run.make_run,
    "architecture": set_up.second_architecture,
    "real-bugs": scores.real_bugs,
    "held-out-bugs": scores.held_out_bugs,
    "small-bugs": scores.small_programs,
    "planted-bugs": scores.planted,
    "blameless": scores.blameless,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tox -e bench --", description="Time xrepro beside its baselines.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--rounds", type=int, default=3, help="samples of the longer works; the shorter get more")
    asked = parser.parse_args()
    if unknown := sorted(set(asked.names) - BENCHMARKS.keys()):
        parser.error(f"there is no benchmark {unknown[0]}. There are: {', '.join(BENCHMARKS)}")
    if asked.rounds < 1:
        parser.error("--rounds must be at least 1")
    # Or each start would compile all that pip has not.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(_hardware(), end="\n\n")
    _line(["Name", "Work", "xrepro", "Baseline", "Its figure", "Ratio", "Target"])
    _line(["---"] * 7)
    for name in (name for name in BENCHMARKS if name in (asked.names or BENCHMARKS)):
        folder = Path(tempfile.mkdtemp(prefix="xrepro-bench-"))
        try:
            for row in BENCHMARKS[name](folder, asked.rounds):
                _line([name, *row.cells()])
        finally:
            remove_tree(folder)


def _line(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _hardware() -> str:
    model = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    return (
        f"{cpu_count()} cores of {model[1] if model else platform.machine()}, {gigabytes:.0f} GiB, "
        f"Linux {platform.release()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start"
    )


if __name__ == "__main__":
    main()
