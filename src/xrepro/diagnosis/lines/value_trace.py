"""Records every value that the case computes where it passes, and compares the failing cell's with them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

from xrepro.diagnosis.lines.clue import Contrast, NoClues
from xrepro.diagnosis.lines.trace_file import FILTER_BYTES, Flag, Trace, read_trace
from xrepro.diagnosis.lines.variant import build_variant, outcome_in, reports_in, with_share
from xrepro.hosts.contract import Share
from xrepro.model.case import Outcome
from xrepro.model.cell import Cell
from xrepro.model.platform import Toolchain, Trait
from xrepro.steps.evidence.suite_reports import TestReports
from xrepro.steps.execute.reproducer import Reproducer

_TRAIT = Trait(name="x_values", code=("each_source", "value_trace"))
# Had these been the cause, the two cells would differ in a flag. Between architectures they only add noise.
_ALIKE = "-fsigned-char -ffp-contract=off"
_WIDE_TIME = Trait(name="x_wide_time", cflags="-D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64")
_SUSPECTS = {"punned": Flag.PUNNED | Flag.PATCHED, "narrowed": Flag.NARROWED | Flag.DORMANT, "own": Flag.LEAVING, "": 0}
_OLDEST_CLANG = 15  # whose pointers have no types, which the instrumenter relies on
_BACKPORTED_CLANG = 19
_PASSING_SECONDS = 20.0  # at native speed; the start of a longer run serves a failure that comes early
_SHORTEST_DEADLINE = 1.0
# The folder for a virtual machine's logs cannot be mapped.
_BY_WAY_OF_MEMORY = 'XREPRO_VALUES=/dev/shm "$@"; status=$?; cp /dev/shm/.values "$XREPRO_LOGS"; exit $status'
Tests = Sequence[tuple[str, str]]  # by suite and name


@dataclass(frozen=True)
class TracedRun:
    trace: Trace
    outcome: Outcome
    seconds: float
    reports: TestReports


def trace_values(contrast: Contrast, suspects: str) -> tuple[Trace, Trace]:
    """The passing cell's trace and the failing one's. `suspects` is `punned`, `narrowed`, `own` or empty."""
    cells = [_with_clang(_with_own_time(contrast, cell)) for cell in (contrast.passing, contrast.failing)]
    if cells[0] == cells[1]:
        raise NoClues("the two cells differ only in their compilers, and the trace needs clang in both")
    contrast.say(f"comparing the values in {cells[0].id} and {cells[1].id}")
    trait = _TRAIT if cells[0].arch == cells[1].arch else replace(_TRAIT, cflags=_ALIKE)
    with ThreadPoolExecutor() as pool:
        passing, failing = pool.map(lambda cell: build_variant(contrast, cell, trait), cells)
    return compare_runs(contrast, passing, failing, suspects)


def trace_passing(contrast: Contrast) -> Trace:
    cell = _with_clang(contrast.passing)
    contrast.say(f"tracing the calls in {cell.id}")
    return passing_run(build_variant(contrast, cell, replace(_TRAIT, cflags=_ALIKE))).trace


def compare_runs(
    contrast: Contrast, passing: Reproducer, failing: Reproducer, suspects: str, tests: Tests = ()
) -> tuple[Trace, Trace]:
    """Runs two builds that have the calls of events.c. Of a suite it runs only `tests`, if any are given."""
    first = passing_run(passing, None, tests)
    # What differs between two passing runs means nothing. So that addresses do, this one has them at random.
    shuffled = replace(passing, environment=passing.environment.with_random_addresses())
    second = passing_run(shuffled, first.trace.filter, tests)
    both = (int.from_bytes(first.trace.filter) | int.from_bytes(second.trace.filter)).to_bytes(FILTER_BYTES)
    timeout = max(_SHORTEST_DEADLINE, 3 * first.seconds)
    run = partial(traced_run, wanted=("fail", "crash", "hang"), tries=contrast.runs, tests=tests)
    last = run(failing, both, timeout, suspects=_SUSPECTS[suspects])
    if first.outcome == "hang" and last.trace.events > first.trace.events:
        raise NoClues(f"the trace covers only the first {_PASSING_SECONDS:g} s, and the failure comes later")
    return first.trace, last.trace


def _with_own_time(contrast: Contrast, cell: Cell) -> Cell:
    """Debian's gcc gives some 32-bit machines a wide `time_t` unasked, and its clang does not."""
    if cell.arch.word_size != 32 or cell.toolchain.family == "clang":
        return cell
    facts = contrast.builder.prepare_cell(replace(cell, traits=()), contrast.case).facts
    return replace(cell, traits=(_WIDE_TIME, *cell.traits)) if facts["time_size"] == 64 else cell


def _with_clang(cell: Cell) -> Cell:
    if cell.toolchain.libc == "musl":
        raise NoClues("the trace needs clang, which musl cells lack")
    own = cell.toolchain.version if cell.toolchain.family == "clang" else None
    if (own or cell.os.compilers.get("clang", _OLDEST_CLANG)) < _OLDEST_CLANG:
        toolchain = Toolchain(name=f"clang{_BACKPORTED_CLANG}", family="clang", version=_BACKPORTED_CLANG)
        return replace(cell, toolchain=toolchain)
    clang = cell.toolchain if cell.toolchain.family == "clang" else Toolchain(name="clang", family="clang")
    return replace(cell, toolchain=clang)


def passing_run(reproducer: Reproducer, reference: bytes | None = None, tests: Tests = ()) -> TracedRun:
    return traced_run(reproducer, reference, _PASSING_SECONDS, wanted=("pass", "hang"), tests=tests)


def traced_run(
    reproducer: Reproducer,
    reference: bytes | None,
    timeout: float,
    *,
    wanted: tuple[Outcome, ...] = ("pass", "fail", "crash", "hang"),
    tries: int = 1,
    suspects: int = 0,
    tests: Tests = (),
) -> TracedRun:
    environment, cell = reproducer.environment, reproducer.environment.cell
    with reproducer.cache.scratch() as folder:
        if reference:
            (folder / "filter").write_bytes(reference)
            share = Share("reference", folder.resolve(), "read", sha256(reference).hexdigest()[:24])
            environment = with_share(environment, "XREPRO_REFERENCE", share, {"XREPRO_SUSPECTS": str(int(suspects))})
        reproducer = replace(reproducer, environment=environment, case=replace(reproducer.case, timeout=timeout))
        if environment.runner.executor.has_own_kernel:
            argv = ("sh", "-c", _BY_WAY_OF_MEMORY, "sh", *reproducer.built.argv)
            reproducer = replace(reproducer, built=replace(reproducer.built, argv=argv))
        for _ in range(tries):
            with reproducer.run_tests([tests]) if tests else reproducer.run_once("none") as seen:
                if (outcome := outcome_in(reproducer, seen)) not in wanted:
                    continue
                if not (file := seen.folder / "logs/.values").is_file():
                    raise NoClues(f"it ran no code that was built here, or it hangs in a VM on {cell.arch.name}")
                trace = read_trace(file, cell.arch.byte_order)
                return TracedRun(trace, outcome, seen.end.microseconds / 1e6, reports_in(reproducer, seen))
    did = "fails" if "pass" in wanted else "passes"
    raise NoClues(f"built with the trace, it {did} on {cell.arch.name}, so the values would say nothing")
