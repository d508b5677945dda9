"""A cell's wrappers, variables and launchers: what every build and reproducer in it runs with."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from typing import Literal

from xrepro.controller.cache import Cache, key_of
from xrepro.controller.file_trees import read_tail
from xrepro.errors import InfrastructureError
from xrepro.hosts.compile_c import compile_program
from xrepro.hosts.contract import Compilers, Job, JobRunner, Share
from xrepro.languages.contract import Language
from xrepro.model.cell import Cell
from xrepro.steps.build import wrappers
from xrepro.steps.build.native_cpu import native_cpu
from xrepro.steps.build.trait_library import build_trait_library
from xrepro.toolchains.contract import Installed


@dataclass(frozen=True)
class JobAdditions:
    """What the target's operating system adds to every job."""

    shares: tuple[Share, ...] = ()
    env: dict[str, str] = field(default_factory=dict)
    fixed_addresses: Share | None = None  # a launcher that turns address randomisation off
    fix_addresses: Callable[[], Share] | None = None  # makes it, in a cell where only some cases need it
    compilers: Compilers | None = None  # for the wrappers to run, in place of the host's


@dataclass(frozen=True)
class CellEnvironment:
    runner: JobRunner
    shares: tuple[Share, ...]
    env: dict[str, str]
    launchers: tuple[Share, ...]  # each holds a program of its own name, which starts the reproducer
    fixed_addresses: Share | None  # one more, which starts builds too
    languages: tuple[Language, ...]  # those whose toolchains the cell has
    fix_addresses: Callable[[], Share] | None = None  # makes `fixed_addresses` for a case that needs it

    @property
    def cell(self) -> Cell:
        return self.runner.cell

    @property
    def key(self) -> str:
        """Covers all that the environment adds to a build."""
        return key_of(self.runner.identity, [share.key for share in self.shares], self.env)

    @property
    def slowdown(self) -> float:
        """Of reproducers, against native speed."""
        traits = math.prod(trait.slowdown for trait in self.cell.traits)
        return self.runner.slowdown * self.cell.profile.slowdown * traits

    @property
    def toolchain_trees(self) -> dict[str, Path]:
        """Those that are no part of the root, by their paths in the cell. Their libraries hold debug information."""
        names = {language.toolchain for language in self.languages}
        return {f"{self.place(share)}/": share.path for share in self.shares if share.name in names}

    def for_own_sanitizer(self) -> "CellEnvironment":
        return replace(self, fixed_addresses=self.fix_addresses(), fix_addresses=None) if self.fix_addresses else self

    def with_random_addresses(self) -> "CellEnvironment":
        return replace(self, fixed_addresses=None, fix_addresses=None)

    def place(self, share: Share) -> str:
        return self.runner.place(share)

    def ask(self, cache: Cache, command: str) -> str:
        """What a command prints in this cell, such as a tool's version."""

        def make(draft: Path) -> None:
            log, argv = draft / "answer", ["sh", "-ec", command]
            if self.run(argv, phase="build", shares=(), cwd="/", env={}, timeout=600, log=log) != 0:
                raise InfrastructureError(f"`{command}` failed in {self.cell.id}: {read_tail(log, 500).strip()}")

        return read_tail(cache.entry("answers", key_of(self.key, command), make) / "answer", 1 << 20).strip()

    def run(
        self,
        argv: Sequence[str],
        *,
        phase: Literal["build", "run"],
        shares: Sequence[Share],
        cwd: str,
        env: Mapping[str, str],
        timeout: float,
        log: Path | None,
        supervised: bool = False,
        network: bool = False,
        native_tools: bool = False,
    ) -> int | None:
        launchers = (*filter(None, [self.fixed_addresses]), *(self.launchers if phase == "run" else ()))
        return self.runner.run(
            Job(
                argv=[*(f"{self.place(share)}/{share.name}" for share in launchers), *argv],
                phase=phase,
                shares=(*self.shares, *launchers, *shares),
                cwd=cwd,
                env={**self.env, **env},
                timeout=timeout,
                log=log,
                supervised=supervised,
                network=network,
                native_tools=native_tools,
            )
        )


def make_environment(
    cache: Cache,
    runner: JobRunner,
    additions: JobAdditions,
    languages: tuple[Language, ...],
    installed: Sequence[Installed],
) -> CellEnvironment:
    cell, toolchain = runner.cell, runner.cell.toolchain
    runner = replace(runner, compilers=additions.compilers) if additions.compilers else runner
    shares = [wrappers.make_wrappers(cache, runner, languages), *additions.shares]
    under, attach = wrappers.tracer_commands(runner)
    env = {
        "PATH": runner.env["PATH"],
        **{name: value for language in languages for name, value in language.settings.variables(cell).items()},
        **additions.env,
        "UNDER": wrappers.UNDER if under else "",
        "ATTACH": wrappers.ATTACH if attach else "",
        "XREPRO_CELL": cell.without_rules().without_jitter().id,
        "XREPRO_OS": cell.os.name,
        "XREPRO_ARCH": cell.arch.name,
        "XREPRO_NATIVE_CPU": native_cpu(runner),
        "XREPRO_PROFILE": cell.profile.name,
        "XREPRO_ASSERTIONS": {True: "1", False: "0", None: ""}[cell.profile.assertions],
    }
    if cell.target.processor:  # for builds too, which may run a program to see what the processor has
        env["QEMU_CPU"] = cell.target.processor
    if library := build_trait_library(cache, runner):
        shares.append(library)
        env["XREPRO_TRAITS"] = runner.place(library)
    shares += [each.share for each in installed]
    for variables in (
        *(each.env for each in installed),
        toolchain.env,
        cell.profile.env,
        *(trait.env for trait in cell.traits),
    ):
        for name, value in variables.items():
            env[name] = Template(value).safe_substitute({**runner.env, name: "", **env})
    env["PATH"] = f"{runner.place(shares[0])}/bin:{env['PATH']}"
    sources = [wrappers.SCRIPTS / trait.launcher for trait in cell.traits if trait.launcher]
    launchers = tuple(compile_program(cache, runner.native(), source) for source in sources)
    return CellEnvironment(
        runner, tuple(shares), env, launchers, additions.fixed_addresses, languages, additions.fix_addresses
    )
