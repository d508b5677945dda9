"""What a cell's model of another system noted during one run. libsystem/core/rules.c has the format."""

import re
from collections import Counter
from dataclasses import dataclass

from xrepro.controller.file_trees import read_tail
from xrepro.steps.execute.events import Observation

CANNOT_MODEL = re.compile(r"xrepro: (cannot model .{1,300})")
_MOST_REFUSALS = 3  # of one rule: the last ones, which are nearest to the failure
_LARGEST = 8 << 20
_BOUNDED = ("icache", "jitprotect")


@dataclass(frozen=True)
class ModelLog:
    limits: tuple[str, ...] = ()  # each stopped a process, and starts with "cannot model"
    rules: tuple[str, ...] = ()  # that the program met
    refusals: tuple[tuple[str, str, list[tuple[str, int]]], ...] = ()  # rule, words, and each frame's file and address
    checks_ended: frozenset[str] = frozenset()  # the traits and rules that stopped checking before the program ended

    def __add__(self, later: "ModelLog") -> "ModelLog":
        limits, rules = dict.fromkeys((*self.limits, *later.limits)), {*self.rules, *later.rules}
        ended = self.checks_ended | later.checks_ended
        return ModelLog(tuple(limits), tuple(sorted(rules)), (*self.refusals, *later.refusals), ended)


def read_model_log(seen: Observation) -> ModelLog:
    limits = CANNOT_MODEL.findall(read_tail(seen.folder / "logs/cannot-model", _LARGEST))
    text = read_tail(seen.folder / "logs/.mac-rules", _LARGEST)
    refusals = {
        (rule, places): words for rule, words, places in re.findall(r"(?m)^refused\t(\w+)\t([^\t\n]*)(.*)", text)
    }
    counts, kept = Counter[str](), []
    for rule, places in reversed(refusals):
        counts[rule] += 1
        kept += [(rule, places)] * (counts[rule] <= _MOST_REFUSALS)
    return ModelLog(
        tuple(dict.fromkeys(limits)),
        tuple(sorted({*re.findall(r"(?m)^met\t(\w+)$", text), *counts})),
        tuple((rule, refusals[rule, places], _places(places)) for rule, places in kept),
        frozenset(read_tail(seen.folder / "logs/.checks-ended", _LARGEST).split()).intersection(_BOUNDED),
    )


def _places(fields: str) -> list[tuple[str, int]]:
    return [(path, int(address, 16)) for path, address in re.findall(r"\t([^\t]+)\t([0-9a-f]{1,16})\b", fields)]
