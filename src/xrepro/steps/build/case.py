"""Gets a case ready to run: its files, what it builds from them, and its command."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from xrepro.controller.cache import Cache, key_of
from xrepro.controller.file_times import order_times
from xrepro.controller.file_trees import copy_files, file_digest, regular_files, tree_digest, walk
from xrepro.hosts.contract import Share
from xrepro.languages.contract import Language
from xrepro.languages.dependencies import Dependencies
from xrepro.languages.table import C, program_suffixes
from xrepro.model.case import Case
from xrepro.model.result import BuildRecord
from xrepro.steps.build import shebangs
from xrepro.steps.build.cached_build import CachedBuild, build_once
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.build.input_scripts import input_scripts
from xrepro.steps.build.job_budget import JobBudget
from xrepro.steps.build.own_sanitizers import adds_sanitizer
from xrepro.steps.build.portable_code import make_portable
from xrepro.steps.build.project import BuiltProject
from xrepro.steps.build.shebangs import mend_script, script_command
from xrepro.steps.build.working_tree import was_built

_NONE = Dependencies()


@dataclass(frozen=True)
class BuiltCase:
    argv: tuple[str, ...]
    folder: str  # where it runs
    env: dict[str, str]  # SRC, BUILD, and what leads to the dependencies
    shares: dict[str, Share]  # the case's tree, the project's and the dependencies, by their paths in the cell
    logs: tuple[Path, ...]  # a folder for each build
    record: BuildRecord
    has_sanitizer: bool = False  # of those that need fixed addresses

    @property
    def dependencies(self) -> list[str]:
        """Those of `trees` that are neither the case's nor the project's."""
        return [f"{place}/" for place, share in self.shares.items() if share.name not in ("case", "project")]

    @property
    def trees(self) -> dict[str, Path]:
        """Where this machine has the files whose paths in the cell start with each key."""
        return {f"{place}/": share.path for place, share in self.shares.items()}


def build_case(
    cache: Cache,
    budget: JobBudget,
    environment: CellEnvironment,
    case: Case,
    project: BuiltProject | None,
    language: Language = C,
    dependencies: Dependencies = _NONE,
) -> BuiltCase:
    folder, names = _files(case)
    argv, command = _commands(environment, case)
    build = dependencies.before(command)
    builds = [project.built] if project else []
    inputs = [] if case.script else input_scripts(folder, names, shell_text(case))
    below = [*(built.share for built in builds), *dependencies.shares]
    key = key_of(
        environment.key,
        [share.key for share in below],
        tree_digest(folder, names),
        build,
        case.script,
        file_digest(shebangs.__file__),
        *inputs,
    )
    env = dependencies.variables(environment.place(Share("case", Path(), "write", key)))
    env |= project.env if project else {"SRC": "", "BUILD": ""}

    def fill(tree: Path) -> None:
        copy_files(folder, names, tree)
        make_portable(tree, environment.cell)
        for name in regular_files(tree):
            mend_script(tree / name, environment.cell.os, add_shebang=not case.script and name not in inputs)
            if was_built(f"{tree}/{name}", (tree / name).stat().st_mode):
                order_times(tree, {name: -1})  # it may be the case's input, so it stays, but make builds it again

    if build:
        builds.append(
            build_once(
                cache,
                budget,
                environment,
                "case",
                key,
                fill=fill,
                argv=build,
                shares=below,
                env=env,
                what=case.name,
                announce=False,
            )
        )
    own = builds[-1].share if build else Share("case", cache.entry("cases", key, fill), "private", key)
    shares = {environment.place(share): share for share in (own, *below)}
    record = _record(builds, language.settings.flags(environment.cell), case, project)
    sanitized = adds_sanitizer(shell_text(case)) or any(built.has_sanitizer for built in builds)
    logs = tuple(built.logs for built in builds)
    return BuiltCase(argv, environment.place(own), env, shares, logs, record, sanitized)


def shell_text(case: Case) -> str:
    """All the shell that the case runs, to see which tools it names."""
    script = case.path.read_text(errors="replace") if case.script else None
    return "\n".join(filter(None, (case.build, case.run, script)))


def _files(case: Case) -> tuple[Path, list[str]]:
    path = case.path.resolve() if case.path.is_dir() else case.path
    return (path, [name for name, _ in walk(path)]) if path.is_dir() else (path.resolve().parent, [path.resolve().name])


def _commands(environment: CellEnvironment, case: Case) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What to run, and what builds it first."""
    build = ("sh", "-ec", case.build) if case.build else ()
    if case.run is not None:
        return ("sh", "-c", case.run), build
    if case.script:
        return script_command(case.path.resolve(), environment.cell.os), build
    assert case.program
    source = Path(case.program if case.path.is_dir() else case.path.resolve().name)
    output, language = f"./{source.with_suffix('')}", program_suffixes()[Path(case.program).suffix]
    compile_it = language.builds.compile_command(environment.env, f"./{source}", output, case.project)
    if case.build:
        compile_it = ("sh", "-ec", f"{case.build}\n{shlex.join(compile_it)}")
    run_it = language.builds.run_command(f"./{source}", output, case.path / source if case.path.is_dir() else case.path)
    return (*environment.env["UNDER"].split(), *run_it), compile_it


def _record(builds: list[CachedBuild], flags: str, case: Case, project: BuiltProject | None) -> BuildRecord:
    return BuildRecord(
        cached=all(built.cached for built in builds),
        seconds=round(sum(built.seconds for built in builds if not built.cached), 3),
        flags=flags,
        producers=tuple(dict.fromkeys(text for built in builds for text in built.producers)),
        source=project.source if project else {},
        patches=tuple(patch.name for patch in case.project.patches) if case.project else (),
    )
