"""Builds the instrumenter and the package that it makes programs call, for cells that record Go's values."""

from collections.abc import Sequence
from pathlib import Path

from xrepro.controller.file_trees import regular_files, tree_digest
from xrepro.hosts.contract import Share
from xrepro.languages.dependencies import Dependencies, Step, Steps
from xrepro.model.platform import Trait

TRACED = Trait(name="x_go_values")
_SOURCE = Path(__file__).with_name("tracer")


def tracer(steps: Steps, toolchain: str, caches: Sequence[Share], cache_list: str) -> Dependencies:
    """`caches` hold the cell's standard library."""
    files = regular_files(_SOURCE)
    its_own = [name for name in files if not name.startswith("trace/") or name == "trace/site.go"]
    instrumenter = steps.on(_SOURCE).build(
        Step(
            name="go-instrumenter",
            key=(toolchain, steps.ask("go env GOHOSTARCH"), tree_digest(_SOURCE, its_own)),
            command="sh build.sh instrument",
            what="the instrumenter for Go",
            with_source=True,
            any_cell=True,
        )
    )
    package = steps.on(_SOURCE).build(
        Step(
            name="go-trace",
            key=tree_digest(_SOURCE, files),
            command="sh build.sh trace",
            what="the package that records Go's values",
            env={"XREPRO_GO_CACHES": cache_list},
            shares=caches,
            with_source=True,
        )
    )
    env = {
        "XREPRO_GO_TOOLEXEC": f"{steps.place(instrumenter)}/instrument",
        "XREPRO_GO_OWN_FLAGS": "-xrepro-traced",
        "XREPRO_GO_TRACE_IMPORTS": f"{steps.place(package)}/importcfg",
    }
    return Dependencies(tuple(Share(each.name, each.path, "read", each.key) for each in (instrumenter, package)), env)
