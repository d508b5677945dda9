"""What a run left besides crashes: the project's own test results, logs, and things worth a remark."""

from collections.abc import Iterator
from pathlib import Path

from xrepro.build.case import ReadyCase
from xrepro.execute import supervised
from xrepro.execute.events import Observation
from xrepro.model.case import Case
from xrepro.model.result import ProjectTest
from xrepro.trees import read_tail, regular_files

STDOUT = "-"  # among `collect.tap`, the reproducer's own output


def project_tests(seen: Observation, case: Case) -> tuple[tuple[ProjectTest, ...], list[str]]:
    """The tests, and what could not be read."""
    tests: list[ProjectTest] = []
    complaints = []
    patterns = [*case.collect.junit, *case.collect.tap]
    if patterns:
        from xrepro.readers.project_tests import read_junit, read_tap
    for index, pattern in enumerate(patterns):
        folder = seen.folder / "collected" / str(index)
        files = (
            {"stdout": seen.folder / "stdout"} if pattern == STDOUT else {n: folder / n for n in regular_files(folder)}
        )
        if not files:
            complaints.append(f"no file matched {pattern}")
        for name, path in files.items():
            try:
                if index < len(case.collect.junit):
                    tests += read_junit(path.read_bytes(), name)
                else:
                    tests += read_tap(read_tail(path, supervised.COLLECTED_BYTES), name)
            except ValueError as error:
                complaints.append(f"cannot read {name}: {error}")
    return tuple(tests), complaints


def remarks(seen: Observation, ready: ReadyCase) -> Iterator[str]:
    if not seen.end.traced:
        yield "ptrace is not allowed here, so only the death of the outermost process could be seen"
    if seen.of("handed-over") and not ready.bench.env["UNDER"] and "-fsanitize" not in ready.bench.station.cell.flags:
        yield "the case ran a debugger or tracer of its own, under which a crash can go unseen"
    if seen.end.stragglers:
        yield "processes that were still running in the background were ended"
    if ignored := sorted({event.program for event in seen.of("crash") if event.ignored}):
        yield f"ignored the crash of {', '.join(ignored)}"
    for event in seen.of("cut")[:5]:
        if event.name in ("stdout", "stderr"):
            yield f"{event.name} was cut at its cap of {supervised.OUTPUT_BYTES >> 20} MiB"
        else:
            cap = f"{supervised.COLLECTED_BYTES >> 20} MiB and 200 folders deep"
            yield f"{event.name} was left out: collected files are capped at {cap}"
    logs = seen.folder / "logs"
    for name in regular_files(logs):
        if name.startswith("valgrind.") and name.endswith(".log"):
            from xrepro.readers import read_valgrind_errors

            for error in read_valgrind_errors(read_tail(logs / name, 8 << 20))[:5]:
                yield f"Valgrind reported {error.signature}"


def files_to_keep(seen: Observation) -> Iterator[tuple[Path, str]]:
    """Each file, and its name in the case's folder."""
    for stream in ("stdout", "stderr"):
        if seen.text(stream, 1):
            yield seen.folder / stream, f"{stream}.log"
    for name in regular_files(seen.folder / "logs"):
        if not name.startswith(".") and ".core." not in name:  # Valgrind's core lives on in ours
            yield seen.folder / "logs" / name, f"logs/{name}"
    for name in regular_files(seen.folder / "collected"):
        yield seen.folder / "collected" / name, f"files/{name.partition('/')[2]}"
