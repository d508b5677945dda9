"""`xrepro run` and `xrepro try`."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from xrepro.cli import completion, options
from xrepro.cli.history import BaselineOption, FailOnOption, open_baseline
from xrepro.cli.printing import conclude
from xrepro.cli.run_work import recorded_version, work_of, work_of_run
from xrepro.config import single_file_matrix
from xrepro.controller.hardware import native_arch
from xrepro.engine.like.loop import presets_for
from xrepro.engine.project_version import Version, flags_for
from xrepro.engine.selection import parse_shard, select_tasks, with_seeds
from xrepro.engine.session import RunSettings, run_matrix
from xrepro.errors import UsageError
from xrepro.model.hosting import HOST_KINDS
from xrepro.model.matrix import Task
from xrepro.model.platform import Catalog
from xrepro.model.result import Selection
from xrepro.platforms import builtin_catalog
from xrepro.reports.history.compare import Baseline
from xrepro.reports.history.rerun import matrix_commit, relative_to_matrix
from xrepro.store import RunFolder
from xrepro.store.codec import as_mapping, decode

Values = list[str] | None


def run(
    cells: options.Cells = None,
    case: Annotated[
        Values, typer.Option(metavar="GLOB", help="Only these cases. Repeatable.", autocompletion=completion.cases)
    ] = None,
    suite: options.Suite = None,
    like: options.Like = None,
    repeat: options.Repeat = None,
    seed: options.Seeds = None,
    shard: Annotated[str | None, typer.Option(metavar="I/N", help="The I-th of N parts of the work.")] = None,
    via: options.ViaOption = None,
    jobs: options.Jobs = None,
    out: options.Out = None,
    ref: options.Ref = None,
    source: options.SourcePath = None,
    patch: options.Patches = None,
    strict: options.Strict = False,
    baseline: BaselineOption = None,
    fail_on: FailOnOption = "any",
    recorded: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Rerun this run's results, at its commit.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(metavar="DIR", help="Finish this interrupted run.")] = None,
    provision: Annotated[bool, typer.Option("--provision", help="Prepare the hosts first.")] = False,
    inventory: options.Inventory = None,
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Build the project in each cell, run the cases, and collect the evidence.

    Example: xrepro run 'debian13-arm64-*' --case lua-5.4.4
    """
    if resume:
        chosen = (cells, case, suite, like, repeat, shard, via, out, ref, source, patch, strict, recorded, provision)
        if any(chosen) or seed or baseline or fail_on != "any" or inventory or file:
            raise UsageError("--resume continues with the run's own options. Only --jobs and --json go with it.")
        _resume(resume, jobs, as_json)
    matrix = options.open_matrix(file, inventory)
    if like and (cells or suite or recorded):
        raise UsageError("--like chooses the cells, so it takes no cells, --suite or --from. --case chooses the cases.")
    if not (cells or case or recorded or like):
        options.warn_of_idle_selectors(matrix)
    asked = Selection(
        cells=tuple(cells or ()),
        cases=tuple(case or ()),
        suite=suite,
        like=like,
        repeat=repeat,
        seeds=tuple(seed or ()),
        shard=parse_shard(shard) if shard else None,
        via=via,
        strict=strict,
        ref=ref,
        source=relative_to_matrix(matrix, source) if source else None,
        patches=tuple(relative_to_matrix(matrix, path) for path in patch or ()),
        commit=matrix_commit(matrix),
    )
    flags = flags_for(file=file, inventory=inventory, via=via)
    version = Version(ref, source, tuple(patch or ()))
    baseline = baseline and baseline.resolve()  # before reports/latest moves on
    with ExitStack() as stack:
        if recorded:
            if out and out.resolve() == recorded.resolve():
                raise UsageError(f"--out would overwrite {recorded}, which is being rerun. Choose another folder.")
            work = stack.enter_context(work_of_run(recorded, matrix, asked, version, flags))
        else:
            work = work_of(matrix, asked, version, flags)
        earlier = (
            Baseline([work.earlier], fail_on) if work.earlier and not baseline else open_baseline(baseline, fail_on)
        )
        if provision:
            from xrepro.cli.provision import provision_tasks  # which loads every host

            provision_tasks(work.matrix, work.tasks, via)
        folder = stack.enter_context(RunFolder.create(out, options.reports_folder(matrix)))
        if not recorded:
            paths = {"file": matrix.path, "inventory": matrix.inventory, "baseline": baseline}
            context = {name: str(path) for name, path in paths.items() if path}
            folder.remember(as_mapping(work.settings.selection) | context | {"flags": flags, "fail_on": fail_on})
        finished = run_matrix(work.matrix, work.tasks, folder, replace(work.settings, jobs=jobs, baseline=earlier))
    conclude(finished, folder.path, as_json)


