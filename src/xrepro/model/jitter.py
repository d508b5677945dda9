"""What a run with the trait `jitter` is told."""

import random
from dataclasses import dataclass

NEW_SEED, MOST_SEED = 0, 999_999_999
LONGEST_HOLD = 0.4  # seconds


@dataclass(frozen=True, kw_only=True)
class JitterPlan:
    seeds: tuple[int, ...] = (NEW_SEED,)  # the runs take them in turn
    only: str | None = None  # the name of the one hold to make, at its longest, in place of those that the seed picks
    saves_stacks: bool = False  # of the threads that this hold concerns

    def seed_of(self, run: int) -> int:
        return self.seeds[run % len(self.seeds)] or random.randint(1, MOST_SEED)
