"""Which files of a user's folder are its source, and how old each is."""

import functools
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from xrepro.controller.file_trees import read_tail
from xrepro.model.result import OWNED_LIST
from xrepro.steps.build.file_order import Age, Standing

Ask = Callable[..., str | None]  # git.ask, or a stand-in where git must not run
_BUILT_NAMES = ("config.status", "config.cache", "CMakeCache.txt", "a.out")
_BUILT_ENDINGS = (".o", ".lo", ".la", ".a", ".so", ".dylib", ".gch", ".pch", ".pyc")
# A compiler's list of headers, which names those of the user's own machine. `.d` is also D's and DTrace's ending.
_HEADER_LIST = re.compile(rb"[^:\s]+\.(o|lo|obj|d)( [^:\s]+)* ?:\s")
_HEADER_LIST_ENDINGS = (".d", ".dep", ".deps", ".depend")
_CMAKE_ACCOUNT = "CMakeFiles/Makefile.cmake"
_TEST_INPUT = re.compile(r"(^|/)(test[-_]?data|fixtures)/.*(?<!\.pyc)$")  # whose objects come with a release
_REPOSITORIES = (".git", ".hg", ".svn")
# What a tool writes in a folder that is all its own.
_OUTPUT_MARKS = (OWNED_LIST, "CACHEDIR.TAG", "pyvenv.cfg", "meson-private")
# The same, unless the second file shows that the build was made among its sources.
_BUILD_MARKS = {"CMakeCache.txt": "CMakeLists.txt", "config.status": "configure"}
BUILD_FILE = re.compile(
    r"(^|/)((GNU)?[Mm]akefile[^/]*|CMakeLists\.txt|meson\.build|Cargo\.toml|setup\.py|[^/]*\.(mk|cmake|ac))$"
)


