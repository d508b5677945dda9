"""One cached build: a tree, the command that builds it in place, and the logs of doing so."""

import json
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import open_up, read_tail
from xrepro.distributions.mac_packages import has_counterpart
from xrepro.distributions.table import distribution_of, has_roots
from xrepro.errors import InfrastructureError, Unavailable
from xrepro.hosts.contract import JobRunner, Share
from xrepro.steps.build.dwarf import producers
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.build.job_budget import JobBudget
from xrepro.steps.build.missing_dependencies import advice
from xrepro.steps.build.own_sanitizers import adds_sanitizer
from xrepro.steps.build.wrappers import NO_CXX

_DEADLINE = 4 * 3600
_LOG_LIMIT = 64 << 20
_CONFIGURATION_LOGS = ("config.log", "CMakeConfigureLog.yaml", "CMakeError.log", "meson-log.txt")
_NOT_IN_FRAMEWORK = r"did not find header '[^']*' in framework '(\w+)' \(loaded from '[^']*/MacOSX"
# A compiler shows it after its number, or above a caret. The program's own messages there are no fault of the machine.
_QUOTED_SOURCE = re.compile(r"(?m)^ *\d+ \|.*|^.*\n(?=[ \t~]*\^[ ~^]*$)")
_MACHINE_FAULTS = {
    "No space left on device|Disk quota exceeded": ("the disk filled up", "Make room, as `xrepro gc` does"),
    "Killed signal terminated program|unable to execute command: Killed": (
        "the machine killed the compiler, as it does when memory runs out,",
        "Run fewer jobs at once",
    ),
    r"[Cc]annot fork|\bv?fork: (retry: )?Resource temporarily unavailable": (
        "the machine allowed no more processes",
        "Raise `ulimit -u` or the container's limit, or run fewer jobs at once",
    ),
}


class BuildFailed(Exception):
    """Never cached, since the cause may pass."""

    def __init__(self, reason: str, logs: dict[str, str], output: str, seconds: float) -> None:
        super().__init__(reason)
        self.logs, self.output, self.seconds = logs, output, seconds
        self.shares: dict[str, Share] = {}  # what the build was given, by its path in the cell

    @property
    def log(self) -> str:
        return next((text for name, text in self.logs.items() if name.endswith("-build.log")), self.output)


@dataclass(frozen=True)
class CachedBuild:
    share: Share  # the built tree, to be given to jobs as a private copy
    logs: Path
    cached: bool
    seconds: float
    producers: tuple[str, ...]

    @property
    def has_sanitizer(self) -> bool:
        return adds_sanitizer(read_tail(self.logs / f"{self.share.name}-commands.log", _LOG_LIMIT))


