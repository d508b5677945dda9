"""Python. Its extensions are compiled by the cell's C compiler, so C's profiles and most traits apply."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from xrepro.errors import Unavailable
from xrepro.languages.contract import (
    BuildPlan,
    Builds,
    Claim,
    CrashFiles,
    Detection,
    Language,
    Panic,
    Runtime,
    Settings,
)
from xrepro.languages.dependencies import Dependencies, PackageFile, Steps
from xrepro.languages.python import in_rust, installed, project_files, stacks
from xrepro.languages.python.lone_files import runner_of
from xrepro.languages.python.programs import programs
from xrepro.languages.python.suite_log import read_log
from xrepro.languages.python.tracebacks import read_dump, read_traceback
from xrepro.languages.suite_events import TestEvent
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash, Frame
from xrepro.model.platform import Profile, Trait
from xrepro.model.project import Project
from xrepro.model.result import ProjectTest
from xrepro.toolchains.demands import Demand

_COMMAND_START = r"(?:^|[;&|(`{]|\b(?:if|then|else|do|exec|env|time|timeout \S+) |\$UNDER )[ \t]*(?:\w+=\S* +)*"


class PythonDetection(Detection):
    build_files = dict.fromkeys(("pyproject.toml", "setup.py"), "python")

    def build_file(self, folder: Path) -> str | None:
        """Scripts alone do not count, since they may only drive a C program."""
        lists_packages = all((folder / name).is_file() for name in ("case.yml", "requirements.txt"))
        return project_files.package_file(folder) or ("requirements.txt" if lists_packages else None)

    def claim(self, folder: Path) -> Claim:
        if not project_files.package_file(folder):
            return Claim.NONE
        # maturin also packs plain programs, whose tests are cargo's.
        has_extension = in_rust.crate_folder(folder) and (
            "cdylib" in project_files.text_of(folder, "Cargo.toml") or project_files.test_runner(folder)
        )
        return Claim.CERTAIN if has_extension or project_files.drives_c_build(folder) else Claim.MANIFEST

    def example_build(self, system: str) -> str:
        return "xrepro-build -C key=value"

    def tests_case(self, folder: Path, system: str) -> str | None:
        runner = project_files.test_runner(folder)
        return runner and Path(__file__).with_name("tests.yml").read_text(encoding="utf-8").replace("@RUNNER@", runner)


class PythonSettings(Settings):
    def meaningless(self, option: Profile | Trait) -> str | None:
        if isinstance(option, Profile) and option.instruments_all:
            return "it needs all the code instrumented, and the interpreter is not"
        return None

    def check(self, cell: Cell) -> None:
        if cell.toolchain.libc == "musl":
            raise Unavailable("impossible", "the cell's Python uses glibc, and cannot load an extension built for musl")
        if cell.arch.cross_only:
            raise Unavailable("impossible", f"Debian has no Python for {cell.arch.name}")

    def variables(self, cell: Cell) -> dict[str, str]:
        # Python's own allocator would hide heap errors from the tools that look for them.
        checks_heap = "address" in cell.sanitizers or any(trait.name == "valgrind" for trait in cell.traits)
        return {
            # Or a crash would lose the last output. By this value tests.sh knows that the two are ours.
            "PYTHONUNBUFFERED": "xrepro",
            **({"PYTHONFAULTHANDLER": "xrepro"} if cell.profile.assertions and not cell.sanitizers else {}),
            **({"PYTHONMALLOC": "malloc"} if checks_heap else {}),
        }


class PythonBuilds(Builds):
    def plan_build(self, source: Path, command: str | None, *, patched: bool) -> BuildPlan:
        # CMake's row brings Ninja. Meson is one of the project's own build requirements.
        declared = str(project_files.table(project_files.toml_of(source), "build-system"))
        needs_ninja = project_files.drives_c_build(source) or "cmake" in declared or "ninja" in declared
        return BuildPlan("python", ("cmake",) * needs_ninja + ("rust",) * in_rust.is_needed(source), out_of_tree=True)

    def demands(self, source: Path | None) -> Iterable[Demand]:
        project = project_files.table(project_files.toml_of(source), "project") if source else {}
        return [
            Demand("python", str(project[key]), f"the project's {key}") for key in project if key == "requires-python"
        ]

    def dependencies(self, source: Path | None, steps: Steps) -> Dependencies:
        from xrepro.languages.python.environment import make_environment  # slow to import, and few commands need it

        return make_environment(source, steps)

    def package_file(self, tree: Path, name: str) -> PackageFile | None:
        return installed.package_file(tree, name)

    def programs(self, cell: Cell) -> dict[str, str]:
        return programs()

    def compile_command(
        self, env: Mapping[str, str], source: str, output: str, project: Project | None
    ) -> tuple[str, ...]:
        return ()

    def run_command(self, source: str, output: str, file: Path) -> tuple[str, ...]:
        if runner := runner_of(file.read_text(errors="replace")):
            return "xrepro-tests-python", "--file", runner, source
        return "python3", source


class PythonRuntime(Runtime):
    def is_runtime(self, frame: Frame, function: str) -> bool:
        return stacks.is_runtime(frame, function)

    def bare_name(self, function: str) -> str | None:
        return function

    def read_panic(self, output: str, test: ProjectTest | None) -> Panic | None:
        if not (exception := read_traceback(test.message if test else output, is_of_test=bool(test))):
            return read_dump(test.message) if test else None
        return in_rust.with_rust_frames(exception, output, is_first=bool(test))

    def read_tests(self, folder: Path) -> Iterable[TestEvent]:
        return read_log(folder / "python")

    def with_frames_from_core(self, crash: Crash, files: CrashFiles) -> Crash:
        return stacks.with_python_frames(crash, files)


PYTHON = Language(
    title="Python",
    suffixes=(".py",),
    toolchain="python",
    version_command="python3 -V",
    commands=rf"(?m){_COMMAND_START}(?:python3?(?:-config|-dev)?|pip3?|pytest)(?=\s|$)",
    detection=PythonDetection(),
    settings=PythonSettings(),
    builds=PythonBuilds(),
    runtime=PythonRuntime(),
)
