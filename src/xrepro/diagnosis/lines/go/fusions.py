"""Finds the lines whose fused multiply-add matters, with the switch that Go's compiler has for each place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from xrepro.diagnosis.lines.clue import Clue, Contrast, LineCure
from xrepro.diagnosis.lines.flag_bisect import fewest, passes_every_run
from xrepro.diagnosis.lines.sources import Line
from xrepro.diagnosis.lines.variant import build_logs, build_variant
from xrepro.model.platform import Trait
from xrepro.steps.build.environment import CellEnvironment
from xrepro.steps.execute.reproducer import Reproducer

_TRAIT = Trait(name="x_go_fusions")
# The calls that were inlined come first, with semicolons between, and the arithmetic itself last.
_REPORT = re.compile(r"^(.+?:\d+:\d+)(?: \[DISABLED\])? \[bisect-match 0x([\da-f]+)\]", re.MULTILINE)


def fusion_clues(contrast: Contrast, factor: str) -> Iterator[Clue]:
    if factor != "fp-contraction":
        return
    unfused = _build(contrast, "vn")
    hashes: dict[Line, set[str]] = {}
    for stack, found in _REPORT.findall(build_logs(unfused, "-build.log")):
        places = (place.rsplit(":", 2) for place in reversed(stack.split("; ")))
        if line := next(filter(None, (contrast.sources.line(path, int(number)) for path, number, _ in places)), None):
            hashes.setdefault(line, set()).add(found)

    def passes(lines: Sequence[Line]) -> bool:
        pattern = "q!" + "+".join(sorted(f"{int(each, 16) % 2**32:032b}" for line in lines for each in hashes[line]))
        is_cured = passes_every_run(_build(contrast, pattern), contrast.runs)
        contrast.say(f"without fusing {lines[0] if len(lines) == 1 else f'{len(lines)} lines'}: {_verb(is_cured)}")
        return is_cured

    # If this does not cure it, the arithmetic is the standard library's, and values lead to the call.
    if hashes and passes_every_run(unfused, contrast.runs):
        needed = fewest(sorted(hashes), [], passes, lambda line: (line.package, line.file))
        yield from (Clue(line, None, "is-fused", LineCure("unfused", len(needed) - 1)) for line in needed)


def _verb(passes: bool) -> str:
    return "passes" if passes else "fails"


def _build(contrast: Contrast, pattern: str) -> Reproducer:
    def adapt(environment: CellEnvironment) -> CellEnvironment:
        return replace(environment, env={**environment.env, "XREPRO_GO_OWN_FLAGS": f"-d=fmahash={pattern}"})

    return build_variant(contrast, contrast.failing, _TRAIT, adapt)
