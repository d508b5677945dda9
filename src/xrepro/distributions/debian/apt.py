"""Downloads indexes and packages with an apt that knows nothing of this machine's."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from xrepro.controller import activities, process
from xrepro.controller.cache import is_plain, plain_folder
from xrepro.controller.downloads import redacted
from xrepro.controller.file_trees import remove_tree, walk
from xrepro.distributions.debian.index import store_index, write_lists
from xrepro.distributions.package_managers import apt_mirror_settings
from xrepro.errors import InfrastructureError


@contextlib.contextmanager
def workplace(draft: Path) -> Iterator[Path]:
    """A temporary folder, on the cache's disk if apt can work there: a colon or a double quote in a path defeats it."""
    if is_plain(draft):
        (draft / "work").mkdir()
        yield draft.resolve() / "work"
        remove_tree(draft / "work")
    else:
        with plain_folder() as place:
            yield place


def apt_get(place: Path, settings: Mapping[str, object], *arguments: str, cwd: Path | None = None) -> None:
    """`place` is a plain folder for apt's own files. It must hold `sources.list` and `lists`, or links to them."""
    (place / "empty").mkdir(exist_ok=True)
    (place / "status").touch()
    common = {
        **dict.fromkeys(("Dir::Etc::Parts", "Dir::Etc::SourceParts", "Dir::Etc::PreferencesParts"), place / "empty"),
        "Dir::Etc::SourceList": place / "sources.list",
        "Dir::State::Lists": place / "lists",
        "Dir::State::status": place / "status",
        "Acquire::Retries": 3,
        "APT::Update::Error-Mode": "any",
        "APT::Sandbox::User": "root",
    }
    mirror = os.environ.get("XREPRO_DEBIAN_MIRROR", "")
    if login := re.search(r"(https?://)([^/\s:]*):?([^/\s]*)@([^/\s]+)", mirror):
        scheme, user, password, host = map(unquote, login.groups())
        common["Dir::Etc::netrc"] = auth = place / "auth.conf"
        auth.touch(0o600)
        auth.write_text(f"machine {scheme}{host} login {user} password {password}\n")
    lines = [f'{name} "{value}";' for name, value in {**common, **settings}.items()]
    (place / "apt.conf").write_text("\n".join([*lines, *apt_mirror_settings(), ""]))
    env = {**os.environ, "APT_CONFIG": str(place / "apt.conf"), "LC_ALL": "C", "TMPDIR": str(place)}
    try:
        process.succeed(["apt-get", *arguments], env=env, cwd=cwd, timeout=3600)
    except process.ToolFailed as error:
        error.args, error.output = (redacted(str(error), mirror),), redacted(error.output, mirror)
        raise


def fetch_index(suite: str, arch: str, mirrors: Sequence[str], index: Path) -> None:
    with workplace(index) as place:
        _write_sources(place, suite, arch, mirrors)
        (place / "lists/partial").mkdir(parents=True)
        settings = {**_only(arch), "Dir::Cache": place, "Acquire::Languages": "none", "pkgCacheFile::Generate": "false"}
        apt_get(place, settings, "update")
        for name in ("lists", "sources.list"):
            shutil.move(place / name, index / name)
    if not any(index.glob("lists/*_Packages")):
        raise InfrastructureError(f"the mirror has no package lists of {suite} for {arch}")
    store_index(index, suite, arch)


def download_packages(
    place: Path, index: Path, arch: str, wanted: Sequence[str], installed: Sequence[str] = ()
) -> list[Path]:
    """`wanted` and what they depend on, less the stanzas in `installed`, in the order that dpkg would unpack them."""
    write_lists(index, wanted, place / "lists")
    (place / "sources.list").symlink_to(index / "sources.list")
    status = "".join(f"{stanza}\nStatus: install ok installed\n\n" for stanza in installed)
    # The lists lack this field, and apt would take the difference for another version and install it again.
    (place / "status").write_text(re.sub(r"\nInstalled-Size:.*", "", status))
    (place / "archives/partial").mkdir(parents=True)
    (place / "order").touch()
    settings = {
        **dict.fromkeys(("Dir", "Dir::State", "Dir::Cache", "Dir::Log"), place),
        **_only(arch),
        "APT::Install-Recommends": "false",
        "pkgCacheGen::ForceEssential": ",",  # or apt would add itself
        # Or apt would replace an assumed package with the real one, beside another from the same source.
        "APT::Get::Upgrade-By-Source-Package": "false",
        "Debug::NoLocking": "true",
        # apt gives this hook the files that it is about to install, and then only prints dpkg's commands.
        "DPkg::Pre-Install-Pkgs::": f"cat >>{place}/order",
        "Debug::pkgDPkgPM": "true",
        "DPkg::Use-Pty": "false",
    }
    activities.measure_by(lambda: _fetched(place / "archives"))
    apt_get(place, settings, "install", "--yes", "--", *wanted)
    return [Path(line) for line in (place / "order").read_text().splitlines()]


def _fetched(archives: Path) -> str:
    size = 0
    with contextlib.suppress(OSError):  # apt moves each file when it is whole
        for _, entry in walk(archives):
            size += entry.stat().st_size
    return f"{size / 1e6:.0f} MB fetched" if size > 1e6 else ""


def _only(arch: str) -> dict[str, object]:
    return {"APT::Architecture": arch, "APT::Architectures": arch}


def _write_sources(place: Path, suite: str, arch: str, mirrors: Sequence[str]) -> None:
    """mmdebstrap knows each release's mirrors, its updates and its keyring."""
    argv = ["mmdebstrap", "--verbose", "--mode=chrootless", "--variant=extract", "--format=directory"]
    # From 1.4.1 root is refused this mode, in which packages' scripts could harm the machine. None is installed here.
    # Before 1.2.0 each step to skip needs an option of its own.
    argv += ["--skip=check/chrootless", "--skip=update", "--skip=cleanup/apt", f"--architectures={arch}"]
    process.succeed([*argv, suite, place / "root", *mirrors], env={**os.environ, "LC_ALL": "C", "TMPDIR": str(place)})
    (place / "root/etc/apt/sources.list").rename(place / "sources.list")
