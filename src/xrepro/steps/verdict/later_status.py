"""Whether a run's failing exit status is a further failure, or only passes on a crash or a suite's result."""

import signal
from collections.abc import Sequence
from itertools import takewhile, zip_longest

from xrepro.controller.file_trees import read_tail
from xrepro.model.crash import Crash
from xrepro.steps.execute.events import Event, Observation
from xrepro.steps.execute.exits import failing_exits

_SHELLS = ("sh", "dash", "bash", "ash", "ksh", "zsh", "busybox")


def is_further_failure(seen: Observation, crashes: Sequence[Crash], *, tests_failed: bool) -> bool:
    """Follows the status down from the first process. Where the supervisor saw too little, the answer is no."""
    deaths = [event for event in seen.of("crash") if event.alive and not event.ignored]
    suites = read_tail(seen.folder / "logs/.suites", 1 << 16).split()
    if not (suites if tests_failed else deaths):
        return False
    signals = [each.value for each in signal.Signals if any(death.signal == each.name for death in deaths)]
    alive = {pid for death in deaths for pid in death.alive.split()}
    chain = failing_exits(seen)
    if not tests_failed:  # a tool that said no before the crash, as `if grep -q` does, is not the status's source
        chain = list(takewhile(lambda each: each.after or not each.system, chain))
    if chain and not tests_failed and _is_of_a_later_program(chain, deaths[-1], signals):
        return True
    for process, child in zip_longest(chain, chain[1:]):
        if (process.code or 0) - 128 in signals or any(process.pid == crash.pid for crash in crashes):
            return False
        if tests_failed and str(process.pid) in suites:
            return False
        if process.program not in _SHELLS:
            # make or a pipeline's reader was there to see the crash. What started later failed by itself.
            if str(process.pid) in alive:
                return False
        elif not child:
            return process.code != 1 or not deaths or _printed_since(seen, deaths[-1], signals)  # `./a || exit 1`
        elif process.code not in (child.code, 1):
            return True
    return bool(chain)


def _is_of_a_later_program(chain: Sequence[Event], death: Event, signals: Sequence[int]) -> bool:
    """The status came from a program or script that began after the crash, and no test runner lies between."""
    *above, source = chain
    return (
        source.after == death.pid
        and str(source.pid) not in death.alive.split()
        and not (source.forked or source.followed)
        and not any((each.code or 0) - 128 in signals for each in chain)
        and all(each.program in (*_SHELLS, "timeout") for each in above)
    )


def _printed_since(seen: Observation, death: Event, signals: Sequence[int]) -> bool:
    """Anything but the shell's notice of the death."""
    notices = [signal.strsignal(number) or "" for number in signals]
    stdout, stderr = (seen.text(name).encode(errors="surrogateescape") for name in ("stdout", "stderr"))
    later = (stdout[death.printed_out :] + stderr[death.printed :]).decode(errors="replace")
    return any(not any(notice in line for notice in notices) for line in later.splitlines())
