"""The built-in values of each axis, read from the TOML files in this folder."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from xrepro.model.platform import Catalog, Machine
from xrepro.model.preset import Difference

_NO_EXTRAS = ConfigDict(extra="forbid")


@cache
def builtin_catalog() -> Catalog:
    axes = {
        axis: {name: {"name": name, **table} for name, table in _read(axis).items()}
        for axis in ("systems", "arches", "toolchains", "profiles", "traits", "presets")
    }
    for arch in axes["arches"].values():
        arch["qemu_notes"] = {number: names.split() for number, names in arch.get("qemu_notes", {}).items()}
    for preset in axes["presets"].values():
        preset["differences"] = [builtin_differences()[name] for name in preset["differences"]]
    adapter = TypeAdapter(list[Catalog], config=_NO_EXTRAS)  # it takes no settings for a bare dataclass
    return adapter.validate_python([axes | {"trait_sets": _read("trait_sets")}])[0]


def arch_aliases() -> dict[str, str]:
    return {alias: arch.name for arch in builtin_catalog().arches.values() for alias in arch.aliases}


@cache
def machines() -> dict[str, Machine]:
    return TypeAdapter(dict[str, Machine], config=_NO_EXTRAS).validate_python(_read("machines"))


@cache
def builtin_differences() -> dict[str, Difference]:
    return TypeAdapter(dict[str, Difference], config=_NO_EXTRAS).validate_python(_read("differences"))


def _read(name: str) -> dict[str, Any]:
    """NAME.toml, or all the files of the folder NAME."""
    here = Path(__file__).parent
    files = [*here.glob(f"{name}.toml"), *sorted(here.glob(f"{name}/*.toml"))]
    return {key: value for file in files for key, value in tomllib.loads(file.read_text(encoding="utf-8")).items()}
