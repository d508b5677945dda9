"""What a case may name on this machine. A case comes from a stranger; the matrix is the user's own."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from xrepro.config.location import shown
from xrepro.controller import process
from xrepro.errors import InfrastructureError, UsageError

_GIT_BUNDLES = (b"# v2 git bundle\n", b"# v3 git bundle\n")


@dataclass(frozen=True)
class AllowedPaths:
    """All paths are free of links."""

    checkout: Path
    theirs: Path  # where the stranger's own files are
    allowed: tuple[Path, ...] = ()
    matrix: Path | None = None
    repositories: tuple[str, ...] = ()  # the remote ones that it may fetch with the user's credentials

    @classmethod
    def of_matrix(cls, file: Path, allowed: tuple[Path, ...], repositories: tuple[str, ...]) -> Self:
        folder, home = real(file.parent), real("~")
        # A home folder that is kept in git is no project's checkout.
        above = [path for path in (folder, *folder.parents) if not home.is_relative_to(path)]
        checkout = next((path for path in above if os.path.lexists(path / ".git")), folder)
        return cls(checkout, real(folder / "repro"), allowed, file, repositories)

    @classmethod
    def of_case(cls, path: Path) -> Self:
        folder = real(path if path.is_dir() else path.parent)
        return cls(folder, folder)

    def check(self, path: Path) -> None:
        """Says nothing of whether a path outside exists."""
        target = real(path)
        if self._is_allowed(target):
            return
        top = next((top for top in (self.theirs, self.checkout) if target.is_relative_to(top)), None)
        if top is None:
            area = f"the checkout, {self.checkout}" if self.matrix else "the case's folder"
            raise self._refusal(target, f"is outside {area}")
        if ".git" in map(str.lower, target.relative_to(top).parts):
            raise self._refusal(target, "is git's own, and may hold credentials")
        if top != self.theirs and self.matrix and _is_ignored(target, top) and not _is_ignored(real(self.matrix), top):
            raise self._refusal(target, "is ignored by git, as private files are")

    def check_repository(self, path: Path) -> None:
        target = real(path)
        self.check(target.parent if target.name == ".git" else target)
        # Even if nothing has that name, since git would try NAME.git.
        if self._is_theirs(target) and not _is_git_bundle(target):
            raise self._refusal(target, "is not a git bundle, and git would obey a repository that came with the case")

    def lends_credentials(self, url: str) -> bool:
        """A stranger could name a private repository and print it, directly or as a submodule of a git bundle."""
        local = Path(url) if Path(url).is_absolute() else local_file(url)
        return not self._is_theirs(real(local)) if local else url in self.repositories

    def brings_repository(self, folder: Path) -> bool:
        """Whether git, if it were asked about this folder, could meet settings that came with the case."""
        if not self._is_theirs(folder):
            return False
        above = (os.listdir(path) for path in folder.parents if path.is_relative_to(self.theirs))  # noqa: PTH208
        below = (folders + files for _, folders, files in os.walk(folder))
        listings = ({name.lower() for name in names} for listed in (above, below) for names in listed)
        return any(".git" in names or ("head" in names and names & {"objects", "commondir"}) for names in listings)

    def _is_allowed(self, target: Path) -> bool:
        return any(map(target.is_relative_to, self.allowed))

    def _is_theirs(self, target: Path) -> bool:
        return target.is_relative_to(self.theirs) and not self._is_allowed(target)

    def _refusal(self, target: Path, why: str) -> UsageError:
        if self.matrix:
            entry = os.path.relpath(target, real(self.matrix.parent))
            remedy = f"add '{entry}' to 'allow_paths' in {shown(self.matrix)}"
        else:
            remedy = "give -f a matrix.yml whose checkout or 'allow_paths' holds it"
        return UsageError(f"{target} {why}. If you trust the case with it, {remedy}.")


def real(path: Path | str) -> Path:
    """Unlike Path's methods, raises for neither a loop of links nor an unknown `~user`."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def local_file(url: str) -> Path | None:
    """What a file URL names, whatever host it gives."""
    scheme, _, rest = url.partition("://")
    if scheme.lower() != "file":
        return None
    name = unquote(rest.partition("/")[2], errors="surrogateescape")
    if "\0" in name:
        raise UsageError("a file's name cannot hold %00")
    return real(f"/{name}")


def _is_ignored(path: Path, checkout: Path) -> bool:
    if path == checkout or not os.path.lexists(checkout / ".git"):
        return False
    try:
        process.succeed(["git", "check-ignore", "-q", "--", str(path)], cwd=checkout)
    except InfrastructureError:
        return False
    return True


def _is_git_bundle(path: Path) -> bool:
    if not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        return file.readline(32) in _GIT_BUNDLES
