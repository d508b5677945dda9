"""Fetches the modules that a project requires, and compiles them and the standard library ahead of it."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from xrepro.controller.file_trees import file_digest, read_tail, regular_files
from xrepro.errors import InfrastructureError
from xrepro.hosts.contract import Share
from xrepro.languages.dependencies import Dependencies, Step, Steps
from xrepro.languages.go.proxy_settings import proxy_settings
from xrepro.languages.go.tracing import TRACED, tracer
from xrepro.model.package import Upgrade
from xrepro.toolchains.demands import Demand, require

_OLDEST = "1.18"
_LOCK_FILES = ("go.mod", "go.sum", "go.work", "go.work.sum")
# The whole standard library takes most of a minute, so it is compiled in parts, as far as a project's imports reach.
_STANDARD_PARTS = {
    "basic": "bufio context encoding/binary fmt log math/rand os runtime/cgo runtime/debug sort strings",
    "testing": "testing testing/internal/testdeps encoding/hex encoding/json hash/crc32 hash/fnv io/ioutil os/exec",
    "text and hash": "container/... crypto/md5 crypto/rand crypto/sha1 crypto/sha512 database/sql encoding/csv "
    "encoding/xml hash/... math/... net net/url os/user testing/iotest testing/quick text/...",
    "HTTP": "net/http net/http/httptest net/http/httputil",
    "other": "std",
}
_TOO_NEW = re.compile(r"(?:module )?(\S+) (?:listed in go.work file )?requires go >= ([\d.]+)")
_LARGEST = 8 << 20


def prepare(source: Path | None, steps: Steps, gcflags: str) -> Dependencies:
    toolchain = steps.ask("go env GOVERSION GOROOT GOHOSTOS")
    version = found[1] if (found := re.search(r"go(\d[\d.]*)", toolchain)) else "1"
    require(Demand("go", f">={_OLDEST}", "xrepro"), version)
    if "fmahash" in gcflags:
        require(Demand("go", ">=1.21", "nofma"), version)
    files = regular_files(source) if source else []
    locks = {name: source / name for name in files if source and Path(name).name in _LOCK_FILES}
    key = {name: file_digest(path) for name, path in locks.items()}
    shares: list[Share] = []
    env: dict[str, str] = {}
    is_vendored = bool(source and "vendor/modules.txt" in files and _uses_vendor(source))
    if is_vendored:  # which a `go` line before 1.14 does not imply
        env["GOFLAGS"] = "-buildvcs=false -mod=vendor"
    if source and not is_vendored:
        requires = any(re.search(r"(?m)^\s*require\b", read_tail(path, _LARGEST)) for path in locks.values())
        shares.append(_fetch(steps, key, version, seems_empty=not requires))
        env["GOMODCACHE"] = steps.place(shares[0])
        if not key.keys() & {"go.sum", "go.work"}:  # the sums are then taken from what was fetched
            env["GOFLAGS"] = "-buildvcs=false -mod=mod"
    set_up, upgraded_to = "", None
    if shares and (upgrade := steps.case.upgrade):
        shares = [_fetch_newer(steps, shares[0].key, upgrade)]
        env |= {"GOMODCACHE": steps.place(shares[0])}
        set_up = f"cp -R {shlex.quote(steps.place(shares[0]))}/.upgrade/files/. ."
        upgraded_to = read_tail(shares[0].path / ".upgrade/version", _LARGEST).strip()
    has_modules = not set_up and bool(shares and any(shares[0].path.glob("cache/download/*/")))

    caches: list[Share] = []

    def precompile(name: str, packages: str, what: str) -> Path:
        """Go checks each entry of a cache itself, so cells that compile alike can share the standard library."""
        is_standard, cell = packages != "--required", steps.cell
        step = Step(
            name=name,
            key=(toolchain, cell.os.name, cell.arch.name, cell.toolchain.name, cell.flags, gcflags, is_standard or key),
            command=f"xrepro-go-precompile {packages}",
            what=what,
            env={**({} if is_standard else env), "XREPRO_GO_CACHES": _cache_list(steps, caches)},
            shares=caches if is_standard else (*shares, *caches),
            with_source=not is_standard,
            any_cell=is_standard,
        )
        built = steps.build(step)
        caches.append(Share(built.name, built.path, "read", built.key))
        return built.path

    own = [source / name for name in files if name.endswith(".go")] if source else _go_files(steps.case.path)
    lacking = _imports(own) - {"unsafe"}
    for number, (part, packages) in enumerate(_STANDARD_PARTS.items()):
        built = precompile(f"go-standard-{number}", packages, f"Go's {part} packages")
        lacking = lacking.intersection(_lines(built / "standard")).difference(_lines(built / "compiled"))
        if not lacking:
            break
    if TRACED in steps.cell.traits:
        tracing = tracer(steps, toolchain, caches, _cache_list(steps, caches))
        shares += tracing.shares
        env |= tracing.env
    if has_modules:
        precompile("go-required", "--required", "the required Go modules")
    return Dependencies(
        (*shares, *caches), {**env, "XREPRO_GO_CACHES": _cache_list(steps, caches)}, set_up, upgraded_to=upgraded_to
    )


def _fetch(steps: Steps, key: object, version: str, *, seems_empty: bool) -> Share:
    """`go mod download` runs nothing of a module's, and with GOTOOLCHAIN=local no other Go either."""
    step = Step(
        name="go-modules",
        key=(key, version),  # a Go that is too old for a module must find that out again
        command='NETRC="$XREPRO_SETTINGS/netrc" GOMODCACHE="$OUT" GOFLAGS=-modcacherw go mod download',
        what="the Go modules",
        with_source=True,
        seems_empty=seems_empty,
        complaint=r"^(go: (?!downloading|no module dependencies)|verifying )",
    )
    try:
        return steps.fetch(step, lambda: proxy_settings(os.environ, steps.place))
    except InfrastructureError as error:
        if found := _TOO_NEW.search(str(error)):
            require(Demand("go", f">={found[2]}", found[1]), version)
        raise


