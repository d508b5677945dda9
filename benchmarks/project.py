"""A user's project on disk, and the real command run on it."""

import json
import sys
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.figures import Cost, cost_of

XREPRO = Path(sys.executable).with_name("xrepro")
ARM64 = "debian13-arm64-gcc-debug"
PASSES = "int main(void) { return 0; }\n"
CRASHES = "int main(void) { return *(volatile int *)0; }\n"
CHECKOUT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Project:
    folder: Path

    def write(self, files: Mapping[str, str]) -> "Project":
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        return self

    def run(
        self, *arguments: str, outcome: str = "pass", cached: bool | None = None, cache: Path | None = None
    ) -> float:
        return self.cost(*arguments, outcome=outcome, cached=cached, cache=cache).seconds

    def cost(
        self,
        *arguments: str,
        command: str = "run",
        outcome: str = "pass",
        cached: bool | None = None,
        cache: Path | None = None,
    ) -> Cost:
        """Of the whole command, which must have had that outcome and have built, or not, as said."""
        env = {"XREPRO_CACHE": str(cache)} if cache else {}
        cost = cost_of([XREPRO, command, *arguments], cwd=self.folder, env=env, status=int(outcome != "pass"))
        if not self.results():
            raise SystemExit("the benchmark ran nothing")
        for result in self.results():
            traced = outcome != "crash" or any(crash["frames"] for crash in result["crashes"])
            if result["outcome"] != outcome or not traced or cached not in (None, result["build"]["cached"]):
                raise SystemExit(f"the benchmark did other work than it meant to: {result}")
        return cost

    def results(self) -> list[dict[str, Any]]:
        results: list[dict[str, Any]] = json.loads((self.folder / "reports/latest/results.json").read_text())["results"]
        return results


def never_seen() -> str:
    """A comment in C, which keeps a file from being found in the cache."""
    return f"/* {uuid.uuid4().hex} */\n"