def _resume(path: Path, jobs: int | None, as_json: bool) -> NoReturn:
    with RunFolder.resume(path) as folder:
        kept = folder.selection
        if "file" not in kept:
            raise UsageError(f"{path} cannot be resumed: only a plain `xrepro run` records what it was to do")
        asked = decode(Selection, kept)
        paths = {name: Path(kept[name]) for name in ("file", "inventory", "baseline") if name in kept}
        matrix = options.open_matrix(paths["file"], paths.get("inventory"))
        if asked.commit and matrix_commit(matrix) != asked.commit:
            raise UsageError(f"the run began at commit {asked.commit[:12]}. Check that out, or start a new run.")
        work = work_of(matrix, asked, recorded_version(asked, matrix), kept["flags"])
        if work.settings.selection.planned != asked.planned:
            raise UsageError("the cells or the cases have changed since the run began. Start a new run.")
        earlier = open_baseline(paths.get("baseline"), kept["fail_on"])
        finished = run_matrix(work.matrix, work.tasks, folder, replace(work.settings, jobs=jobs, baseline=earlier))
    conclude(finished, folder.path, as_json)


def try_file(
    reproducer: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A .c, .cpp, .rs, .go, .py or .sh file, or a case's or a project's folder."
        ),
    ],
    like: options.Like = None,
    arch: Annotated[Values, typer.Option(metavar="A,B", help="Default: this machine's, arm64 and s390x.")] = None,
    toolchain: Annotated[Values, typer.Option(metavar="A,B", help="Default: gcc.")] = None,
    profile: Annotated[Values, typer.Option(metavar="A,B", help="Default: debug.")] = None,
    traits: Annotated[Values, typer.Option(metavar="A,B+C", help="Default: none.")] = None,
    system: Annotated[
        Values,
        typer.Option("--os", metavar="A,B", help="Default: debian13, or an older release where the mirror lacks it."),
    ] = None,
    repeat: options.Repeat = None,
    seed: options.Seeds = None,
    via: options.ViaOption = None,
    jobs: options.Jobs = None,
    out: options.Out = None,
    strict: options.Strict = False,
    file: Annotated[
        Path | None,
        typer.Option("--file", "-f", metavar="FILE", help="Use this matrix's presets, and the paths that it allows."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run one file or project on several architectures, or as on a named machine, with no matrix.yml.

    Example: xrepro try bug.c --like m1
    """
    if like and (system or arch or toolchain or profile or traits):
        raise UsageError("--like chooses the cells, so it takes no --os, --arch, --toolchain, --profile or --traits")
    systems = _split(system, "host" if via and HOST_KINDS[via].is_this_machine else "debian13")
    matrix = single_file_matrix(
        reproducer,
        os=systems,
        arch=_split(arch, native_arch().name + ("" if systems == ["host"] else ",arm64,s390x")),
        toolchain=_split(toolchain, "gcc"),
        profile=_split(profile, "debug"),
        traits=_split(traits, "none"),
        trusted_by=file,
        catalog=_with_own_traits(file) if traits else None,
    )
    presets = presets_for(like, replace(matrix, catalog=options.known_catalog(file)), matrix.cases) if like else {}
    if presets:
        matrix = replace(matrix, cells=presets[matrix.cases[0].name].combined)

    def rerun(task: Task) -> list[str]:
        cell = task.cell
        axes = flags_for(os=cell.os.name, arch=cell.arch.name, toolchain=cell.toolchain.name, profile=cell.profile.name)
        rest = flags_for(traits="+".join(trait.name for trait in cell.traits), via=via, repeat=repeat, file=file)
        return ["xrepro", "try", str(reproducer), *axes, *rest]

    settings = RunSettings(
        via=via,
        jobs=jobs,
        strict=strict,
        rerun=rerun,
        fallback=None if system or like else _on_older_release,
        like=presets,
        selection=Selection(like=like),
    )
    tasks = with_seeds(select_tasks(matrix, repeat=repeat), seed or ())
    with RunFolder.create(out, options.reports_folder(matrix)) as folder:
        finished = run_matrix(matrix, tasks, folder, settings)
    conclude(finished, folder.path, as_json)


def _with_own_traits(file: Path | None) -> Catalog:
    """A matrix's preset may use its own traits, and then so does the command that repeats one of its cells."""
    catalog = builtin_catalog()
    with suppress(UsageError):
        return replace(catalog, traits=options.known_catalog(file).traits | catalog.traits)
    return catalog


def _on_older_release(task: Task) -> Task | None:
    cell = task.cell
    systems = builtin_catalog().systems.values()
    releases = {int(s.version or 0): s for s in systems if cell.os.is_release_of(s.kind) and not s.on_request}
    for version, system in sorted(releases.items(), reverse=True):
        if version < int(cell.os.version or 0) and (not system.arches or cell.arch.name in system.arches):
            other = replace(cell, os=system)
            return replace(task, cell=other) if task.case.applies_to(other) else None
    return None


def _split(values: Values, default: str) -> list[str]:
    words = [word.strip() for value in values or () for word in value.split(",") if word.strip()]
    return list(dict.fromkeys(words or default.split(",")))
