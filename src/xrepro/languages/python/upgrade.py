"""What pip is asked for when one package is to be newer."""

import re
from collections.abc import Iterable
from dataclasses import replace

from xrepro.languages.python.requirements import Wishes, name_of
from xrepro.model.package import Package, Upgrade


def with_newer_package(wishes: Wishes, upgrade: Upgrade, usual: Iterable[Package]) -> Wishes:
    """The others stay at their `usual` versions."""
    name, version = upgrade.package.name, upgrade.package.version
    series = re.match(r"(0\.)?\d+", version)
    newer = f">{version}" + (f",=={series[0]}.*" if series and upgrade.is_compatible else "")

    def without_it(lines: Iterable[str]) -> list[str]:
        return [line for line in lines if name_of(line) != name]

    # Its extras stay.
    asked = (re.findall(r"^[\w.-]+\s*(?:\[.*?\])?", line.strip())[0] for line in wishes.lines if name_of(line) == name)
    return replace(
        wishes,
        lines=[*without_it(wishes.lines), *(each + newer for each in (name, *asked))],
        pins=without_it([*wishes.pins, *(f"{each.name}=={each.version}" for each in usual)]),
        overrides=[*without_it(wishes.overrides), name + newer],
        as_of=str(upgrade.day),
    )
