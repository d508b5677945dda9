"""Packages from conda-forge, unpacked in the cache. None of their scripts runs."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xrepro.controller import process
from xrepro.controller.cache import Cache, key_of
from xrepro.controller.downloads import redacted
from xrepro.errors import InfrastructureError, Unavailable

MIRROR_VARIABLE = "XREPRO_CONDA_MIRROR"


@dataclass(frozen=True)
class Prefix:
    tree: Path  # with bin, lib and so on; never written
    key: str  # changes with its content, as a share's must
    versions: dict[str, str]  # by package


def prefix(cache: Cache, platform: str, specs: Sequence[str], place: str, assume: Sequence[str] = ()) -> Prefix:
    """The packages and what they depend on, made to work at the path `place`. Only the first call needs the network.

    `platform` is conda's, such as linux-aarch64, and a spec is such as "python 3.13.*". `assume` has globs for
    dependencies to leave out, with all that only they need.
    """
    wanted = f"{', '.join(specs)} for {platform}"

    def make(draft: Path) -> None:
        tree = str(draft / "tree")
        found = _ask(cache, wanted, "install", platform=platform, specs=specs, assume=assume, tree=tree, place=place)
        (draft / "packages.json").write_text(json.dumps(found, sort_keys=True))

    key = key_of(platform, sorted(specs), place, sorted(assume))
    entry = cache.entry("conda", key, make, f"downloading {wanted} from conda-forge")
    packages = json.loads((entry / "packages.json").read_text())
    return Prefix(entry / "tree", key_of(key, packages), {name: each["version"] for name, each in packages.items()})


def versions(cache: Cache, platform: str, package: str) -> list[str]:
    """Those that the channel has today. This always needs the network."""
    return list(_ask(cache, f"the versions of {package}", "versions", platform=platform, package=package))


def _ask(cache: Cache, wanted: str, action: str, **arguments: object) -> Any:
    """In a process of its own, since the library's threads go on writing after an error or an interrupt."""
    channel = os.environ.get(MIRROR_VARIABLE) or "conda-forge"
    index = cache.entry("conda-index", key_of("conda-forge"), lambda _: None)  # the library renews it in place
    with cache.scratch() as scratch:
        request = {"action": action, "channel": channel, "index": str(index), "arguments": arguments}
        (scratch / "request.json").write_text(json.dumps(request))
        client = Path(__file__).with_name("conda_client.py")
        process.capture([sys.executable, "-P", client, scratch], timeout=3600)
        answer = json.loads((scratch / "answer.json").read_text())
    if "unsolvable" in answer:
        raise Unavailable("impossible", f"conda-forge has no {wanted}: {redacted(answer['unsolvable'], channel)[:300]}")
    if "failed" in answer:
        raise InfrastructureError(redacted(f"cannot get {wanted} from conda-forge: {answer['failed']}", channel))
    return answer["result"]
