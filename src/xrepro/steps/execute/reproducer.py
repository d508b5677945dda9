"""Runs a built case under the supervisor."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import open_up, remove_tree, walk
from xrepro.errors import InfrastructureError
from xrepro.hosts import limits
from xrepro.hosts.contract import Share
from xrepro.model.case import Case
from xrepro.model.jitter import LONGEST_HOLD
from xrepro.steps.build.case import BuiltCase
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.build.job_budget import JobBudget
from xrepro.steps.execute.events import Observation, read_runs
from xrepro.steps.execute.supervisor import (
    COLLECTED_BYTES,
    GRACE_SECONDS,
    OUTPUT_BYTES,
    SNAPSHOT_BYTES,
    SNAPSHOTS,
    SNAPSHOTS_TO_CHECK,
    SavedExits,
    Supervisor,
)

_BATCH_BYTES = 4 << 30  # more than honest runs print and log in the seconds that a batch lasts
_MOST_SEEDS = 500  # in one batch
_JITTER_SLOWDOWN = 4  # which the supervisor keeps well within
_ONLY_THE_SUITE = re.compile(r"(\w+=\S* +)*(\$UNDER +)?xrepro-tests( [^;&|`(\n]*)?")
_ALWAYS_COLLECTED = ("**/hs_err_pid*.log",)


@dataclass(frozen=True)
class Reproducer:
    cache: Cache
    environment: CellEnvironment
    supervisor: Supervisor
    case: Case
    built: BuiltCase
    budget: JobBudget = field(default_factory=lambda: JobBudget(1))

    @property
    def deadline(self) -> float:
        return self.case.timeout * self.environment.slowdown

    @property
    def _output_bytes(self) -> int:
        """Output that is judged must be kept whole."""
        compared = 2 * self.case.stdout.stat().st_size if self.case.stdout else 0  # the program may add CRs
        return max(OUTPUT_BYTES + compared, COLLECTED_BYTES if "-" in self.case.collect.tap else 0)

    def repeating(self, seen: Observation) -> "Reproducer":
        """For runs that are to go as that one did."""
        return self if seen.seed is None else replace(self, case=self.case.with_seeds(seen.seed))

    def after(self, runs: int) -> "Reproducer":
        """For the repeats that follow so many, and take the next seeds."""
        seeds = self.case.jitter.seeds
        return replace(self, case=self.case.with_seeds(*(seeds[(runs + n) % len(seeds)] for n in range(len(seeds)))))

    @contextmanager
    def run_once(self, exits: SavedExits = "few", *, traced: bool = True) -> Iterator[Observation]:
        """What the run left is deleted afterwards. `traced=False` leaves the cell's tracer out."""
        with self.cache.scratch() as scratch:
            yield self.run_batch(scratch, 1, exits, traced=traced)[0]

    @contextmanager
    def run_tests(self, groups: Sequence[Sequence[tuple[str, str]]]) -> Iterator[Observation]:
        """As `run_once`, but `xrepro-tests` runs only these tests, and each group apart."""
        with self.cache.scratch() as scratch:
            again = Share("again", scratch.resolve() / "again", "private", self.built.shares[self.built.folder].key)
            again.path.mkdir()
            for number, group in enumerate(groups):
                lines = "".join(f"{suite}\t{name}\n" for suite, name in group)
                (again.path / f"{number:05}").write_text(lines, encoding="utf-8", errors="replace")
            yield self.run_batch(scratch, 1, "few", again=again)[0]

    def run_batch(
        self, scratch: Path, most: int, exits: SavedExits, *, traced: bool = True, again: Share | None = None
    ) -> list[Observation]:
        """One run, and then up to `most` in all for as long as each leaves the host as it found it."""
        attempt = partial(self._run_batch, scratch, most, exits, traced=traced, again=again)
        if self._may_use_native_tools:
            runs = attempt(native_tools=True)
            if not any(seen.of("unfit-tool") for seen in runs):
                return runs
            remove_tree(scratch / "out")
            (scratch / "host.log").unlink()
        return attempt(native_tools=False)

    @property
    def _may_use_native_tools(self) -> bool:
        """A suite tests the project's programs. Any other command may mean to test the shell."""
        environment = self.environment
        return (
            environment.runner.executor.in_process
            and environment.runner.native_compiler
            and not any(language.toolchain for language in environment.languages)  # a build has other interpreters
            and not (environment.env["UNDER"] or "LD_PRELOAD" in environment.env)
            and bool(_ONLY_THE_SUITE.fullmatch((self.case.run or "").strip()))
        )

    def _run_batch(
        self, scratch: Path, most: int, exits: SavedExits, *, traced: bool, again: Share | None, native_tools: bool
    ) -> list[Observation]:
        built, log = self.built, scratch / "host.log"
        out = Share("out", scratch.resolve() / "out", "write", built.shares[built.folder].key)
        logs_in(scratch).mkdir(parents=True)
        place = self.environment.place(out)
        environment, command = self.supervisor.adapt(self.environment, built.argv)
        environment = environment.for_own_sanitizer() if built.has_sanitizer else environment
        with self.budget.share() as jobs:
            status = environment.run(
                [*self._supervisor_command(place, most, exits), "--", *command],
                phase="run",
                shares=(*built.shares.values(), self.supervisor.share, out, *filter(None, [again])),
                cwd=built.folder,
                env={
                    **built.env,
                    **({"XREPRO_MAC_RULES_OFF": " ".join(off)} if (off := environment.cell.rules_off) else {}),
                    "XREPRO_JOBS": str(jobs),
                    "XREPRO_SLOWDOWN": f"{environment.slowdown:g}",  # for a test runner's own limits
                    **({"XREPRO_AGAIN": environment.place(again)} if again else {}),
                    **_tool_settings(environment, f"{place}/logs", finds_leaks=exits != "all"),
                    **({} if traced else {"XREPRO_UNTRACED": "1"}),
                },
                timeout=self.deadline * (_JITTER_SLOWDOWN if environment.cell.has_jitter else 1)
                + self.supervisor.evidence_seconds,
                log=log,
                supervised=True,
                native_tools=native_tools,
            )
        _make_safe_to_read(out.path)
        runs = read_runs(log, status)
        folders = [*(out.path / "earlier" / str(number) for number in range(1, len(runs))), out.path]
        return [Observation(folder, events[-1], events) for folder, events in zip(folders, runs, strict=True)]

    def _supervisor_command(self, out: str, most: int, exits: SavedExits) -> list[str]:
        environment, case, built = self.environment, self.case, self.built
        options: dict[str, object] = {
            "out": out,
            "timeout": self.deadline,
            "grace": GRACE_SECONDS,
            "snapshots": SNAPSHOTS_TO_CHECK if case.expectation(environment.cell).needs_every_stack else SNAPSHOTS,
            "snapshot-bytes": SNAPSHOT_BYTES,
            "output-bytes": self._output_bytes,
            "collected-bytes": COLLECTED_BYTES,
            **self.supervisor.options(environment, exits),
        }
        if environment.cell.has_jitter:
            most = min(most, _MOST_SEEDS)
            options["seeds"] = ",".join(str(case.jitter.seed_of(run)) for run in range(most))
            if case.jitter.only is not None:
                options |= {"only-holds": case.jitter.only, "hold-seconds": LONGEST_HOLD}
                options["hold-stacks"] = int(case.jitter.saves_stacks)
        argv = [f"{environment.place(self.supervisor.share)}/supervisor"]
        if most > 1 and environment.runner.kind.isolates:
            options["runs"] = most
            argv += [word for place in built.shares for word in ("--watch", place)]
        argv += [word for name, value in options.items() for word in (f"--{name}", str(value))]
        argv += [word for name in case.ignore_crashes for word in ("--ignore", Path(name).name)]
        # The supervisor puts what the n-th pattern matches into collected/n.
        for pattern in (*case.collect.junit, *case.collect.tap, *case.collect.files, *_ALWAYS_COLLECTED):
            argv += ["--collect", built.env["BUILD"] if pattern.startswith("$BUILD/") else built.folder]
            argv.append(pattern.removeprefix("$BUILD/").removeprefix("./"))
        return argv


