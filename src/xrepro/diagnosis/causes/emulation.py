"""The stages for a failure that follows the emulator, and not the architecture that it emulates."""

import re

from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY
from xrepro.diagnosis.causes.factors import unlisted
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.model.result import Result

_READS_THE_TIME = (
    r"\b(clock|clock_gettime|gettimeofday|times?|getrusage|u?alarm|setitimer|u?sleep|nanosleep|monotonic|perf_counter)\s*\("
    r"|timed(wait|lock|join)|\bchrono\b|\bInstant\b|\btime\.(Now|After|Sleep)|(?i:timeout|deadline)"
)
_SPEAKS_OF_TIME = re.compile(r"slow|too long|timed?[ _-]?out|deadline|elapsed|\btook\b", re.IGNORECASE)
_SLOW_SECONDS = 0.1  # less than that is only the emulator's start
_MOST_SLOWDOWN = 50


def slow_emulator(failing: FailingCell) -> list[Conclusion]:
    """It comes before any cure, since every change that makes the program faster would look like one."""
    is_slow = failing.result.executor.emulates and _seconds(failing.result) >= _SLOW_SECONDS
    return any_emulator(failing) if is_slow and _is_timed(failing) and _hints_at_speed(failing) else []


def _hints_at_speed(failing: FailingCell) -> bool:
    """The experiment boots a virtual machine, so without a hint it waits until nothing else fits."""
    experiments, failure, native = failing.experiments, failing.result.failure, (*failing.base, "native")
    if failing.result.outcome == "hang":
        passes = experiments.match(native, chance=1) == "pass"
        return passes and _MOST_SLOWDOWN * _seconds(experiments.result(native)) > _seconds(failing.result)
    is_flaky = experiments.observed and experiments.observed.is_flaky
    return bool(
        failing.at_home or is_flaky or (failure and _SPEAKS_OF_TIME.search(failure.signature + failure.message))
    )


def any_emulator(failing: FailingCell) -> list[Conclusion]:
    """This machine's own architecture passes, and fails in the same way once it is emulated."""
    experiments, native = failing.experiments, (*failing.base, "native")
    if not failing.result.executor.emulates or experiments.match(native, LIKELY) != "pass":
        return []
    if experiments.match((*native, "emulated"), LIKELY) != "same":
        return []
    if found := qemu_user(failing):
        return found
    cells = experiments.cell(native), experiments.cell((*native, "emulated"))
    if _is_timed(failing):  # the experiment changes more than the speed, so that stays an inference
        return [Conclusion(unlisted("timing"), "slow-emulator", cells)]
    if experiments.match(native) != "pass":  # only a confirmed cause is worth so many runs
        return []
    return [Conclusion(unlisted("emulator"), "any-emulator", cells, confirmed=True)]


def qemu_user(failing: FailingCell) -> list[Conclusion]:
    if not failing.result.executor.in_process or not failing.passes_with("vm"):
        return []
    return [failing.confirmed(unlisted("emulator"), "real-kernel", "vm")]


def _is_timed(failing: FailingCell) -> bool:
    if failing.result.outcome == "hang":
        return True
    return failing.experiments.sources.mention(_READS_THE_TIME, also_python=True)


def _seconds(result: Result) -> float:
    return result.seconds / max(result.runs, 1)
