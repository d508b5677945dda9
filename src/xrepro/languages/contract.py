"""What xrepro must know of a language. One test suite holds every language to it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from xrepro.languages.dependencies import Dependencies, PackageFile, Steps
from xrepro.languages.suite_events import TestEvent
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash, Frame, Thread
from xrepro.model.platform import Profile, Trait
from xrepro.model.project import Project
from xrepro.model.result import ProjectTest
from xrepro.toolchains.demands import Demand


class Claim(IntEnum):
    """How surely a folder is a project in one language. Many projects have the build files of two."""

    NONE = 0
    SHORTCUTS = 1  # a Makefile that only calls other tools
    MANIFEST = 2  # such as Cargo.toml, which a C project's bindings may also put there
    C_BUILD = 3
    CERTAIN = 4  # such as a pyproject.toml that is built by the CMakeLists.txt beside it


@dataclass(frozen=True)
class BuildPlan:
    system: str  # the detected build system, "command" or "none"
    tools: tuple[str, ...]
    out_of_tree: bool


@dataclass(frozen=True, kw_only=True)
class Panic:
    """A failure that the language's runtime printed with its stack, such as an uncaught exception."""

    what: str = "panic"  # or `deadlock`, or the exception's type
    message: str
    frames: tuple[Frame, ...]  # innermost first, with the runtime's own
    threads: tuple[Thread, ...] = ()  # the others, where they have a part in it
    native_pc: int | None = None  # where C code faulted, whose frames the runtime could not print


@dataclass(frozen=True)
class CrashFiles:
    run: Path  # the folder that a crash's `core` and `sysroot` are relative to
    env: Mapping[str, str]  # what the reproducer's dependencies and project added to its variables
    source: Callable[[str], Path | None]  # this machine's copy of a file that a frame names


class Detection:
    """Which folders are its projects, and what `xrepro init` writes for them."""

    build_files: Mapping[str, str]  # the files that mark a project, best first, and the build system of each

    def build_file(self, folder: Path) -> str | None:
        """The file that shows the folder to be a project in this language."""
        return next((name for name in self.build_files if (folder / name).is_file()), None)

    def claim(self, folder: Path) -> Claim:
        return Claim.MANIFEST if self.build_file(folder) else Claim.NONE

    def tools_named(self, shell: str) -> set[str]:
        """The build tools that a case's commands call, as rows of the package table."""
        return set()

    def example_build(self, system: str) -> str | None:
        """A `build` with options, which `xrepro init` writes as a comment."""
        return None

    def tests_case(self, folder: Path, system: str) -> str | None:
        """A case.yml that runs the project's own tests, if it has any."""
        return None


class Settings(ABC):
    """What a cell's architecture, profile and traits mean to it."""

    def meaningless(self, option: Profile | Trait) -> str | None:
        """Why a profile or a trait would change nothing in this language, if so. Its cells are then skipped."""
        return None

    def check(self, cell: Cell) -> None:  # noqa: B027 - most languages build wherever C does
        """Raises Unavailable for a system, architecture or C library that the language cannot build for."""

    @abstractmethod
    def variables(self, cell: Cell) -> dict[str, str]:
        """What the cell's toolchain and profile mean to this language's tools. Every job gets them."""

    def unoptimised(self, cell: Cell) -> dict[str, str]:
        """Further variables for a build that a debugger can read, if the cell's profile asks for one and gives none."""
        return {}

    def flags(self, cell: Cell) -> str:
        """What the profile and the traits force, for results to record."""
        return cell.flags


