"""What a run with the trait `jitter` is told, and what it says of its holds."""

import random
from dataclasses import dataclass

MOST_SEED = 999_999_999


@dataclass(frozen=True, kw_only=True)
class JitterPlan:
    seeds: tuple[int, ...] = ()  # the runs take them in turn. With none, each draws its own.
    only: tuple[str, ...] = ()  # the names of the moments to hold threads at, in place of those that the seed picks
    seconds: float = 0  # of each of those holds

    def seed_of(self, run: int) -> int:
        return self.seeds[run % len(self.seeds)] if self.seeds else random.randint(1, MOST_SEED)
