"""Git sources, through a mirror in the cache, and what git knows of a working tree."""

import contextlib
import os
import re
from pathlib import Path

from xrepro import process
from xrepro.build.urls import public
from xrepro.cache import Cache, key_of
from xrepro.errors import InfrastructureError, UsageError
from xrepro.model.project import GitSource
from xrepro.trees import remove_tree


def git(folder: Path, *arguments: str | Path, anonymous: bool = False) -> str:
    # A git hook's variables would point every command at the user's own repository.
    inherited = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    env = {
        **(_anonymous_environment(folder) if anonymous else inherited),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_OPTIONAL_LOCKS": "0",
    }
    env = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120", **env}  # a silent server is given up
    return process.capture(["git", "-C", folder, *arguments], env=env, timeout=3600)


def _anonymous_environment(folder: Path) -> dict[str, str]:
    """Proxies and certificate authorities, but no credential helper, .netrc, header, cookie or URL rewriting."""
    ways = re.compile(r"PATH|(?i:(https?|all|no)_proxy)|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)")
    env = {name: value for name, value in os.environ.items() if ways.fullmatch(name)}
    settings = {"https_proxy": "http.proxy", "GIT_SSL_CAINFO": "http.sslCAInfo", "GIT_SSL_CAPATH": "http.sslCAPath"}
    env |= {name: value for name, key in settings.items() if (value := ask(folder, "config", "--path", key))}
    return env | {"HOME": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "https"}


def ask(folder: Path, *arguments: str) -> str | None:
    """The answer, or None outside a repository and when git has none."""
    try:
        return git(folder, *arguments).rstrip("\n")
    except InfrastructureError:
        return None


def resolve(cache: Cache, source: GitSource) -> tuple[Path, str]:
    """A repository on this machine that has the source's commit, and that commit."""
    ref = source.ref or "HEAD"
    repository = Path(source.url) if Path(source.url).is_dir() else _mirror(cache, source.url, ref, source.anonymous)
    commit = _commit(repository, ref)
    if not commit:
        raise UsageError(f"{public(source.url)} has no revision '{ref}'")
    return repository, commit


def check_out(repository: Path, commit: str, source: GitSource, target: Path) -> None:
    """The commit's files, without git's own."""
    git(target.parent, "clone", "--quiet", "--shared", "--no-checkout", "--", repository, target)
    git(target, "-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--detach", commit)
    if source.submodules:
        git(target, "remote", "set-url", "--", "origin", source.url)  # relative submodule URLs start here
        is_local = Path(source.url).is_dir() or source.url.startswith("file:")
        allowance = ["-c", "protocol.file.allow=always"] if is_local else []
        if Path(source.url).is_dir():
            _borrow_submodules(repository, target)
        git(target, *allowance, "submodule", "update", "--quiet", "--init", "--recursive")
    remove_tree(target / ".git")
    for pointer in target.rglob(".git"):
        pointer.unlink()


def _borrow_submodules(repository: Path, target: Path) -> None:
    """A working copy already holds its submodules, and their relative URLs start at its remote."""
    if origin := ask(repository, "remote", "get-url", "origin"):
        git(target, "remote", "set-url", "--", "origin", origin)
    settings = ask(target, "config", "--file", ".gitmodules", "--name-only", "--get-regexp", r"\.url$") or ""
    for setting in settings.splitlines():
        name = setting.removeprefix("submodule.").removesuffix(".url")
        held = ask(repository, "rev-parse", "--git-path", f"modules/{name}")
        if held and (repository / held).is_dir():
            git(target, "config", setting, repository / held)


def _commit(repository: Path, ref: str) -> str | None:
    return ask(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def _mirror(cache: Cache, url: str, ref: str, anonymous: bool) -> Path:
    key = key_of(url, "anonymous") if anonymous else key_of(url)
    fresh = []

    def clone(draft: Path) -> None:
        fresh.append(git(draft, "clone", "--quiet", "--mirror", "--", url, ".", anonymous=anonymous))

    mirror = cache.entry("mirrors", key, clone, f"cloning {public(url)}")
    known = _commit(mirror, ref)
    if not fresh and not (known and re.fullmatch("[0-9a-f]{40}", ref)):
        # Offline, a ref that is already here still serves. The result records its commit.
        tolerated = (InfrastructureError,) if known else ()
        with cache.lock(f"fetch-{key}"), contextlib.suppress(*tolerated):
            _fetch(mirror, anonymous)
    return mirror


def _fetch(mirror: Path, anonymous: bool) -> None:
    """Only the holder of the mirror's lock writes to it, so git's own locks are those of a fetch that was killed."""
    process.post_warden()
    for lock in (*mirror.glob("*.lock"), *mirror.glob("refs/**/*.lock"), *mirror.glob("objects/pack/tmp_*")):
        lock.unlink(missing_ok=True)
    # Objects stay in their pack, which arrives whole or not at all, and git leaves nothing in the background.
    settings = ("fetch.unpackLimit=1", "gc.autoDetach=false", "maintenance.autoDetach=false")
    options = [word for setting in settings for word in ("-c", setting)]
    git(mirror, *options, "fetch", "--quiet", "--prune", "origin", anonymous=anonymous)
