"""The commands that no other benchmark times, each on a small input and a large one."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Row, cost_of, in_turns
from benchmarks.plain import Plain
from benchmarks.project import ARM64, XREPRO, Project, never_seen
from benchmarks.scale_inputs import write_matrix, write_shards
from xrepro.controller.cache import Cache
from xrepro.controller.file_trees import remove_tree

_GIT = "git -c user.name=Bench -c user.email=bench@example.org -c gc.auto=0"
_REPORT = """\
==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x10 at pc 0x1 bp 0x2 sp 0x3
READ of size 4 at 0x10 thread T0
    #0 0x1 in parse /src/parse.c:7
    #1 0x2 in main /src/main.c:3

SUMMARY: AddressSanitizer: heap-buffer-overflow /src/parse.c:7 in parse
"""


def commands(folder: Path, rounds: int) -> Iterator[Row]:
    for part in (_on_a_project, _on_a_matrix, _on_results, _bisect):
        for size in (0, 1):
            (place := folder / f"{part.__name__}-{size}").mkdir()
            yield from part(place, size, rounds)


def _timed(work: str, folder: Path, rounds: int, *arguments: str | Path, status: int = 0) -> Row:
    return Row(work, [cost_of([XREPRO, *arguments], cwd=folder, status=status).seconds for _ in range(rounds)])


def _on_a_project(folder: Path, size: int, rounds: int) -> Iterator[Row]:
    files = (10, 10_000)[size]
    of = f"in a project of {files:,} files"
    project = Project(folder / "project").write({"Makefile": "demo: demo.c\n", "demo.c": _program(is_bad=True)})
    project.write({f"d{number // 100}/f{number}.h": never_seen() * 80 for number in range(files)})
    cost_of(["sh", "-c", f"git init -q && git add . && {_GIT} commit -qm All"], cwd=project.folder)
    yield Row(f"`init` {of}", [cost_of([XREPRO, "init"], cwd=project.folder).seconds])
    project.write({"repro/demo.sh": "$BUILD/demo\n"}).run(ARM64, "--case", "demo", outcome="crash")
    yield _timed(f"`run` again {of}", project.folder, rounds, "run", ARM64, "--case", "demo", status=1)
    yield _timed(f"`shell` {of}", project.folder, rounds, "shell", ARM64)
    yield _timed(f"`debug` {of}", project.folder, rounds, "debug", ARM64, "demo")
    yield _timed(f"`explain` {of}", project.folder, 1, "explain", ARM64, "demo")
    ours, theirs = in_turns(
        1,
        lambda: cost_of([XREPRO, "bundle", ARM64, "demo", "-o", folder / "a.xrepro"], cwd=project.folder).seconds,
        lambda: cost_of(["git", "archive", "-o", folder / "a.tar.gz", "HEAD"], cwd=project.folder).seconds,
    )
    yield Row(f"`bundle` {of}", ours, "`git archive`, which runs nothing", theirs)
    yield _timed("`replay` of that bundle", folder, rounds, "replay", "a.xrepro")


def _on_a_matrix(folder: Path, size: int, rounds: int) -> Iterator[Row]:
    cells = (100, 10_000)[size]
    write_matrix(folder, cells)
    cost_of(["git", "init", "-q"], cwd=folder)
    install = ("--install", "https://example.org/xrepro.git")
    yield _timed(f"`ci github` for {cells:,} cells", folder, rounds, "ci", "github", *install)
    yield _timed(f"`doctor` of one cell among {cells:,}", folder, rounds, "doctor", ARM64)
    if not size:
        yield _timed("`provision --check` of this machine", folder, 1, "provision", ARM64, "--check")
        cost_of([XREPRO, "check-model"], cwd=folder)  # builds the probes
        yield _timed("`check-model` of the Mac model", folder, rounds, "check-model")
        gc = _timed("`gc --dry-run` of the cache", folder, 1, "gc", "--dry-run")
        yield Row(gc.work, gc.ours, "`du`", [cost_of(["du", "-s", Cache().root]).seconds])


def _on_results(folder: Path, size: int, rounds: int) -> Iterator[Row]:
    results, lines = (1_000, 30_000)[size], (10, 200_000)[size]
    write_shards(folder / "runs", results)
    yield _timed(f"`history` of {results:,} results", folder, rounds, "history", "runs")
    remove_tree(folder / "runs")
    (folder / "log.txt").write_text("test 12 of the suite passed in 0.01 s\n" * lines + _REPORT)
    yield _timed(f"`triage` of a log of {lines:,} lines", folder, rounds, "triage", "log.txt")


def _bisect(folder: Path, size: int, rounds: int) -> Iterator[Row]:
    commits, source = (8, 256)[size], folder / "source"
    project = Project(folder).write({"matrix.yml": "project: {source: {path: source}}", "repro/demo.sh": "$BUILD/demo"})
    project.write({"source/Makefile": "demo: demo.c\n", "source/.gitignore": "demo\n"})
    cost_of(["git", "init", "-q"], cwd=source)
    for number in range(commits):
        project.write({"source/demo.c": _program(is_bad=number >= commits // 3)})
        cost_of(["sh", "-c", f"git add . && {_GIT} commit -qm {number} && git tag n{number}"], cwd=source)
    culprit = cost_of(["git", "rev-parse", f"n{commits // 3}"], cwd=source).output.strip()
    ours = cost_of([XREPRO, "bisect", ARM64, "demo", "--good", "n0", "--bad", "HEAD"], cwd=folder)
    found = cost_of(["sh", "-c", "git bisect start HEAD n0"], cwd=source).seconds
    plain = Plain(ARM64)
    said = ""
    while "is the first bad" not in said:
        seconds, said = _bisect_step(plain, source)
        found += seconds
    if culprit[:10] not in ours.output or culprit not in said:
        raise SystemExit(f"bisect named another commit:\n{ours.output[-1000:]}")
    yield Row(f"`bisect` of {commits} commits", [ours.seconds], "`git bisect` with QEMU", [found])


def _bisect_step(plain: Plain, source: Path) -> tuple[float, str]:
    seconds = plain.run('make -B CC="$CC"; if ./demo; then echo good; else echo bad; fi >verdict', source)
    step = cost_of(["git", "bisect", (source / "verdict").read_text().strip()], cwd=source)
    return seconds + step.seconds, step.output


def _program(*, is_bad: bool) -> str:
    """If it is bad, it fails where `char` is unsigned."""
    kind = "char" if is_bad else "int"
    return f"{never_seen()}#include <assert.h>\nint main(void) {{\n    {kind} end = -1;\n    assert(end == -1);\n}}\n"