def working_files(folder: Path, leave_out: set[Path], ask: Ask) -> dict[str, Age]:
    """What git tracks, and what else it would track that no tool made. Such files would pass for this cell's."""
    own = {str(path.relative_to(folder)) for path in leave_out if folder in path.parents}

    @functools.cache
    def is_output(name: str) -> bool:
        return bool(name) and (is_output(_parent(name)) or name in own or _is_marked(f"{folder}/{name}"))

    @functools.cache
    def is_link(name: str) -> bool:  # git still lists the files of a folder that a link has replaced
        return bool(name) and (is_link(_parent(name)) or (folder / name).is_symlink())

    listing = ask(folder, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard") or ""
    tracked = {line[2:].rstrip("/"): line[0] != "?" for line in listing.split("\0") if line}
    in_git = bool(tracked) and "." not in tracked  # a submodule that was never checked out lists only itself
    if not in_git:
        tracked = dict.fromkeys(_plain_files(folder, "", is_output), False)
    own |= {name for name in _made_by_cmake(folder, [_CMAKE_ACCOUNT, *tracked]) if not tracked.get(name)}
    files: dict[str, Age] = {}
    committed: dict[str, int] = {}
    edited = edited_files(folder, ask) if any(tracked.values()) else None
    for name, is_tracked in tracked.items():
        if name in own or is_link(_parent(name)) or (not is_tracked and is_output(_parent(name))):
            continue
        try:
            status = os.lstat(path := f"{folder}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISDIR(status.st_mode):  # a submodule, or another repository
            if is_tracked or not is_output(name):
                files |= {f"{name}/{inner}": age for inner, age in working_files(Path(path), leave_out, ask).items()}
        elif not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            continue
        elif is_tracked and edited is not None and name not in edited:
            committed[name] = status.st_mtime_ns
        elif is_tracked or (not in_git and _TEST_INPUT.search(name)) or not was_built(path, status.st_mode):
            files[name] = Age(Standing.EDITED if is_tracked else Standing.UNTRACKED, status.st_mtime_ns)
    return files | _committed_ages(folder, committed, ask)


def edited_files(folder: Path, ask: Ask) -> set[str] | None:
    """Those that differ from the last commit, if there is one."""
    listing = ask(folder, "diff", "--name-only", "--relative", "-z", "HEAD", "--")
    return None if listing is None else set(filter(None, listing.split("\0")))


def without_cases(folder: Path, files: Mapping[str, Age], cases: Sequence[Path]) -> Mapping[str, Age]:
    """So that an edit to a case builds no project again. They stay if their folder is part of the project too."""
    paths = [path for case in cases if folder in (path := case.parent.resolve() / case.name).parents]
    prefixes = tuple(f"{path.relative_to(folder)}/" for path in paths)
    rest = {name: age for name, age in files.items() if not f"{name}/".startswith(prefixes)}
    if paths and _is_built_from(paths[0].parent, [folder / name for name in filter(BUILD_FILE.search, rest)]):
        return files
    return rest


def _is_built_from(home: Path, build_files: Sequence[Path]) -> bool:
    """Whether a build file is in the folder or names it, or the folder is a package of Python or Go."""

    def says(path: Path, pattern: str) -> bool:
        return bool(re.search(pattern, read_tail(path, 1 << 20), re.MULTILINE))

    name = re.escape(home.name)
    return (
        any(path.parent == home or says(path, rf"(?<![\w-]){name}(/|\)|['\"])") for path in build_files)
        or (home / "__init__.py").is_file()
        or any(says(path, rf"^package {name}$") for path in home.glob("*.go") if not path.stem.endswith("_test"))
    )


def _committed_ages(folder: Path, times: Mapping[str, int], ask: Ask) -> dict[str, Age]:
    """A checkout's times are arbitrary, so they count only from the first change that was committed after it."""
    if not times:
        return {}
    commits = ("--min-parents=1", "--max-count=1000", f"--max-age={max(0, min(times.values())) // 10**9}")
    names = ("--format=", "--name-only", "--no-renames", "--no-show-signature", "--relative", "-z")
    changed = (ask(folder, "log", *commits, *names) or "").split("\0")
    first = min((times[name] for name in changed if name in times), default=max(times.values()) + 1)
    return {name: Age(Standing.COMMITTED, time if time >= first else 0) for name, time in times.items()}


def _made_by_cmake(folder: Path, names: Iterable[str]) -> Iterator[str]:
    """By its own account, in a build among the sources. A leftover config.h would hide the one in $BUILD."""
    for name in names:
        if name.endswith(_CMAKE_ACCOUNT):
            lists = re.findall(
                r"(?ms)^set\(CMAKE_MAKEFILE_(?:OUTPUTS|PRODUCTS)$(.*?)^ *\)", read_tail(folder / name, 1 << 24)
            )
            yield from (name.removesuffix(_CMAKE_ACCOUNT) + made for made in re.findall(r'"(.*)"', "".join(lists)))


def _parent(name: str) -> str:
    return name.rpartition("/")[0]


def _plain_files(folder: Path, prefix: str, is_output: Callable[[str], bool]) -> Iterator[str]:
    for entry in list(os.scandir(folder / prefix)):
        name = prefix + entry.name
        if not entry.is_dir(follow_symlinks=False):
            yield name
        elif entry.name not in _REPOSITORIES and not is_output(name):
            yield from _plain_files(folder, f"{name}/", is_output)


def _is_marked(folder: str) -> bool:
    def has(name: str) -> bool:
        return os.path.lexists(f"{folder}/{name}")

    return any(map(has, _OUTPUT_MARKS)) or any(has(mark) and not has(own) for mark, own in _BUILD_MARKS.items())


def was_built(path: str, mode: int) -> bool:
    if stat.S_ISLNK(mode):  # such as reports/latest
        return os.path.lexists(f"{path}/{OWNED_LIST}")
    if path.endswith(_BUILT_ENDINGS) or path.rpartition("/")[2] in _BUILT_NAMES:
        return True
    may_list_headers = path.endswith(_HEADER_LIST_ENDINGS)
    if not (mode & 0o111 or may_list_headers):
        return False
    with Path(path).open("rb") as file:
        start = file.read(1024)
    return start[:4] in (b"\x7fELF", b"\xcf\xfa\xed\xfe") or bool(may_list_headers and _HEADER_LIST.match(start))
