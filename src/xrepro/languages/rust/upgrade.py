"""Gives a build a newer release of one crate. The manifests change only in the build's copy of the source."""

import shlex
from dataclasses import replace
from pathlib import Path

from xrepro.controller.file_trees import file_digest, regular_files
from xrepro.hosts.contract import Share
from xrepro.languages.dependencies import Dependencies, Step, Steps
from xrepro.languages.rust.cargo_settings import index_settings, project_settings
from xrepro.languages.rust.crates import package_of
from xrepro.model.package import Upgrade
from xrepro.toolchains.demands import numbers

_SCRIPTS = Path(__file__).with_name("scripts")


def with_newer_crate(usual: Dependencies, source: Path, steps: Steps, upgrade: Upgrade) -> Dependencies:
    if not usual.shares:  # the project vendors its crates
        return usual
    old, before = upgrade.package, replace(usual.shares[0], name="usual-crates")
    manifests = {name: file_digest(source / name) for name in regular_files(source) if name.endswith("Cargo.toml")}
    step = Step(
        name="crates",
        key=(before.key, manifests, str(upgrade.day)),
        command=(_SCRIPTS / "upgrade.sh").read_text(encoding="utf-8"),
        what=f"a newer {old.name}",
        env={
            "RELAX": (_SCRIPTS / "relax.awk").read_text(encoding="utf-8"),
            "CRATE": old.name,
            "RELEASE": old.version,
            "REQUIREMENT": ("^" if upgrade.is_compatible else ">=") + old.version.partition("+")[0],
            "USUAL_CRATES": steps.place(before),
        },
        shares=[before],
        with_source=True,
    )
    crates = steps.fetch(step, lambda: index_settings(project_settings(source), steps))
    added = _versions(crates, old.name) - _versions(before, old.name)
    place = steps.place(crates)
    set_up = f"cp -R {shlex.quote(place)}/manifests/. . && cat {shlex.quote(place)}/Cargo.lock >Cargo.lock"
    newer = (version for version in added if _release(version) > _release(old.version))
    return Dependencies((crates,), {"XREPRO_CRATES": place}, set_up, upgraded_to=max(newer, key=_release, default=None))


def _versions(crates: Share, name: str) -> set[str]:
    return {package.version for package in map(package_of, crates.path.glob("vendor/*")) if package.name == name}


def _release(version: str) -> tuple[int, ...]:
    return numbers(version.partition("+")[0].partition("-")[0])