def _fetch_newer(steps: Steps, key: str, upgrade: Upgrade) -> Share:
    step = Step(
        name="go-modules",
        key=(key, str(upgrade.day)),
        command=(Path(__file__).with_name("scripts") / "upgrade.sh").read_text(encoding="utf-8"),
        what=f"a newer {upgrade.package.name}",
        env={"MODULE": upgrade.package.name, "QUERY": "patch" if upgrade.is_compatible else "upgrade"},
        with_source=True,
    )
    return steps.fetch(step, lambda: proxy_settings(os.environ, steps.place))


def _uses_vendor(source: Path) -> bool:
    """A workspace ignores a folder that was made for one of its modules."""
    listing = read_tail(source / "vendor/modules.txt", _LARGEST)
    return listing.startswith("## workspace") or not (source / "go.work").exists()


def demands(source: Path | None) -> Iterator[Demand]:
    """Fetching finds out the same for the other modules."""
    if not source:
        return
    for name in ("go.work", "go.mod"):
        text = read_tail(source / name, _LARGEST)
        for needed in re.findall(r"^\s*go\s+([\d.]+)", text, re.MULTILINE):
            yield Demand("go", f">={needed}", name)
        for preferred in re.findall(r"^\s*toolchain\s+go([\d.]+)", text, re.MULTILINE):  # Go too keeps a newer one
            yield Demand("go", f">={preferred}", f"the toolchain line of {name}", "wish")
    vendored = read_tail(source / "vendor/modules.txt", _LARGEST)
    for module, needed in re.findall(r"^# (\S+).*\n## .*\bgo ([\d.]+)", vendored, re.MULTILINE):
        yield Demand("go", f">={needed}", module)


def _go_files(case: Path) -> list[Path]:
    return [case, *(case / name for name in regular_files(case) if name.endswith(".go"))]


def _imports(files: Iterable[Path]) -> set[str]:
    """Those without a dot. They come before any function."""
    heads = (read_tail(file, _LARGEST).partition("\nfunc ")[0] for file in files)
    return {name for head in heads for name in re.findall(r'"([a-z][\w/]*)"', head)}


def _cache_list(steps: Steps, caches: Iterable[Share]) -> str:
    return ":".join(f"{steps.place(share)}/cache" for share in caches)


def _lines(path: Path) -> list[str]:
    return read_tail(path, _LARGEST).split()
