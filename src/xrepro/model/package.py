"""A release of a dependency: a crate, a Go module or a Python package."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version}"
