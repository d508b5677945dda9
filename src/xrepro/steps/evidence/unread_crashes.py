"""A loop can crash more often than a run keeps snapshots. The crashes past that cap are known only by their marks."""

from collections.abc import Sequence
from dataclasses import replace

from xrepro.model.crash import Crash
from xrepro.readers.signatures.crash_signature import asserted
from xrepro.steps.execute.events import Observation
from xrepro.steps.execute.supervisor import SNAPSHOTS

_NOTE = f"one run keeps at most {SNAPSHOTS} processes, so this is the stack of earlier crashes that looked alike"


def why_unread(seen: Observation) -> str:
    kept = sum(event.snapshot is not None for event in seen.of("crash", "hang"))
    return f"no backtrace: the run had already kept {kept} processes"


def with_unread_repeats(crashes: Sequence[Crash], seen: Observation) -> list[Crash]:
    """One that has the marks of several crashes that were read, all of one signature, gets that signature."""
    events = {event.pid: event for event in seen.of("crash")}

    def marks(crash: Crash) -> object:
        address = events[crash.pid].address if crash.pid in events else ""
        # Only a low address is the same in each process, since the others are randomised.
        return crash.program, crash.signal, address if len(address) <= 4 else "high", asserted(crash.message or "")

    def completed(crash: Crash) -> Crash:
        event = events.get(crash.pid or 0)
        if crash.frames or not event or event.snapshot is not None or event.unreachable:
            return crash
        alike = [other for other in crashes if other.frames and marks(other) == marks(crash)]
        if len(alike) < SNAPSHOTS // 2 or len({other.signature for other in alike}) > 1:
            return crash
        return replace(crash, signature=alike[0].signature, frames=alike[0].frames, kind=alike[0].kind, notes=(_NOTE,))

    return list(map(completed, crashes))
