"""The supervisor is a C program that runs a reproducer and reports what befalls it. Each operating system has one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from xrepro.hosts.contract import Share
from xrepro.steps.build.environment import CellEnvironment

SHARED_SOURCES = Path(__file__).with_name("supervisor_shared")
SNAPSHOTS = 8
SNAPSHOTS_TO_CHECK = 200  # where each crash's stack decides the verdict
SNAPSHOT_BYTES = 512 << 20
OUTPUT_BYTES = 16 << 20
COLLECTED_BYTES = 256 << 20
GRACE_SECONDS = 2
# How many failing exits and caught faults a run saves. A run that passes in the end has paid for them too.
SavedExits = Literal["none", "few", "all"]


@dataclass(frozen=True)
class Supervisor(ABC):
    share: Share  # holds the compiled program, which is named `supervisor`
    evidence_seconds: ClassVar[int]  # what its snapshots may take on top of the deadline

    @abstractmethod
    def options(self, environment: CellEnvironment, exits: SavedExits) -> dict[str, object]:
        """Its own options, which go over those that all supervisors take."""

    def adapt(self, environment: CellEnvironment, argv: tuple[str, ...]) -> tuple[CellEnvironment, tuple[str, ...]]:
        """Whatever must change for the reproducer's variables to reach it."""
        return environment, argv