class Builds(ABC):
    """How its projects and its lone files are built and started."""

    @abstractmethod
    def plan_build(self, source: Path, command: str | None, *, patched: bool) -> BuildPlan:
        """`command` is the project's own `build`, which goes before the plan's."""

    def demands(self, source: Path | None) -> Iterable[Demand]:
        """Which versions of its toolchain the project asks for, or a lone file if it is None.

        What shows only later, `dependencies` passes to `toolchains.demands.require`.
        """
        return ()

    def dependencies(self, source: Path | None, steps: Steps) -> Dependencies:
        """Gets what building `source` needs, or a lone file if it is None. Builds and runs are given the result."""
        return Dependencies()

    def package_file(self, tree: Path, name: str) -> PackageFile | None:
        """The dependency that a file is in. `tree` is a share from `dependencies`, or a source that vendors some."""
        return None

    def programs(self, cell: Cell) -> dict[str, str]:
        """Scripts for the front of each job's PATH, by name.

        `xrepro-build-SYSTEM` builds a project, and `xrepro-tests-SYSTEM` runs its tests.
        """
        return {}

    @abstractmethod
    def compile_command(
        self, env: Mapping[str, str], source: str, output: str, project: Project | None
    ) -> tuple[str, ...]:
        """For a reproducer that is one file. `env` is the job's. Empty if there is nothing to compile."""

    def run_command(self, source: str, output: str, file: Path) -> tuple[str, ...]:
        """`file` is this machine's copy of `source`."""
        return (output,)


class Runtime(ABC):
    """What its programs say as they run: tests, panics and the runtime's own frames."""

    panic_status: int | None = None  # how a panic ends a process, where its output does not show that it did

    @abstractmethod
    def is_runtime(self, frame: Frame, function: str) -> bool:
        """Whether the frame is the language's own, and so says nothing about which bug it is."""

    def bare_name(self, function: str) -> str | None:
        """The name of a function in one of its files, without what differs between builds. None reads it as C++."""
        return None

    def read_panic(self, output: str, test: ProjectTest | None) -> Panic | None:
        """The one that ended the run which printed this, or else the one that failed this test."""
        return None

    def read_tests(self, folder: Path) -> Iterable[TestEvent]:
        """What its runner has written so far to this folder, which is $XREPRO_LOGS/tests. It may be missing.

        After a crash or a hang the case runs again, with $XREPRO_AGAIN naming a folder. Each of its files lists tests,
        as lines of suite, tab and name, that `xrepro-tests` must run apart from those of the others, in place of all.
        """
        return ()

    def with_own_stacks(self, crash: Crash, output: str, logs: Path) -> Crash:
        """Adds what the core does not show of a crash or a hang. `logs` is the run's $XREPRO_LOGS."""
        return crash

    def with_frames_from_core(self, crash: Crash, files: CrashFiles) -> Crash:
        """Adds the frames that the core holds and the debugger does not know, such as an interpreter's."""
        return crash


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    title: str
    suffixes: tuple[str, ...]  # of a reproducer that is one file
    toolchain: str | None = None  # its row in distributions/packages.toml. Every cell has a C compiler already.
    version_command: str = ""  # shell that prints the toolchain's version
    uses_c_compiler: bool = True  # for its own code, and not only to link or for the odd C file
    commands: str = r"(?!)"  # a regular expression for shell that calls its toolchain
    detection: Detection
    settings: Settings
    builds: Builds
    runtime: Runtime

    def refusal(self, cell: Cell) -> str | None:
        """Why a cell is skipped for what `meaningless` says."""
        options: tuple[Profile | Trait, ...] = (cell.profile, *cell.traits)
        found = ((option.name, why) for option in options if (why := self.settings.meaningless(option)))
        return next((f"{name} means nothing for {self.title}: {why}" for name, why in found), None)


def changes_c_only(option: Profile | Trait) -> bool:
    """Whether it works through the C compiler or the C library, and not through the machine."""
    flags = [flag for flag in option.cflags.split() if not flag.startswith(("-g", "-O"))]
    return bool(flags or option.links_code)


def optimisation(cell: Cell) -> str | None:
    """What follows the last `-O` of the cell's flags. None leaves it to the project."""
    return next((flag[2:] or "1" for flag in reversed(cell.flags.split()) if flag.startswith("-O")), None)
