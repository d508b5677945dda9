"""The operating systems that a reproducer can run on, by the name that a cell's target gives."""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from xrepro.operating_systems.contract import OperatingSystem

# By name, since most runs need only one, and imports are most of a rerun's time.
OPERATING_SYSTEMS = {
    "macos": "xrepro.operating_systems.macos.system:MacOS",
    "macmodel": "xrepro.operating_systems.macmodel.system:MacModel",
    "linux": "xrepro.operating_systems.linux.system:Linux",
}


@cache
def operating_system(name: str) -> OperatingSystem:
    system: OperatingSystem = resolve_name(OPERATING_SYSTEMS[name])()
    return system


def system_of_core(folder: Path) -> OperatingSystem:
    """gdb gets a folder that no system knows, and says what is wrong with it."""
    systems = map(operating_system, OPERATING_SYSTEMS)
    return next((each for each in systems if each.wrote_core(folder)), operating_system("linux"))
