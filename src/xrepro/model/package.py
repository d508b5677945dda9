"""A release of a dependency: a crate, a Go module or a Python package."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Package:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Upgrade:
    """Asks for the newest release in place of this one."""

    package: Package
    is_compatible: bool  # only as far as its version promises the same interface
    day: date  # a fetch of another day may have missed a release
    builds: bool = True  # the case does so with the old release, which can then be installed first