def logs_in(scratch: Path) -> Path:
    """This machine's side of $XREPRO_LOGS, for the batch that is given this scratch folder."""
    return scratch / "out" / "logs"


def _make_safe_to_read(out: Path) -> None:
    """Leaves only folders and regular files, so that no reader can be led away or kept waiting."""
    open_up(out)
    earlier_bytes = 0
    for name, entry in walk(out):
        if entry.is_file(follow_symlinks=False):
            earlier_bytes += entry.stat().st_size if name.startswith("earlier/") else 0
        elif not entry.is_dir(follow_symlinks=False):
            Path(entry.path).unlink()
    # The supervisor does not go through these again after each run, and a later run could have put holes in them.
    allowed = limits.read_limits()
    if earlier_bytes > allowed.disk + _BATCH_BYTES:
        raise InfrastructureError(limits.describe_excess("the reproducer", "disk", allowed.disk))


def _tool_settings(environment: CellEnvironment, logs: str, *, finds_leaks: bool) -> dict[str, str]:
    """Sanitizers abort, so that there is a core, and each tool reports to a file of its own."""
    emulated = environment.runner.executor.in_process
    # A checker stops at its first finding, and leaves signals to the supervisor, since a crash is not its finding.
    checker = (
        f"abort_on_error=1:halt_on_error=1:log_path={logs}/sanitizer:allocator_may_return_null=1"
        ":handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
    )
    if environment.cell.target.binary_format == "elf":  # clang looks for llvm-symbolizer, which it does not install
        checker += ":external_symbolizer_path=/usr/bin/addr2line"
    ours = {
        # Only races: the rest also occurs in programs that work everywhere.
        "TSAN_OPTIONS": f"{checker}:detect_deadlocks=0:report_thread_leaks=0:report_signal_unsafe=0"
        ":report_destroy_locked=0:report_mutex_bugs=0:die_after_fork=0:atexit_sleep_ms=100",
        "MSAN_OPTIONS": checker,
        # LeakSanitizer needs ptrace, which qemu-user lacks, and takes a process from the supervisor as it exits.
        "ASAN_OPTIONS": f"abort_on_error=1:log_path={logs}/sanitizer"
        + ":detect_leaks=0" * (emulated or not finds_leaks),
        "UBSAN_OPTIONS": f"abort_on_error=1:print_stacktrace=1:log_path={logs}/sanitizer",
        "VALGRIND_OPTS": f"--log-file={logs}/valgrind.%p.log --trace-children=yes --vgdb=no --num-callers=64"
        " --px-default=unwindregs-at-mem-access --px-file-backed=unwindregs-at-mem-access",
    }
    theirs = environment.env
    cpu = environment.cell.arch.qemu_cpu if emulated else ""
    return {
        **({"QEMU_CPU": theirs.get("QEMU_CPU", cpu)} if cpu else {}),
        "XREPRO_LOGS": logs,
        **{name: f"{value} {theirs.get(name, '')}".strip() for name, value in ours.items()},
    }
