"""Whether the case passes with a newer release of the dependency that its line is in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from xrepro.diagnosis.causes.experiments import SURE, Experiments
from xrepro.errors import InfrastructureError, Unavailable, UsageError
from xrepro.model.explanation import Location, NewerRelease
from xrepro.model.matrix import Task
from xrepro.model.package import Package, Upgrade
from xrepro.steps.build.cached_build import BuildFailed

_MOST_PACKAGES = 2


def newer_release(experiments: Experiments, locations: Sequence[Location]) -> NewerRelease | None:
    """The newest release, or else the newest compatible one, since the other may have changed its interface."""
    packages = dict.fromkeys(location.package for location in locations if location.package)
    day = datetime.now(UTC).date()
    for package in list(packages)[:_MOST_PACKAGES]:
        tried = {package.version}
        for is_compatible in (False, True):
            if experiments.trials.is_late:
                return None
            case = replace(
                experiments.case, upgrade=Upgrade(package, is_compatible, day, not experiments.build_failure)
            )
            if (version := _fetched(experiments, task := Task(experiments.task.cell, case))) and version not in tried:
                tried.add(version)
                if _cures(experiments, task, Package(package.name, version)):
                    return NewerRelease(name=package.name, version=version, replaces=package.version)
    return None


def _fetched(experiments: Experiments, task: Task) -> str | None:
    """In the environment of the failure, so that the compiler stays the same."""
    environment = experiments.builder.prepare_cell(task.cell, experiments.case).environment
    try:
        return experiments.builder.dependencies(environment, task.case).upgraded_to
    except (BuildFailed, InfrastructureError, Unavailable, UsageError):
        return None


def _cures(experiments: Experiments, task: Task, release: Package) -> bool:
    observed = experiments.observed
    assert observed
    runs = observed.runs_to_clear(SURE)
    trial = experiments.trials.compare(task, observed, 1 if experiments.trials.once else runs)
    experiments.say(f"with {release} ({task.cell.id}): {'passes' if trial.match == 'pass' else 'does not pass'}")
    return trial.match == "pass" and experiments.again(task.cell, runs).match == "same"  # the control
