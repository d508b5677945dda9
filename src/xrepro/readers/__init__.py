"""Crash reports of other tools, read into the one crash model. The text is untrusted."""

from dataclasses import replace

from xrepro.model.crash import Crash
from xrepro.readers import valgrind
from xrepro.readers.cells import nearest_cell
from xrepro.readers.signatures.crash_signature import signature
from xrepro.readers.text import report_lines

__all__ = ["nearest_cell", "read_report", "read_sample", "read_valgrind_errors"]


def read_report(text: str, *, errors: bool = False) -> tuple[Crash, ...]:
    """Every crash that the text reports. With `errors`, Valgrind's errors count if nothing crashed."""
    from xrepro.readers import jvm, macos_ips, macos_text, sanitizers, thread_sanitizer  # few runs have a report

    lines = report_lines(text)
    # Console's copy of a report holds both forms, and the second may be cut off.
    macos = max(macos_ips.read(lines), macos_text.read(lines), key=lambda found: [*map(_depth, found)])
    crashes = [*sanitizers.read(lines), *thread_sanitizer.read(lines), *jvm.read(lines), *valgrind.read(lines), *macos]
    return _signed(valgrind.read_errors(lines) if errors and not crashes else crashes)


def read_sample(text: str) -> tuple[Crash, ...]:
    """What macOS's `sample` saw, as a hang. The text alone does not say that it was one."""
    from xrepro.readers import macos_sample

    return _signed(macos_sample.read(report_lines(text)))


def read_valgrind_errors(text: str) -> tuple[Crash, ...]:
    """Valgrind's errors and definite leaks, fatal or not. Each has a `kind` and no signal."""
    return _signed(valgrind.read_errors(report_lines(text)))


def _depth(crash: Crash) -> tuple[bool, bool]:
    return bool(crash.frames), not crash.notes


def _signed(crashes: list[Crash]) -> tuple[Crash, ...]:
    return tuple(replace(crash, signature=signature(crash)) for crash in crashes)