def build_once(
    cache: Cache,
    budget: JobBudget,
    environment: CellEnvironment,
    name: str,
    key: str,
    *,
    fill: Callable[[Path], None],
    argv: Sequence[str],
    cwd: str = "",
    shares: Sequence[Share] = (),
    env: Mapping[str, str],
    what: str,
    announce: bool = True,
) -> CachedBuild:
    """`fill` makes the tree that `argv` builds. `cwd` is relative to it."""
    runner, built_now = environment.runner, []

    def make(environment: CellEnvironment, draft: Path) -> None:
        tree, notes, logs = draft / "tree", draft / "notes", draft / "logs"
        for folder in (tree, notes, logs):
            folder.mkdir()
        fill(tree)
        mine, notebook = Share(name, tree, "write", key), Share("notes", notes, "write", key)
        log = logs / f"{name}-build.log"
        variables = {
            "XREPRO_COMMANDS": f"{runner.place(notebook)}/commands",
            "ASAN_OPTIONS": "detect_leaks=0",  # or configure would take a leaky test for a failed one
            **env,
        }
        if runner.cell.target.is_mac_model:
            variables["XREPRO_LOGS"] = runner.place(notebook)
        given = [mine, notebook, *shares]
        started = time.monotonic()
        with budget.share() as jobs:
            variables["XREPRO_JOBS"] = str(jobs)
            where = f"{runner.place(mine)}/{cwd}"
            status = environment.run(
                argv, phase="build", shares=given, cwd=where, env=variables, timeout=_DEADLINE, log=log
            )
        modes = open_up(tree)
        seconds = round(time.monotonic() - started, 3)
        files = {path: mode for path, mode in modes.items() if stat.S_ISREG(mode)}
        _gather_logs(tree, files, notes, logs, name)
        # A configuration step takes a trial that the model stopped for a "no", and goes on to build other code.
        said = read_tail(notes / "cannot-model", 1 << 16) + (read_tail(log, 1 << 16) if status != 0 else "")
        if limit := re.search(r"xrepro: (cannot model .*)", said):
            raise Unavailable("impossible", f"this cell {limit[1]}")
        if status != 0:
            if runner.cell.target.is_mac_model and (framework := re.search(_NOT_IN_FRAMEWORK, said)):
                raise Unavailable("impossible", f"this cell cannot model the framework {framework[1]}")
            if not runner.compilers.cxx and _wanted_cxx(log):
                raise Unavailable("impossible", f"{runner.cell.toolchain.name} has no C++ compiler here")
            failure = _failure(cache, runner, what, status, log, seconds)
            failure.shares = {runner.place(share): share for share in shares}
            raise failure
        (draft / "record.json").write_text(json.dumps({"seconds": seconds, "producers": producers(tree, files)}))
        built_now.append(True)

    doing = f"building {what} on {runner.cell.id}" if announce else ""
    if adds_sanitizer("\n".join(argv)):
        environment = environment.for_own_sanitizer()
    try:
        entry = cache.entry("builds", key, partial(make, environment), doing)
    except BuildFailed as failure:
        # Its build files held the flag, and the build may have run a program that it had made with it.
        if not (environment.fix_addresses and adds_sanitizer(failure.logs.get(f"{name}-commands.log", ""))):
            raise
        entry = cache.entry("builds", key, partial(make, environment.for_own_sanitizer()), doing)
    record = json.loads((entry / "record.json").read_text())
    share = Share(name, entry / "tree", "private", key)
    return CachedBuild(share, entry / "logs", not built_now, record["seconds"], tuple(record["producers"]))


def logs_of(share: Share) -> Path:
    """Where the logs are if `build_once` made this share, as it does for a dependency's wheel."""
    return share.path.with_name("logs")


def _gather_logs(tree: Path, files: Iterable[str], notes: Path, logs: Path, name: str) -> None:
    if commands := read_tail(notes / "commands", _LOG_LIMIT):
        (logs / f"{name}-commands.log").write_text(commands, encoding="utf-8")
    found = (path for path in files if path.rpartition("/")[2] in _CONFIGURATION_LOGS)
    for path in sorted(found, key=len, reverse=True):  # the outermost of a name wins
        shutil.copyfile(tree / path, logs / Path(path).name)


def _wanted_cxx(log: Path) -> bool:
    """Only the build's own output counts, since configure scripts try C++ without needing it."""
    output = read_tail(log, 1 << 16)
    return NO_CXX in output or "Unknown compiler(s): [['g++']]" in output  # Meson hides what it was told


def _failure(cache: Cache, runner: JobRunner, what: str, status: int | None, log: Path, seconds: float) -> BuildFailed:
    output = read_tail(log, 1 << 16)
    whole = _QUOTED_SOURCE.sub("", read_tail(log, _LOG_LIMIT))  # a parallel build may say much more after the fault
    for symptom, (fault, remedy) in _MACHINE_FAULTS.items():
        if re.search(symptom, whole):
            raise InfrastructureError(f"{fault} while building {what}. {remedy}.")
    how = f"did not finish in {_DEADLINE // 3600} hours" if status is None else f"failed with status {status}"
    reason = "\n".join([f"the build of {what} {how}", *_advice(cache, runner, output)])
    logs = {path.name: read_tail(path, _LOG_LIMIT, "surrogateescape") for path in log.parent.iterdir()}
    return BuildFailed(reason, logs, read_tail(log, 1 << 16, "surrogateescape"), seconds)


def _advice(cache: Cache, runner: JobRunner, output: str) -> list[str]:
    """A package is named only in a root of ours, whose package list is in the cache already."""
    cell = runner.cell
    if not has_roots(cell.os):
        return []
    distribution = distribution_of(cell.os)
    if cell.target.is_mac_model:  # most of what Debian has and a Mac lacks is Linux's own
        return advice(output, distribution, has_counterpart, suggests_search=False)
    exists = partial(distribution.has_package, cache, cell.os, cell.arch)
    return advice(output, distribution, exists if runner.kind.uses_cached_roots else lambda package: False)
