"""Makes a bundle. The failure is run from the bundle's own files, which shows that they are enough."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro.commands.bundle.archive import is_plain_name, write_bundle
from xrepro.commands.bundle.manifest import EVIDENCE, Manifest
from xrepro.commands.bundle.staging import BundleFolder
from xrepro.commands.bundle.unpacked import ReplayBuilder, environment_of, load_task
from xrepro.controller.cache import Cache
from xrepro.controller.downloads import public
from xrepro.controller.file_trees import copy_tree, regular_files
from xrepro.controller.warning import warn
from xrepro.engine.builder import Builder
from xrepro.engine.trials import Trials
from xrepro.errors import InfrastructureError, UsageError, XreproError
from xrepro.model.hosting import Via
from xrepro.model.matrix import Matrix, Task
from xrepro.model.result import Result
from xrepro.reports.backtrace import complete, failure_lines
from xrepro.store import RunFolder
from xrepro.store.codec import encode

_MOST_LOG_BYTES = 16 << 20


class NoFailure(XreproError):
    exit_code = 1


@dataclass(frozen=True, kw_only=True)
class BundleOptions:
    via: Via | None = None
    include: Sequence[str] = ()
    with_source: bool = False
    cores: bool = False


def make_bundle(matrix: Matrix, task: Task, cache: Cache, path: Path, choices: BundleOptions) -> Manifest:
    cell, case = task.cell, task.case
    with cache.scratch() as scratch:
        stage = BundleFolder(scratch / "bundle", choices.include)
        stage.tree.mkdir()
        with Builder(matrix, cache, outputs=[path, *path.parent.glob("*.xrepro")]) as own:
            source = own.source(cell, case.project) if case.project else None
        stage.fill(matrix, cell, case, source, with_source=choices.with_source)
        for pattern in stage.idle_globs:
            warn(f"warning: --include '{pattern}' matches no file or variable")
        hint = "".join(f"\n  left out: {name}, since {why}" for name, why in stage.left_out.items())
        hint += "\n  If the case needs one of these, name it with --include." if hint else ""
        try:
            alone, bundled = load_task(stage.tree)
        except UsageError as error:
            raise UsageError(f"the case does not stand alone: {error}{hint}") from error
        alone = replace(alone, hosts=matrix.hosts, inventory=matrix.inventory)
        with (
            RunFolder.create(scratch / "run", scratch) as folder,
            ReplayBuilder(alone, cache, via=choices.via) as builder,
        ):
            seeded = Task(bundled.cell, replace(bundled.case, jitter=case.jitter), task.repeat)
            observed, result = Trials(builder, folder).observe(seeded)
            if not observed and result.outcome == "pass":
                raise NoFailure(f"nothing to bundle: {case.name} passed {result.runs} runs on {cell.id}{hint}")
            if not observed:
                raise InfrastructureError(f"nothing to bundle: {case.name} did not run on {cell.id}: {result.reason}")
            if hint and result.outcome == "build-failed":
                raise UsageError(f"the bundle's files do not build: {observed.failure.signature}{hint}")
            environment = environment_of(alone, builder, bundled, result)
        if choices.cores and not result.host_kind.isolates:
            raise UsageError(f"--cores needs an isolated cell: a core from {result.via} can hold this machine's data")
        private = {str(cache.root.parent): "$XREPRO_CACHE", str(Path.home()): "$HOME"}
        _keep_evidence(stage, result, folder.path, private, cores=choices.cores)
        manifest = Manifest(
            cell=cell.id, case=case.name, sighting=observed, environment=environment, left_out=stage.left_out
        )
        return write_bundle(stage.tree, manifest, path)


def _keep_evidence(stage: BundleFolder, result: Result, run: Path, private: dict[str, str], *, cores: bool) -> None:
    """`private` are paths of this machine, and what stands for them."""
    folder = stage.tree / EVIDENCE

    def keep(name: str, text: str) -> None:
        for path, stand_in in private.items():
            text = re.sub(rf"(?<![\w./]){re.escape(path)}(?![\w.-])", stand_in, text) if path != "/" else text
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(public(text).encode(errors="surrogateescape"))

    logs = []
    for name in filter(is_plain_name, (*result.files, *(crash.report for crash in result.crashes if crash.report))):
        content = (run / name).read_bytes() if (run / name).stat().st_size <= _MOST_LOG_BYTES else b"\0"
        if b"\0" in content:
            stage.left_out[f"{EVIDENCE}/{name}"] = "it is large, or not text"
        else:
            keep(name, content.decode(errors="surrogateescape"))
            logs.append(name)
    crashes = result.crashes
    if cores:
        for place in {Path(crash.core).parent for crash in crashes if crash.core}:
            if regular_files(run / place):
                copy_tree(run / place, folder / place)
    else:
        crashes = tuple(replace(crash, core=None, executable=None, sysroot=None) for crash in crashes)
    keep("result.json", encode(replace(result, crashes=crashes, files=tuple(logs))) + "\n")
    stacks = [complete(crash) for crash in crashes]
    if not stacks and result.failure and result.failure.frames:
        stacks = [failure_lines(result.failure)]
    if stacks:
        text = "\n\n".join("\n".join(lines) for lines in stacks)
        keep("backtrace.txt", text.encode(errors="backslashreplace").decode() + "\n")
