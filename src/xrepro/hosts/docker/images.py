"""The images that xrepro keeps in an engine, each named by what it holds."""

import contextlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from xrepro import process
from xrepro.cache import key_of
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import Share
from xrepro.hosts.docker import tars
from xrepro.hosts.docker.containers import Containers, Launch, place
from xrepro.hosts.docker.engine import LABEL, Refused
from xrepro.model.platform import Arch
from xrepro.roots.archive import apt_proxy_settings
from xrepro.trees import file_digest

REPOSITORY = "localhost/xrepro"  # no registry's, so that a missing image is never looked for outside
SAID = f"{LABEL}.said"
_SCRIPTS = Path(__file__).with_name("scripts")
_PLATFORMS = {"i386": "386", "armhf": "arm/v7", "ppc64el": "ppc64le"}  # where they are not Debian's names
_PROXIES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")

# Makes a launch work for the image's architecture.
Adapt = Callable[[Launch], Launch]


class Images:
    def __init__(self, containers: Containers) -> None:
        self.containers, self.engine, self.cache = containers, containers.engine, containers.cache

    def of_root(self, key: str, members: Callable[[], Iterable[tars.Member]], what: str) -> str:
        def make(tag: str) -> None:
            with self.engine.session("import an image", patient=True) as api:
                stream = tars.pack(members())
                answer = api.import_image_from_data(stream, REPOSITORY, tag, changes=[f'LABEL {LABEL}=""'])
            _raise_reported([json.loads(line) for line in answer.splitlines() if line.strip()], "import an image")

        return self._kept(f"root-{key}", make, f"copying {what} into the container engine")

    def changed(
        self, base: str, script: str, arguments: Sequence[str], *, adapt: Adapt, network: bool, doing: str
    ) -> str:
        """`base` after one of our scripts has run in it as root. The script's last line becomes the label SAID."""

        def make(tag: str) -> None:
            with self.cache.scratch() as scratch:
                shutil.copy(_SCRIPTS / script, scratch)
                # In a file that the script deletes, since variables are stored with the image.
                exports = [f"export {name}={shlex.quote(value)}\n" for name, value in proxies().items() if network]
                (scratch / "proxies").write_text("".join(exports))
                setup = Share("setup", scratch, "read", tag)
                argv = ["/bin/sh", f"{place(setup)}/{script}", *arguments]
                launch = Launch(image=base, argv=argv, shares=[setup], network=network, administer=True)
                with (
                    self.containers.succeeded(adapt(launch), doing) as (container, said),
                    self.engine.session("store an image", patient=True) as api,
                ):
                    labels = {SAID: said.rstrip("\n").rpartition("\n")[2]}
                    api.commit(container, REPOSITORY, tag, conf={"Labels": labels})

        return self._kept(f"with-{key_of(base, file_digest(_SCRIPTS / script), list(arguments))}", make, doing)

    def of_user(self, name: str, arch: Arch) -> str:
        """The id of that image for that architecture, pulled if the engine lacks it."""
        platform = _PLATFORMS.get(arch.debian, arch.debian)

        def fits(image: dict[str, Any] | None) -> bool:
            return bool(image and image["Architecture"] == platform.partition("/")[0])

        def pull(tag: str) -> None:
            before = self.engine.image(name)
            with self.engine.session(f"pull {name} for linux/{platform}", patient=True) as api:
                events = partial(api.pull, name, platform=f"linux/{platform}", stream=True, decode=True)
                process.interruptibly(lambda: _raise_reported(events(), f"pull {name} for linux/{platform}"))
                pulled = self.details(name)
                if fits(pulled):
                    api.tag(pulled["Id"], REPOSITORY, tag)
                if before and "@" not in name:  # the name goes back to the image that the user had under it
                    from docker.utils import parse_repository_tag

                    api.tag(before["Id"], *parse_repository_tag(name), force=True)
            if not fits(pulled):
                raise InfrastructureError(f"the image {name} is for {pulled['Architecture']}, not {arch.name}")

        with self.cache.lock(f"docker-{key_of(name)}"):
            if not fits(image := self.engine.image(name)):
                image = self.details(self._kept(f"pulled-{key_of(name, platform)}", pull, f"pulling {name}"))
        assert image
        return str(image["Id"])

    def details(self, name: str) -> dict[str, Any]:
        if image := self.engine.image(name):
            return image
        raise InfrastructureError(f"the image {name} has gone from the container engine")

    def _kept(self, tag: str, make: Callable[[str], None], doing: str) -> str:
        name = f"{REPOSITORY}:{tag}"
        with self.cache.lock(f"docker-{key_of(self.engine.address, tag)}"):
            if not self.engine.image(name):
                with self.cache.activity(doing):
                    make(tag)
        return name


def proxies() -> dict[str, str]:
    """This machine's way out, for the containers that download packages."""
    found = {}
    for line in apt_proxy_settings():
        if setting := re.match(r'Acquire::(https?)::Proxy "(\w+://.*)";', line):
            found[f"{setting[1]}_proxy"] = setting[2]
    for name in _PROXIES:
        with contextlib.suppress(KeyError):
            found[name] = os.environ[name]
    return found


def _raise_reported(events: Iterable[dict[str, Any]], doing: str) -> None:
    """The engine reports a late failure in the body of an answer that began as a success."""
    for event in events:
        process.check_interrupt()
        if "error" in event:
            raise Refused(f"the container engine could not {doing}: {event['error']}")
