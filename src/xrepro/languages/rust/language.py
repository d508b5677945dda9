"""What xrepro knows of Rust."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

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
from xrepro.languages.rust import frames, panics, suite_journal
from xrepro.languages.suite_events import TestEvent
from xrepro.model.cell import Cell
from xrepro.model.crash import Crash, Frame
from xrepro.model.platform import Profile, Trait
from xrepro.model.project import Project
from xrepro.model.result import ProjectTest
from xrepro.toolchains.demands import Demand

_HERE = Path(__file__).parent
_SCRIPTS = {
    **dict.fromkeys(("rustc", "rustdoc", "xrepro-rustc", "xrepro-rustdoc"), "rustc.sh"),
    "cargo": "cargo.sh",
    "xrepro-rustc-for-cell": "for_cell.sh",
    "xrepro-cargo-script": "build_script.sh",
    "xrepro-cargo-runner": "runner.sh",
    "xrepro-cargo-fetch": "fetch.sh",
    "xrepro-cargo-precompile": "precompile.sh",
    "xrepro-build-cargo": "build.sh",
    "xrepro-tests-cargo": "tests.sh",
    "xrepro-rust-program": "program.sh",
}
_DATA = {
    "xrepro-cargo-output": "output.awk",
    "xrepro-cargo-harness": "harness.c",
    "xrepro-cargo-conditions": "conditions.awk",
    "xrepro-cargo-std": "cell_std.rs",
}
_DEV_DEFAULTS = r" -C(opt-level=0|debug-assertions=on|overflow-checks=on)"
_LEVELS = {"2": "3", "fast": "3", "g": "1"}  # C's usual -O2 stands for what `cargo build --release` uses


class RustDetection(Detection):
    build_files = {"Cargo.toml": "cargo"}  # noqa: RUF012

    def example_build(self, system: str) -> str:
        return "xrepro-build --all-features"

    def tests_case(self, folder: Path, system: str) -> str | None:
        sources = (path for path in folder.rglob("*.rs") if "target" not in path.relative_to(folder).parts[:1])
        signs = re.compile(rb"#\[(\w+::)*\w*test\b|//[/!] *```|#\[cfg\(test|doc *= *include_str")
        has_tests = (folder / "tests").is_dir() or any(p.is_file() and signs.search(p.read_bytes()) for p in sources)
        return (_HERE / "tests.yml").read_text(encoding="utf-8") if has_tests else None


class RustSettings(Settings):
    def meaningless(self, option: Profile | Trait) -> str | None:
        if "-fsanitize" in option.cflags:
            return "the sanitizers need a nightly rustc, and Debian's is a stable one"
        if isinstance(option, Trait) and option.only_linked:  # and the standard library asks the C library
            return None
        if isinstance(option, Profile) and (option.assertions is not None or "-O" in option.cflags or option.env):
            return None
        return "it works through the C compiler or its headers" if changes_c_only(option) else None

    def check(self, cell: Cell) -> None:
        if cell.arch.cross_only:
            raise Unavailable("impossible", f"Debian has no Rust library for {cell.arch.name}")
        if cell.toolchain.libc == "musl":
            raise Unavailable("impossible", "Debian has no Rust library for musl. An Alpine image has one")

    def variables(self, cell: Cell) -> dict[str, str]:
        flags = self.flags(cell)
        # Cargo's own `dev` profile is what `debug` means. A project that changes it may depend on the change.
        for_dev = re.sub(_DEV_DEFAULTS, "", flags) if cell.profile.name == "debug" else flags
        return {
            "XREPRO_RUSTFLAGS": flags,
            "XREPRO_DEV_RUSTFLAGS": for_dev,
            "RUST_BACKTRACE": "xrepro",  # which means what 1 does, and tells tests.sh that the two are ours
            "RUST_LIB_BACKTRACE": "0",  # errors that captured a backtrace would print differently
        }

    def flags(self, cell: Cell) -> str:
        options = ["debuginfo=2", "strip=none", "force-unwind-tables=yes"]
        if cell.target.is_mac_model:  # as in cargo's `dev` profile there, so that a panic finds its lines anywhere
            options.append("split-debuginfo=unpacked")
        if level := optimisation(cell):
            options.append(f"opt-level={_LEVELS.get(level, level)}")
        if (checked := cell.profile.assertions) is not None:
            options += [f"{check}={'on' if checked else 'off'}" for check in ("debug-assertions", "overflow-checks")]
        return " ".join(f"-C{option}" for option in (*options, *["panic=unwind"] * bool(checked)))


class RustBuilds(Builds):
    def plan_build(self, source: Path, command: str | None, *, patched: bool) -> BuildPlan:
        return BuildPlan("cargo", (), out_of_tree=False)

    def demands(self, source: Path | None) -> Iterable[Demand]:
        from xrepro.languages.rust.crates import demands

        return demands(source) if source else ()

    def dependencies(self, source: Path | None, steps: Steps) -> Dependencies:
        from xrepro.languages.rust.crates import fetch_crates
        from xrepro.languages.rust.precompiled import with_compiled_crates
        from xrepro.languages.rust.upgrade import with_newer_crate

        if not source or not RUST.detection.build_file(source):
            return Dependencies()
        if upgrade := steps.case.upgrade:
            return with_newer_crate(fetch_crates(source, steps), source, steps, upgrade)
        return with_compiled_crates(fetch_crates(source, steps), source, steps)

    def package_file(self, tree: Path, name: str) -> PackageFile | None:
        from xrepro.languages.rust.crates import package_file

        return package_file(tree, name)

    def programs(self, cell: Cell) -> dict[str, str]:
        shell = {name: _script("toolchain.sh") + _script(file).partition("\n")[2] for name, file in _SCRIPTS.items()}
        return shell | {name: _script(file) for name, file in _DATA.items()}

    def compile_command(
        self, env: Mapping[str, str], source: str, output: str, project: Project | None
    ) -> tuple[str, ...]:
        return "xrepro-rust-program", source, output, project.libs.replace("\n", " ") if project else ""


class RustRuntime(Runtime):
    panic_status = 101

    def is_runtime(self, frame: Frame, function: str) -> bool:
        return frames.is_runtime(frame)

    def bare_name(self, function: str) -> str | None:
        return frames.bare_name(function)

    def read_panic(self, output: str, test: ProjectTest | None) -> Panic | None:
        return panics.from_text(test.message) if test else panics.fatal_panic(output)

    def read_tests(self, folder: Path) -> Iterator[TestEvent]:
        return suite_journal.read_tests(folder)

    def with_own_stacks(self, crash: Crash, output: str, logs: Path) -> Crash:
        return panics.explained(crash, output)


RUST = Language(
    title="Rust",
    suffixes=(".rs",),
    toolchain="rust",
    version_command="rustc -V",
    uses_c_compiler=False,
    commands=r"(?m)(?<![\w./-])(cargo|rustc)(-web)? ",
    detection=RustDetection(),
    settings=RustSettings(),
    builds=RustBuilds(),
    runtime=RustRuntime(),
)


def _script(name: str) -> str:
    return (_HERE / "scripts" / name).read_text(encoding="utf-8")
