"""Git sources, through a mirror in the cache, and what git knows of a working tree."""

import contextlib
import functools
import os
import re
from collections.abc import Callable
from pathlib import Path

from xrepro.controller import process
from xrepro.controller.cache import Cache, key_of
from xrepro.controller.downloads import proxy_variables, public
from xrepro.errors import InfrastructureError, UsageError
from xrepro.model.project import GitSource

_WITHHELD = (
    "git had none of your credentials or ssh keys. To lend them to a case, add its git URL to 'allow_repositories'"
    " in matrix.yml. For a bundle, give --trust."
)


def git(folder: Path, *arguments: str | Path, anonymous: bool = False) -> str:
    # A git hook's variables would point every command at the user's own repository.
    inherited = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
    env = {
        **(_anonymous_environment(folder) if anonymous else inherited),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_OPTIONAL_LOCKS": "0",
    }
    env = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120", **env}  # a silent server is given up
    try:
        return process.capture(["git", "-C", folder, *arguments], env=env, timeout=3600)
    except process.ToolFailed as error:
        if not anonymous:
            raise
        raise InfrastructureError(f"{error}\n{_WITHHELD}") from error


def _anonymous_environment(folder: Path) -> dict[str, str]:
    """Proxies and certificate authorities, but no credential helper, .netrc, header, cookie or URL rewriting."""
    ways = re.compile(r"PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)")
    env = {name: value for name, value in os.environ.items() if ways.fullmatch(name)} | proxy_variables()
    settings = {"https_proxy": "http.proxy", "GIT_SSL_CAINFO": "http.sslCAInfo", "GIT_SSL_CAPATH": "http.sslCAPath"}
    env |= {name: value for name, key in settings.items() if (value := ask(folder, "config", "--path", key))}
    return env | {"HOME": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ALLOW_PROTOCOL": "https:http:git"}


def ask(folder: Path, *arguments: str) -> str | None:
    """The answer, or None outside a repository and when git has none."""
    try:
        return git(folder, *arguments).rstrip("\n")
    except InfrastructureError:
        return None


def resolve(cache: Cache, source: GitSource) -> tuple[Path, str]:
    """A repository on this machine that has the source's commit, and that commit."""
    ref = source.ref or "HEAD"
    anonymous = source.anonymous and not Path(source.url).is_file()  # a git bundle is read, and no host is asked
    repository = Path(source.url) if Path(source.url).is_dir() else _mirror(cache, source.url, ref, anonymous)
    commit = _commit(repository, ref)
    if not commit:
        require_own(repository)
        raise UsageError(f"{public(source.url)} has no revision '{ref}'.{if_shallow(repository)}")
    return repository, commit


def describer(repository: Path, commit: str) -> Callable[[str], str | None]:
    """Few builds need it, so git is asked only then, and once for all cells."""
    return functools.cache(lambda tags: ask(repository, "describe", "--tags", "--abbrev=9", f"--match={tags}", commit))


def require_own(folder: Path) -> None:
    """git refuses another user's repository, whose settings could run commands. That is the user's to overrule."""
    try:
        git(folder, "rev-parse", "--git-dir")
    except InfrastructureError as error:
        if remedy := re.search(r"git config --global --add safe\.directory .*", str(error)):
            raise UsageError(
                f"git refuses {folder}, since another user owns it. If you trust it, run: {remedy[0]}"
            ) from error


def if_shallow(repository: Path) -> str:
    """A sentence, with a leading space, for a message about a missing commit. Empty for a full clone."""
    if ask(repository, "rev-parse", "--is-shallow-repository") != "true":
        return ""
    return " It is a shallow clone. Run `git fetch --unshallow --tags` there, or on GitHub set `fetch-depth: 0`."


def _commit(repository: Path, ref: str) -> str | None:
    return ask(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def _mirror(cache: Cache, url: str, ref: str, anonymous: bool) -> Path:
    key = key_of(url, "anonymous") if anonymous else key_of(url)
    fresh = []

    def clone(draft: Path) -> None:
        fresh.append(git(draft, "clone", "--quiet", "--mirror", "--", url, ".", anonymous=anonymous))
        git(draft, "config", "remote.origin.url", public(url))  # no password stays in the cache

    mirror = cache.entry("mirrors", key, clone, f"cloning {public(url)}")
    known = _commit(mirror, ref)
    if not fresh and not (known and re.fullmatch("[0-9a-f]{40}", ref)):
        # Offline, a ref that is already here still serves. The result records its commit.
        tolerated = (InfrastructureError,) if known else ()
        with cache.lock(f"fetch-{key}"), contextlib.suppress(*tolerated):
            _fetch(mirror, url, anonymous)
    return mirror


def _fetch(mirror: Path, url: str, anonymous: bool) -> None:
    """Only the holder of the mirror's lock writes to it, so git's own locks are those of a fetch that was killed."""
    process.start_cleanup_process()
    for lock in (*mirror.glob("*.lock"), *mirror.glob("refs/**/*.lock"), *mirror.glob("objects/pack/tmp_*")):
        lock.unlink(missing_ok=True)
    # Objects stay in their pack, which arrives whole or not at all, and git leaves nothing in the background.
    settings = ("fetch.unpackLimit=1", "gc.autoDetach=false", "maintenance.autoDetach=false")
    options = [word for setting in settings for word in ("-c", setting)]
    git(mirror, *options, "fetch", "--quiet", "--prune", "--", url, "+refs/*:refs/*", anonymous=anonymous)
