"""What a newcomer waits for, with nothing in the cache."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Row, cost_of
from benchmarks.project import CHECKOUT, CRASHES, Project
from xrepro.controller.file_trees import remove_tree


def first_backtrace(folder: Path, rounds: int) -> Iterator[Row]:
    project, cache = Project(folder).write({"crash.c": CRASHES}), folder / "cache"
    for work, where in (("arm64", ("--arch", "arm64")), ("Mac", ("--os", "macmodel", "--arch", "arm64"))):
        seconds = []
        for _ in range(max(1, rounds - 1)):
            remove_tree(cache)
            seconds.append(project.cost("crash.c", *where, command="try", outcome="crash", cache=cache).seconds)
        yield Row(f"an empty cache to the first {work} backtrace", seconds)
        megabytes = int(cost_of(["du", "-sk", cache]).output.split()[0]) * 1024 / 1e6
        yield Row("that cache on disk", [megabytes], unit="MB")


def make_run(folder: Path, rounds: int) -> Iterator[Row]:
    cost_of(["git", "clone", "--quiet", CHECKOUT, clone := folder / "clone"])
    cost = cost_of(["make", "run"], cwd=clone, env={"XREPRO_CACHE": str(folder / "cache"), "PIP_NO_CACHE_DIR": "1"})
    if not any(result["crashes"] for result in Project(clone).results()):
        raise SystemExit(f"`make run` reproduced no crash:\n{cost.output[-3000:]}")
    yield Row("`make run` from a fresh clone", [cost.seconds])
