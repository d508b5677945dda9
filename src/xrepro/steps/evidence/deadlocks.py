"""Finds the threads of a hung process that wait for each other, and passes over those that only join them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile

from xrepro.model.crash import Crash, Thread, Wait
from xrepro.readers.signatures.crash_signature import function_name, own_frames
from xrepro.steps.evidence.crash_reader import Futex

_MUTEX = re.compile(r"\w*pthread_mutex_(cond_)?lock(_full)?")  # of these, only the C library's records its holder
_LOCK = re.compile(
    r"\w*pthread_(mutex_timedlock|rwlock_(rd|wr)lock)\w*|os_unfair_lock_lock"
    r"|std::sys::.*::(lock|read|write)_contended|std::sys::.*::RwLock::lock_contended|sync\.\(\*(RW)?Mutex\)\.R?Lock"
    r"|PyThread_acquire_lock_timed\w*|_PyParkingLot_Park"
)
_JOIN = re.compile(
    r"\w*pthread_(clock|timed)?join\w*|std::thread::scoped::scope|test::(console::)?run_tests\w*"
    r"|sync\.\(\*WaitGroup\)\.Wait|testing\.\(\*T\)\.Run|(Thread\.)?join|_shutdown"
)


def with_stuck_threads(hang: Crash, futexes: Mapping[int, Futex]) -> Crash:
    """Its `frames` become those of a thread in the deadlock, or else of the one that the others wait for."""
    first = hang.first_thread
    threads = {each.id: each for each in (first, *hang.threads)}
    if any(each.state != "blocked" for each in threads.values()):
        return hang
    waits = {key: wait for key, each in threads.items() if (wait := _wait_of(each, futexes.get(key or 0)))}
    own = [each for each in threads.values() if any(frame.file for frame in own_frames(each.frames))]
    # In the order of their code, so that every run names the same thread.
    own.sort(key=lambda each: (each is not first, [function_name(frame) for frame in own_frames(each.frames)]))
    cycles = (_cycle(each.id, waits) for each in own)
    deadlock = next(filter(None, cycles), None) or _without_holders(own, waits)
    stuck = threads[deadlock[0].thread_id] if deadlock else _awaited(first, own, waits)
    others = tuple(each for each in (first, *hang.threads) if each is not stuck)
    return replace(hang.on(stuck), threads=others, deadlock=tuple(deadlock))


def _wait_of(thread: Thread, futex: Futex | None) -> Wait | None:
    own = own_frames(thread.frames)[:1]
    inner = list(takewhile(lambda frame: frame not in own, thread.frames))
    names = [function_name(frame) for frame in inner]
    wait = Wait(thread_id=thread.id, on="lock", frame=own[0] if own else None)
    if any(map(_JOIN.fullmatch, names)):
        is_glibcs = futex and any("clockjoin" in name for name in names)  # which sleeps on the thread's id
        return replace(wait, on="join", holder=futex.value if futex and is_glibcs else None)
    if futex and any(map(_MUTEX.fullmatch, names)):
        return replace(wait, lock=futex.name, holder=futex.holder or None)
    is_pythons_condition = any((frame.file or "").endswith(".py") for frame in inner)  # which is made of a lock
    return wait if any(map(_LOCK.fullmatch, names)) and not is_pythons_condition else None


def _chain(start: int | None, waits: Mapping[int | None, Wait]) -> list[int | None]:
    """Each thread waits for the next. In a cycle, the last is there twice."""
    chain = [start]
    while chain.count(chain[-1]) == 1 and (wait := waits.get(chain[-1])) and wait.holder:
        chain.append(wait.holder)
    return chain


def _cycle(start: int | None, waits: Mapping[int | None, Wait]) -> list[Wait]:
    *chain, last = _chain(start, waits)
    return [waits[each] for each in chain] if last == start else []


def _without_holders(own: list[Thread], waits: Mapping[int | None, Wait]) -> list[Wait]:
    """Most languages' locks do not record their holder. If no thread is left to release one, it is a deadlock."""
    locks = [wait for each in own if (wait := waits.get(each.id)) and wait.on == "lock"]
    is_stuck = all(each.id in waits for each in own) and not any(wait.holder for wait in locks)
    return locks if is_stuck else []


def _awaited(first: Thread, own: list[Thread], waits: Mapping[int | None, Wait]) -> Thread:
    last = _chain(first.id, waits)[-1]
    if last in waits and waits[last].on == "join":  # of an unknown thread, so only a lone candidate will do
        candidates = [each for each in own if each.id not in waits]
        return candidates[0] if len(candidates) == 1 else first
    return next((each for each in own if each.id == last), first)
