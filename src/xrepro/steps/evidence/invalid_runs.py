"""Runs that say nothing of the program, whatever it did in them."""

import re
from pathlib import Path

from xrepro.model.platform import Arch
from xrepro.platforms import builtin_catalog
from xrepro.steps.execute.events import Observation

# A reproducer may call cargo, which builds its build scripts and the tests of macros for the machine that compiles.
# So does go with its tool for coverage.
_TOOLS_OWN = re.compile(r"/(debug|release)/(build|deps)/[^/]+-[0-9a-f]{16}\b|/([0-9a-f]{64}-d|b\d+/exe)/covdata$")


def emulator_death(seen: Observation) -> str | None:
    for event in seen.of("crash"):
        if event.emulator_fault or (event.emulated and "QEMU internal SIG" in seen.text("stderr", 1 << 16)):
            return f"the emulator itself died of {event.signal} while it ran {event.program}"
    return None


def stray_program(seen: Observation, arch: Arch, places: tuple[str, ...]) -> str | None:
    """One of another architecture, in the folders that the case could have put it in."""
    for event in seen.of("exec"):
        if event.machine != arch.elf_machine and event.path.startswith(places) and not _TOOLS_OWN.search(event.path):
            names = [other.name for other in builtin_catalog().arches.values() if other.elf_machine == event.machine]
            return f"{Path(event.path).name} is a program for {''.join(names) or 'another machine'}, not {arch.name}"
    return None
