"""The stages that name the size of `time_t` where no flag of the C compiler can change it."""

from dataclasses import replace

from xrepro.diagnosis.causes.changes import Changes
from xrepro.diagnosis.causes.conclusion import Conclusion
from xrepro.diagnosis.causes.experiments import LIKELY
from xrepro.diagnosis.causes.factors import Factor
from xrepro.diagnosis.causes.failing_cell import FailingCell
from xrepro.distributions.table import has_roots

_RUST_TIME = r"\b(time_t|timespec|timeval|tv_sec)\b|libc::(time|\w*time\w*_r|timegm|mktime)\b"
_RUST_OFFSET = r"\b(off_t|ino_t|rlim_t|st_size)\b|libc::[fl]?(stat|statv?fs|seek|truncate|mmap)\b"
_TIME = r"time_t|timeval|timespec|tv_sec|timeb\b"
# Debian 13 widened `time_t` on armhf, and not on i386.
_WIDE, _NARROW = ("debian13", "armhf"), (("debian12", "armhf"), ("debian13", "i386"))


def in_libc_crate(failing: FailingCell) -> list[Conclusion]:
    """The crate's switch widens `off_t` too, so the experiment confirms `time_t` only if nothing uses the other."""
    sources = failing.experiments.sources
    if not (factors := failing.curable("crate")):
        return []
    if not sources.dependencies_mention("(?i)gnu_time_bits", lambda package: package.name == "libc"):
        return _without_switch(failing, factors[0])

    def uses(pattern: str) -> int:
        """The program's own use counts for more than a dependency's."""
        return 2 * sources.mention(pattern) or sources.dependencies_mention(pattern, lambda each: each.name != "libc")

    time, offset = uses(_RUST_TIME), uses(_RUST_OFFSET)
    if time <= offset or not failing.cured(factors):
        return []
    if not offset:
        return [failing.cured_by(factors[0])]
    return [Conclusion(factors[0], "cured-with-offset", failing.cured_by(factors[0]).cells)]


def _without_switch(failing: FailingCell, factor: Factor) -> list[Conclusion]:
    """`time_t` then follows the word size. A project may use it anywhere, but a reproducer has it for a reason."""
    if failing.experiments.case.project or not failing.experiments.sources.mention(r"\btime_t\b"):
        return []
    by_words = [each for each in failing.arches.infer() if each.factor.name == "word-size"]
    return [replace(each, factor=factor) for each in by_words] + by_words


def in_prebuilt_code(failing: FailingCell) -> list[Conclusion]:
    """Python and packaged libraries have their system's size. Three cells tell it from the other differences."""
    experiments, factors = failing.experiments, failing.factors("release")
    if not (factors and has_roots(failing.cell.os) and failing.neighbour_passes()):
        return []
    own, sources = failing.facts["time_size"], experiments.sources
    if own == 64 and not (sources.mention(_TIME, also_python=True) or sources.dependencies_mention(_TIME)):
        return []  # one cell alone has this size, and could differ in anything
    sides: dict[bool, list[Changes]] = {True: [], False: []}
    for place, size in ((_WIDE, 64), *((each, 32) for each in reversed(_NARROW))):
        changes = (*failing.base, *place)
        if experiments.match(changes, LIKELY) != ("same" if size == own else "pass"):
            return []
        if experiments.result(changes).platform.get("time_size") != size:
            return []
        sides[size == own].append(changes)
    same, passing = (tuple(map(experiments.cell, sides[side])) for side in (True, False))
    return [
        Conclusion(factors[0], "time-pattern", tuple(dict.fromkeys((failing.cell, *same, *passing))), passing=passing)
    ]
