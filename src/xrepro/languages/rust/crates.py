"""Fetches a project's crates, and says which rustc it and they need."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from xrepro.controller.file_trees import read_tail
from xrepro.languages.dependencies import Dependencies, PackageFile, Step, Steps
from xrepro.languages.rust.cargo_settings import index_settings, is_vendored, project_settings
from xrepro.model.package import Package
from xrepro.toolchains.demands import Demand, numbers, require

_EDITIONS = {"2015": "1.0", "2018": "1.31", "2021": "1.56", "2024": "1.85"}
_LOCK_FORMATS = {"1": "1.0", "2": "1.41", "3": "1.53", "4": "1.78"}
_RESOLVED = re.compile(r".*dependencies|target|patch|replace|features|workspace")


def fetch_crates(source: Path, steps: Steps) -> Dependencies:
    rustc = re.findall(r"^rustc (\S+)", steps.ask("rustc -V"), re.MULTILINE)[0]
    manifests = {str(path.relative_to(source)): _table(path) for path in _manifests(source)}
    for demand in demands(source):  # for a crate inside another language's project
        if demand.strength == "need":
            require(demand, rustc)

    settings, lock = project_settings(source), read_tail(source / "Cargo.lock", 64 << 20)
    # The manifests count too, since a lock file may be missing or out of date.
    wishes = {name: {key: table[key] for key in table if _RESOLVED.fullmatch(key)} for name, table in manifests.items()}
    key, found = repr((rustc, lock, wishes, settings)), Dependencies()
    if not is_vendored(settings):
        step = Step(name="crates", key=key, command="xrepro-cargo-fetch", what="the crates", with_source=True)
        step = replace(step, is_source=True, seems_empty="\nsource = " not in lock)
        crates = steps.fetch(step, lambda: index_settings(settings, steps))
        found = Dependencies((crates,), {"XREPRO_CRATES": steps.place(crates)})
        manifests |= {str(path): _table(path) for path in sorted(crates.path.glob("vendor/*/Cargo.toml"))}
    _require_for_packages(list(manifests.values()), rustc, key, found, steps)
    return found


def package_file(tree: Path, name: str) -> PackageFile | None:
    """`cargo vendor` leaves a checksum at the top of each crate."""
    for folder in reversed(Path(name).parents):
        if (tree / folder / ".cargo-checksum.json").is_file():
            return PackageFile(package_of(tree / folder), str(Path(name).relative_to(folder)))
    return None


@lru_cache(maxsize=1024)
def package_of(crate: Path) -> Package:
    about = _within(_table(crate / "Cargo.toml"), "package")
    return Package(str(about.get("name", crate.name)), str(about.get("version", "0.0.0")))


def demands(source: Path) -> Iterator[Demand]:
    manifest = _table(source / "Cargo.toml")
    packages = _within(manifest, "package"), _within(manifest, "workspace", "package")
    for package in packages:
        if isinstance(version := package.get("rust-version"), str):
            yield Demand("rust", f">={version}", "the rust-version in Cargo.toml")
        if isinstance(edition := package.get("edition"), str) and edition.isdecimal():
            yield _first_with(_EDITIONS, edition, f"edition {edition}")
    if found := re.search(r"^version = (\d+)$", read_tail(source / "Cargo.lock", 64 << 20), re.MULTILINE):
        yield _first_with(_LOCK_FORMATS, found[1], f"version {found[1]} of Cargo.lock")
    for name in filter(lambda name: (source / name).is_file(), ("rust-toolchain", "rust-toolchain.toml")):
        text = read_tail(source / name, 1 << 16)
        channel = str(_within(_table(source / name), "toolchain").get("channel", text.strip()))
        if pinned := re.match(r"\d+\.\d+(\.\d+)?", channel):
            yield Demand("rust", f"=={pinned[0]}.*", name, "wish")
            if not any("rust-version" in package for package in packages):  # a pin is often just the latest
                yield Demand("rust", f">={pinned[0]}", name, "pin")
        # Many ask for it only to format their code.
        elif (nightly := re.match(r"nightly(-[\d-]{10})?", channel)) and _uses_features(source):
            yield Demand("rust", "", name, channel=nightly[0])
        return  # rustup reads only the first


def _first_with(known: dict[str, str], name: str, what: str) -> Demand:
    """One that is newer than any known here is left for cargo to judge."""
    return Demand("rust", f">={known.get(name, max(known.values(), key=numbers))}", what)


def _uses_features(source: Path) -> bool:
    roots = (path.parent / "src" / name for path in _manifests(source) for name in ("lib.rs", "main.rs"))
    return any(re.search(r"^#!\[feature\(", read_tail(path, 1 << 22), re.MULTILINE) for path in roots)


def _require_for_packages(
    manifests: list[dict[str, Any]], rustc: str, key: str, found: Dependencies, steps: Steps
) -> None:
    """A lock file also lists the crates of other systems and of unused features, which do not count."""
    packages = [_within(manifest, "package") for manifest in manifests]
    newer = [package for package in packages if _minor(package.get("rust-version")) > _minor(rustc)]
    if not newer:
        return
    command = 'cargo tree --workspace --prefix none >"$OUT/used" || true'
    step = Step(
        name="used-crates",
        key=key,
        command=command,
        what="the list of crates",
        env=found.env,
        shares=found.shares,
        with_source=True,
    )
    used = read_tail(steps.build(step).path / "used", 64 << 20)
    for package in sorted(newer, key=lambda package: -_minor(package["rust-version"])):
        name, version = package.get("name"), package.get("version")
        if re.search(rf"^{re.escape(f'{name} v{version}')}( |$)", used, re.MULTILINE):
            require(Demand("rust", f">={package['rust-version']}", f"the crate {name} {version}"), rustc)


def _minor(version: object) -> int:
    found = re.match(r"1\.(\d+)", str(version))
    return int(found[1]) if found else 0


def _manifests(source: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(source):
        folders[:] = sorted(name for name in folders if name != "target" and not name.startswith("."))
        if "Cargo.toml" in files:
            yield Path(parent, "Cargo.toml")


def _table(path: Path) -> dict[str, Any]:
    """cargo may read what tomllib cannot, and says best what is wrong with the rest."""
    text = read_tail(path, 64 << 20)
    try:
        return tomllib.loads(text)
    except ValueError:
        return {"dependencies": text}


def _within(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        table = inner if isinstance(inner := table.get(key), dict) else {}
    return table
