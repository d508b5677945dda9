"""Reruns a bundle, and compares."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from xrepro.commands.bundle.archive import check_bundle, unpack_bundle
from xrepro.commands.bundle.staging import is_public_url
from xrepro.commands.bundle.unpacked import ReplayBuilder, environment_of, load_task
from xrepro.controller.cache import Cache
from xrepro.controller.leases import lease
from xrepro.distributions.table import has_roots
from xrepro.engine.failure_match import outcome_words
from xrepro.engine.trials import Trials
from xrepro.errors import UsageError
from xrepro.model.failure import Match
from xrepro.model.hosting import HOST_KINDS, Via
from xrepro.model.jitter import NEW_SEED
from xrepro.model.matrix import Task
from xrepro.model.project import GitSource
from xrepro.model.result import Verdict
from xrepro.store import RunFolder
from xrepro.store.atomic import write_atomically
from xrepro.store.codec import encode

_CHANCE = 0.01  # that a flaky failure is there and does not show
_VERDICTS: dict[Match, Verdict] = {"same": "reproduced", "different": "unexpected", "pass": "not-reproduced"}


@dataclass(frozen=True, kw_only=True)
class Mismatch:
    what: str
    bundled: str | None
    here: str | None


@dataclass(frozen=True, kw_only=True)
class Replay:
    """The format of replay.json, so only add to it."""

    format: Literal[1] = 1
    cell: str
    case: str
    matches: bool
    match: Match
    signature: str  # the bundle's
    seen: str
    runs: int
    differences: tuple[Mismatch, ...]

    @property
    def exit_code(self) -> int:
        return {"same": 0, "untried": 3}.get(self.match, 1)


@dataclass(frozen=True, kw_only=True)
class ReplayPermissions:
    trust: bool = False
    via: Via | None = None
    inventory: Path | None = None
    repeat: int | None = None
    flags: Sequence[str] = ()  # what a rerun needs of the command line


def replay_bundle(
    path: Path, cache: Cache, out: Path | None, reports: Path, permissions: ReplayPermissions
) -> tuple[Replay, Path]:
    """Also gives the run's folder, which is made only once the bundle has been accepted."""
    check_bundle(path)
    with lease(cache), cache.scratch() as tree:
        manifest = unpack_bundle(path, tree)
        try:
            matrix, task = load_task(tree)
        except UsageError as error:
            raise UsageError(f"{path} is refused: {error}") from error
        matrix = replace(matrix, network=matrix.network and permissions.trust, inventory=permissions.inventory)
        if not permissions.trust:
            _require_isolation(task, permissions.via)
            task = _without_credentials(task)
        with ReplayBuilder(matrix, cache, via=permissions.via) as builder, RunFolder.create(out, reports) as folder:
            data, trials, observed = folder.claim("replay.json"), Trials(builder, folder), manifest.sighting
            runs = observed.runs_to_clear(_CHANCE)
            if observed.seeds:  # its rate may be that of these seeds or that of new ones, so a pass takes both
                seeds = (each for seed in observed.seeds for each in (seed, NEW_SEED))
                task, runs = replace(task, case=task.case.with_seeds(*seeds)), 2 * runs
            trial = trials.compare(task, observed, permissions.repeat or runs)
            result = replace(
                trial.result,
                verdict=_VERDICTS.get(trial.match, trial.result.verdict),
                expected=observed.failure.signature,
                rerun=shlex.join(["xrepro", "replay", str(path), *permissions.flags]),
            )
            here = environment_of(matrix, builder, task, result) if result.platform else manifest.environment
            found = Replay(
                cell=task.cell.id,
                case=task.case.name,
                matches=trial.match == "same",
                match=trial.match,
                signature=observed.failure.signature,
                seen=outcome_words(result),
                runs=result.runs,
                differences=differences(manifest.environment, here),
            )
            folder.record(result)
            write_atomically(data, [encode(found), "\n"])
            trials.finish()
    return found, folder.path


def differences(bundled: dict[str, str], here: dict[str, str]) -> tuple[Mismatch, ...]:
    names = [name for name in {**bundled, **here} if bundled.get(name) != here.get(name)]
    return tuple(Mismatch(what=name, bundled=bundled.get(name), here=here.get(name)) for name in names)


def _without_credentials(task: Task) -> Task:
    """Or a bundle could name one of the user's private repositories, and print it."""
    project = task.case.project
    if not project or not isinstance(project.source, GitSource):
        return task
    project = replace(project, source=replace(project.source, anonymous=True))
    return replace(task, case=replace(task.case, project=project))


def _require_isolation(task: Task, via: Via | None) -> None:
    advice = "Read the bundle with `tar xzf`, and give --trust if you trust it."
    if (url := task.cell.toolchain.url) and not is_public_url(url):
        raise UsageError(f"the bundle's toolchain comes from {url!r}, which is not a public https address. {advice}")
    if task.cell.os.kind == "image":  # its own programs run, with the network, to install the toolchain
        raise UsageError(f"the bundle names the container image {task.cell.os.image!r}. {advice}")
    # Asking which host is free would already reach out to it, and the answer could change before the run.
    is_isolated = HOST_KINDS[via].isolates if via else has_roots(task.cell.os) and not task.case.needs
    if not is_isolated:
        raise UsageError(f"{task.cell.id} would run on a host that does not isolate the bundle's code. {advice}")
