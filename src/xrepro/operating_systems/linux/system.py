"""Linux as a target."""

from collections.abc import Mapping
from pathlib import Path

from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import regular_files
from xrepro.hosts import limits
from xrepro.hosts.compile_c import compile_program, compile_sources
from xrepro.hosts.contract import JobRunner, Share
from xrepro.model.crash import Crash
from xrepro.model.platform import Packages
from xrepro.operating_systems.contract import DebugTools, OperatingSystem
from xrepro.operating_systems.linux.crash_reader import LinuxCrashReader
from xrepro.operating_systems.linux.gdb import COMMANDS, Gdb
from xrepro.steps.build.environment import CellEnvironment, JobAdditions
from xrepro.steps.build.own_sanitizers import NEED_FIXED_ADDRESSES
from xrepro.steps.evidence.crash_folder import STORED_LOADER
from xrepro.steps.evidence.crash_reader import CrashReader
from xrepro.steps.execute.supervisor import SHARED_SOURCES, SavedExits, Supervisor

_SOURCES = Path(__file__).with_name("supervisor_program")
_EXITS: dict[SavedExits, int] = {"none": 0, "few": 4, "all": 10_000}


class LinuxSupervisor(Supervisor):
    evidence_seconds = 300

    def options(self, environment: CellEnvironment, exits: SavedExits) -> dict[str, object]:
        cell = environment.cell
        return {
            "emulated": int(environment.runner.executor.in_process),
            "guest-pc": environment.cell.arch.qemu_pc,
            "slowdown": environment.slowdown,
            "exits": _EXITS[exits],
            "large-exits": int(exits == "all"),
            "model-faults": int(cell.target.is_mac_model or any(trait.handles_faults for trait in cell.traits)),
            "attaching": int(bool(environment.env["ATTACH"])),
        }


class Linux(OperatingSystem):
    def job_additions(self, cache: Cache, runner: JobRunner, packages: Packages) -> JobAdditions:
        """Most sanitizers need address randomisation off, except under qemu-user, which chooses addresses itself."""
        if runner.executor.in_process:
            return JobAdditions()

        def launcher() -> Share:
            return compile_program(cache, runner.native(), Path(__file__).with_name("fixed-addresses.c"))

        if any(name.endswith(NEED_FIXED_ADDRESSES) for name in runner.cell.sanitizers):
            return JobAdditions(fixed_addresses=launcher())
        return JobAdditions(fix_addresses=launcher)

    def build_supervisor(self, cache: Cache, runner: JobRunner) -> Supervisor:
        sources = {folder: regular_files(folder) for folder in (SHARED_SOURCES, _SOURCES)}
        sources[limits.SOURCES] = limits.WATCH_SOURCES
        return LinuxSupervisor(compile_sources(cache, runner.native(), "supervisor", sources))

    def crash_reader(self, runner: JobRunner, trees: Mapping[str, Path], tools: DebugTools) -> CrashReader:
        return LinuxCrashReader(runner, tools)

    def wrote_core(self, folder: Path) -> bool:
        return (folder / COMMANDS).exists() and not (folder / STORED_LOADER).exists()

    def open_core(self, folder: Path, executable: str, crash: Crash, env: dict[str, str], tools: DebugTools) -> int:
        return Gdb(tools.cache, *tools.gdb()).open(folder, executable, crash, env)

    def live_debugger(self, runner: JobRunner) -> tuple[JobRunner, str]:
        return runner.live_debugger()
