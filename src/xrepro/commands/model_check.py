"""Runs the Mac model's probes in a cell, and compares what they print with what the model gives."""

import shutil
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from xrepro.controller.file_trees import read_tail
from xrepro.engine.builder import Builder
from xrepro.errors import InfrastructureError, UsageError
from xrepro.model.case import Case
from xrepro.model.cell import Cell
from xrepro.operating_systems import macmodel
from xrepro.steps.build.cached_build import BuildFailed

PROBES = Path(macmodel.__file__).with_name("probes")


@dataclass(frozen=True)
class Disagreement:
    probe: str
    model: str | None  # None where one side has no such line
    found: str | None


@dataclass(frozen=True)
class ModelCheck:
    cell: str
    facts: int
    differences: tuple[Disagreement, ...]
    stderr: str


def check_model(builder: Builder, cell: Cell, *, programs: Path | None, save: Path | None) -> ModelCheck:
    """`programs` is a folder that an earlier check saved, whose probes are run as they are."""
    if not cell.target.is_apple:
        raise UsageError(f"the probes are Mac programs, and {cell.id} is not a Mac or its model")
    if programs and not ((programs / "run.sh").is_file() and any(programs.glob("*.txt"))):
        raise UsageError(f"{programs} is not a folder that `xrepro check-model --save` wrote")
    if save and save.exists():
        raise UsageError(f"{save} exists already. --save needs a new folder.")
    folder, build = (programs.resolve(), None) if programs else (PROBES, "sh build.sh")
    case = Case(name="the probes", path=folder, build=build, run="sh run.sh")
    try:
        reproducer = builder.reproducer(cell, case)
    except BuildFailed as failure:
        raise InfrastructureError(f"{failure}:\n{failure.output[-2000:]}") from failure
    if save:
        built = reproducer.built
        shutil.copytree(built.shares[built.folder].path, save, ignore=shutil.ignore_patterns("*.dSYM"))
    expected = {file.stem: file.read_text("utf-8", "replace").splitlines() for file in sorted(folder.glob("*.txt"))}
    differences: list[Disagreement] = []
    with reproducer.run_once("none") as seen:
        for probe, lines in expected.items():
            differences += _compare(probe, lines, read_tail(seen.folder / f"logs/{probe}.lines", 1 << 20).splitlines())
        return ModelCheck(cell.id, sum(map(len, expected.values())), tuple(differences), seen.text("stderr")[-4000:])


def _compare(probe: str, model: list[str], found: list[str]) -> list[Disagreement]:
    return [
        Disagreement(probe, *pair)
        for change, start, end, other_start, other_end in SequenceMatcher(None, model, found, False).get_opcodes()
        if change != "equal"
        for pair in zip_longest(model[start:end], found[other_start:other_end])
    ]
