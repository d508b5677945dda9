"""The supervisor's list of events. The reproducer could have written to it, so it is validated."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from xrepro.errors import InfrastructureError
from xrepro.trees import read_tail

_LIMIT = 32 << 20


@dataclass(frozen=True, kw_only=True)
class Event:
    """`crash` and `hang` come with a process; `death` is a crash that was seen only afterwards."""

    event: str
    pid: int = 0
    tid: int = 0
    program: str = ""
    executable: str = ""
    signal: str | None = None
    address: str = ""
    emulated: bool = False
    emulator_fault: bool = False
    ignored: bool = False
    snapshot: int | None = None
    whole: bool = True
    unreachable: bool = False
    printed: int | None = None  # bytes of stderr so far
    core: Literal["", "kept", "too-large", "missing", "no-room", "off"] = ""  # on a Mac
    # thread
    state: Literal["spinning", "blocked"] | None = None
    samples: str = ""
    # exec and cut
    path: str = ""
    machine: int = 0
    name: str = ""
    # end
    traced: bool = True
    hung: bool = False
    code: int | None = None
    stragglers: bool = False
    microseconds: int = 0


@dataclass(frozen=True)
class Observation:
    """One run of a reproducer, and the folder with all that it left."""

    folder: Path
    end: Event
    events: tuple[Event, ...] = field(repr=False)

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.event in kinds]

    def text(self, stream: str, limit: int = _LIMIT) -> str:
        return read_tail(self.folder / stream, limit)


def _fits(value: object, kind: Any) -> bool:
    if isinstance(kind, type):
        return isinstance(value, kind)
    return any(value == option if isinstance(option, str) else _fits(value, option) for option in get_args(kind))


def _event(line: str) -> Event:
    """By hand, since importing pydantic would cost more than a whole run of a small case."""
    known = {}
    for name, value in json.loads(line).items():
        if kind := Event.__annotations__.get(name):
            known[name] = bool(value) if kind is bool and value in (0, 1) else value
            if not _fits(known[name], kind):
                raise ValueError(name)
    return Event(**known)


def read_observation(folder: Path, complaints: str) -> Observation:
    """`complaints` is what the host and the supervisor printed, for when the list has no end."""
    try:
        events = tuple(_event(line) for line in read_tail(folder / "events", _LIMIT).split("\n") if line)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InfrastructureError(f"the supervisor's record is damaged. {complaints}".strip()) from error
    if not events or events[-1].event != "end":
        raise InfrastructureError(f"the reproducer's supervisor did not finish. {complaints}".strip())
    return Observation(folder, events[-1], events)
