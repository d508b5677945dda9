"""Asking for a newer release of one dependency, and of no other."""

import subprocess
import tomllib
from datetime import date
from pathlib import Path

from xrepro.languages import rust
from xrepro.languages.python.requirements import Wishes
from xrepro.languages.python.upgrade import with_newer_package
from xrepro.model.package import Package, Upgrade

MANIFEST = """
[package]
version = "0.1.0"
[dependencies]
zip = "OLD"
zip-sys = "=1.0"
renamed = { package = "zip", version = 'OLD', features = ["a"] }
[dev-dependencies]
zip = { version = "OLD", default-features = false }
[workspace.dependencies]
zip.version = "OLD"
[target.'cfg(unix)'.dependencies.zip]
version = "OLD"
[build-dependencies.unzip]
version = "=1.0"
[features]
zip = ["dep:zip"]
"""


def test_each_requirement_on_the_crate_is_relaxed():
    done = subprocess.run(
        ["/usr/bin/env", "CRATE=zip", "REQUIREMENT=>=1.2", "awk", "-f", Path(*rust.__path__, "scripts/relax.awk")],
        input=MANIFEST.replace("OLD", "=1.2"),
        capture_output=True,
        text=True,
        check=True,
    )
    assert tomllib.loads(done.stdout) == tomllib.loads(MANIFEST.replace("OLD", ">=1.2"))


def test_the_other_python_packages_keep_their_versions():
    old, other = Package("my-clock", "0.3.1"), Package("six", "1.0")
    wishes = Wishes(["My_Clock[zones]==0.3.1", "six"], pins=["my-clock==0.3.1"])
    found = with_newer_package(wishes, Upgrade(old, is_compatible=True, day=date(2027, 1, 1)), [old, other])
    assert found.lines == ["six", "my-clock>0.3.1,==0.3.*", "My_Clock[zones]>0.3.1,==0.3.*"]
    assert (found.pins, found.overrides) == (["six==1.0"], ["my-clock>0.3.1,==0.3.*"])
