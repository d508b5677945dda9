"""Follows the address that a 64-bit atomic operation panics at back to the declaration of its field."""

from collections.abc import Iterator

from xrepro.diagnosis.lines.clue import Clue, Contrast, Declares
from xrepro.diagnosis.lines.go.recording import GoFlag, fewest_tests, traced_build
from xrepro.diagnosis.lines.trace_file import Kind
from xrepro.diagnosis.lines.value_trace import traced_run

_WITHIN = range(256)  # bytes from a field's start, where it is a struct that holds the number


def field_clues(contrast: Contrast, factor: str) -> Iterator[Clue]:
    if factor != "alignment":
        return
    build, tests = traced_build(contrast, contrast.failing), fewest_tests(contrast)
    trace = traced_run(
        build, None, build.case.timeout, wanted=("fail", "crash"), tries=contrast.runs, tests=tests
    ).trace
    sites = sorted((site for site in trace.sites.values() if site.flags & GoFlag.MISALIGNED), key=lambda s: s.began)
    for operation in (site for site in sites if site.kind == Kind.CALL):
        fields = [site for site in sites if site.kind == Kind.LOAD and operation.value - site.value in _WITHIN]
        fields.sort(key=lambda site: (not site.flags & GoFlag.BADLY_PLACED, -site.value, -site.began))
        used = contrast.sources.line(operation.path, operation.line)
        if used and fields and (declared := contrast.sources.line(fields[0].path, fields[0].line)):
            yield Clue(declared, None, Declares(used, "misplaced"), fits=True)
            return
