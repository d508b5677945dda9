"""Builds a project in a cell."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from xrepro.controller.cache import Cache, key_of
from xrepro.controller.file_trees import copy_tree, file_digest
from xrepro.hosts.contract import Share
from xrepro.languages.contract import BuildPlan
from xrepro.languages.dependencies import Dependencies
from xrepro.model.project import Project
from xrepro.steps.build.cached_build import CachedBuild, build_once
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.build.job_budget import JobBudget
from xrepro.steps.build.portable_code import make_portable
from xrepro.steps.build.sources import SourceTree


@dataclass(frozen=True)
class BuiltProject:
    built: CachedBuild
    env: dict[str, str]  # SRC, BUILD, the build system, and what leads to the dependencies
    source: dict[str, str]  # what results record of it


def build_project(
    cache: Cache,
    budget: JobBudget,
    environment: CellEnvironment,
    project: Project,
    source: SourceTree,
    plan: BuildPlan,
    dependencies: Dependencies,
) -> BuiltProject:
    patches = [file_digest(patch) for patch in project.patches]
    recipe = key_of(
        environment.key, patches, project.build, plan, [s.key for s in dependencies.shares], dependencies.env
    )
    key = key_of(recipe, source.digest)
    place = environment.place(Share("project", Path(), "write", key))
    env = {"SRC": f"{place}/src", "BUILD": f"{place}/{'build' if plan.out_of_tree else 'src'}"}
    env |= {"XREPRO_BUILD_SYSTEM": plan.system, **dependencies.variables(place)}

    def fill(tree: Path) -> None:
        copy_tree(source.path, tree / "src")
        make_portable(tree / "src", environment.cell)
        (tree / "build").mkdir()
        (tree / "untracked").write_bytes(os.fsencode("".join(f"{name}\n" for name in source.untracked)))
        copy_patches(project.patches, tree / "patches")

    if not any(flag.startswith("-O") for flag in environment.cell.flags.split()):
        # Any CFLAGS at all would displace the optimisation that the project chooses by default.
        environment = replace(
            environment, env={k: v for k, v in environment.env.items() if k not in ("CFLAGS", "CXXFLAGS")}
        )
    record = source.record
    name = (
        record.get("tarball")
        or record.get("pypi")
        or Path(record.get("path") or record.get("git") or record["url"]).name
    )
    built = build_once(
        cache,
        budget,
        environment,
        "project",
        key,
        fill=fill,
        argv=dependencies.before(["project.sh", plan.system, project.build or ""]),
        cwd="src",
        shares=dependencies.shares,
        env=env,
        what=name.partition(".orig.")[0],
    )
    return BuiltProject(built, env, record)


def copy_patches(patches: Sequence[Path], folder: Path) -> None:
    """In their order, where project.sh looks for them."""
    folder.mkdir()
    for number, patch in enumerate(patches, 1):
        shutil.copyfile(patch, folder / f"{number:04}-{patch.name}")
