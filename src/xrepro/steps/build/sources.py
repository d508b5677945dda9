"""Turns each kind of source into a tree in the cache that never changes."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from xrepro.controller import archives
from xrepro.controller.cache import Cache, key_of
from xrepro.controller.downloads import public
from xrepro.controller.file_times import level_times, order_times
from xrepro.controller.file_trees import content_of, contents_digest, copy_files, tree_digest
from xrepro.controller.warning import warn
from xrepro.errors import UsageError
from xrepro.model.project import DebianSource, GitSource, PathSource, PypiSource, Source, UrlSource
from xrepro.steps.build import debian_source, git, git_copy
from xrepro.steps.build.file_order import Standing, ranks
from xrepro.steps.build.private_files import private_files
from xrepro.steps.build.pypi import fetch_sdist
from xrepro.steps.build.working_tree import Ask, edited_files, without_cases, working_files

_MOST_NAMED = 10


@dataclass(frozen=True)
class SourceTree:
    path: Path
    digest: str
    record: dict[str, str]  # for the result
    untracked: tuple[str, ...] = ()  # the files that a clean checkout would lack
    private: tuple[str, ...] = ()  # the folder's credentials, which the tree lacks
    describe: Callable[[str], str | None] | None = field(default=None, compare=False, repr=False)  # by a glob for tags


def fetch_source(
    cache: Cache, source: Source, *, suite: str, leave_out: Sequence[Path] = (), cases: Sequence[Path] = ()
) -> SourceTree:
    """`suite` serves a Debian source that names none. `leave_out` and `cases` are xrepro's own in a working tree."""
    match source:
        case PathSource(path, plain):
            return _snapshot(cache, path, leave_out, cases, (lambda *_: None) if plain else functools.cache(git.ask))
        case GitSource():
            return _checkout(cache, source)
        case UrlSource(url, sha256):
            return SourceTree(
                archives.fetch_archive(cache, url, sha256), sha256, {"url": public(url), "sha256": sha256}
            )
        case PypiSource(name, version, sha256):
            record = {"pypi": name, "version": version, "sha256": sha256}
            return SourceTree(fetch_sdist(cache, source), sha256, record)
        case DebianSource(package):
            suite = source.suite or suite
            tree, tarball = debian_source.fetch_debian_source(cache, package, suite)
            return SourceTree(tree, key_of(tarball), {"debian": package, "release": suite, "tarball": tarball})


def _checkout(cache: Cache, source: GitSource) -> SourceTree:
    repository, commit = git.resolve(cache, source)

    def make(draft: Path) -> None:
        if git_copy.check_out(repository, commit, source, draft / "tree"):
            (draft / "pointers").touch()
        level_times(draft / "tree")

    # A tree whose submodules were fetched with credentials is not for a stranger.
    key = key_of(
        commit, "public" if source.submodules and source.anonymous else source.submodules, git_copy.fetches_lfs()
    )
    entry = cache.entry("sources", key, make)
    tree = entry / "tree" / source.folder
    if not tree.is_dir():
        raise UsageError(f"revision {commit[:12]} has no folder {source.folder}")
    record = {"git": public(source.url), "ref": source.ref or "HEAD", "commit": commit}
    if (entry / "pointers").exists():
        record["lfs"] = "not fetched"
        warn(f"warning: {record['git']} has LFS files, which stay pointers without git-lfs")
    return SourceTree(tree, key_of(key, source.folder), record, describe=git.describer(repository, commit))


def _snapshot(cache: Cache, folder: Path, leave_out: Sequence[Path], cases: Sequence[Path], ask: Ask) -> SourceTree:
    if not folder.is_dir():
        raise UsageError(f"the source {folder} is not a folder")
    folder = folder.resolve()
    files = working_files(folder, {path.resolve() for path in (*leave_out, cache.root.parent)}, ask)
    order = ranks(without_cases(folder, files, cases))
    digest = tree_digest(folder, order)[:24]

    def make(draft: Path) -> None:
        private = private_files(folder, {name: files[name] for name in order})
        (draft / "private.json").write_text(json.dumps(private))
        kept = {name: rank for name, rank in order.items() if name not in private}
        copy_files(folder, kept, draft / "tree")
        contents = {name: content_of((draft / "tree" if name in kept else folder) / name) for name in order}
        if contents_digest(contents)[:24] != digest:
            raise UsageError(f"{folder} changed while it was being read. Run again.")
        order_times(draft / "tree", kept)

    record = {"path": str(folder), "digest": digest}
    untracked: tuple[str, ...] = ()
    not_in_git = tuple(name for name in order if files[name].standing == Standing.UNTRACKED)
    if commit := ask(folder, "rev-parse", "--verify", "--quiet", "HEAD"):
        record["commit"] = commit
        if any(age.standing != Standing.UNTRACKED for age in files.values()):
            untracked = not_in_git
        if edited_files(folder, ask):
            record["changes"] = "uncommitted"
    key = key_of(digest, order)
    entry = cache.entry("sources", key_of(key, not_in_git), make)
    if private := tuple(json.loads((entry / "private.json").read_text())):
        names = ", ".join(map(repr, private[:_MOST_NAMED])) + (" and more" if private[_MOST_NAMED:] else "")
        warn(f"warning: the source leaves out what looks like credentials, unless git tracks it: {names}")
    describe = git.describer(folder, commit) if commit else None
    return SourceTree(entry / "tree", key_of(key, untracked, *private), record, untracked, private, describe)
