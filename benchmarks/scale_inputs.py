"""Large inputs for `list`, `merge` and `report`, shaped like those of real runs."""

import json
from dataclasses import replace
from pathlib import Path

from xrepro import __version__
from xrepro.model.crash import Crash, Frame
from xrepro.model.result import BuildRecord, Facts, Result, Run, Selection
from xrepro.store import dump_run

SHARDS = 10
CASES = 100
_ARCHES = ("x86_64", "i386", "arm64", "armhf", "riscv64")
_TOOLCHAINS = ("gcc", "clang")
_TRAITS = ("none", "schar", "uchar", "nofma", "wrapv")
_SYSTEMS = ("debian12", "debian13")
_FRAMES = 8
_BUILD = BuildRecord(
    cached=True,
    seconds=0,
    flags="-g3 -O0 -UNDEBUG",
    producers=("GNU C17 14.2.0 -mlittle-endian -mabi=lp64 -g3 -O0 -fasynchronous-unwind-tables",),
    source={"path": "/home/user/project", "digest": "5f" * 12, "commit": "c3" * 20},
)
_FACTS: Facts = {
    "kernel": "6.12.0",
    "packages": "9ce562527685",
    "qemu": "10.0.0",
    "machine": "aarch64",
    "byte_order": "little",
    "compiler": "gcc 14.2.0",
    "libc": "glibc 2.41",
    "word_size": 64,
    "page_size": 4096,
    "char_signed": False,
    "write_xor_execute": False,
}


def write_matrix(folder: Path, cells: int) -> None:
    """A matrix.yml of that many cells, a multiple of 100, with an `exclude`, suites and a case."""
    if cells < 100 or cells % 100:
        raise ValueError("the number of cells must be a multiple of 100")
    profiles = [f"p{number}" for number in range(cells // 100)]
    axes = {"os": _SYSTEMS, "arch": (*_ARCHES, "s390x"), "toolchain": _TOOLCHAINS, "traits": _TRAITS}
    sections = {
        "version": 1,
        "matrix": {**axes, "profile": profiles, "exclude": [{"arch": "s390x"}]},
        "profiles": {name: {"cflags": f"-O2 -D{name.upper()}"} for name in profiles},
        "suites": {"default": {"cells": ["debian13-*-gcc-*"]}, "pr": {"cells": [{"arch": ["x86_64", "arm*"]}]}},
    }
    (folder / "repro").mkdir(parents=True, exist_ok=True)
    (folder / "repro/ok.c").write_text("int main(void) { return 0; }\n")
    (folder / "matrix.yml").write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in sections.items()))


def write_shards(folder: Path, results: int) -> list[Path]:
    """Ten run folders with that many results in all, a multiple of 1,000.

    One result in ten is a crash with eight frames, and one in fifty another failure. Every result has its
    folder, with files that are empty, since `merge` links them and `report` does not read them.
    """
    if results < SHARDS * CASES or results % (SHARDS * CASES):
        raise ValueError("the number of results must be a multiple of 1,000")
    cells = [f"debian13-{_ARCHES[number % 5]}-gcc-p{number // 5}" for number in range(results // CASES)]
    planned = dict.fromkeys(cells, tuple(map(_case_name, range(CASES))))
    shards = []
    for index in range(SHARDS):
        shard = folder / f"shard-{index + 1}"
        found = [_result(cells[at], at, case) for at in range(index, len(cells), SHARDS) for case in range(CASES)]
        for result in found:
            for name in (*result.files, *(path for c in result.crashes for path in (c.core, c.executable) if path)):
                (shard / name).parent.mkdir(parents=True, exist_ok=True)
                (shard / name).write_bytes(b"")
        run = Run(
            id=f"20260101-000000-{index:03}",
            started="2026-01-01T00:00:00+00:00",
            seconds=600,
            xrepro=__version__,
            selection=Selection(shard=(index + 1, SHARDS), planned=planned),
            results=tuple(found),
        )
        (shard / "results.json").write_text(dump_run(run))
        shards.append(shard)
    return shards


def _case_name(number: int) -> str:
    return f"case-{number:03}"


def _result(cell: str, cell_number: int, number: int) -> Result:
    case = _case_name(number)
    home = f"{cell}/{case}"
    passed = Result(
        cell=cell,
        case=case,
        outcome="pass",
        verdict="ok",
        via="sandbox",
        execution="qemu-user",
        runs=1,
        counts={"pass": 1},
        exit_code=0,
        seconds=(cell_number + number) % 97 / 100,
        build=_BUILD,
        platform=_FACTS,
        rerun=f"xrepro run {cell} --case {case}",
        files=(f"{home}/case-build.log", f"{home}/case-commands.log"),
        notes=("a pass under qemu-user does not exercise the target's kernel, other page sizes or real timing",),
        case_digest=f"{number:012x}",
    )
    failed = replace(passed, verdict="unexpected", failures=1, notes=(), files=(*passed.files, f"{home}/stderr.log"))
    if (cell_number + number) % 10 == 0:
        output = "qemu: uncaught target signal 11 (Segmentation fault) - core dumped\n"
        crashed = replace(failed, outcome="crash", counts={"crash": 1}, exit_code=None, output=output)
        crashed = replace(crashed, crashes=(_crash(home, cell_number, number),))
        return replace(crashed, verdict="reproduced", expected="crash") if number % 2 else crashed
    if (cell_number + number) % 50 == 1:
        return replace(failed, outcome="fail", counts={"fail": 1}, exit_code=1, output=f"check {number} failed\n" * 5)
    return passed


def _crash(home: str, cell_number: int, number: int) -> Crash:
    names = [*(f"parse_{number}_{depth}" for depth in range(_FRAMES - 1)), "main"]
    frames = tuple(
        Frame(
            function=name,
            file="parser.c",
            line=100 + depth,
            path="/xrepro/build/src/parser.c",
            module="/xrepro/case/program",
            address=hex(0x7FDC44070000 + 4096 * cell_number + 64 * depth),
            arguments={"state": hex(0x4000800000 + cell_number), "depth": str(depth)},
            locals={"token": "0x0", "length": str(number)},
            source={line: f"    next = advance(state, token, {line});" for line in range(98 + depth, 103 + depth)},
        )
        for depth, name in enumerate(names)
    )
    return Crash(
        signal="SIGSEGV",
        signature=f"SIGSEGV in {' < '.join(names[:3])}",
        core=f"{home}/crash-1/core",
        executable=f"{home}/crash-1/sysroot/program",
        sysroot=f"{home}/crash-1/sysroot",
        frames=frames,
        program="program",
        pid=2,
    )
