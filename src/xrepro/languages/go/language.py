"""Go, built by a native `go` with GOARCH. cgo goes through the cell's C compiler."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from xrepro.controller.file_trees import read_tail
from xrepro.errors import Unavailable
from xrepro.languages.contract import (
    BuildPlan,
    Builds,
    Detection,
    Language,
    Panic,
    Runtime,
    Settings,
    changes_c_only,
    optimisation,
)
from xrepro.languages.dependencies import Dependencies, PackageFile, Steps
from xrepro.languages.go import frames, modules, packages, suite_failures, suite_logs, tracebacks
from xrepro.languages.suite_events import TestEvent
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash, Frame
from xrepro.model.platform import Profile, Trait
from xrepro.model.project import Project
from xrepro.model.result import ProjectTest
from xrepro.toolchains.demands import Demand

_HERE = Path(__file__).parent
_GOARCH = {
    "x86_64": "amd64",
    "i386": "386",
    "arm64": "arm64",
    "armhf": "arm",
    "s390x": "s390x",
    "ppc64le": "ppc64le",
    "riscv64": "riscv64",
}
_SCRIPTS = {
    "go": "go.sh",
    "xrepro-build-go": "build.sh",
    "xrepro-tests-go": "tests.sh",
    "xrepro-go-program": "program.sh",
    "xrepro-go-precompile": "precompile.sh",
}
_NO_FMA = "-ffp-contract=off"
_PORTABLE_TAGS = " -tags=purego,noasm"  # with which dependencies, by convention, do without their assembly
_LOG_BYTES = 64 << 20


class GoDetection(Detection):
    build_files: Mapping[str, str] = {"go.work": "go", "go.mod": "go"}

    def example_build(self, system: str) -> str:
        return "xrepro-build -tags purego"

    def tests_case(self, folder: Path, system: str) -> str | None:
        for _, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if not re.match(r"[._]|(vendor|testdata|repro)$", name)]
            if any(name.endswith("_test.go") for name in files):
                return (_HERE / "tests.yml").read_text(encoding="utf-8")
        return None


class GoSettings(Settings):
    def meaningless(self, option: Profile | Trait) -> str | None:
        if option.cflags == _NO_FMA:
            return None
        if "-fsanitize=thread" in option.cflags:
            return "xrepro does not read the reports of Go's race detector"
        if "-fsanitize" in option.cflags:
            return "its checks are compiled into C code only"
        if isinstance(option, Trait) and option.under.startswith("valgrind"):
            return "Valgrind cannot follow goroutines' stacks"
        return "it changes only the C compiler or the C library" if changes_c_only(option) else None

    def check(self, cell: Cell) -> None:
        if cell.arch.name not in _GOARCH:
            raise Unavailable("impossible", f"Go has no compiler for {cell.arch.name}")

    def variables(self, cell: Cell) -> dict[str, str]:
        return {
            "GOARCH": _GOARCH.get(cell.arch.name, cell.arch.name),
            **({"GOOS": "darwin"} if cell.target.is_mac_model else {}),
            **({"GOARM": "7"} if cell.arch.name == "armhf" else {}),
            "CGO_ENABLED": "1",  # which Go would turn off for another architecture
            "GOTOOLCHAIN": "local",
            "GOFLAGS": "-buildvcs=false" + _PORTABLE_TAGS * cell.is_portable,
            "GOPROXY": "off",
            "GOSUMDB": "off",
            "XREPRO_GCFLAGS": _gcflags(cell),
            "XREPRO_GO_OPTIMISE": "" if optimisation(cell) in (None, "0") else "1",
        }

    def unoptimised(self, cell: Cell) -> dict[str, str]:
        return {"XREPRO_GO_UNOPTIMISED": "1"} if optimisation(cell) == "0" else {}

    def flags(self, cell: Cell) -> str:
        return f"-gcflags=all={_gcflags(cell)}" if _gcflags(cell) else ""


class GoBuilds(Builds):
    def plan_build(self, source: Path, command: str | None, *, patched: bool) -> BuildPlan:
        return BuildPlan("go", (), out_of_tree=not command or "xrepro-build" in command)

    def demands(self, source: Path | None) -> Iterable[Demand]:
        return modules.demands(source)

    def dependencies(self, source: Path | None, steps: Steps) -> Dependencies:
        return modules.prepare(source, steps, _gcflags(steps.cell))

    def package_file(self, tree: Path, name: str) -> PackageFile | None:
        return packages.package_file(tree, name)

    def programs(self, cell: Cell) -> dict[str, str]:
        return {name: (_HERE / "scripts" / file).read_text(encoding="utf-8") for name, file in _SCRIPTS.items()}

    def compile_command(
        self, env: Mapping[str, str], source: str, output: str, project: Project | None
    ) -> tuple[str, ...]:
        return "xrepro-go-program", source, output

    def run_command(self, source: str, output: str, file: Path) -> tuple[str, ...]:
        return ("xrepro-tests-go",) if source.endswith("_test.go") else (output,)


class GoRuntime(Runtime):
    def is_runtime(self, frame: Frame, function: str) -> bool:
        return frames.is_runtime(frame)

    def bare_name(self, function: str) -> str:
        return frames.bare_name(function)

    def read_tests(self, folder: Path) -> Iterator[TestEvent]:
        return suite_logs.read_tests(folder / "go")

    def read_panic(self, output: str, test: ProjectTest | None) -> Panic | None:
        if test:
            return suite_failures.failure_of(output, test)
        return tracebacks.read_panic(output) or suite_failures.first_failure(output)

    def with_own_stacks(self, crash: Crash, output: str, logs: Path) -> Crash:
        dump = "" if crash.signal else read_tail(logs / f"goroutines.{crash.pid}.log", _LOG_BYTES)
        return tracebacks.with_goroutines(crash, dump)


GO = Language(
    title="Go",
    suffixes=(".go",),
    toolchain="go",
    version_command="go version",
    uses_c_compiler=False,
    commands=(
        r"(?m)(?<![\w.-])go +(-C +\S+ +)?(build|env|generate|install|list|mod|run|test|tool|version|vet)\b"
        r"|^(golang|gccgo)(-[\d.]+)?(-go)? $"  # as a listed package
    ),
    detection=GoDetection(),
    settings=GoSettings(),
    builds=GoBuilds(),
    runtime=GoRuntime(),
)


def _gcflags(cell: Cell) -> str:
    """Never `-N -l`: without inlining, a correct program allocates where its tests say that it must not."""
    return "-d=fmahash=qn" if _NO_FMA in cell.flags.split() else ""
