"""What running a case costs once everything is built."""

import time
from collections.abc import Iterator
from dataclasses import fields
from functools import partial
from pathlib import Path

from benchmarks.figures import Row, cost_of, in_turns
from benchmarks.plain import Plain
from benchmarks.project import ARM64, CRASHES, PASSES, Project, never_seen
from xrepro.config import load_matrix, parse_cell
from xrepro.controller.cache import Cache
from xrepro.hosts.contract import Job, Needs
from xrepro.hosts.vm.guest import Guest
from xrepro.hosts.vm.host import Vm
from xrepro.platforms import builtin_catalog

_CASES = {
    "matrix.yml": "version: 1\n",
    "repro/passes.c": PASSES,
    "repro/crashes.c": CRASHES,
}
_REPEATS = 1000
_MORE_CASES = 6


def rerun(folder: Path, rounds: int) -> Iterator[Row]:
    project, plain = Project(folder).write(_CASES), Plain(ARM64)
    for work, case, outcome in (("a passing case", "passes", "pass"), ("a crashing case", "crashes", "crash")):
        run = partial(project.run, ARM64, "--case", case, outcome=outcome)
        run()
        plain.run(f"$CC $CFLAGS repro/{case}.c -o {case}", folder)
        bare = partial(plain.run, f"ulimit -c 0; ./{case} || :", folder)
        ours, theirs = in_turns(7 * rounds, partial(run, cached=True), bare)
        yield Row(f"rerun {work}", ours, "QEMU alone, with no report or stack", theirs, "seconds more")


def repeat(folder: Path, rounds: int) -> Iterator[Row]:
    project, plain = Project(folder).write(_CASES), Plain(ARM64)
    project.run(ARM64, "--case", "passes")
    plain.run("$CC $CFLAGS repro/passes.c -o passes", folder)
    confinement = plain.runner.reproduce
    assert confinement.emulator
    once: list[str | Path] = [confinement.emulator.program, "-L", confinement.root, folder / "passes"]
    loop = ["sh", "-ec", f'for _ in $(seq {_REPEATS}); do "$@"; done', "sh", *once]
    ours, theirs = in_turns(
        rounds,
        lambda: project.run(ARM64, "--case", "passes", "--repeat", str(_REPEATS)),
        lambda: cost_of(loop).seconds,
    )
    if project.results()[0]["counts"] != {"pass": _REPEATS}:
        raise SystemExit("not every repeat ran and passed")
    yield Row(f"`--repeat {_REPEATS}`", ours, "a shell loop over qemu-aarch64", theirs, "times", 1.5)


def vm(folder: Path, rounds: int) -> Iterator[Row]:
    project, cell = Project(folder).write({"matrix.yml": "version: 1\n"}), f"{ARM64}-page16k"

    def one_more(*, new: bool) -> float:
        if new:
            project.write({f"repro/{name}.c": PASSES + never_seen() for name in ("a", "b", *range(_MORE_CASES))})
        one = project.run(cell, "-j", "1", "--case", "a", cached=not new)
        return (project.run(cell, "-j", "1", "--case", "[!a]", cached=not new) - one) / _MORE_CASES

    one_more(new=True)
    runner = Vm(load_matrix(folder / "matrix.yml"), Cache()).prepare(parse_cell(cell, builtin_catalog()), Needs())
    runner.guest = _ColdGuest(**{field.name: getattr(runner.guest, field.name) for field in fields(Guest)})

    def boot() -> float:
        started = time.perf_counter()
        if runner.run(Job(argv=["true"], phase="run", shares=[], cwd="/", env={}, timeout=600, log=folder / "log")):
            raise SystemExit("the cold guest did not run its command")
        return time.perf_counter() - started

    new, built, theirs = in_turns(2 * rounds, lambda: one_more(new=True), lambda: one_more(new=False), boot)
    yield Row("one more case in a 16K VM", built, "a cold boot that runs `true`", theirs, "times", 0.25)
    yield Row("the same, with compiling it", new, "a cold boot that runs `true`", theirs, "times", 0.25)


class _ColdGuest(Guest):
    """The same tuned machine, started from its kernel rather than from its saved state."""

    def _from_state(self) -> list[str]:
        return self._from_kernel()
