"""The supervisor's list of events. Where the host does not isolate, a reproducer could write to it: it is validated."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import StrictInt, TypeAdapter

from xrepro.controller.file_trees import read_tail
from xrepro.errors import InfrastructureError
from xrepro.hosts.limits import describe_excess

_LIMIT = 32 << 20
_START = '{"event":'


@dataclass(frozen=True, kw_only=True)
class Event:
    """`crash`, `hang`, `caught` and `exiting` come with a process. `death` is a crash that was seen only afterwards."""

    event: str
    pid: StrictInt = 0
    tid: StrictInt = 0
    program: str = ""
    executable: str = ""
    signal: str | None = None
    address: str = ""  # of a fault, or for `waiting` the first argument of a thread's system call
    emulated: bool = False
    system: bool = False  # a shell or tool of the system, and nothing that the case built
    emulator_fault: bool = False
    ignored: bool = False
    own_child: bool = False  # its parent runs the same program
    snapshot: StrictInt | None = None
    whole: bool = True
    unreachable: bool = False
    printed: StrictInt | None = None  # bytes of stderr so far
    printed_out: StrictInt = 0  # and of stdout
    alive: str = ""  # the ids of all the run's processes at a crash
    core: Literal["", "kept", "too-large", "missing", "no-room", "off"] = ""  # on a Mac
    # thread
    state: Literal["spinning", "blocked"] | None = None
    waits: bool = False  # for a child or a descriptor
    private_pipe: bool = False  # that descriptor leads to no other process
    samples: str = ""
    # exit, with a status other than 0
    parent: StrictInt = 0
    after: StrictInt = 0  # the process that had crashed last
    forked: bool = False  # after a crash: it is a copy of its parent, as a subshell is
    followed: bool = False  # by the end of another child of its parent
    faulted: bool = False  # and caught it
    # exec and cut
    path: str = ""
    machine: StrictInt = 0
    name: str = ""
    # jitter. `held` has a name and microseconds, and `witness` has a process and, as its name, its part in a hold.
    seed: StrictInt = 0
    # end
    traced: bool = True
    hung: bool = False
    code: StrictInt | None = None
    stragglers: bool = False
    microseconds: StrictInt = 0
    busy_microseconds: StrictInt | None = None  # of processor time
    limit: str = ""  # the one that it was stopped at
    most: StrictInt = 0


_EVENT = TypeAdapter(Event)


@dataclass(frozen=True)
class Observation:
    """One run of a reproducer, and the folder with all that it left."""

    folder: Path
    end: Event
    events: tuple[Event, ...] = field(repr=False)

    @property
    def excess(self) -> str | None:
        """Why the run was stopped, if it passed a limit."""
        return describe_excess("the reproducer", self.end.limit, self.end.most) if self.end.limit else None

    @property
    def seed(self) -> int | None:
        """Of the trait jitter."""
        return next((event.seed for event in self.of("jitter")), None)

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.event in kinds]

    def text(self, stream: str, limit: int = _LIMIT) -> str:
        """A byte that is not UTF-8 becomes a lone surrogate, which the reports spell out."""
        return read_tail(self.folder / stream, limit, "surrogateescape")

    def tails(self, limit: int) -> tuple[str, str]:
        return self.text("stdout", limit), self.text("stderr", limit)


def read_runs(log: Path, status: int | None) -> list[tuple[Event, ...]]:
    """Each run's events, from all that the supervisor and its host printed."""
    lines = read_tail(log, _LIMIT).split("\n")
    said = "\n".join(line for line in lines if line and not line.startswith(_START))[-2000:]
    complaints = "It passed its own deadline." if status is None else said
    runs: list[list[Event]] = [[]]
    try:
        if lines[1:] and log.stat().st_size > _LIMIT:
            raise ValueError("its start is lost")
        for event in (_EVENT.validate_python(json.loads(line)) for line in lines if line.startswith(_START)):
            runs[-1].append(event)
            if event.event == "end":
                runs.append([])
    except (ValueError, RecursionError) as error:
        raise InfrastructureError(f"the supervisor's record is damaged. {complaints}".strip()) from error
    if runs.pop() or not runs or status != 0:
        raise InfrastructureError(f"the reproducer's supervisor did not finish. {complaints}".strip())
    return [tuple(events) for events in runs]
